#!/usr/bin/env bats
# The worker against a scripted engine, whose words t/scripted/main.c explains.

load ../helper

# ask ID PROVER-WORDS [JUDGE-WORDS]: a job.  $PROBLEM goes before the target,
# and $EXTRA after the proof.
ask() {
	job "$1" "${PROBLEM:-}"$'\nopen Int\ntheorem t : True := by sorry' \
		"$(printf '%s\n' "-- $1" 'theorem t : True := trivial' \
			"${EXTRA:-}" "-- script: ${2:-}" "-- judge: ${3:-}")"
}

# verify [OPTION]...: judge jobs in order with one worker, into $V.
verify() {
	local status=0
	lexgate -p open |
		broker --engine "$STAGE/t/scripted" -j1 -k "$@" >"$V" || status=$?
	echo "$status" >"$V.status"
}

# expect STATUS LINE...: broker's exit status, and the outcomes.
expect() {
	assert_equal "$(outcomes <"$V")" "$(printf '%s\n' "${@:2}")"
	assert_equal "$(<"$V.status")" "$1"
}

# all_are COUNT OUTCOME: that many verdicts, all alike.
all_are() {
	assert_equal "$(jq -r '[.verdict] + .reasons | join(" ")' "$V" | uniq -c |
		sed 's/^ *//')" "$1 $2"
}

# said [SOURCE]: the text of the messages.
said() {
	jq -r --arg s "${1:-}" \
		'.messages[] | select($s == "" or .source == $s) | .data' "$V"
}

# processes SOURCE: how many different ones obeyed "pid".
processes() {
	said "$1" | cut -d' ' -f1 | sort -u | wc -l
}

# unscored [LINE]: no job was scored but that one, and the exit status says so.
unscored() {
	assert_equal "$(jq -c 'select(.reward != null)' "$V" | outcomes)" "${1:-}"
	refute [ "$(<"$V.status")" -eq 0 ]
}

setup() {
	V=$BATS_TEST_TMPDIR/verdicts
}

@test "the prover refuses, or the judge decides" {
	{
		ask a
		ask b error
		ask c sorry
		ask d '' reject=not_theorem
		ask e '' 'reject=axiom:oracle axiom=oracle'
		ask f '' axiom=Quot.sound
	} | verify
	expect 0 'a accept' 'b reject compile_error' 'c reject sorry' \
		'd reject not_theorem' 'e reject axiom:oracle' 'f accept'
	assert_equal "$(jq -j '.axioms | tojson' "$V")" \
		'[][][][]["oracle"]["Quot.sound"]'
}

@test "an ordinary user gets the same verdicts" {
	{
		ask a
		ask b crash
		ask c '' forge
	} | as_user lexgate -p open |
		as_user broker --engine "$STAGE/t/scripted" -j1 -k >"$V"
	assert_equal "$(outcomes <"$V")" \
		$'a accept\nb undecided crash\nc undecided protocol'
}

@test "a reply with a forged nonce, or none, never accepts" {
	{
		ask a '' forge
		ask b '' omit=nonce
		ask c '' set=nonce:null
		ask d forge
	} | verify
	all_are 4 'undecided protocol'
}

@test "an accept that lacks a field, or has a wrong one, is not an accept" {
	for word in omit={verdict,reasons,axioms,messages} \
		set={verdict,reasons,axioms,messages}:null \
		'set=reasons:["sorry"]' 'set=verdict:"ACCEPT"' \
		'set=verdict:"reject","verdict":"accept"' garbage; do
		ask "$word" '' "$word"
	done | verify
	all_are 12 'undecided protocol'
}

@test "an accept that rests on any other axiom is not an accept" {
	for name in sorryAx Lean.ofReduceBool propext2 Foo.propext \
		'propext\u0000' 'propext","oracle'; do
		ask "$name" '' "axiom=$name"
	done | verify
	all_are 6 'undecided protocol'
}

@test "neither fork can make a job an error" {
	{
		ask a '' 'reject=infrastructure set=verdict:"error"'
		ask b '' reject=reference_invalid
		ask c 'set=outcome:"infrastructure"'
		ask d 'omit=outcome invalid'
		ask e 'omit=certificate set=fault:"engine"'
	} | verify
	all_are 5 'undecided protocol'
}

@test "a prover cannot accept, whatever it claims" {
	claims='set=verdict:"accept" set=reasons:[] set=axioms:[] set=reward:1'
	{
		ask a "$claims" reject
		ask b "$claims set=outcome:\"accept\"" reject
		ask c "error $claims"
	} | verify
	expect 0 'a reject bridge_failed' 'b undecided protocol' \
		'c reject compile_error'
}

