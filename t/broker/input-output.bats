#!/usr/bin/env bats
# What broker takes in and what it gives out.
# shellcheck disable=SC2016 # quoted for jq, or for another shell

load ../helper
load broker

@test "a verdict has every field, with id, problem_id and meta as they came" {
	judge 'plan("a") + {problem_id: "P", meta: {k: [1.5, null, "é\n"]}}' -t 7 -m 900
	assert_status 0
	assert_equal "$(jq -c 'del(.pin, .ms)' "$OUT")" "$(jq -nc '{schema: 1,
		id: "a", problem_id: "P", meta: {k: [1.5, null, "é\n"]},
		verdict: "accept", reward: 1, reasons: [], messages: [], axioms: [],
		problem: "p", policy: "strict", policy_hash: "ff", jail: "namespaces",
		limits: {cpu: 7, memory: 900}}')"
	assert_every '.pin | keys == ["engine", "hash", "lean", "libraries", "verifier"]'
	assert_every '.ms | keys == ["cpu", "judge", "prove", "queue"]'
}

@test "a refusal is completed without an engine, and strange fields are dropped" {
	judge 'refusal(1) + {cached: true, axioms: [], jail: "none", extra: 1,
		messages: [{data: "why", source: "me"}, 7]}' -v
	assert_status 0
	assert_outcomes '1 reject no_code'
	assert_every '.jail == "namespaces" and (has("cached") or has("extra") | not)'
	assert_every '.messages == [{source: "gate", severity: "error",
		pos: {line: 1, column: 0}, endPos: null, data: "why"}]'
	refute said loaded
}

@test "a settled line that claims an accept, or contradicts itself, is bad_job" {
	judge '(refusal(1) + {verdict: "accept", reward: 1, reasons: []}),
		(refusal(2) + {reward: 1}),
		(refusal(3) + {reasons: ["timeout"]}),
		(refusal(4) + {verdict: "undecided", reasons: ["timeout"]}),
		(refusal(5) + {reasons: []}),
		(plan(6) + {verdict: "reject", reasons: ["sorry"]}),
		(refusal(7) + {verdict: "error", reasons: ["bad_job"], reward: 0}),
		(plan(8) + {verdict: "accept", reasons: []})'
	assert_status 1
	assert_counts '8 error bad_job'
	assert_every '.reward == null'
}

@test "a malformed line is bad_job under its line number, and the rest goes on" {
	{
		printf '%s\n' 'junk' '' '[1]' '{"id":1,"id":2}' $'{"id":"\xff"}'
		plans '(plan("a") | del(.plan.steps)), (plan("b") | .schema = 2),
			(plan("c") | .code = 1), (plan("d") | .plan.steps[0].to = 9999)'
		plans 'plan("e")' | sed 's/$/\r/'
		plans 'plan("f")' | head -c 40
	} >"$WORK/in"
	judge_input -k
	assert_status 1
	assert_outcomes {1,3,4,5,a,b,c,d}' error bad_job' 'e accept' '11 error bad_job'
}

@test "a job that has not been through lexgate is told so" {
	job a 'theorem t : True := by sorry' 'theorem t : True := trivial' >"$WORK/in"
	judge_input
	assert_outcomes 'a error bad_job'
	assert_said 'lexgate jobs.jsonl \| broker'
}

@test "a line beyond the limit is bad_job, and a large plan is judged" {
	{
		head -c 68000000 /dev/zero | tr '\0' x && echo
		plans 'plan("big") | .code += "x" * 3000000'
	} >"$WORK/in"
	judge_input -k
	assert_outcomes '1 error bad_job' 'big accept'
}

@test "the code is in the verdict when either program is asked for it" {
	judge '(plan("a") + {show_code: true}), plan("b")' -k
	assert_equal "$(jq -sc 'map(has("code"))' "$OUT")" '[true,false]'
	judge 'plan("a"), refusal("b")' -k --code
	assert_equal "$(jq -sc 'map(.code)' "$OUT")" '["-- a\n-- script: \n",null]'
}

@test "a self-stated verdict says that its statement was not checked" {
	judge 'plan("a") | self_stated'
	assert_outcomes 'a accept'
	assert_every '.self_stated and (.messages[-1].data | test("not checked"))'
}

@test "every job gets one verdict, and -k keeps their order" {
	judge 'range(3000) | if . % 7 == 0 then refusal(.) elif . % 500 == 1 then
		plan(.; "sleep=50") else plan(.; ["", "error", "sorry"][. % 3]) end' -j 8 -k
	assert_status 0
	assert_equal "$(jq .id "$OUT")" "$(seq 0 2999)"
	assert_every '.reasons == (if .id % 7 == 0 then ["no_code"] elif .id % 500 == 1
		then [] else [[], ["compile_error"], ["sorry"]][.id % 3] end)'
}

@test "a pipe that stays open gets each verdict at once, past a slow job" {
	start_broker -j 2
	send 'plan("slow"; "sleep"), plan("a")'
	eventually has_verdict a
	send 'plan("b")'
	eventually has_verdict b
	refute has_verdict slow
}

