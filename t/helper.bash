# Loaded by every test file.  t/run has staged the build where anyone can
# read it, so that tests can run it as root and as an ordinary user.

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

: "${STAGE:?run the tests with t/run or make test}"
TOP=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
LEAN_ROOT=$(readlink -f "$STAGE/lean")
PATH=$STAGE/bin:$LEAN_ROOT/bin:$PATH
export TOP LEAN_ROOT PATH

# as_user COMMAND...: run it as an ordinary user, which we may be already.
as_user() {
	if [ "$(id -u)" -ne 0 ]; then
		"$@"
		return
	fi
	HOME=$STAGE/home XDG_CACHE_HOME=$STAGE/home/.cache \
		setpriv --reuid "$TEST_UID" --regid "$TEST_UID" --clear-groups "$@"
}

# open_dir: print the name of a new folder that anyone can write.
open_dir() {
	local dir
	dir=$(mktemp -d "$STAGE/tmp/XXXXXX")
	chmod 777 "$dir"
	echo "$dir"
}

# seed_cache FOLDER: make it an XDG_CACHE_HOME in which the engines have passed.
seed_cache() {
	mkdir -p "$1"
	install -d -m 755 "$1/proofgate"
	cp -R "$STAGE/exams/." "$1/proofgate"
}

# job ID STATEMENT PROOF: print a job.
job() {
	jq -nc --arg id "$1" --arg statement "$2" --arg proof "$3" \
		'{id: $id, statement: $statement, proof: $proof}'
}

# outcomes: turn verdicts into lines of "ID VERDICT REASON...".
outcomes() {
	jq -r '[.id, .verdict] + .reasons | map(tostring) | join(" ")'
}

# eventually COMMAND...: wait for it to succeed; a minute means never.
eventually() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || fail "never happened: $*" || return
		sleep 0.02
	done
}
