# For the tests of lexgate's input: one small problem, and views of a plan.

STATEMENT='theorem t : True := by sorry'
PROOF='theorem t : True := trivial'
FENCED=$'```lean4\n'$PROOF$'\n```'
export STATEMENT PROOF FENCED

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# record EXPRESSION: print what jq makes of it, given $S, $P and $F as above.
record() {
	jq -nc "env.STATEMENT as \$S | env.PROOF as \$P | env.FENCED as \$F | $1"
}

# gated ARGUMENT...: run lexgate, and print "ID plan" or "ID REASON" for each
# job.  The lines themselves stay in the file "plans".
gated() {
	local status=0
	lexgate "$@" >plans || status=$?
	jq -r '"\(.id) \(if .plan then "plan" else .reasons[0] end)"' plans
	return $status
}

# shown FILTER: print a part of each line that gated last kept.
shown() {
	jq -r "$1" plans
}

# assert_lines LINE...: the output was exactly these.
assert_lines() {
	assert_output "$(printf '%s\n' "$@")"
}
