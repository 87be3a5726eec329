#!/usr/bin/env bats
# lexgate | relay submit stands where lexgate | broker stood.

load ../helper
load relay

# same_as_local STATUS [OPTION]...: both ways of judging "plans" agree.
same_as_local() {
	local here=0 there=0
	broker "${SCRIPTED[@]}" -k "${@:2}" <plans >local || here=$?
	submit -k "${@:2}" <plans >relayed || there=$?
	assert_equal "$here $there" "$1 $1"
	assert [ -s local ]
	cmp <(timeless local) <(timeless relayed)
}

@test "real Lean judges through the queue, for an ordinary user" {
	server 0
	as_user relay serve -s "$URL" -j1 --lock lock 2>serve.log 3>&- 4>&- &
	local shell=$!
	eventually grep -q serving serve.log
	STARTED+=("$(pgrep -P "$shell" -x relay || echo "$shell")")
	{
		job right 'theorem t : 1 + 1 = 2 := by sorry' \
			'theorem t : 1 + 1 = 2 := by decide'
		job wrong 'theorem t : 1 + 1 = 3 := by sorry' \
			'theorem t : 1 + 1 = 3 := by decide'
		job denied 'theorem t : 1 + 1 = 3 := by sorry' \
			'theorem t.disproof : ¬1 + 1 = 3 := by decide'
	} | lexgate -o goal=either -o time=77 >plans
	run -0 as_user relay submit -s "$URL" -k <plans
	assert_equal "$(outcomes <<<"$output")" \
		$'right accept\nwrong reject compile_error\ndenied accept'
	jq -se '.[2] | .proved == "negation" and .limits.cpu == 77' <<<"$output"
}

@test "verdicts are those of the local pipeline, with --code too" {
	server 0
	machine one -j2
	mixed 24 | jq -c '.id = "same" | .meta = {n: input_line_number}' >plans
	same_as_local 0
	same_as_local 0 --code --file
	jq -se 'all(.code and .pin.hash and .jail) and any(.file)' relayed
}

@test "a machine's options for Lean reach its broker, and the pin" {
	server 0
	machine one -D autoImplicit=false --no-project-options
	mixed 2 >plans
	submit <plans >relayed
	jq -se 'length == 2 and all(.pin | .options == ["autoImplicit=false"] and
		.project_options == false)' relayed
}

@test "lines that are no plans get the local verdicts and status" {
	server 0
	machine one
	scripted warm '' | submit
	{
		scripted fine ''
		printf '%s\n' 'not json' '' '[]' '{}' '{"id":1.5}' ' ' '{"id":"x"}'
		printf 'a\0b\n'
		echo '{"schema":1,"id":"forged","verdict":"accept","reward":1,"reasons":[]}'
		scripted unended '' | tr -d '\n'
	} >plans
	same_as_local 1
	run -0 jq -r 'select(.verdict == "accept").id' relayed
	assert_output $'fine\nunended'
}

@test "no input is no work, even with nobody to do it" {
	server 0
	run -0 submit </dev/null
	assert_output ''
}

@test "bad imports are status 111 for their submitter alone" {
	server 0
	machine one
	scripted bad '' Script.Missing >plans
	same_as_local 111
	scripted good '' >>plans
	same_as_local 1
}

@test "plans and verdicts far above the payload limit pass, and leave nothing" {
	server 0
	machine one
	{
		scripted talkative 'script: warn=3000000'
		scripted heavy '' | jq -c '.meta = "m" * 3000000'
	} >plans
	same_as_local 0
	assert [ "$(wc -c <relayed)" -gt 6000000 ]
	eventually stored jobs 0
	eventually stored verdicts 0
	eventually jetstream STREAM.INFO.proofgate_default_verdicts \
		'.state.consumer_count == 0'
}

@test "a server with a small payload limit changes nothing" {
	echo 'max_payload: 16KB' >small.conf
	server 0 -c small.conf
	machine one
	scripted heavy '' | jq -c '.meta = "m" * 100000' >plans
	same_as_local 0
}

@test "a line that is too long for broker is a bad job, and no more" {
	server 0
	machine one
	{
		head -c $((65 << 20)) /dev/zero | tr '\0' x
		echo
		scripted next ''
	} >plans
	run -1 submit -k <plans
	assert_equal "$(outcomes <<<"$output")" $'1 error bad_job\nnext accept'
}

