#!/usr/bin/env bats
# Clients share a server, and none can harm another.
# shellcheck disable=SC2016 # quoted for jq, or for another shell

load ../helper
load broker
load server

@test "one job does not wait behind another client's ten thousand" {
	start_server -j 1
	client many 'plan("first"; "sleep"), (range(10000) | plan(.; "sleep"))'
	eventually status_is '.busy == 1 and .queued > 1000'
	client one 'plan(0)'
	eventually status_is '.clients == 2'
	# The lost job is the oldest of all, and still it is not its client's turn.
	kill -KILL "$(named worker)"
	await_client one
	assert_outcomes '0 accept'
	status_is '.queued < 2000'
}

@test "a free worker goes to the client that has the fewest" {
	start_server -j 3
	open_client slow --framed
	tell slow 'range(9) | plan(.; "sleep")'
	eventually status_is '.busy == 3'
	client quick 'range(20) | plan(.)'
	eventually status_is '.queued == 26'
	echo 'cancel 1' >&"${FEEDS[slow]}"
	await_client quick
	assert_counts '20 accept'
	assert grep -q '^1 - .*"fault":"cancelled"' "$WORK/slow"
}

@test "a client's import set does not wait behind another's many" {
	start_server -j 1 --engines 1
	client many 'range(900) as $i | plan($i) | importing("Script.Slow\nimport A\($i)")'
	eventually status_is '.queued > 800'
	ask 'plan("a")'
	assert_outcomes 'a accept'
	status_is '.queued > 800'
}

@test "the jobs of a client that leaves are stopped, and not recorded" {
	start_server -j 2 -l "$WORK/ledger"
	for signal in KILL TERM; do
		client one 'range(1500) | plan(.; "sleep")'
		eventually status_is '.busy == 2 and .queued > 1000'
		kill -"$signal" "${CLIENT[one]}"
		await_client one
		eventually status_is '.busy + .queued + .clients == 0'
	done
	ask 'plan("a")'
	assert_outcomes 'a accept'
	status_is '[.verdicts[]] | add == 1'
}

@test "imports that are loading for a client that has left give way" {
	replace bin/supervisor <<<'rm "$WORK/hang" 2>/dev/null && exec sleep 600; exec "$0.real" "$@"'
	start_server --engines 1
	touch "$WORK/hang"
	client one 'plan("a") | importing("A")'
	eventually test ! -e "$WORK/hang"
	kill "${CLIENT[one]}"
	ask 'plan("b")'
	assert_outcomes 'b accept'
}

@test "a job that is cancelled while the ledger looks it up does not run" {
	start_server -l "$WORK/ledger"
	{ plans 'plan("a"; "sleep")' && echo 'cancel 1'; } >"$WORK/in"
	ask_input --framed
	assert_status 1
	assert grep -q '^1 - .*"fault":"cancelled"' "$OUT"
}

@test "a client that does not read gets no workers and holds no engine, until it does" {
	start_server -j 1 --engines 1
	mkfifo "$WORK/deaf"
	client deaf 'range(40) | plan(.; "warn=200000") | importing("A")'
	exec {verdicts}<"$WORK/deaf"
	eventually status_is '.busy == 0 and .queued > 0 and .verdicts.accept > 5'
	ask 'plan("a")'
	assert_outcomes 'a accept'
	status_is '.queued > 0'
	assert_equal "$(wc -l <&"$verdicts")" 40
	await_client deaf
	assert_status 0
}

@test "half a line, nonsense or silence costs the other clients nothing" {
	local hello='{"schema":1,"limits":{}}'
	start_server -j 1
	raw silent ''
	raw half "$hello"$'\n{"id":'
	raw nonsense $'GET / HTTP/1.0\n'
	raw long "$(printf '%2000s' '')"
	for name in nonsense long; do
		await_client "$name"
		assert grep -q '^{"error":' "$OUT"
	done
	eventually status_is '.clients == 1'
	ask 'plan("a")'
	assert_outcomes 'a accept'
	kill "${CLIENT[half]}"
	eventually status_is '.clients == 0 and .verdicts.error == 0'
}

@test "imports that would stop a run cost a server only their own jobs" {
	start_server -j 2 --tries 2
	ask '("BadCanary", "NoFork", "Stillborn") as $name |
		range(4) | plan(.) | importing("Script.\($name)") | self_stated'
	assert_counts '12 error infrastructure'
	ask 'range(12) | plan(.; "crash") | importing("Script.Lax")'
	assert_counts '12 error infrastructure'
	refute status_is .ready
	ask 'plan("a")'
	assert_outcomes 'a accept'
	status_is .ready
}

@test "a client beyond --clients is refused, and --status is not" {
	start_server --clients 1
	open_client one
	eventually status_is '.clients == 1'
	ask 'plan("a")'
	assert_status 111
	assert_said 'all the clients'
	kill "${CLIENT[one]}"
	eventually status_is '.clients == 0'
	ask 'plan("a")'
	assert_status 0
}

# visits N: so many clients come, have a job judged, and go.
visits() {
	local i
	for ((i = 0; i < $1; i++)); do
		broker --connect "$SOCKET" <"$WORK/in" >/dev/null
	done
	eventually status_is '.clients == 0'
}

held() {
	awk '/^RssAnon/ { print $2 }' "/proc/$BROKER/status"
}

@test "a client that has gone leaves nothing behind" {
	start_server -j 1
	plans 'refusal("a") | .meta = "x" * 50000' >"$WORK/in"
	visits 10
	local kib files=("/proc/$BROKER"/fd/*)
	kib=$(held)
	visits 100
	assert [ "$(held)" -lt $((kib + 1024)) ]
	eventually counts "${#files[@]}" ls "/proc/$BROKER/fd"
}
