#!/usr/bin/env bats
# The short form of make soak.

load ../helper

@test "verdicts do not change while every kind of process is killed at random" {
	run -0 "$TOP/t/soak/run" 300
	assert_output --partial 'soak: 300 jobs'
}