@test "verdicts stream out while the input stays open" {
	server 0
	machine one
	mkfifo input
	exec 7<>input
	submitter input 7>&-
	scripted first '' >&7
	eventually has_lines verdicts 1
	scripted second '' >&7
	eventually has_lines verdicts 2
	exec 7>&-
	ends "$SUBMITTER" 0
}

@test "a machine takes what it can start, and a submitter a window's worth" {
	server 0
	machine one -j2
	scripted slow 'script: sleep' | variants 500 >plans
	submitter plans
	eventually queue_is '.num_ack_pending == 2 and .num_pending == 70'
	local first=$SUBMITTER
	submitter plans
	eventually queue_is '.num_pending == 142'

	# One that is stopped withdraws its own jobs, and no others.
	kill -TERM "$SUBMITTER"
	ends "$SUBMITTER" 143
	eventually stored jobs 72
	queue_is '.num_ack_pending == 2 and .num_pending == 70'
	kill -TERM "$first"
	eventually stored jobs 0
	jq -e '.state.last_seq == 144' answer
}

@test "submitters that share a queue get their own verdicts" {
	server 0
	machine one -j4
	mixed 40 >plans
	jq -c '.meta = "theirs"' plans >theirs
	submitter theirs
	submit <plans >ours
	ends "$SUBMITTER" 0
	jq -se 'length == 40 and all(.meta == null)' ours
	jq -se 'length == 40 and all(.meta == "theirs")' verdicts
}

@test "machines with another pin take none of a run's jobs" {
	server 0
	machine one -j1
	RELAY=$(faulty_relay) PIN=$(printf %064d 7) machine other
	pin=$(broker "${SCRIPTED[@]}" --print-pin | jq -r .hash)
	mixed 12 >plans
	run -0 submit --pin "${pin^^}" <plans
	assert_equal "$(jq -r .pin.hash <<<"$output" | uniq -c | xargs)" "12 $pin"

	run -111 submit --pin "$(printf %064d 8)" --wait 1 <plans
	assert_output --regexp 'nobody serves queue default with pin 0+8, only with'
	run -111 submit --pin '*' <plans
}

@test "a run without --pin keeps to one pin, and says so" {
	server 0
	RELAY=$(faulty_relay) PIN=$(printf %064d 1) machine one
	RELAY=$(faulty_relay) PIN=$(printf %064d 2) machine two
	scripted job '' | variants 12 >plans
	submit <plans >verdicts 2>submit.log
	jq -se 'length == 12 and (map(.pin) | unique | length == 1)' verdicts
	grep 'this run uses only pin' submit.log
}

@test "an accept that no judge can have made is not passed on" {
	server 0
	RELAY=$(faulty_relay) machine credulous
	job cheat 'theorem t : False := by sorry' \
		'theorem t : False := by sorry' | lexgate >plans
	run -111 --separate-stderr submit <plans
	assert_output ''
	[[ ${stderr-} == *'an accept that no judge can have made'* ]]
}

@test "a verdict with another pin is not passed on" {
	server 0
	RELAY=$(faulty_relay) FAULT=foreign machine foreign
	run -111 --separate-stderr submit < <(scripted job '')
	assert_output ''
	[[ ${stderr-} == *'a verdict with another pin'* ]]
}

@test "a queue that nobody serves is reported" {
	server 0
	machine one --queue other
	run -111 submit --wait 1 < <(scripted job '')
	assert_output --partial 'nobody serves queue default; start relay serve'
	run -0 submit --queue=other < <(scripted job '')
}

@test "an unreachable server is reported" {
	run -111 submit --wait 1 < <(scripted job '')
	assert_output --partial "$URL: cannot reach the server"
	run -111 relay serve -s "$URL" --wait 1 "${SCRIPTED[@]}"
	assert_output --partial "$URL: cannot reach the server"
}

@test "a server without JetStream is reported" {
	background nats-server -a 127.0.0.1 -p "${PORTS[0]}" 2>server.log
	eventually grep -q 'Server is ready' server.log
	run -111 submit --wait 1 < <(scripted job '')
	assert_output --partial 'start nats-server with -js'
}

@test "a full or closed output is an error" {
	server 0
	machine one
	scripted job '' >plans
	run -111 bash -c "relay submit -s $URL <plans >/dev/full"
	assert_output --partial 'standard output: No space left'
	run -111 bash -c "relay submit -s $URL <plans >&-"
}

