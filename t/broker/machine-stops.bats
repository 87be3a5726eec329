#!/usr/bin/env bats
# A job that the machine stops, starves or kills gets its true verdict.
# shellcheck disable=SC2016 # quoted for jq

load ../helper
load broker

# spinning: print the pids of the forks that have used a tenth of a second.
spinning() {
	local pid
	for pid in $(named scripted); do
		awk '$1 > 1e8 { print pid }' pid="$pid" "/proc/$pid/schedstat" 2>/dev/null
	done
}

# pause SECONDS PID...: stop them for that long.
pause() {
	kill -STOP "${@:2}"
	sleep "$1"
	kill -CONT "${@:2}"
}

forks() {
	descendants "$(engines)"
}

everything() {
	echo "$BROKER"
	descendants "$BROKER"
}

# one_spins PID...: has any of them used a twentieth of a second?  It starts no
# process, so as to see that at once.
one_spins() {
	local ns pid
	for pid; do
		read -r ns _ <"/proc/$pid/schedstat"
		((ns < 50000000)) || return 0
	done
	return 1
}

# stopped_under JQ-FILTER COMMAND...: the job is accepted, though the processes
# that the command prints were stopped in mid-request for four times --wall.
stopped_under() {
	local forks stopped
	start_broker -j1 --wall 1 --tries 1
	send 'plan("first"; "crash")' # its canary leaves a fresh prover
	eventually has_verdict first
	eventually counts 2 forks
	mapfile -t forks < <(forks)
	mapfile -t stopped < <("${@:2}")
	send "$1"
	eventually one_spins "${forks[@]}"
	pause 4.2 "${stopped[@]}"
	end_broker
	assert_outcomes 'first undecided crash' 'a accept'
}

@test "a stop of every process costs a candidate no time" {
	stopped_under 'plan("a"; "spin=600")' everything
}

@test "a stop of every process costs a problem no time" {
	stopped_under 'plan("a") | .plan.statement[0].text += "-- script: spin=600"' everything
}

@test "a stop of the forks alone costs them no time" {
	stopped_under 'plan("a"; "spin=600")' forks
}

@test "a stop of the supervisor alone costs a prover no time" {
	stopped_under 'plan("a"; "spin=600")' named supervisor
}

@test "a prover is not charged for waiting on a stopped worker" {
	stopped_under 'plan("a"; "spin=600 certificate=4")' named worker
}

@test "a sleeper times out after a stop too" {
	start_broker -j1 --wall 3
	send 'plan("a"; "spin=150 sleep")'
	eventually counts 1 spinning
	# shellcheck disable=SC2046
	pause 0.6 $(everything)
	end_broker
	assert_outcomes 'a undecided timeout'
}

@test "a short stop of the worker does not excuse a sleeper that has written" {
	start_broker -j1 --wall 5
	send 'plan("a"; "times=1 say=x spin=150 sleep")'
	eventually counts 1 spinning
	pause 0.5 "$(named worker)"
	end_broker
	assert_outcomes 'a undecided timeout'
}

@test "a stop does not count against --import-time" {
	replace bin/supervisor <<-'EOF'
		echo >>"$WORK/starts"
		until [ -e "$WORK/go" ]; do sleep 0.02; done
		exec "$0.real" "$@"
	EOF
	start_broker -j1 --import-time 3 --tries 1
	send 'plan("a")'
	eventually test -e "$WORK/starts"
	pause 3.2 "$BROKER"
	touch "$WORK/go"
	end_broker
	assert_outcomes 'a accept'
	counts 1 cat "$WORK/starts"
}

@test "a prover that is killed twice from outside is neither scored nor cached as 0" {
	start_broker -j1 -l "$WORK/ledger"
	send 'plan("a"; "times=3 spin")'
	for signal in KILL KILL TERM; do
		eventually counts 1 spinning
		prover=$(spinning)
		kill "-$signal" "$prover"
		eventually is_gone "$prover"
	done
	end_broker
	assert_outcomes 'a accept'
}

@test "a prover that is killed at every try is an error that says so" {
	start_broker -j1 --tries 1
	send 'plan("a"; "spin")'
	eventually counts 1 spinning
	kill -KILL "$(spinning)"
	end_broker
	assert_outcomes 'a error infrastructure'
	assert_every '.messages[0].data | test("killed from outside by signal 9")'
}

@test "the kill of a used prover costs the job no try" {
	start_broker -j1 --tries 1
	send 'plan("first"), plan("a"; "times=1 spin")'
	eventually counts 1 spinning
	kill -KILL "$(spinning)"
	end_broker
	assert_outcomes 'first accept' 'a accept'
}

@test "a prover can abort, but can neither kill nor stop itself" {
	judge '("KILL", "TERM", "STOP", "ABRT") as $name |
		plan($name; "signal=\({KILL: 9, TERM: 15, STOP: 19, ABRT: 6}[$name])")' \
		-kj1 --wall 5
	assert_outcomes 'KILL accept' 'TERM accept' 'STOP accept' 'ABRT undecided crash'
}

@test "the ledger reuses a spent limit, but no crash, bad reply or sleep" {
	for _ in 1 2; do
		judge '("eat", "flood", "crash", "garbage", "sleep") | plan(.; .)' \
			-kj1 -m64 --messages 1 --wall 1 -l "$WORK/ledger"
	done
	assert_every '.verdict == "undecided"'
	assert_equal "$(jq -r 'select(.cached).id' "$OUT" | xargs)" 'eat flood'
}
