#!/usr/bin/env bats
# Where a job's options come from, and what a mistake in them gives.
# shellcheck disable=SC2016,SC2154

load ../helper
load input

export TWO=$'theorem l : 1 < 2 := sorry\n'$STATEMENT
export KEYED=$'abbrev s : Nat := sorry\n-- 7\ntheorem t : s = 7 := sorry'

@test "options come from -o, the job and --problems, and the later wins" {
	record '{name: "p", statement: $S, proofgate: {time: 3, memory: null}}' >problems
	record '{name: "p", proof: $P, proofgate: {time: 2, memory: 200}},
		{name: "p", proof: $P, proofgate: null}' >listed
	run -0 gated -o time=9 -o time=1 -o memory=100 --option heartbeats=5 --problems problems listed
	run -0 shown '.plan.task | tojson'
	assert_lines '{"time":3,"memory":200,"heartbeats":5}' '{"time":3,"memory":100,"heartbeats":5}'
	echo "$TWO" >Two.lean
	echo "$PROOF" >Proof.lean
	run -0 gated -o time=9 -o time=1 -o targets=t -o report=true --statement Two.lean Proof.lean
	run -0 shown '.plan.task | tojson'
	assert_output '{"targets":["t"],"report":true,"time":1}'
}

@test "a job's options do not reach the next job" {
	record '{statement: env.TWO, proof: $P} | .proofgate = {targets: ["t"]}, ., .proofgate = {assume: ["l"]}, .' >listed
	run -0 gated listed
	assert_lines '1 plan' '2 target_missing' '3 plan' '4 target_missing'
}

@test "only the options that change the question change the problem's hash" {
	record '{statement: $S, proof: $P, proofgate: (null, {}, {holes: "given", goal: "prove", assume: []},
		{report: true, time: 1, memory: 1, heartbeats: 1},
		{targets: ["t"]}, {holes: "find"}, {holes: "free"}, {goal: "either"})}' >listed
	run -0 gated listed
	run -0 jq -sc 'map(.problem) | [(.[:4] | unique | length), (unique | length)]' plans
	assert_output '[1,5]'
	run -0 jq -sc '.[0] | [.plan.task, .plan.resume, .plan.holes, .job.proofgate]' plans
	assert_output '[null,null,null,null]'
}

@test "a mistake in -o is one of usage" {
	local mistake
	record '{statement: $S, proof: $P}' >listed
	for mistake in 'hole=find is no option' 'holes=all given, find or free' 'holes KEY=VALUE' \
		'targets= a list' 'report=1 true or false' 'time=0 seconds' 'memory=1G MiB' \
		'targets=t,u does not declare' 'assume=u does not declare'; do
		run -100 --separate-stderr lexgate -o "${mistake%% *}" listed
		assert_output ''
		assert_regex "$stderr" "${mistake#* }"
	done
	record '{statement: $S, proof: $P, proofgate: {targets: ["t"]}}' >listed
	run -0 gated -o targets=u listed
}

@test "a mistake in a record's options is an error of that job alone" {
	record '{statement: $S, proof: $P, proofgate: ({hole: "find"}, {holes: "all"}, {targets: "t"},
		{targets: []}, {time: "1"}, "holes=find", {("é" * 40): 1}, {targets: ["u"]}, {assume: ["u"]}, {})}' >listed
	run -1 gated listed
	assert_lines {1..7}' bad_job' {8,9}' unsupported_statement' '10 plan'
	iconv -f UTF-8 -t UTF-16 plans >/dev/null
	run -0 shown 'select(.id | IN(2, 8)).messages[0].data'
	assert_lines 'listed, line 2: "proofgate": holes must be given, find or free' \
		'targets: the problem does not declare "u"; give a full name, with its namespace'
	record '{name: "p", statement: $S, proofgate: {goal: "prove", X: "either"}}' | sed s/X/goal/ >problems
	record '{name: "p", proof: $P}' >listed
	run -1 gated --problems problems listed
	run -0 shown '.messages[0].data'
	assert_output --partial '"proofgate" at problems:1: the options must be'
}

@test "self-stated code takes limits and a report, but no other question" {
	record '{proof: $P, proofgate: ({report: true, time: 1}, {goal: "either"}, {targets: ["t"]})}' >listed
	run -1 gated --self-stated listed
	assert_lines '1 plan' '2 bad_job' '3 bad_job'
}

@test "lexgate says once that it gave a key away, unless that was chosen" {
	record '{statement: env.KEYED, proof: "theorem t : s = 7 := rfl"} | ., .' >open
	record '{statement: env.KEYED, proof: "abbrev s : Nat := 7 theorem t : s = 7 := rfl"}' >filled
	run -0 --separate-stderr lexgate filled open
	assert_regex "$stderr" $'^[^\n]*-o holes=given or -o holes=find$'
	run -0 jq -r .plan.holes <<<"$output"
	assert_lines candidate supplied supplied
	for quiet in filled '-o holes=given open' '-o holes=find open' '-o goal=statement open'; do
		# shellcheck disable=SC2086
		run -0 --separate-stderr lexgate $quiet
		assert_equal "$stderr" ''
	done
}

@test "a plan's job holds its options, and gives the same plan again" {
	record '{name: "two", statement: env.TWO, proofgate: {targets: ["t"]}},
		{name: "keyed", statement: env.KEYED}' >problems
	record '{name: "two", proof: $P, proofgate: {assume: ["l"]}},
		{name: "two", proof: $S, proofgate: {report: true}},
		{name: "two", continuation: "simp", proofgate: {goal: "disprove"}},
		{name: "keyed", proofgate: {goal: "statement"}},
		{name: "keyed", proof: "abbrev s : Nat := 7 theorem t : s = 7 := rfl",
			proofgate: {holes: ("find", "free")}}' >listed
	run -0 gated -o time=5 --problems problems listed
	assert_lines {1..6}' plan'
	lexgate plans | cmp - plans
	jq -c .job plans | lexgate | jq -c 'del(.problem_id)' | cmp - <(jq -c 'del(.problem_id)' plans)
}

@test "no candidate brings about an error, under any option" {
	record '({holes: ("given", "find", "free")}, {goal: ("either", "disprove")}, {targets: ["t"], report: true}) as $o |
		("", "answer(", "theorem t : answer(", "theorem t : answer(sorry", "theorem t.disproof", "/-", "\u0000",
			"theorem t : answer(sorry) = s := sorry", "mutual theorem t.disproof : 1 := sorry", "prelude",
			"namespace a " * 1001) as $text |
		{statement: "abbrev s : Nat := sorry\n-- 7\ntheorem t : answer(sorry) = s := sorry", answer: "7"} +
		({proof: $text}, {completion: $text}, if $o.holes | IN("find", "free") then empty else {continuation: $text} end) +
		{proofgate: $o}' >listed
	lexgate listed >plans 2>hints
	record '{statement: "def f : Nat := sorry\n\($S)", proof: ("x" * 9000000), proofgate: {holes: "free"}}' >listed
	run -0 gated listed
	assert_output '1 too_large'
}