@test "mistakes on the command line are status 100" {
	run -100 relay
	run -100 submit plans
	run -100 submit --nonsense
	run -100 submit --queue 'a.>'
	run -100 submit --wait 0
	run -100 relay submit -s "http://127.0.0.1:${PORTS[0]}"
	run -100 relay serve -s "$URL" --queue
	run -100 relay serve -s "$URL" --nonsense
	run -0 relay serve --help
	run -0 relay --version
}

@test "a password on the command line is refused, and not repeated" {
	for mode in serve submit; do
		run -100 relay $mode --wait 1 -s "nats://me:hush@${URL#*//}" </dev/null
		assert_output --partial -- --credentials
		refute_output --partial hush
	done
}

@test "the example server binds loopback and wants a password" {
	umask 077
	cp "$STAGE/conf/nats-server.conf" .
	run ! nats-server -t -c nats-server.conf
	printf 'user proofgate\npassword "1 #secret"\n' >credentials
	printf 'user proofgate\npassword guess\n' >wrong
	background nats-server -c nats-server.conf -p "${PORTS[0]}" 2>server.log
	eventually grep -q 'Server is ready' server.log
	grep "Listening for client connections on 127.0.0.1:" server.log

	machine one --credentials credentials
	scripted job '' >plans
	PROOFGATE_CREDENTIALS=credentials run -0 submit <plans
	assert_equal "$(outcomes <<<"$output")" 'job accept'
	run -100 submit <plans
	assert_output --partial 'give --credentials'
	run -100 submit --credentials wrong <plans
	assert_output --partial 'give --credentials'
}

@test "a faulty credentials file is named" {
	run -100 submit --credentials absent
	assert_output --partial 'absent: No such file'
	for line in 'user me' 'colour red' 'tls-ca absent' 'tls-ca ports' token; do
		echo "$line" >faulty
		run -100 submit --credentials faulty </dev/null
		assert_output --partial 'relay: faulty'
	done
}

@test "TLS checks both ends, with keys from files" {
	mkdir keys
	for name in ours stranger; do
		openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
			-nodes -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 \
			-keyout "keys/$name.key" -out "keys/$name.pem" 2>/dev/null
		printf 'tls-ca %s.pem\ntls-cert ours.pem\ntls-key ours.key\n' \
			"$name" >"keys/$name"
	done
	server 0 --tlsverify --tlscacert keys/ours.pem --tlscert keys/ours.pem \
		--tlskey keys/ours.key
	URL=${URL/nats/tls}
	machine one --credentials keys/ours
	scripted job '' >plans
	run -0 submit --credentials keys/ours <plans
	assert_equal "$(outcomes <<<"$output")" 'job accept'
	run -100 submit --credentials keys/stranger <plans
	assert_output --partial 'check the tls keys'

	server 1
	run -100 relay submit -s "tls://127.0.0.1:${PORTS[1]}" --wait 1 <plans
}

@test "relay is confined, and its broker has no way to the network" {
	server 0
	machine one
	grep -q '^Seccomp:.2' "/proc/$PID/status"
	filters() { awk '/^Seccomp_filters/ { print $2 }' "/proc/$1/status"; }
	assert [ "$(filters "$PID")" -gt "$(filters $$)" ]
	connections() {
		find "/proc/$1/fd" -lname 'socket:*' -printf '%l\n' | tr -dc '0-9\n' |
			grep -cwFf - /proc/net/tcp
	}
	assert_equal "$(connections "$PID")" 1
	assert_equal "$(connections "$(pgrep -P "$(pgrep -P "$PID")")")" 0
}

@test "the local pipeline builds without libnats" {
	# Lean may come with a cc of its own, which sees none of the system.
	PATH=${PATH//"$LEAN_ROOT/bin:"/}
	MAKEFLAGS='' run -0 make -sC "$TOP" -nB all
	assert_output --partial -- -lnats
	mkdir nats
	echo '#error absent' >nats/nats.h
	MAKEFLAGS='' run -0 make -sC "$TOP" -nB all CPPFLAGS="-I$PWD"
	assert_output --partial 'build/bin/broker'
	refute_output --partial build/bin/relay
}

@test "a machine's ledger takes a job that is submitted again for the same sample" {
	server 0
	machine one -j1 -l ledger
	{ mixed 3 && mixed 1; } >plans
	submit <plans >/dev/null
	submit <plans >/dev/null
	assert_equal "$(tally --json ledger | jq -c '[.jobs, .unfinished]')" '[4,false]'
}
