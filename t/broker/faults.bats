#!/usr/bin/env bats
# Faults that are no job's own, signals, and what is left afterwards.
# shellcheck disable=SC2016 # quoted for jq, or for another shell

load ../helper
load broker

# warm_up OPTION...: a broker whose engine is up, and that reuses no fork.
warm_up() {
	start_broker -v --requests 1 "$@"
	send 'plan("warm")'
	eventually has_verdict warm
}

# kill_under N PID...: kill them while they hold up N jobs.
kill_under() {
	kill -STOP "${@:2}"
	send "range($1) | plan(.)"
	sync_broker sent
	kill -KILL "${@:2}"
	end_broker
	assert_status 0
	assert_counts "$(($1 + 1)) accept" '1 reject no_code'
	assert_said '[0-9]+ retried'
}

@test "an engine killed under sixteen busy workers costs no job" {
	warm_up -j 16 --tries 2
	eventually counts 16 named worker
	kill_under 32 "$(engines)"
}

@test "a killed supervisor costs no job" {
	warm_up -j 2
	kill_under 4 "$(named supervisor | head -1)"
}

@test "all the workers killed at once cost no job" {
	warm_up -j 16 --tries 2
	eventually counts 16 named worker
	mapfile -t workers < <(named worker)
	kill_under 32 "${workers[@]}"
}

@test "a worker that hangs is replaced, and its job retried" {
	warm_up -j 1 --wall 1 --import-time 1
	worker=$(named worker)
	kill -STOP "$worker"
	send 'plan("a")'
	end_broker
	assert_outcomes 'warm accept' 'a accept'
	assert_said 'a worker hung'
	is_gone "$worker"
}

@test "a fork that could not be had is asked for again, at no cost to the job" {
	judge 'plan("a") | importing("Script.NoForkOnce")' --tries 1
	assert_status 0
	assert_outcomes 'a accept'
}

@test "a host that never has a process to spare is 111, and scores nothing" {
	judge 'range(5) | plan(.) | importing("Script.NoFork")' --tries 2
	assert_status 111
	assert_counts '5 error infrastructure'
	assert_said '5 faults in a row.*could not be started'
}

@test "a canary that keeps failing in fresh forks is 111, never a crash" {
	judge 'range(5) | plan(.; "crash") | importing("Script.Lax")' --tries 2
	assert_status 111
	assert_counts '5 error infrastructure'
}

@test "workers that will not start are 111" {
	replace bin/worker <<<'exit 111'
	judge 'range(20) | plan(.)' --tries 2
	assert_status 111
	assert_counts '20 error infrastructure'
	assert_said 'a worker exited with status 111'
}

# A worker that answers each plan by what is in it.
fake_worker() {
	replace bin/worker <<-'EOF'
		accept='{"verdict":"accept","reasons":[]}'
		while read -r plan; do
			case $plan in
			*poison*) exit 1 ;;
			*nonsense*) echo '{"verdict":"accept","reasons":["sorry"]}' ;;
			*unended*) printf %s "$accept" && exit ;;
			*flood*) head -c 4000000 /dev/zero && echo ;;
			*) echo "$accept" ;;
			esac
		done
	EOF
}

@test "a job that keeps being lost is infrastructure, and the run goes on" {
	fake_worker
	judge 'plan("poison"), plan(1), plan("nonsense"), plan(2), plan("unended"), plan(3)' \
		-kj 1 --tries 2
	assert_status 1
	assert_outcomes 'poison error infrastructure' '1 accept' \
		'nonsense error infrastructure' '2 accept' \
		'unended error infrastructure' '3 accept'
}

@test "too long a result is the candidate's doing, and no error" {
	fake_worker
	judge 'plan("flood"), plan("a")' -kj 1 --messages 1
	assert_outcomes 'flood undecided output_too_large' 'a accept'
}

@test "when more than half of the last eight jobs are lost, the run stops" {
	fake_worker
	# They take turns with sound ones, so that faults never come in a row.
	judge 'range(12) | plan(.; if . % 3 == 0 then "" else "poison" end)' -j 1 --tries 2
	assert_status 111
	assert_said '5 of the last 8 jobs were lost'
	counts 12 cat "$OUT"
}

@test "hogs never stop the run" {
	judge 'range(24) | plan(.; ["crash", "eat", "flood", "sleep"][. % 4])' \
		-j 12 -m 64 --wall 1 --messages 1 --tries 1
	assert_status 0
	assert_every '.verdict == "undecided"'
	counts 24 cat "$OUT"
}

# A broker with verdicts before and after a job that never ends.
busy() {
	start_broker -j 2
	send 'plan("a"), plan("slow"; "sleep"), plan("b"), plan("slower"; "sleep")'
	eventually has_verdict a
}

@test "SIGINT and SIGTERM leave no process and no folder, and score nothing" {
	for signal in INT TERM; do
		rm -f "$WORK/fifo"
		busy
		eventually has_verdict b
		mapfile -t family < <(descendants "$BROKER")
		kill "-$signal" "$BROKER"
		await_broker
		assert_status $((128 + $(kill -l "$signal")))
		assert_counts '2 accept'
		is_gone "${family[@]}"
		no_run_folder
	done
}

has_read_everything() {
	[ "$(awk '/^pos/ { print $2 }' "/proc/$BROKER/fdinfo/0")" -gt 0 ] &&
		[ -n "$(engines)" ]
}

@test "after a signal, the verdicts that -k held back are written in their places" {
	plans 'plan("slow"; "sleep"), refusal("a"), plan("slower"; "sleep")' >"$WORK/in"
	start_on "$WORK/in" -k
	eventually has_read_everything
	kill -TERM "$BROKER"
	await_broker
	assert_outcomes 'slow error infrastructure' 'a reject no_code'
}

@test "SIGKILL for broker's whole process group leaves nothing either" {
	set -m
	busy
	set +m
	mapfile -t family < <(descendants "$BROKER")
	kill -KILL -- "-$BROKER"
	eventually is_gone "${family[@]}"
	no_run_folder
}

@test "a killed spawner is 111, and the next run clears its folder away" {
	busy
	eventually has_verdict b
	mapfile -t family < <(descendants "$BROKER")
	kill -KILL "$(named spawner)"
	await_broker
	assert_status 111
	assert_counts '2 accept' '2 error infrastructure'
	eventually is_gone "${family[@]}"
	refute no_run_folder
	judge 'plan("a")'
	no_run_folder
}

@test "a signal during a slow start ends the toolchain's helper too" {
	replace libexec/toolchain <<<'sleep 1000 & echo $! >"$WORK/pid"; wait'
	start_broker
	eventually test -s "$WORK/pid"
	kill -TERM "$BROKER"
	await_broker
	assert_status 143
	is_gone "$(cat "$WORK/pid")"
}
