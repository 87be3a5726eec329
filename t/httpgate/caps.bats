#!/usr/bin/env bats
# The caps on bodies, requests, connections and time.

load httpgate

setup_file() {
	share serve -j1 --max-body 1
}

# dial TEXT: open a connection as $LINE, and send that.
dial() {
	exec {LINE}<>"/dev/tcp/127.0.0.1/${URL##*:}"
	printf '%b' "$1" >&"$LINE"
}

@test "a body that is too large is a 413, before it is sent" {
	dial 'POST /jobs HTTP/1.1\r\nContent-Length: 1048577\r\n\r\n'
	assert_regex "$(timeout 60 head -n 1 <&"$LINE")" '^HTTP/1.1 413'
}

@test "a client that sends it all the same still reads why" {
	dial 'POST /jobs HTTP/1.1\r\nContent-Length: 30000000\r\n\r\n'
	head -c 30000000 /dev/zero >&"$LINE"
	assert_regex "$(timeout 60 cat <&"$LINE")" '^HTTP/1.1 413.*--max-body'
}

@test "many such clients at once all read why, though few connections are allowed" {
	local lines=() line
	serve -j1 --max-body 1 --max-connections 40
	for _ in {1..80}; do
		dial 'POST /jobs HTTP/1.1\r\nContent-Length: 30000000\r\n\r\n'
		lines+=("$LINE")
	done
	is_healthy
	for line in "${lines[@]}"; do
		printf '%s\n' one two three >&"$line"
	done
	for line in "${lines[@]}"; do
		read -r -t 60 _ status _ <&"$line"
		assert_equal "$status" 413
	done
}

@test "a body in chunks has the same cap" {
	yes '' | head -c 1048577 >body
	run -0 post /jobs -H 'Transfer-Encoding: chunked' <body
	assert_refusal 413 max-body
	truncate -s -1 body
	assert_equal "$(post /jobs -H 'Transfer-Encoding: chunked' <body)" 200
}

@test "a full queue is a 429, and a wait for verdicts is not idleness" {
	serve -j1 --max-requests 2 --max-idle 2
	hold first /jobs 'job("a"; "sleep")'
	hold second /jobs 'job("b"; "sleep")'
	eventually metric jobs 2
	run -0 post /jobs <<<''
	assert_refusal 429 'queue is full'
	is_healthy

	# This client is never silent, and never done.
	dial 'GET / HTTP/1.1\r\nX: '
	trap '' PIPE
	is_cut() { ! printf x 2>/dev/null 1>&"$LINE"; }
	eventually is_cut
	metric jobs 2

	kill "$PID"
	eventually metric requests 1
	assert_equal "$(post /jobs <<<'')" 200
}

@test "a connection past the cap waits for a place" {
	serve --max-connections 1
	dial ''
	background fetch /health >later {LINE}>&-
	printf 'GET /metrics HTTP/1.0\r\n\r\n' >&"$LINE"
	assert_regex "$(timeout 60 cat <&"$LINE")" 'code="200"} 2'
	ends "$PID" 0
}

@test "a request that prints much loses its own messages, and no other's" {
	body=$(json '{snippets: [range(6) | snippet(tostring; "warn=600000")]}')
	assert_equal "$(post /api/check <<<"$body")" 200
	assert_equal "$(results '.response | has("messages")' | uniq)" $'true\nfalse'
	check 'snippet("other"; "warn=10")'
	assert_equal "$(results '.response | has("messages")')" true
}
