#!/usr/bin/env bats
# Import sets, and which worker gets which job.
# shellcheck disable=SC2016 # quoted for jq, or for another shell

load ../helper
load broker

# The prover's process and request number, which "pid" puts in a message.
served_by() {
	jq -r '.messages[0].data' "$OUT"
}

@test "identical work is done once, but not across a different plan" {
	judge 'plan("x"; "pid") | (.id = range(6)), (.plan.header = "open Nat\n")' -kj 4
	assert_counts '7 accept'
	assert_equal "$(served_by | head -6 | sort -u | wc -l)" 1
	assert_equal "$(served_by | sort -u | wc -l)" 2
}

@test "a result is remembered for a repeat, unless it was undecided" {
	start_broker -j 1
	send '(plan("x"; "pid") | .id = "a"), (plan("y"; "times=2 crash") | .id = "b")'
	eventually has_verdict b
	send '(plan("x"; "pid") | .id = "c"), (plan("y"; "times=2 crash") | .id = "d")'
	end_broker
	assert_outcomes 'a accept' 'b undecided crash' 'c accept' 'd accept'
	assert_equal "$(served_by | sed -n 1p)" "$(served_by | sed -n 3p)"
}

@test "a worker stays with its problem" {
	judge 'range(12) as $n | plan($n) | .problem = "p\($n % 3)"' -j 1
	assert_equal "$(jq -sc 'map(.id)' "$OUT")" '[0,3,6,9,1,4,7,10,2,5,8,11]'
}

@test "staying with a problem starves no other" {
	judge 'plan(0), (plan("other") | .problem = "q"), (range(1; 500) | plan(.))' -j 1
	assert [ "$(jq -s 'map(.id) | index("other")' "$OUT")" -lt 100 ]
}

@test "no worker is idle while one problem has samples waiting" {
	start_broker -j 4
	send '(range(3) | plan(.; "sleep")), plan("last")'
	eventually has_verdict last
}

@test "repeats of one slow job do not fill the window while a worker is idle" {
	plans '(plan("x"; "sleep") | .id = range(3000)), plan("last")' >"$WORK/in"
	start_on "$WORK/in" -j 2
	eventually has_verdict last
}

@test "each import set has an engine, and a module a second for its judges" {
	start_broker
	send 'plan("a"), (plan("b") | importing("B"))'
	eventually counts 2 cat "$OUT"
	counts 2 engines
	send 'plan("c") | importing("B") | .plan.module = true'
	eventually has_verdict c
	counts 4 engines
	assert_equal "$(for pid in $(engines); do cat "/proc/$pid/cmdline"; done |
		grep -zc -- --private)" 1
	end_broker
	assert_counts '3 accept'
}

@test "more import sets than places take turns, without loading for each job" {
	judge 'range(90) as $n | plan($n) | importing("S\($n % 3)")' -v --engines 1
	assert_counts '90 accept'
	assert_equal "$(grep -Eo 'loaded|retired' "$ERR" | xargs)" \
		'loaded retired loaded retired loaded'
}

@test "a busy import set gives up its place to one that has waited" {
	judge 'plan(0), (plan("other") | importing("B")), (range(1; 4000) | plan(.))' \
		--engines 1 -j 2
	assert_counts '4001 accept'
	assert [ "$(jq -s 'map(.id) | index("other")' "$OUT")" -lt 2000 ]
}

@test "an idle engine is retired, but not the last one used" {
	start_broker --engine-idle 1
	send 'plan("a") | importing("A")'
	eventually has_verdict a
	first=$(engines)
	send 'plan("b") | importing("B")'
	eventually is_gone "$first"
	eventually counts 1 engines
	second=$(engines)
	send 'plan("c") | importing("B")'
	eventually has_verdict c
	assert_equal "$(engines)" "$second"
}

# From now on, while $WORK/stall exists, new supervisors never get going.
stall_supervisors() {
	replace bin/supervisor <<-'EOF'
		[ ! -e "$WORK/stall" ] || { echo >>"$WORK/stalled"; exec sleep 1000; }
		exec "$0.real" "$@"
	EOF
}

@test "an engine that is still importing holds up no other" {
	stall_supervisors
	start_broker -j 1
	send 'plan("a")'
	eventually has_verdict a
	touch "$WORK/stall"
	send 'plan("slow") | importing("B")'
	eventually test -e "$WORK/stalled"
	send 'plan("b")'
	eventually has_verdict b
}

@test "importing has a time limit of its own" {
	stall_supervisors
	touch "$WORK/stall"
	judge 'plan("a")' --import-time 1 --tries 1
	assert_status 111
	assert_said 'importing took more than 1 s'
	assert_outcomes 'a error infrastructure'
}

