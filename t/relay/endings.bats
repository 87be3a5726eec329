#!/usr/bin/env bats
# However a run ends, its verdicts keep their places and it leaves nothing.

load ../helper
load relay

@test "a stopped submitter keeps each verdict of -k on its line" {
	server 0
	machine one -j3
	{
		scripted first '' && scripted slow 'script: sleep' | jq -c '.meta = 7'
		scripted second '' && scripted slower 'script: sleep'
		scripted third '' && scripted last 'script: sleep'
	} >plans
	submitter plans -k --code
	eventually jetstream CONSUMER.LIST.proofgate_default_verdicts \
		'.consumers[0].ack_floor.stream_seq == 3'
	kill -TERM "$SUBMITTER"
	ends "$SUBMITTER" 143
	assert_equal "$(jq -r '"\(.id) \(.reasons[0])"' verdicts | xargs)" \
		'first null slow infrastructure second null slower infrastructure third null'
	jq -se '.[1].meta == 7 and .[1].fault == "abandoned" and .[1].reward == null and .[1].pin == .[0].pin and
		(map(del(.meta, .fault) | keys) | unique | length == 1)' verdicts
}

@test "the running job of a submitter that is stopped or killed gives way" {
	server 0
	machine one -j1
	for signal in TERM KILL; do
		scripted "$signal" 'script: sleep' >plans
		submitter plans
		eventually queue_is '.num_ack_pending == 1'
		kill "-$signal" "$SUBMITTER"
		run -0 timeout 45 relay submit -s "$URL" < <(scripted "after-$signal" '')
		assert_equal "$(outcomes <<<"$output")" "after-$signal accept"
		eventually queue_is '.num_ack_pending == 0'
	done
	stored verdicts 0
}

@test "work that two runs share goes on when one of them stops" {
	server 0
	machine one -j2
	hold_broker "$PID"
	scripted shared 'script: sleep=1000' >plans
	submitter plans
	local stays=$SUBMITTER
	background relay submit -s "$URL" <plans >/dev/null
	eventually queue_is '.num_ack_pending == 2'
	kill -TERM "$PID"
	ends "$PID" 143
	kill -CONT "$HELD"
	ends "$stays" 0
	assert_equal "$(outcomes <verdicts)" 'shared accept'
	queue_is '.delivered.consumer_seq == 2'
	eventually stored verdicts 0
}

@test "a line of a submitter's cancels nobody's job" {
	server 0
	machine one -j2
	run -1 submit -k < <(scripted job 'script: sleep=300' && echo 'cancel 1')
	assert_equal "$(outcomes <<<"$output")" $'job accept\n2 error bad_job'
	queue_is '.delivered.consumer_seq == 2'
}

@test "runs that end leave no verdict on the server" {
	server 0
	machine one -j4
	scripted job '' | variants 40 >plans
	for _ in {1..20}; do
		submit <plans >verdicts
	done
	eventually stored verdicts 0

	# Nor does one that is stopped with verdicts unread.
	hold_broker "$PID"
	scripted job '' | variants 4 >plans
	submitter plans
	eventually queue_is '.num_ack_pending == 4'
	kill -STOP "$SUBMITTER"
	kill -CONT "$HELD"
	eventually stored verdicts 4
	kill -TERM "$SUBMITTER"
	kill -CONT "$SUBMITTER"
	ends "$SUBMITTER" 143
	eventually stored verdicts 0
}

@test "nor does a run that has left many pieces unacknowledged" {
	server 0
	machine one
	scripted job 'script: sleep' >plans
	submitter plans
	eventually queue_is '.num_ack_pending == 1'
	jetstream CONSUMER.NAMES.proofgate_default_verdicts '.total == 1'
	address=$(jq -r '.consumers[0]' answer)
	for offset in {1..20}; do
		"$NATS" ask "${PORTS[0]}" "proofgate.default.verdict.$address.$address" \
			'{"job":1,"ticket":1,"size":99,"offset":'"$offset}" >/dev/null
	done
	stored verdicts 20
	kill -TERM "$SUBMITTER"
	ends "$SUBMITTER" 143
	eventually stored verdicts 0
}

@test "a server that is suspended is blamed, and not the machines" {
	server 0
	machine one
	scripted job 'script: sleep' >plans
	submitter plans --wait 2
	eventually queue_is '.num_ack_pending == 1'
	kill -STOP "${SERVERS[0]}"
	ends "$SUBMITTER" 111
	run -0 cat submit.log
	assert_output --partial 'the server does not answer'
	refute_output --partial 'nobody serves'
}