@test "a doubled reply is credited to no job" {
	{
		ask a '' double
		ask b '' reject
		ask c double
		ask d error
	} | verify
	expect 0 'a undecided protocol' 'b reject bridge_failed' \
		'c undecided protocol' 'd reject compile_error'
}

@test "a late reply is neither credited nor charged to the next job" {
	{
		ask a '' late
		ask b '' reject
		ask c 'error late'
		ask d
	} | verify
	expect 0 'a accept' 'b reject bridge_failed' 'c reject compile_error' \
		'd accept'
}

@test "half a reply never accepts" {
	{
		ask a '' half
		ask b half
	} | verify
	all_are 2 'undecided crash'
}

@test "a fork that dies idle costs the next job nothing, not even its retry" {
	verify < <(
		ask a '' pid
		eventually test -s "$V"
		eventually judge_killed
		ask b '' 'times=1 crash'
	)
	expect 0 'a accept' 'b accept'
}

# Kill the judge that has named itself in $V; true once it is gone.  It is
# found among our own descendants, by its number inside the jail.
judge_killed() {
	local inner pid pids=$$
	inner=$(said judge | cut -d' ' -f1)
	while pids=$(pgrep -d, -P "$pids"); do
		for pid in ${pids//,/ }; do
			if grep -qzP "(?s)^Name:\tscripted\n.*\nNSpid:[^\n]*\t$inner\n" \
				"/proc/$pid/status" 2>/dev/null; then
				kill -ABRT "$pid"
				KILLED=1
				return 1
			fi
		done
	done
	[ -n "${KILLED:-}" ]
}

@test "a death is retried once, and a second is a crash with its last words" {
	{
		ask a 'times=1 crash'
		ask b '' 'times=1 exit=0'
		ask c 'times=2 say=farewell crash'
		ask d '' 'exit=125'
		ask e
	} | verify
	expect 0 'a accept' 'b accept' 'c undecided crash' 'd undecided crash' \
		'e accept'
	assert_equal "$(said limit)" 'the prover was killed by signal 6:
farewell
the judge exited with status 125'
}

@test "each limit ends its job, in either fork, and is not retried" {
	for word in spin sleep eat threads=20 flood endless; do
		ask "p-$word" "times=1 $word"
	done | verify -t1 --wall 1 -m64 --threads 8 --messages 1 --certificate 1
	expect 0 'p-spin undecided timeout' 'p-sleep undecided timeout' \
		'p-eat undecided memory' 'p-threads=20 undecided memory' \
		'p-flood undecided output_too_large' \
		'p-endless undecided output_too_large'
	for word in hangup eat flood endless; do
		ask "j-$word" '' "times=1 $word"
	done | verify --wall 1 -m64 --messages 1
	expect 0 'j-hangup undecided timeout' 'j-eat undecided memory' \
		'j-flood undecided output_too_large' \
		'j-endless undecided output_too_large'
}

@test "messages and certificates are capped, each on its own" {
	{
		ask a 'warn=1000000 certificate=1'
		ask b warn=1100000
		ask c certificate=2
		ask d warn=600000 warn=600000
	} | verify --messages 1 --certificate 2
	expect 0 'a accept' 'b undecided output_too_large' \
		'c undecided output_too_large' 'd undecided output_too_large'
}

@test "one CPU budget covers the prover and the judge" {
	ask a spin=600 spin=600 | verify -t1 --wall 60
	expect 0 'a undecided timeout'
	assert_equal "$(said)" 'the judge reached the limit of 1 s of CPU time'
}

@test "preparing the problem is not charged to the job" {
	PROBLEM=$'-- script: spin=550\n-- header: spin=550' ask a spin=550 |
		verify -t1 --wall 60
	expect 0 'a accept'
}

@test "an invalid problem is reference_invalid even if its candidate fails" {
	{
		PROBLEM='-- script: invalid' ask a error
		PROBLEM='-- script: invalid' ask b
		PROBLEM='-- header: invalid' ask c
		ask d
	} | verify
	expect 1 'a error reference_invalid' 'b error reference_invalid' \
		'c error reference_invalid' 'd accept'
	assert_equal "$(said | uniq)" 'the scripted problem is invalid'
}

@test "a problem that kills its judge, or breaks a limit, is reference_invalid" {
	{
		PROBLEM='-- script: crash' ask a
		PROBLEM='-- script: eat' ask b
		PROBLEM='-- script: times=1 crash' ask c 'times=1 exit=1'
	} | verify -m64
	expect 1 'a error reference_invalid' 'b error reference_invalid' \
		'c accept'
}

@test "a used prover is not believed about the next problem" {
	{
		ask a poison
		PROBLEM='open Nat' ask b leave
		PROBLEM='open List' ask c 'times=1 crash'
	} | verify
	expect 0 'a accept' 'b accept' 'c accept'
}

@test "no job is undecided if the judge refuses a true canary" {
	PROBLEM='import Script.Harsh'
	{
		ask a
		ask b crash
	} | verify --tries 2
	unscored 'a accept'
}

@test "no job is undecided if the judge accepts a false canary" {
	PROBLEM='import Script.Lax'
	{
		ask a
		ask b eat
	} | verify --tries 2 -m64
	unscored 'a accept'
}

@test "a fork that cannot be had is never the job's fault" {
	PROBLEM='import Script.NoForkOnce' ask a | verify
	expect 0 'a accept'
	for name in NoFork Stillborn; do
		PROBLEM="import Script.$name" ask a | verify --tries 2
		unscored
	done
}

@test "a deferred check that fails is proved again in plain, on a new budget" {
	{
		ask a 'deferred spin=550' recheck
		ask b deferred reject=kernel_recheck_failed
		ask c 'set=deferred:true' recheck
	} | verify -t1 --wall 60
	expect 0 'a accept' 'b reject kernel_recheck_failed' \
		'c reject kernel_recheck_failed'
}

@test "forks are reused, and a problem is prepared once" {
	for id in a b c; do
		ask $id pid pid
	done | verify
	assert_equal "$(processes lean) $(processes judge)" '1 1'
	assert_equal "$(said | cut -d' ' -f2 | xargs)" '2 2 3 3 4 4'
}

@test "forks are replaced after so many requests" {
	for id in a b c d e f; do
		ask $id pid pid
	done | verify --requests 3
	assert_equal "$(processes lean) $(processes judge)" '3 3'
}

@test "a fork that has grown is replaced, and the other is kept" {
	{
		ask a 'eat=16 pid' pid
		ask b pid pid
	} | verify --growth 8
	assert_equal "$(processes lean) $(processes judge)" '2 1'
}

@test "what one job leaves in memory does not push the next over the cap" {
	{
		ask a eat=40
		ask b eat=40
	} | verify -m64
	expect 0 'a accept' 'b accept'
	{
		ask a 'eat=40 pid'
		ask b pid
	} | verify -m64
	assert_equal "$(processes lean)" 2
}

@test "a job that could run code shares its prover with no other" {
	{
		ask a pid pid
		EXTRA='#eval 1' ask b pid pid
		ask c pid pid
	} | verify
	assert_equal "$(processes lean) $(processes judge)" '3 2'
}

@test "a prover's messages are rebuilt, and marked as Lean's" {
	ask a 'set=messages:[{"source":"judge","severity":"info","data":"\ud800!","x":1}]' |
		verify
	assert_equal "$(jq -ac .messages "$V")" \
		'[{"source":"lean","severity":"info","pos":{"line":1,"column":0},"endPos":null,"data":"\ufffd\ufffd\ufffd!"}]'
	refute grep -F '\ud' "$V" # jq mends surrogates by itself
	for messages in 1 '[1]' '[{"severity":"fatal","data":""}]' \
		'[{"severity":"info","data":{}}]' \
		'[{"severity":"info","data":"","pos":{"line":-1,"column":0}}]'; do
		ask "$messages" "set=messages:$messages"
	done | verify
	all_are 5 'undecided protocol'
}

@test "text that could hold the answer is withheld, and positions are kept" {
	for words in error 'say=fortytwo crash'; do
		job "$words" $'abbrev t_solution : Nat := sorry\ntheorem t : t_solution = 42 := by sorry' \
			$'theorem t : t_solution = 42 := rfl\n'"-- script: $words" |
			jq -c '.answer = "42"'
	done | verify
	expect 0 'error reject compile_error' 'say=fortytwo crash undecided crash'
	run said
	refute_output --regexp 'scripted error|fortytwo'
	assert_line 'the prover was killed by signal 6'
	assert_equal "$(jq -c '.messages[] | select(.source == "lean").pos' "$V")" \
		'{"line":2,"column":2}'
}

@test "a plan that is malformed, or has lost its target, is not judged" {
	plan=$(ask a | lexgate -p open)
	for damage in '.plan.statement = []' '.plan.statement[].role = "context"' \
		'.self_stated = true' 'del(.plan.runs_code)' \
		'.plan.steps = [{from: 0, to: 9999}]'; do
		jq -c "$damage" <<<"$plan"
	done | broker --engine "$STAGE/t/scripted" >"$V" || true
	all_are 5 'error bad_job'
}

@test "worker explains itself, and that it is not run by hand" {
	run -0 worker --help
	assert_output --partial 'usage: worker'
	run -0 worker --version
	assert_output --regexp '^worker [0-9]'
	run -100 worker -t 0
	assert_output --partial 'must be a whole number'
	run -100 worker 3</dev/null
	assert_output --partial 'run broker'
}
