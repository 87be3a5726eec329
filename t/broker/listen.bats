#!/usr/bin/env bats
# A server's socket, from its making to its removal.
# shellcheck disable=SC2016 # quoted for jq, or for another shell

load ../helper
load broker
load server

@test "the socket is its owner's alone, unless --socket-mode says otherwise" {
	umask 0
	start_server
	assert_equal "$(stat -c %a "$SOCKET")" 600
	if [ "$(id -u)" -eq 0 ]; then
		run -111 as_user broker --connect "$SOCKET" --status
		assert_output --partial 'Permission denied'
	fi
	kill "$BROKER"
	await_broker
	umask 077
	start_server --socket-mode 666
	as_user broker --connect "$SOCKET" --status
	run -100 broker --listen "$WORK/other" --socket-mode rw
}

@test "a live socket is not taken over, and a file is not replaced" {
	start_server
	run -111 timeout 60 broker "${SCRIPTED[@]}" --listen "$SOCKET" --idle-exit 1
	assert_output --partial 'in use'
	status_is .ready
	echo precious >"$WORK/file"
	run -100 broker "${SCRIPTED[@]}" --listen "$WORK/file" --idle-exit 1
	assert_equal "$(cat "$WORK/file")" precious
	run -100 broker --listen "$WORK/no/folder"
}

# holds_folder PID: has it opened the socket's folder, in order to lock it?
holds_folder() {
	[ "$(readlink "/proc/$1/fd/3")" = "$WORK" ]
}

either_is_gone() {
	is_gone "$OTHER" || is_gone "$BROKER"
}

@test "of two that race for a stale socket, exactly one wins" {
	python3 -ISc 'import socket, sys
socket.socket(socket.AF_UNIX).bind(sys.argv[1])' "$WORK/socket"
	exec {lock}<"$WORK"
	flock "$lock"
	launch
	OTHER=$BROKER
	launch
	eventually holds_folder "$OTHER"
	eventually holds_folder "$BROKER"
	flock -u "$lock"
	eventually either_is_gone
	eventually status_is .ready
	assert_equal "$(grep -c 'in use' "$WORK/server")" 1
}

@test "a client that comes before Lean is found waits for it" {
	exec {lock}>"$WORK/lock"
	flock "$lock"
	launch --lock "$WORK/lock"
	eventually grep -q 'waiting for the lock' "$WORK/server"
	client one 'plan("a")'
	eventually grep -q '^Seccomp:.2' "/proc/${CLIENT[one]}/status"
	flock -u "$lock"
	await_client one
	assert_outcomes 'a accept'
}

@test "a server whose Lean is broken exits before any job comes" {
	replace bin/supervisor <<<'exit 1'
	launch
	await_broker
	assert_status 111
	assert [ ! -e "$SOCKET" ]
}

@test "SIGTERM frees the socket, finishes the jobs in hand, and exits 0" {
	start_server -j 1
	ask 'plan("warm")'
	worker=$(named worker)
	kill -STOP "$worker"
	client one 'plan("a"), plan("b"; "error")' -k
	open_client idle
	eventually status_is '.busy + .queued == 2 and .clients == 2'
	kill "$BROKER"
	await_client idle
	assert_status 111
	OTHER=$BROKER
	start_server
	kill -CONT "$worker"
	await_client one
	assert_status 0
	assert_outcomes 'a accept' 'b reject compile_error'
	wait "$OTHER"
	status_is .ready
}

@test "a second SIGTERM ends the jobs, and their client exits 111" {
	start_server -j 1
	client one 'plan("a"; "sleep")'
	eventually status_is '.busy == 1'
	kill "$BROKER"
	eventually eval '! status_is .'
	kill "$BROKER"
	await_broker
	assert_status 143
	await_client one
	assert_status 111
	assert_outcomes 'a error infrastructure'
	assert [ ! -e "$SOCKET" ]
	no_run_folder
}

@test "--idle-exit waits for the last client, and --status is none" {
	exec {lock}>"$WORK/lock"
	flock "$lock"
	launch --idle-exit 1 --lock "$WORK/lock"
	eventually grep -q 'waiting for the lock' "$WORK/server"
	open_client one
	eventually grep -q '^Seccomp:.2' "/proc/${CLIENT[one]}/status"
	flock -u "$lock"
	eventually status_is '.uptime > 1'
	tell one 'plan("a")'
	eventually got one a
	kill "${CLIENT[one]}"
	eventually eval '! status_is .'
	await_broker
	assert_status 0
	assert [ ! -e "$SOCKET" ]
}

@test "a client that comes as the server leaves is refused before it reads a line" {
	start_server
	kill -STOP "$BROKER"
	client late 'plan("a")'
	eventually grep -q '^Seccomp:.2' "/proc/${CLIENT[late]}/status"
	kill "$BROKER"
	kill -CONT "$BROKER"
	await_client late
	assert_status 111
	assert_said 'the server is leaving'
	assert [ ! -s "$OUT" ]
}

@test "the systemd unit's command serves" {
	read -ra words < <(sed -n "s|%t|$WORK|; s/^ExecStart=//p" "$STAGE/conf/broker.service")
	"${words[@]}" "${SCRIPTED[@]}" 2>"$WORK/server" 3>&- &
	# shellcheck disable=SC2034 # read by server.bash
	BROKER=$! SOCKET=$WORK/proofgate.sock
	eventually status_is .ready
}
