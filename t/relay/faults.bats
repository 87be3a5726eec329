#!/usr/bin/env bats
# Whatever dies, each job gets one verdict, and the right one.

load ../helper
load relay

@test "a cluster that loses a server and a machine gives each verdict once" {
	member 0
	member 1
	member 2
	machine one -j2
	local doomed=$PID
	machine two -j2
	mixed 500 >plans
	jetstream STREAM.INFO.proofgate_default_jobs '.config.num_replicas == 3'
	local leader
	leader=$(jq -r '.cluster.leader[1:]' answer)
	mkfifo input
	exec 7<>input
	submitter input 7>&-
	head -n 300 plans >&7
	eventually has_lines verdicts 100
	crash "$doomed"
	crash "${SERVERS[leader]}"
	timeout 100 tail -n +301 plans >&7
	exec 7>&-

	broker "${SCRIPTED[@]}" -j4 <plans >local
	ends "$SUBMITTER" 0
	diff <(timeless local | sort) <(timeless verdicts | sort)
	has_lines verdicts 500
}

@test "verdicts that were stored outlast the server and the machine" {
	server 0
	machine one -j4
	local machine=$PID
	for n in 1 2 3; do scripted "$n" 'script: sleep=1000'; done >plans
	submitter plans -k
	eventually queue_is '.delivered.stream_seq == 3'
	kill -STOP "$SUBMITTER"
	eventually stored verdicts 3
	crash "$machine"
	kill -TERM "${SERVERS[0]}"
	eventually is_gone "${SERVERS[0]}"
	server 0
	kill -CONT "$SUBMITTER"
	ends "$SUBMITTER" 0
	assert_equal "$(outcomes <verdicts)" $'1 accept\n2 accept\n3 accept'
}

@test "a server that comes back with nothing loses no job" {
	server 0
	machine one -j2
	mixed 200 >plans
	submitter plans
	eventually has_lines verdicts 20
	crash "${SERVERS[0]}"
	rm -r store0
	server 0
	ends "$SUBMITTER" 0
	jq -se 'map(.id) | sort == [range(200)]' verdicts
}

@test "a long proof is not redelivered, though a worker stands idle" {
	server 0
	machine one -j2
	scripted long 'script: sleep=13000' >plans
	run -0 submit <plans
	assert_equal "$(outcomes <<<"$output")" 'long accept'
	queue_is '.delivered.consumer_seq == 1'
}

@test "a busy queue is not unserved" {
	server 0
	machine one -j1
	{
		scripted long 'script: sleep=6500'
		scripted next ''
	} >plans
	run -0 submit --wait 3 <plans
	assert_equal "$(outcomes <<<"$output")" $'long accept\nnext accept'
	queue_is '.delivered.consumer_seq == 2'
}

@test "a machine that is asked to leave hands back its job, at no cost to it" {
	server 0
	scripted job 'script: sleep' >plans
	submitter plans
	for n in 1 2 3 4; do
		machine "$n" -j1
		broker=$(broker_of "$PID")
		eventually queue_is ".delivered.consumer_seq >= $n"
		kill -TERM "$PID"
		ends "$PID" 0
		is_gone "$broker"
	done
	RELAY=$(faulty_relay) PIN=$(broker "${SCRIPTED[@]}" --print-pin | jq -r .hash) machine last
	ends "$SUBMITTER" 0
	assert_equal "$(outcomes <verdicts)" 'job accept'
}

@test "a machine that is killed takes its broker with it" {
	server 0
	machine one
	local machine=$PID broker
	broker=$(broker_of "$machine")
	submitter <(scripted job 'script: sleep')
	eventually queue_is '.num_ack_pending == 1'
	crash "$machine"
	eventually is_gone "$broker"
}

@test "a job that kills machine after machine is a crash, and its neighbours live" {
	server 0
	for id in before poison after; do scripted "$id" ''; done >plans
	submitter plans -k
	for n in 1 2 3 4 5 6; do
		RELAY=$(faulty_relay) FAULT=poisoned machine "$n"
		either_is_gone() { is_gone "$PID" || is_gone "$SUBMITTER"; }
		eventually either_is_gone
		! is_gone "$SUBMITTER" || break
		ends "$PID" 111
	done
	ends "$SUBMITTER" 0
	assert_equal "$(outcomes <verdicts)" \
		$'before accept\npoison undecided crash\nafter accept'
	jq -se '.[1] | .reward == 0 and .pin.hash and .jail and .problem' verdicts
}

@test "brokers that break down score nothing, however many they are" {
	server 0
	submitter <(scripted job '')
	for n in 1 2 3 4 5; do
		FAULT=broken run -111 timeout 20 "$(faulty_relay)" serve -s "$URL"
	done
	RELAY=$(faulty_relay) machine sound
	ends "$SUBMITTER" 0
	assert_equal "$(outcomes <verdicts)" 'job accept'
}

@test "a failed canary stops the machine and the run with 111, and scores nothing" {
	server 0
	machine one
	local machine=$PID
	submitter <(scripted job '' Script.BadCanary) --wait 3
	ends "$SUBMITTER" 111
	assert [ ! -s verdicts ]
	grep 'a machine is in trouble' submit.log
	ends "$machine" 111
}

@test "the jobs of a submitter that was killed are dropped unjudged" {
	server 0
	machine one -j1
	scripted job 'script: sleep=1000' | variants 60 >plans
	submitter plans
	eventually jetstream STREAM.INFO.proofgate_default_jobs '.state.last_seq == 60'
	crash "$SUBMITTER"
	eventually stored jobs 0
	jetstream STREAM.INFO.proofgate_default_verdicts \
		'.state.last_seq < 60 and .config.max_age > 0'
}
