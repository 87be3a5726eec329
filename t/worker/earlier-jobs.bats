#!/usr/bin/env bats
# A verdict does not depend on what its processes did before, and no work is
# done more often than that needs.
# shellcheck disable=SC2016 # quoted for jq

load ../helper
load ../broker/broker

# For jq: orders to the judge, and to either fork as it prepares.
MORE='def judging($words): .code += "-- judge: \($words)\n";
def stating($words): .plan.statement[0].text += "\n-- script: \($words)";
def heading($words): .plan.header += "\n-- header: \($words)";
'

# processes SOURCE: number the forks that obeyed "pid", job by job: "1 1 2".
processes() {
	jq -r --arg s "$1" '.messages[] | select(.source == $s) | .data' "$OUT" |
		awk '!n[$1] { n[$1] = ++count } { print n[$1] }' | xargs
}

@test "rw? pays for its index after another rw?, and after a header's" {
	local claim='theorem t (a b : Nat) : a + b = b + a'
	local header=$'theorem h (a b : Nat) : a * b = b * a := by rw?\n'
	{
		job omega "$claim := by sorry" "$claim := by omega"
		job first "$claim := by sorry" "$claim := by rw?"
		job header "$header$claim := by sorry" "$header$claim := by omega"
		job again "$claim := by sorry" "$claim := by rw? -- again"
	} | lexgate | broker -kj1 >"$OUT"
	assert_counts '4 accept'
	jq -se '.[3].ms.cpu > .[1].ms.cpu / 4' "$OUT"
}

@test "a prover is replaced after slow work that names a search or leaves much behind" {
	judge '("spin=150", "eat=8", "say=", "spin=150 exact?", "spin=150 eat=40", "", "rw?", "x") |
		plan(.; "\(.) pid")' -kj1
	assert_equal "$(processes lean)" '1 1 1 1 2 3 3 3'
}

@test "an index that a problem built serves its own samples, and no other problem" {
	judge "$MORE"'((plan(1, 2; "pid") | stating("spin=150 eat=40") | heading("spin=150 eat=40")),
		plan(3, 4; "pid")) | judging("pid")' -kj1
	assert_equal "$(processes lean), $(processes judge)" '1 1 2 2, 1 1 2 2'
}

@test "a fork that an earlier job wedged costs the next job nothing" {
	judge "$MORE"'("then=sleep", "then=spin", "then=eat") as $word |
		plan("p-\($word)"; $word), plan("after-p-\($word)"),
		(plan("j-\($word)") | judging($word)), plan("after-j-\($word)"; "warn=5")' \
		-kj1 -t1 --wall 2 -m64
	assert_counts '12 accept'
	assert_every '(.messages | length) == (if .id | test("after-j") then 1 else 0 end)'
	judge 'plan("a"; "spinner"), plan("b"; "sleep=1500")' -kj1 -t1
	assert_counts '2 accept'
}

@test "a used prover is given a quarter of the time, and a fresh one all of it" {
	judge 'plan("a"; "pid"), plan("b"; "spin=80 pid"), plan("c"; "spin=600 pid"),
		plan("d"; "spin")' -kj1 -t1 --wall 60
	assert_outcomes 'a accept' 'b accept' 'c accept' 'd undecided timeout'
	assert_equal "$(processes lean)" '1 1 2'
	assert_every '.id != "c" or (.ms.cpu >= 400 and .ms.cpu < 850)'
}

@test "a statement that breaks a limit is tried once, however many samples and workers" {
	start_broker -j8 -m64
	send "$MORE"'range(32) | plan(.) | stating("times=1 eat")'
	eventually counts 32 cat "$OUT"
	send "$MORE"'(plan("later") | stating("times=1 eat")), plan("other")'
	end_broker
	assert_counts '1 accept' '33 error reference_invalid'
	assert_every '.id == "other" or (.messages[0].data | test("64 MiB.*read the problem"))'
}

@test "a crash on a statement is not held against its other samples" {
	judge "$MORE"'range(4) | plan(.) | stating("times=2 crash")' -kj4
	assert_outcomes '0 error reference_invalid' '1 accept' '2 accept' '3 accept'
}

@test "samples wait for their problem to be prepared, not for the first proof" {
	start_broker -j2
	send 'plan("slow"; "sleep"), plan("quick")'
	eventually has_verdict quick
}

@test "a sample that waits for its problem can be cancelled, as can the one that tries it" {
	{
		plans "$MORE"'plan(1, 2, 3, 4, 5) | stating("sleep=100")'
		printf 'cancel %s\n' 2 5
		plans "$MORE"'plan(6) | stating("sleep=1")'
		echo 'cancel 1'
	} >"$WORK/in"
	timeout 60 broker "${SCRIPTED[@]}" -kj2 --framed <"$WORK/in" |
		sed '1d; s/^[^{]*//' >"$OUT"
	assert_outcomes '1 error infrastructure' '2 error infrastructure' \
		'3 accept' '4 accept' '5 error infrastructure' '6 accept'
}

