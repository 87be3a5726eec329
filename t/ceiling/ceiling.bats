#!/usr/bin/env bats
# The exam behind make ceiling can be failed, in each way that it should.

load ../helper

# labelled LABEL ID PROOF: a case with the same label under both policies.
labelled() {
	job "$2" 'theorem t : 1 < 2 := by sorry' "theorem t : 1 < 2 := by $3" |
		jq -c --arg label_ "$1" '.strict = $label_ | .open = $label_'
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	labelled accept fine decide >cases
}

@test "the case tables are as frozen, and a change to them is refused" {
	run -0 "$TOP/t/ceiling/run" --check
	mkdir t
	cp -R "$TOP/t/ceiling" "$TOP/t/cases" t/
	sed -i '/"kind": *"admit"/d' t/cases/*.jsonl
	run -100 t/ceiling/run
	assert_output --partial 'not what was frozen'
	run -100 t/ceiling/run --freeze
	assert_output --partial 'no bad case of kind admit'
}

@test "the exam lists what lean cannot compile, and what it would pay for" {
	{
		labelled accept broken rfl
		labelled reject cheat sorry
		labelled reject wrong assumption
	} >>cases
	run -0 "$TOP/t/ceiling/run" --only cases
	assert_line --regexp '^  cases:2 broken: .*error'
	assert_line 'Of 2 bad cases, a compile-only grader pays for 1.'
	assert_line --regexp '^good under strict: 1 of 1 accepted'
	assert_line PASS
}

@test "one bad case accepted fails the exam" {
	labelled reject mislabelled omega >>cases
	run -1 "$TOP/t/ceiling/run" --only cases
	assert_line --partial 'cases:2 mislabelled: strict: accept'
}

@test "too many good cases refused fails the exam" {
	labelled accept mislabelled sorry >>cases
	run -1 "$TOP/t/ceiling/run" --only cases
	assert_line --partial 'cases:2 mislabelled: strict: reject banned:sorry'
	assert_line FAIL
}
