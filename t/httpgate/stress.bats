#!/usr/bin/env bats
# The short form of make stress-http.

load ../helper

@test "200 clients, some rude, get right answers or a 5xx while processes are killed" {
	run -0 "$TOP/t/httpgate/stress.py" "$STAGE/t/scripted" 0
	assert_output --partial 'stress: no wrong answer'
}
