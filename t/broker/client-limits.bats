#!/usr/bin/env bats
# Each client of a server has limits of its own.
# shellcheck disable=SC2016 # quoted for jq, or for another shell

load ../helper
load broker
load server

@test "a client has the server's limits, or lower ones of its own" {
	start_server -t 50 -m 900 --heartbeats 1000
	ask 'plan("a")'
	assert_every '.limits == {cpu: 50, memory: 900, heartbeats: 1000}'
	refute said .
	ask 'plan("a")' -t 5 -m 2000 --heartbeats 2000
	assert_every '.limits == {cpu: 5, memory: 900, heartbeats: 1000}'
	assert_said "the server's limits are lower"
}

@test "one client's limits never decide another's verdict" {
	local greedy='plan("a"; "eat=64"),
		(plan("b") | .plan.statement[0].text += "\n-- script: eat=64\n")'
	start_server -j 1
	ask "$greedy" -k
	assert_outcomes 'a accept' 'b accept'
	ask "$greedy" -k -m 32
	assert_outcomes 'a undecided memory' 'b error reference_invalid'
	ask "$greedy" -k
	assert_outcomes 'a accept' 'b accept'
}

@test "a problem that a worker has prepared is prepared again under other limits" {
	local heavy='plan("a") | .plan.statement[0].text += "\n-- script: warn=2000000\n"'
	start_server -j 1
	ask "$heavy"
	assert_outcomes 'a accept'
	ask "$heavy" --messages 1
	assert_outcomes 'a error reference_invalid'
}

@test "limits too low for any proof are no fault of the verifier's" {
	start_server -j 1 --tries 1
	ask 'plan("a") | importing("Script.Heavy")' --threads 2
	assert_outcomes 'a error reference_invalid'
}

@test "the ledger keeps each verdict with its own client's limits" {
	start_server -j 1 -l "$WORK/ledger"
	ask 'plan("a"; "eat=64")' -m 32
	assert_outcomes 'a undecided memory'
	ask 'plan("a"; "eat=64")'
	assert_every '.verdict == "accept" and (.cached | not)'
	ask 'plan("a"; "eat=64")' -m 32
	assert_every '.verdict == "undecided" and .cached'
	judge 'plan("a"; "eat=64")' -l "$WORK/ledger"
	assert_every '.verdict == "accept" and .cached'
}

# is_valid_now: send the problem again; has it ever been accepted?
is_valid_now() {
	tell one "$FLAKY"
	grep -q '"accept"' "$WORK/one"
}

@test "a client that stays is not told for ever that a problem is invalid" {
	FLAKY='plan("a") | .plan.statement[0].text += "\n-- script: times=1 invalid\n"'
	start_server -j 1 --engine-idle 1
	open_client one
	eventually is_valid_now
	assert_equal "$(head -1 "$WORK/one" | outcomes)" 'a error reference_invalid'
}
