# Servers and machines for the tests of relay.  Each test has its own, on
# loopback ports that it has reserved, and ends them by their ids.
# shellcheck disable=SC2034

PATH=$PATH:/usr/sbin
NATS=$TOP/t/relay/nats
SCRIPTED=(--engine "$STAGE/t/scripted" --memory-floor 0 -m 256)

setup() {
	cd "$(open_dir)" || return
	STARTED=()
	SERVERS=()
	background "$NATS" reserve 6 >ports
	eventually has_lines ports 1
	read -ra PORTS <ports
	URL=nats://127.0.0.1:${PORTS[0]}
}

teardown() {
	kill -KILL "${STARTED[@]}" 2>/dev/null || true
	wait "${STARTED[@]}" 2>/dev/null || true
	[ -n "${BATS_TEST_COMPLETED-}" ] || tail -n 5 ./*.log
}

# background COMMAND...: start it, and leave its id in PID.
background() {
	"$@" <&0 3>&- 4>&- &
	STARTED+=("$!")
	PID=$!
}

# server N [ARGUMENT]...: start the Nth server, or start it again.
server() {
	: >"server$1.log"
	background nats-server -a 127.0.0.1 -p "${PORTS[$1]}" -js -sd "store$1" \
		"${@:2}" 2>>"server$1.log"
	SERVERS[$1]=$PID
	eventually grep -q 'Server is ready' "server$1.log"
}

# member N: start the Nth server of a cluster of three.
member() {
	local at=nats://127.0.0.1
	server "$1" -n "s$1" --cluster_name test \
		--cluster "$at:${PORTS[$1 + 3]}" \
		--routes "$at:${PORTS[3]},$at:${PORTS[4]},$at:${PORTS[5]}"
}

# crash ID: kill a process of ours, and see it gone.
crash() {
	kill -KILL "$1"
	wait "$1" 2>/dev/null || true
}

# ends ID STATUS: wait for a process of ours, which must end so.
ends() {
	local status=0
	eventually is_gone "$1"
	wait "$1" || status=$?
	assert_equal "$status" "$2"
}

is_gone() {
	[[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

# machine NAME [ARGUMENT]...: serve with the scripted engine.
machine() {
	background "${RELAY:-relay}" serve -s "$URL" "${SCRIPTED[@]}" "${@:2}" \
		2>"$1.log"
	eventually grep -q 'relay: serving' "$1.log"
}

# broker_of ID: the id of that machine's broker.
broker_of() {
	pgrep -P "$(pgrep -P "$1")"
}

# hold_broker ID: suspend that machine's broker, and leave its id in HELD.
hold_broker() {
	HELD=$(broker_of "$1")
	STARTED+=("$HELD")
	kill -STOP "$HELD"
}

# faulty_relay: print the path of a relay whose broker is t/relay/broker.
faulty_relay() {
	mkdir -p faulty/bin
	cp -n "$STAGE/bin/relay" "$TOP/t/relay/broker" faulty/bin
	echo "$PWD/faulty/bin/relay"
}

submit() {
	timeout 100 relay submit -s "$URL" "$@"
}

# submitter FILE [ARGUMENT]...: submit it in the background, into "verdicts".
submitter() {
	background relay submit -s "$URL" "${@:2}" <"$1" >verdicts 2>submit.log
	SUBMITTER=$PID
}

# scripted ID SCRIPT [IMPORT]: print the plan of a job for the scripted engine.
scripted() {
	local claim="theorem t : True := by"
	job "$1" "${3:+import $3$'\n'}$claim sorry" \
		"$claim"$'\n'"  trivial -- $1"$'\n'"-- $2" | lexgate -p open
}

# variants N: print N plans that differ from this one by a comment.
variants() {
	jq -c --argjson n "$1" 'range($n) as $i | .code += "\n-- \($i)"'
}

# mixed N: print the plans of N short jobs, with every kind of outcome.
mixed() {
	jq -nc --argjson n "$1" 'range($n) | {id: .,
	    statement: "theorem t : True := by sorry",
	    proof: ("theorem t : True := by\n  trivial -- \(.)\n" + [
		"-- script: sleep=20", "-- script: sleep=20 error",
		"-- judge: reject", "axiom a : False"][. % 4])}' | lexgate
}

# jetstream REQUEST FILTER: is the filter true of the API's answer?
jetstream() {
	"$NATS" ask "${PORTS[ASKED]}" "\$JS.API.$1" >answer &&
		jq -e "$2" answer >/dev/null
}
ASKED=0

# queue_is FILTER: is it true of the consumer of jobs?
queue_is() {
	jetstream CONSUMER.LIST.proofgate_default_jobs ".consumers[0] | $1"
}

# stored jobs|verdicts N: does that stream hold so many messages?
stored() {
	jetstream "STREAM.INFO.proofgate_default_$1" ".state.messages == $2"
}

has_lines() {
	[ "$(wc -l <"$1")" -ge "$2" ]
}

timeless() {
	jq -c 'del(.ms)' "$@"
}