@test "what a fork takes before its greeting is no job's memory or growth" {
	judge '(plan(1, 2; "pid"), plan(3; "eat=40 pid"), plan(4; "eat=80")) |
		importing("Script.Heavy")' -kj1 -m64
	assert_outcomes '1 accept' '2 accept' '3 accept' '4 undecided memory'
	assert_equal "$(processes lean)" '1 1 1'
}

@test "a fork that takes more than --engine-memory to start scores nothing" {
	judge 'plan("a") | importing("Script.Heavy")' -j1 -m16 --engine-memory 16 --tries 1
	assert_status 111
	assert_outcomes 'a error infrastructure'
}

@test "a judge outlives failures and code that never reached it" {
	judge "$MORE"'(plan(1), plan(2; "crash"), plan(3; "eat"),
		(plan(4; "error") | .plan.runs_code = true), plan(5),
		(plan(6) | .plan.runs_code = true), plan(7)) | judging("pid")' -kj1 -m64
	assert_equal "$(processes judge)" '1 1 1 2'
}

@test "one canary serves for all spent limits, and each crash has its own" {
	judge 'plan(1, 2, 3; "eat"), plan(4; "canaries"), plan(5, 6; "crash"),
		plan(7; "canaries")' -kj1 -m64
	assert_equal "$(jq -r '.messages[] | select(.source == "lean").data' "$OUT" | xargs)" '1 3'
}

@test "a prover that has only grown stays for more of the same file, which pays for it" {
	judge '("x" * 200) as $file | (
		(plan(1) | .code = "-- \($file)\n-- script: spin=150 eat=40 pid\n"),
		(plan(2) | .code = "-- \($file)\n-- script: pid\n"),
		plan(3; "pid")) | .plan.steps[0].to = (.code | length)' -kj1
	assert_equal "$(processes lean)" '1 1 2'
	assert_every '(.ms.cpu >= 100) == (.id != 3)'
}

@test "what an earlier job may have built never uses up the judge's time" {
	judge "$MORE"'("x" * 200) as $file | (
		(plan(1) | .code = "-- \($file)\n-- script: spin=500 eat=40\n"),
		(plan(2) | .code = "-- \($file)\n" | judging("set=spared:3800"))) |
		.plan.steps[0].to = (.code | length)' -kj1 -t4
	assert_counts '2 accept'
}

@test "work that a job is spared is charged to it, and counts only in a fresh fork" {
	judge "$MORE"'plan("a"; "set=spared:700 pid"), (plan("b"; "pid") | judging("set=spared:700")),
		plan("c"; "times=1 set=spared:5000 pid"), plan("d"; "set=spared:5000")' -kj1 -t4
	assert_outcomes 'a accept' 'b accept' 'c accept' 'd undecided timeout'
	assert_every '.id == "d" or (.ms.cpu >= 700) == (.id != "c")'
}

@test "a job with less memory or time than the last gets new forks" {
	judge "$MORE"'(plan(1; "pid"), (plan(2, 3; "pid") | .plan.task.memory = 64),
		plan(4; "pid"), (plan(5; "pid") | .plan.task.time = 20)) | judging("pid")' -kj1
	assert_equal "$(processes lean), $(processes judge)" '1 2 2 2 3, 1 2 2 2 3'
}

@test "only a prover that no candidate has touched lends a problem, and never one with a key" {
	judge "$MORE"'def borrowing($n): stating("set=borrow:true set=n:\($n)") | heading("set=loan:{}\n");
		plan(1; "pid"), (plan(2, 3; "pid") | borrowing(1)),
		(plan(4; "pid") | borrowing(2) | .plan.statement += [{text: "", role: "hole"}]),
		(plan(5; "pid") | borrowing(3))' -kj1
	assert_counts '5 accept'
	assert_equal "$(processes lean)" '1 2 2 2 3'
}

@test "a lender that fails costs the job nothing" {
	judge "$MORE"'("crash", "spin", "invalid", "garbage") as $word |
		plan($word) | stating("set=borrow:true") | heading("times=1 \($word)\n")' -kj1 -t1
	assert_counts '4 accept'
}

@test "a judge that is unsure is asked once more, and never accepts by it" {
	judge "$MORE"'(plan("once") | judging("times=1 set=unsure:true")),
		(plan("refused") | judging("reject times=1 set=unsure:true set=verdict:\"accept\"")),
		(plan("always") | judging("set=unsure:true omit=verdict"))' -kj1
	assert_outcomes 'once accept' 'refused reject bridge_failed' 'always undecided protocol'
}

@test "the engine is taught by judges and provers, but not by one that ran code or grew large" {
	judge "$MORE"'plan("prover"; "teach"), (plan("judge") | judging("teach")),
		(plan("code"; "teach") | .plan.runs_code = true), plan("large"; "eat=40 teach"),
		(plan("count"; "lessons") | .plan.runs_code = true)' -kj1 --engine-memory 64
	assert_equal "$(jq -r 'select(.id == "count").messages[].data' "$OUT")" 2
}