@test "a bad import is reference_invalid for its own jobs, and is tried once" {
	replace bin/supervisor <<<'echo >>"$WORK/starts"; exec "$0.real" "$@"'
	start_broker
	send 'plan("a")'
	eventually has_verdict a
	send 'plan("b") | importing("Script.Missing")'
	eventually has_verdict b
	send '(plan("c") | importing("Script.Missing")), plan("d")'
	end_broker
	assert_status 1
	assert_outcomes 'a accept' {b,c}' error reference_invalid' 'd accept'
	assert_equal "$(wc -l <"$WORK/starts")" 2
	assert_equal "$(grep -c 'Script.Missing.*will not load' "$ERR")" 1
}

@test "when no import set loads, the status is 111 with a hint" {
	judge '(plan("a") | importing("Script.Missing")), refusal("b")' -k
	assert_status 111
	assert_outcomes 'a error reference_invalid' 'b reject no_code'
	assert_said 'no import set would load.* -C'
	assert grep -q '"data":"the imports do not load: ' "$OUT"
}

@test "an import that kills the engine costs only its own jobs" {
	judge '(plan("a") | importing("Script.Dies")), plan("b")' -k
	assert_status 1
	assert_outcomes 'a error reference_invalid' 'b accept'
}

@test "self-stated imports earn a compile_error only when Lean refuses them" {
	judge '("Script.Missing", "X" * 70000) as $name
		| plan(0) | importing($name) | self_stated' --tries 2
	assert_status 0
	assert_counts '2 reject compile_error'
	assert_said 'Lean refuses these self-stated imports'
	assert_said 'with -C'
}

@test "an engine that fails on self-stated imports scores nothing" {
	judge 'plan("a") | importing("Script.Dies") | self_stated' --tries 2
	assert_status 1
	assert_outcomes 'a error infrastructure'
	judge 'plan("a") | importing("Script.BadCanary") | self_stated' --tries 2
	assert_status 111
	assert_outcomes 'a error infrastructure'
}

@test "what was written to standard error goes with a refusal of imports" {
	printf '#!/bin/sh\n[ "$1" = --toolchain ] && echo scripted / && exit\n%s\n' \
		'head -c 1 <&3 >/dev/null; echo a hint >&2; printf "import no" >&3' >"$WORK/engine"
	chmod +x "$WORK/engine"
	judge 'plan("a")' --engine "$WORK/engine"
	assert_said 'a hint'
}

@test "memory hogs that are being killed do not count against their engine" {
	judge 'range(12) | plan(.; "eat")' -j 4 -m 100 --engine-memory 100 --tries 1
	assert_status 0
	assert_every '.reward == 0'
}

@test "--print-pin needs no standard input" {
	broker "${SCRIPTED[@]}" --print-pin <&- >"$OUT"
	assert_every 'has("hash")'
}

@test "self-stated imports are not blamed when the engine cannot load anything" {
	printf '#!/bin/sh\n[ "$1" = --toolchain ] && echo scripted / && exit\n%s\n' \
		'head -c 1 <&3 >/dev/null; printf "import no Init here" >&3' >"$WORK/engine"
	chmod +x "$WORK/engine"
	judge 'plan("a") | importing("Std") | self_stated' --engine "$WORK/engine"
	assert_status 111
	assert_outcomes 'a error infrastructure'
	assert_said 'even with no imports: no Init here'
}

@test "imports that once loaded are never blamed, even when self-stated" {
	replace bin/supervisor <<-'EOF'
		[ ! -e "$WORK/fail" ] || { rm "$WORK/fail"; exit 137; }
		exec "$0.real" "$@"
	EOF
	start_broker --tries 1
	send 'plan("a") | importing("A") | self_stated'
	eventually has_verdict a
	supervisor=$(named supervisor.real)
	touch "$WORK/fail"
	kill -KILL "$supervisor"
	eventually test ! -e "/proc/$supervisor"
	sync_broker sent
	send 'plan("b") | importing("A") | self_stated'
	await_broker
	assert_status 111
	assert_outcomes 'a accept' 'sent reject no_code' 'b error infrastructure'
}

@test "a failed canary is 111, and no job scores 0 for it" {
	judge 'range(3) | plan(.; "error") | importing("Script.BadCanary")'
	assert_status 111
	assert_counts '3 error infrastructure'
	assert_said 'canary failed'
}

@test "a jail that will not start is 111 in the supervisor's words, with no fallback" {
	replace bin/supervisor <<-'EOF'
		printf "%s\n" "$@" | grep -e --jail >>"$WORK/tiers"
		printf 'supervisor: unshare: Operation not permitted\033[2J\n' >&2
		exit 125
	EOF
	judge 'plan("a"), (plan("b") | importing("Std") | self_stated)'
	assert_status 111
	assert_counts '2 error infrastructure'
	assert_said 'unshare: Operation not permitted\\u001b\[2J'
	assert_equal "$(sort -u "$WORK/tiers")" --jail=namespaces
}

@test "text from a job cannot turn standard error around" {
	judge 'plan("a") | importing("Script.Missing\nimport A\u202e\u2066\u200f\u0085\rB")'
	assert_said 'A\\u202e\\u2066\\u200f\\u0085\\u000dB'
	refute env LC_ALL=C grep -q '[^[:print:]]' "$ERR"
}
