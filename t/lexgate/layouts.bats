#!/usr/bin/env bats
# Which field is the problem and which the candidate.
# shellcheck disable=SC2016 # jq's variables, and Markdown's backticks

load ../helper
load input

@test "a plan carries the job's labels as they were given" {
	echo '{"id":12345678901234567890,"problem_name":"q","problem_id":"p","meta":{"x":[1.50,null]},' \
		"\"statement\":\"$STATEMENT\",\"proof\":\"$PROOF\"}" >in
	run -0 lexgate in
	assert_output --partial \
		'{"schema":1,"id":12345678901234567890,"problem_id":"p","meta":{"x":[1.50,null]},"policy":"strict"'
}

@test "a job cannot bring its own verdict or plan" {
	record '{statement: $S, completion: "no", verdict: "accept", reward: 1, plan: {}, code: $P},
		{statement: $S, proof: $P, verdict: "accept", self_stated: true, plan: {x: 1}}' >in
	gated in
	run shown '[.verdict, .reward, .self_stated, .plan.x] | tojson'
	assert_lines '["reject",0,null,null]' '[null,null,null,null]'
}

@test "every prover's layout is read with no flag" {
	record '"import Std\n" as $H | "theorem t : True := by\n" as $T |
		{header: $H, statement: $S, proof: ($H + $P)},
		{name: "t", header: $H, informal_prefix: "/-- /- -/", formal_statement: $T, proof_code: "  trivial\n```\nDone."},
		{name: "t", header: $H, formal_statement: "theorem t : True :=", continuation: " trivial"},
		{name: "t", header: $H, formal_statement: $T, formal_proof: "  trivial"},
		{problem_id: "t", formal_statement: ($H + $T), lean4_code: ($H + $S), full_code: ($H + $P)},
		{problem_id: "t", header: $H, formal_statement: $S, lean4_code: ($H + $S), code: ($H + $P)},
		{header: $H, formal_statement: ($H + $S), full_proof: ($H + $P)},
		{name: "t", lean4_statement: ($H + $S), model_output: ("```lean4\n" + $H + $P + "\n```")},
		{extra_info: {formal_statement: ($H + $S)}, solution_str: ("```lean\n" + $H + $P + "\n```")}' >in
	run -0 gated in
	assert_output "$(seq -f '%g plan' 9)"
	run shown '.job.statement | [scan("import Std")] | length'
	assert_output "$(yes 1 | head -n 9)"
}

@test "the raw output wins over code derived from it" {
	record '{formal_statement: $S, model_output: "I give up.", full_code: $P},
		{formal_statement: $S, model_output: null, full_code: $P},
		{formal_statement: $S, model_output: $F, full_code: "None", formal_proof: "sorry"}' >in
	run -0 gated in
	assert_lines '1 no_code' '2 no_code' '3 plan'
}

@test "an ambiguous record's message names both fields and the flag" {
	record '{statement: $S, completion: $F, proof: $P}, {formal_statement: $S, proof: $P, code: "x"}' >in
	run -1 gated in
	assert_lines '1 bad_job' '2 bad_job'
	run shown '.messages[0].data'
	assert_line -n 0 --regexp 'line 1: .*"completion" and "proof".*--field proof=proof'
	assert_line -n 1 --regexp 'line 2: .*"proof" and "code".*--field proof=code'
	run -0 gated --field proof=proof in
	assert_lines '1 plan' '2 plan'
}

@test "labels and null columns beside a job of our own are no ambiguity" {
	record '{statement: $S, proof: $P, code: 7, model_output: "x", formal_statement: "y", messages: [], note: "z"},
		{statement: $S, completion: null, proof: $P, continuation: null, header: null, id: null}' >in
	run -0 gated in
	assert_lines '1 plan' '2 plan'
}

@test "--field names any field, by a path if need be" {
	record '{key: "k", task: {goal: $S}, choices: [{text: "no"}, {text: $F}], proof: "x"}, {task: {goal: $S}}' >in
	run -1 gated --field id=key --field statement=task.goal --field completion=choices.1.text in
	assert_lines 'k plan' '2 bad_job'
	run -100 lexgate --field complexion=x in
	assert_output --partial 'PART is'
}

