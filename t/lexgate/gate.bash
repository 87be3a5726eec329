# For the tests of the gate: list cases with "expect", then "check" them all.

PROBLEM='theorem t : True := by sorry'
BY=$'theorem t : True := by\n  '
GOOD='theorem t : True := trivial'
export BY GOOD

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	CASES=()
}

# problem STATEMENT [ANSWER]: what the cases that follow are attempts at.
problem() {
	PROBLEM=$1 ANSWER=${2-}
}

# expect WANTED CODE [FIELD]: add a case.
expect() {
	CASES+=("$1" "$PROBLEM" "${ANSWER-}" "$2" "${3-proof}")
}

# jobs_listed: print the cases as jobs, each with what is wanted as its "meta".
jobs_listed() {
	printf '%s\0' "${CASES[@]}" | jq -cRs 'split("\u0000") |
		range(0; length - 1; 5) as $i | .[$i:$i + 5] |
		{id: .[3][:200], meta: .[0], (.[4]): .[3]} +
		if .[1] == "" then {} else {statement: .[1]} end +
		if .[2] == "" then {} else {answer: .[2]} end'
}

# compare FILE VIEW: that jq filter must make each line into what was wanted.
compare() {
	local wrong
	wrong=$(jq -r "($2 | tostring) as \$got | select(\$got != .meta) |
		\"wanted \(.meta | @json)\n   got \(\$got | @json)\n   for \(.id)\"" "$1")
	assert_equal "$wrong" ''
	assert_equal "$(wc -l <"$1")" $((${#CASES[@]} / 5))
	CASES=()
}

# check POLICY [VIEW [OPTION]...]: gate the cases.  By default what is wanted
# of each is "plan", or its reasons.  The lines stay in the file "plans".
check() {
	jobs_listed >listed
	lexgate -p "$1" "${@:3}" listed >plans || (($? == 1))
	compare plans "${2:-if .plan then \"plan\" else .reasons | join(\" \") end}"
}

# check_steps POLICY [OPTION]...: what is wanted is the steps, on one line.
# Bars part them, <...> is text from the problem, and ! keeps examples.
check_steps() {
	# shellcheck disable=SC2016
	check "$1" '.code as $code | .plan.steps | map(
		if .text then "<\(.text)>" else
			(if .example then "!" else "" end) + $code[.from:.to] end |
		gsub("\\s+"; " ") | gsub("(?<a>^|[<!]) | (?<b>$|>)"; "\(.a // "")\(.b // "")")
	) | join(" | ")' "${@:2}"
}

# check_messages POLICY: what is wanted is the first message, and its place.
check_messages() {
	check "$1" '.messages[0] |
		"\(.pos.line):\(.pos.column)-\(.endPos.line):\(.endPos.column) \(.data)"'
}

# judge POLICY [OPTION]...: what is wanted is "accept", or the reasons.
judge() {
	jobs_listed >listed
	lexgate -p "$@" listed | broker -j1 >verdicts || [ $? -eq 1 ]
	compare verdicts 'if .verdict == "accept" then .verdict else .reasons | join(" ") end'
}

# check_pieces POLICY [OPTION]...: what is wanted is the judge's statement, on
# one line.
check_pieces() {
	check "$1" '.plan.statement | map("\(.role): \(.text | gsub("\\s+"; " ") | ltrimstr(" "))") | join(" | ")' "${@:2}"
}