wakeups() {
	awk '/^voluntary_ctxt/ { print $2 }' "/proc/$BROKER/status"
}

in_poll_for_ever() {
	local call timeout
	read -r call _ _ timeout _ <"/proc/$BROKER/syscall"
	[[ $call != running && $timeout =~ ^0x(f+|0)$ ]] &&
		grep -q '^State:.S' "/proc/$BROKER/status"
}

@test "an idle broker is confined, sleeps without a timer, and left its input blocking" {
	start_broker
	send 'plan("a")'
	eventually has_verdict a
	eventually in_poll_for_ever
	assert grep -q '^Seccomp:.2' "/proc/$BROKER/status"
	for fd in 0 1 2; do
		flags=$(awk '/^flags/ { print $2 }' "/proc/$BROKER/fdinfo/$fd")
		assert_equal $((flags & 04000)) 0
	done
	assert_equal "$(readlink "/proc/$(named spawner)"/fd/[01])" $'/dev/null\n/dev/null'
	end_broker
	assert_status 0
}

offset() {
	awk '/^pos/ { print $2 }' "/proc/$BROKER/fdinfo/0"
}

# Has broker read something, and then gone to sleep twice in the same place?
has_stalled() {
	local was=${STALLED_AT:-}
	STALLED_AT="$(offset) $(wakeups)"
	[[ $(offset) -gt $1 && $was == "$STALLED_AT" ]] &&
		grep -q '^State:.S' "/proc/$BROKER/status"
}

@test "when nobody reads the verdicts, broker stops reading plans" {
	plans 'range(20000) | refusal(.)' >"$WORK/in"
	mkfifo "$WORK/verdicts"
	OUT=$WORK/verdicts start_on "$WORK/in"
	exec {verdicts}<"$WORK/verdicts"
	eventually has_stalled 0
	assert [ "$(offset)" -lt 1000000 ]
	assert_equal "$(wc -l <&"$verdicts")" 20000
	await_broker
	assert_status 0
}

@test "under -k a slow first job holds back a window of verdicts, and no more" {
	plans 'plan("slow"; "sleep"), (range(20000) | refusal(.))' >"$WORK/in"
	start_on "$WORK/in" -k --window 4
	# That is well past the number of unfinished jobs that it would take.
	eventually has_stalled 600000
	assert [ "$(offset)" -lt 2000000 ]
	assert [ ! -s "$OUT" ]
}

@test "a full or closed output is an error" {
	plans 'plan("a")' >"$WORK/in"
	OUT=/dev/full judge_input
	assert_status 111
	assert_said 'standard output: No space left'
	run -111 bash -c 'broker <"$0" >&-' "$WORK/in"
	assert_output --partial 'standard output'
}

@test "a reader that goes away is noticed while a long job runs" {
	plans 'plan("slow"; "sleep"), refusal("a")' >"$WORK/in"
	run -111 bash -c 'set -o pipefail; timeout 60 broker "${@:2}" <"$1" | head -1' \
		- "$WORK/in" "${SCRIPTED[@]}"
	assert_output --partial 'standard output: Broken pipe'
	no_run_folder
}

@test "a terminal gets a progress bar and a summary, and a pipe neither" {
	judge 'plan("a"; "sleep=300"), plan("b"; "error")'
	refute said 'accept'
	run -0 env TERM=xterm script -qec \
		"broker ${SCRIPTED[*]} <$WORK/in >$OUT" /dev/null
	assert_output --regexp '\[[#.]{16}\] [01]/2 +[0-9.]+/s +0 accept'
	assert_output --regexp '2 verdicts in [0-9.]+ s, [0-9.]+/s: 1 accept, 1 reject'
	assert_counts '1 accept' '1 reject compile_error'
}

@test "--framed greets, labels each verdict, and outlives a bad import" {
	judge '(plan("a") | importing("Script.Missing")), refusal("b")' --framed -kj 3
	assert_status 1
	assert_equal "$(head -1 "$OUT" | jq -c '[.workers, keys]')" \
		'[3,["jail","limits","pin","workers"]]'
	assert_equal "$(tail -n +2 "$OUT" | cut -c 1-5)" $'1 ! {\n2 - {'
	judge 'plan("a")' --framed
	assert_equal "$(tail -n +2 "$OUT" | cut -c 1-5)" '1 + {'
}

@test "an ordinary user gets the same verdicts in every tier, each named" {
	plans 'plan("a"), plan("b"; "sorry")' >"$WORK/in"
	for tier in namespaces landlock none; do
		as_user broker "${SCRIPTED[@]}" -k --jail "$tier" <"$WORK/in" >"$OUT"
		assert_outcomes 'a accept' 'b reject sorry'
		assert_every ".jail == \"$tier\""
	done
	no_run_folder
}

@test "a line whose id or show_code must be replaced gets its verdict" {
	judge '(plan("a"), refusal("b") | .id = null), (refusal("c") | .show_code = false)' -k --code
	assert_outcomes '1 accept' '2 reject no_code' 'c reject no_code'
	assert_equal "$(jq -c 'has("code")' "$OUT" | uniq)" true
}
