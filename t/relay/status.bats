#!/usr/bin/env bats
# relay status shows a queue as broker --status shows a server.

load ../helper
load relay

status_is() {
	relay status -s "$URL" >status.json && jq -e "$1" status.json >/dev/null
}

@test "relay status counts the queue, the machines and their verdicts" {
	run -111 relay status -s "$URL" --wait 1
	assert_output --partial 'cannot reach the server'
	server 0
	status_is '(.ready | not) and .queued == 0 and .machines == []'
	machine one -j 2
	mixed 3 | submit >/dev/null
	scripted slow 'script: sleep' | variants 7 >plans
	submitter plans
	eventually stored jobs 7
	eventually status_is '.busy == 2'
	assert_equal "$(jq -c 'del(.machines)' status.json)" "$(jq -nc '{ready: true,
		queued: 5, busy: 2, workers: 2,
		verdicts: {accept: 1, reject: 2, undecided: 0, error: 0}}')"
	assert_equal "$(jq -r '.machines[].pin' status.json)" \
		"$(broker "${SCRIPTED[@]}" --print-pin | jq -r .hash)"
}
