#!/usr/bin/env bats
# A broken verifier, and the server's own end.

load httpgate

@test "the death of broker is a 503 or a cut stream, and then it is replaced" {
	serve -j2
	hold stream /jobs 'job("quick"), job("a"; "sleep")'
	stream=$PID
	eventually grep -qs quick stream
	hold jobs /jobs 'job("b"; "sleep")'
	jobs=$PID
	hold check /api/check '{snippets: [snippet("c"), snippet("d"; "sleep")]}'
	eventually metric jobs 4
	kill -KILL "$(child broker)"
	ends "$PID" 0
	ends "$jobs" 0
	assert_equal "$(cat jobs.status check.status)" 503503
	ends "$stream" 18 # curl: the transfer was not completed
	assert_equal "$(outcomes <stream)" 'quick accept'
	eventually is_healthy
	check 'snippet("e")'
	metric restarts_total 1
}

@test "while broker cannot be replaced, health and every request are a 503" {
	stand_in broker <<-'EOF'
		[ ! -e broken ] && exec "$REAL" "$@"
	EOF
	serve
	touch broken
	kill -KILL "$(child broker)"
	eventually metric up 0
	assert_equal "$(get /health)" 503
	run -0 post /api/check < <(json '{snippets: [snippet("a")]}')
	assert_refusal 503 'verifier failed'
	rm broken
	eventually is_healthy
}

@test "until the canary is accepted, health is false and requests wait" {
	mkfifo go
	stand_in broker <<-'EOF'
		read -r <go
		exec "$REAL" "$@"
	EOF
	launch "${SCRIPTED[@]}"
	hold early /jobs 'job("a")'
	eventually metric requests 1
	assert_equal "$(get /health)" 503
	echo >go
	ends "$PID" 0
	assert_equal "$(outcomes <early)" 'a accept'
}

@test "if the first canary fails, the server stops and says why" {
	run -111 timeout 20 httpgate --listen 0 "${SCRIPTED[@]}" --imports Script.Missing
	assert_output --partial 'the canary failed: the imports do not load'
}

@test "a job that is lost to the machine is a 503, and no failed proof" {
	stand_in broker <<-'EOF'
		"$REAL" "$@" | sed -u '/"id":"lost"/s/"verdict":"accept","reward":1,"reasons":\[/"fault":"lost","verdict":"error","reasons":["infrastructure"/'
	EOF
	serve
	run -0 post /api/check < <(json '{snippets: [snippet("a", "lost")]}')
	assert_refusal 503 'verifier failed'
}

@test "a lexgate that dies gives no short or garbled answer" {
	stand_in lexgate <<-'EOF'
		[ ! -e dies ] && exec "$REAL" "$@"
		"$REAL" "$@" 2>/dev/null | head -c "$(<dies)"
		kill -KILL $$
	EOF
	serve
	json 'job("a")' >body
	for bytes in 0 20; do
		echo $bytes >dies
		run -0 post /jobs <body
		assert_refusal 503 'lexgate died'
	done
}

@test "SIGTERM lets the requests in hand finish, and leaves no process" {
	serve
	broker=$(child broker)
	STARTED+=("$broker")
	kill -STOP "$broker"
	hold held /jobs 'job("a")'
	eventually metric jobs 1
	kill -TERM "$GATE"
	is_closed() { ! is_healthy 2>/dev/null; }
	eventually is_closed
	kill -CONT "$broker"
	ends "$PID" 0
	assert_equal "$(outcomes <held)" 'a accept'
	ends "$GATE" 0
	is_gone "$broker"
}

@test "the death of either of its processes ends the other, and broker" {
	serve
	broker=$(child broker)
	kill -KILL "$(child httpgate)"
	ends "$GATE" 111
	is_gone "$broker"

	serve
	broker=$(child broker) server=$(child httpgate)
	kill -KILL "$GATE"
	eventually is_gone "$server"
	eventually is_gone "$broker"
}

@test "imports that fail the verifier are a 503, unless a snippet's own alone" {
	serve --tries 2
	dies='{id: "dies", code: "import Script.Dies\n\(code(""))"}'
	for snippets in "$dies, {id: \"empty\", code: \"\"}" \
		"$dies"' + {statement: "import Script.Dies\ntheorem t : True := sorry"}'; do
		run -0 post /api/check < <(json "{snippets: [$snippets]}")
		assert_refusal 503 'verifier failed'
	done
	check "$dies"', snippet("wrong"; "error")'
	assert_statuses 'dies server_error' 'wrong lean_error'
	check '{id: "missing", code: "import Script.Missing\n\(code(""))"}'
	assert_statuses 'missing lean_error'
}

@test "one client's imports do not stop the broker that all share" {
	serve -j2 --tries 2
	hold other /jobs 'job("other"; "sleep")'
	eventually metric jobs 1
	run -0 post /jobs < <(json 'job("a") |
		(.statement, .proof) |= "import Script.BadCanary\n\(.)"')
	assert_equal "$(jq -r .fault reply)" failing
	check 'snippet("b")'
	metric restarts_total 0
	refute is_gone "$PID"
}

@test "a broker that goes on but can judge nothing is replaced" {
	stand_in broker <<-'EOF'
		"$REAL" "$@" | sed -u '1,2!s/"verdict":"accept","reward":1,"reasons":\[/"fault":"failing","verdict":"error","reasons":["infrastructure"/'
	EOF
	serve
	run -0 post /api/check < <(json '{snippets: [snippet("a")]}')
	assert_refusal 503 'verifier failed'
	eventually grep -q 'the canary failed' "$LOG"
}
