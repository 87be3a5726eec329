# Putting jobs through the whole pipeline, with both engines.

load ../helper

setup() {
	VERDICTS=$BATS_TEST_TMPDIR/verdicts
}

# both [OPTION]...: judge the plans on standard input, print their outcomes, and
# leave their verdicts in $VERDICTS.  The engines must agree.
both() {
	local plans=$BATS_TEST_TMPDIR/plans
	local decided='{id, verdict, reasons, holes, assumed, proved, sorries, declarations}'
	cat >"$plans"
	broker -k -j1 "$@" <"$plans" >"$VERDICTS" 2>/dev/null
	broker -k -j1 --portable "$@" <"$plans" 2>/dev/null | jq -c "$decided" |
		diff - <(jq -c "select(.pin.engine == \"fast\") | $decided" "$VERDICTS") &&
		outcomes <"$VERDICTS"
}

# judged [POLICY [OPTION]...]: the same for jobs.
judged() {
	lexgate -p "${1:-strict}" 2>/dev/null | both "${@:2}"
}

# as_labelled FILE: under its "policy", each job there gets a verdict that is
# among those in "expect", with the members in "has".
as_labelled() {
	local policy
	run -0 both < <(for policy in strict relaxed open; do
		jq -c --arg policy $policy 'select(.policy == $policy) | .meta = {expect, has}' "$1" |
			lexgate -p $policy 2>/dev/null || true
	done)
	assert_equal "$(wc -l <"$VERDICTS")" "$(wc -l <"$1")"
	# shellcheck disable=SC2016
	run -0 jq -c '. as $v |
		select((.verdict | IN($v.meta.expect[]) | not) or . + .meta.has != .)' "$VERDICTS"
	assert_output ''
}

# said ID: print the messages of that verdict.
said() {
	jq -r --arg id "$1" 'select(.id == $id).messages[].data' "$VERDICTS"
}
