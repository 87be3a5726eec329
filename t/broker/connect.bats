#!/usr/bin/env bats
# broker --connect stands where broker stood.
# shellcheck disable=SC2016 # quoted for jq, or for another shell
# shellcheck disable=SC2030,SC2031 # each test has its own server

load ../helper
load broker
load server

MIXED='plan("a"), plan("b"; "error"), refusal("c"), (plan("d") | self_stated),
	"junk", (plan("e") | del(.id)), plan("a"), (plan("f") | .code += "x" * 500000)'

# same_as_local STATUS [OPTION]...: both ways of judging $WORK/in agree.
same_as_local() {
	OUT=$WORK/local judge_input -j 2 -k "${@:2}"
	assert_status "$1"
	ask_input -k "${@:2}"
	assert_status "$1"
	assert [ -s "$OUT" ]
	cmp <(timeless "$WORK/local") <(timeless "$OUT")
}

@test "a client gets the local pipeline's output and exit status" {
	start_server -j 2
	{ echo && plans "$MIXED"; } >"$WORK/in"
	same_as_local 1
	assert_said 'line 6 is not a plan'
	same_as_local 1 --framed --code --file -t 7 -m 900 --heartbeats 5
	plans 'range(2000) | refusal(.)' >"$WORK/in"
	same_as_local 0
	plans 'plan("a") | importing("Script.Missing")' >"$WORK/in"
	same_as_local 111
	assert_said 'no import set would load'
	status_is .ready
}

@test "real Lean judges for a client, as an ordinary user" {
	SOCKET=$WORK/socket
	as_user broker -j 1 --listen "$SOCKET" --idle-exit 60 2>"$WORK/server" 3>&- &
	OTHER=$!
	eventually status_is .ready
	BROKER=$(pgrep -P "$OTHER" -x broker || echo "$OTHER")
	{
		job right 'theorem t : 1 + 1 = 2 := by sorry' 'theorem t : 1 + 1 = 2 := by decide'
		job wrong 'theorem t : 1 + 1 = 3 := by sorry' 'theorem t : 1 + 1 = 3 := by decide'
	} | lexgate | as_user broker --connect "$SOCKET" -k >"$OUT"
	assert_outcomes 'right accept' 'wrong reject compile_error'
	kill "$BROKER"
	wait "$OTHER"
	assert [ ! -e "$SOCKET" ]
}

@test "--print-pin and --pin are about the server's pin" {
	start_server
	run -0 broker --connect "$SOCKET" --print-pin
	assert_output "$(broker "${SCRIPTED[@]}" --print-pin)"
	ask 'plan("a")' --pin "$(jq -r .hash <<<"$output")"
	assert_status 0
	ask 'plan("a")' --pin 0123
	assert_status 111
	assert [ ! -s "$OUT" ]
}

@test "an option for the other side is refused, and a file's keys are not" {
	start_server
	for option in -j2 -C. -lledger -Dx=y --jail=none --engines=2 --requests=5 \
		--exam --print-settings --idle-exit=1 --listen=other; do
		ask 'plan("a")' "$option"
		assert_status 100
		assert_said "the pool is the server's"
	done
	for option in -k --code --framed --print-pin --exam --status; do
		run -100 broker --listen "$WORK/other" "$option"
	done
	run -100 broker --idle-exit 1
	assert_output --partial 'needs --listen'
	printf 'workers 7\njail none\ntime 9\n' >"$WORK/conf"
	ask 'plan("a")' --conf "$WORK/conf"
	assert_every '.limits.cpu == 9 and .jail == "namespaces"'
}

@test "when the server dies or is not there, nothing is scored" {
	start_server -j 1
	client one 'plan("a"), plan("slow"; "sleep"), plan("b"; "error")'
	open_client idle
	eventually got one a
	eventually status_is '.clients == 2'
	kill -KILL "$BROKER"
	await_client one
	assert_status 111
	assert_said 'the server has gone'
	assert_outcomes 'a accept' {slow,b}' error infrastructure'
	await_client idle
	assert_status 111
	eventually test ! -e "$SOCKET"
	ask 'plan("a")'
	assert_status 111
	assert_said 'nobody listens'
	assert [ ! -s "$OUT" ]
}

@test "a client and its server are confined" {
	start_server
	open_client one
	tell one 'plan("a")'
	eventually got one a
	assert grep -q '^Seccomp:.2' "/proc/${CLIENT[one]}/status"
	assert grep -q '^Seccomp:.2' "/proc/$BROKER/status"
	assert_equal "$(descendants "${CLIENT[one]}")" ''
}

@test "--status counts the queue, the workers, the engines and the verdicts" {
	start_server -j 2
	ask 'plan("a"), plan("b"; "error"), refusal("c"), "junk"'
	client one 'range(5) | plan(.; "sleep") | importing("A")'
	eventually status_is '.busy == 2 and .clients == 1'
	run -0 broker --connect "$SOCKET" --status
	assert_equal "$(jq -c 'del(.uptime, .pin, .limits)' <<<"$output")" "$(jq -nc '{
		ready: true, clients: 1, queued: 3, busy: 2,
		engines: [{imports: "", state: "ready", busy: 0},
			{imports: "import A", state: "ready", busy: 2}],
		verdicts: {accept: 1, reject: 2, undecided: 0, error: 1},
		retries: 0, workers: 2, jail: "namespaces"}')"
	status_is '.pin.hash and .limits.cpu == 180'
}
