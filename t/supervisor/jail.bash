# What the tests of the jail share.  Each runs its body once for every caller
# ($WHO) and tier ($TIER), in a new folder $DIR that the caller owns:
#
#	$DIR/shown/file		under -r
#	$DIR/scratch/		under -w
#	$DIR/secret		neither

load ../helper

PROBE=$STAGE/t/probe
CALLERS=(user)
[ "$(id -u)" -ne 0 ] || CALLERS+=(root)

# The words that make a command $WHO's.  Unlike a function, they leave no
# shell between it and its parent.
become() {
	WHO=$1 AS=()
	if [ "$WHO" = user ] && [ "$(id -u)" -eq 0 ]; then
		AS=(setpriv --reuid "$TEST_UID" --regid "$TEST_UID" --clear-groups)
	fi
}

furnish() {
	DIR=$(open_dir)
	# shellcheck disable=SC2016
	"${AS[@]}" sh -c 'cd "$0" && umask 022 && mkdir shown scratch &&
		echo shown >shown/file && echo classified >secret' "$DIR"
	HOST=()
	[ "$TIER" = namespaces ] || HOST=("$PROBE" without namespaces)
	SUPERVISOR=("${HOST[@]}" "${AS[@]}" supervisor --jail="$TIER" -r "$PROBE")
}

# in_tiers "TIER..." FUNCTION [ARGUMENT]...
in_tiers() {
	local who
	for who in "${CALLERS[@]}"; do
		for TIER in $1; do
			echo "# as $who, in $TIER"
			become "$who"
			furnish
			"${@:2}"
		done
	done
}

in_jails() { in_tiers "namespaces landlock" "$@"; }
in_all_tiers() { in_tiers "namespaces landlock none" "$@"; }

# jail [OPTION]... COMMAND...
jail() {
	"${SUPERVISOR[@]}" -r "$DIR/shown" -w "$DIR/scratch" "$@"
}

# contained ACTION...: the probe fails in the jail, and yet works outside.
contained() {
	local status=0
	assert_equal "$(jail echo alive)" alive || return
	jail "$PROBE" "$@" || status=$?
	[ "$status" -eq 1 ] || fail "in the jail, status $status from: $*"
	"${AS[@]}" "$PROBE" "$@"
}

# start_neighbour [ADDRESS]...: a process of $WHO's, $NEIGHBOUR, listening at
# each address; $PORT is the last one's.
start_neighbour() {
	# shellcheck disable=SC2034
	read -r NEIGHBOUR PORT < <(exec "${AS[@]}" "$PROBE" neighbour "$@" \
		2>/dev/null 3>&-)
	STARTED+=("$NEIGHBOUR")
}

teardown() {
	[ "${#STARTED[@]}" -eq 0 ] || kill "${STARTED[@]}"
}
STARTED=()

# with_mounts SCRIPT COMMAND...: run the script in a mount namespace of the
# test's own, with $0 set to $DIR, and then the command.
with_mounts() {
	local user=(--map-current-user --keep-caps)
	[ "$WHO" = user ] || user=()
	"${AS[@]}" unshare --mount "${user[@]}" \
		sh -c "$1 && exec \"\$@\"" "$DIR" "${@:2}"
}