@test "a record that lacks a part, or has the wrong type there, is a bad job" {
	record '{statement: $S}, {proof: $P}, {statement: "", proof: $P}, {statement: [$S], proof: $P},
		{statement: $S, proof: 7}, {id: 1.5, statement: $S, proof: $P}, {id: [], statement: $S, proof: $P},
		{statement: $S, header: {}, proof: $P}' >in
	run -1 gated in
	assert_output "$(seq -f '%g bad_job' 8)"
	run shown '[.reward, .job] | tojson'
	assert_output "$(yes '[null,null]' | head -n 8)"
}

@test "a null or empty candidate has no code" {
	record '{statement: $S} + ({completion: (null, "", " \n", [])}, {proof: (null, "")}, {continuation: ("", "\n```")})' >in
	run -0 gated in
	assert_output "$(seq -f '%g no_code' 8)"
}

@test "each of a list of completions is a job" {
	record '{id: "a", meta: 5, statement: $S, completions: [$F, null, [{role: "assistant", content: $F}], {text: $F}, 7]},
		{id: "b", statement: $S, completions: [{role: "assistant", content: ($F, "no")}]}' >in
	run -1 gated in
	assert_lines 'a plan' 'a no_code' 'a plan' 'a plan' 'a bad_job' 'b plan' 'b no_code'
	run shown 'select(.id == "a").meta'
	assert_lines 5 5 5 5 5
}

@test "a chat gives its last assistant turn and never another's" {
	record 'def say($r; $c): {role: $r, content: $c}; {statement: $S} + (
		{messages: [say("user"; "go"), say("assistant"; "no"), say("assistant"; $F), say("user"; "thanks")]},
		{completion: [say("assistant"; $F), say("user"; $F), say("assistant"; "no")]},
		{messages: [say("user"; $F)]},
		{messages: [say("assistant"; [{type: "thinking", thinking: "<think>"}, {type: "text", text: $F}])]},
		{messages: [say("assistant"; null)]})' >in
	run -0 gated in
	assert_lines '1 plan' '2 no_code' '3 no_code' '4 plan' '5 no_code'
}

@test "--header goes before the statements that have none" {
	echo 'import Std' >header
	record '{statement: $S}, {statement: ("/- c -/ import Init\n" + $S)}, {header: "open Nat", statement: $S} | .proof = $P' >in
	gated -p open --header header in
	run shown '.job.statement | split("\n")[0]'
	assert_lines 'import Std' '/- c -/ import Init' 'open Nat'
}

@test "a continuation is joined alike, whichever field it comes from" {
	record '{statement: $S, continuation: "  skip\n  trivial"}, {statement: $S, proof_code: "  skip\n  trivial"}' >in
	gated in
	run shown '.code | test("by *\n  skip")'
	assert_lines true true
}

@test "an id is an integer however it is written" {
	printf '{"id":%s,"statement":"'"$STATEMENT"'","proof":"'"$PROOF"'"}\n' 1.0 -20.00 3e2 1.5 1e-1 1e999 >in
	run -1 gated in
	run shown '.reasons[0] // "plan"'
	assert_lines plan plan plan bad_job bad_job bad_job
	run -0 head -n 1 plans
	assert_output --partial '"id":1.0,'
}

@test "a missing statement is self-stated only when asked" {
	record '{custom_id: "k", code: $P}, {statement: "theorem u : False := sorry", proof: $P}, {continuation: "x"}' >in
	run -1 gated in
	assert_lines 'k bad_job' '2 target_missing' '3 bad_job'
	run -1 gated --self-stated in
	assert_lines 'k plan' '2 target_missing' '3 bad_job'
	run shown .self_stated
	assert_lines true null null
}

@test "a plan or a refusal gates the same when it is fed in again" {
	record '{id: 1, meta: [1], header: "import Std", statement: $S, completion: ("x\r\n" + $F)},
		{name: "n", formal_statement: $S, proof_code: "  skip\n  trivial"},
		{statement: $S, completion: "none"}, {statement: $S, proof: "theorem t : True := sorry"},
		{statement: "abbrev t_solution : Nat := sorry\ntheorem t : t_solution = 2 := sorry", answer: 2,
			proof: "theorem t : t_solution = 2 := rfl"}' >in
	lexgate -p relaxed in >once
	lexgate -p relaxed once | cmp - once
	jq -c '.job + ({id, problem_id, sample, meta} | del(.[] | nulls))' once | lexgate -p relaxed | cmp - once
}

@test "--code marks the plan" {
	record '{statement: $S, completion: $F}' >in
	gated --code in
	run shown '.show_code, .code'
	assert_lines true "$PROOF"
}
