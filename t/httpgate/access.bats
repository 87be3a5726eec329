#!/usr/bin/env bats
# Who may ask, and what the server may do.

load httpgate

@test "with a key, only health is open" {
	echo sesame >key
	serve --key-file key
	for route in /jobs /api/check /verify /one_pass_verify_batch; do
		run -0 post $route <<<''
		assert_refusal 401 'Missing API key'
	done
	for wrong in 'Bearer sesam' 'Bearer sesame2' 'Bearer sesame x' Bearer; do
		run -0 get /metrics -H "Authorization: $wrong"
		assert_refusal 401 'Invalid API key'
	done
	for right in 'Bearer sesame' sesame; do
		assert_equal "$(get /metrics -H "Authorization: $right")" 200
	done
}

@test "a key in the environment counts, and reaches no child" {
	PROOFGATE_KEY=sesame serve
	assert_equal "$(get /metrics)" 401
	assert_equal "$(get /metrics -H 'Authorization: sesame')" 200
	refute grep -a sesame "/proc/$(child broker)/environ"
	PROOFGATE_KEY='' run -100 timeout 20 httpgate --listen 0
	assert_output --partial 'a key must be one word'
}

# The network that these run in has no interface that is up.
@test "it will not listen beyond loopback without a key" {
	for address in 0.0.0.0:0 '[::]:0'; do
		run -100 timeout 20 unshare -rn httpgate --listen "$address"
		assert_output --partial 'give a key'
	done
	PROOFGATE_KEY=sesame run -100 unshare -rn httpgate --listen 0.0.0.0:0 \
		-C /nonexistent
	assert_line --regexp '^http://0.0.0.0:[0-9]+$'
}

@test "the server is confined, holds no ledger, and will not serve a web page" {
	for who in "${CALLERS[@]}"; do
		become "$who"
		serve -l "$who.ledger"
		check 'snippet("a")'
		assert_statuses 'a valid'
		server=/proc/$(child httpgate)
		assert_equal "$(grep -E '^(CapEff|Seccomp):' "$server/status" | xargs)" \
			'CapEff: 0000000000000000 Seccomp: 2'
		assert_equal "$(find "$server/fd" -lname '*.ledger*')" ""
		run -0 post /jobs -H 'Origin: null' <<<''
		assert_refusal 403 'web pages'
	done
}

@test "a mistake on the command line is status 100" {
	for words in '--listen example:80' '--listen 65536' --print-pin -k \
		'--queue q' '--imports A;B' '--key-file missing' '-p missing' file; do
		# shellcheck disable=SC2086
		run -100 timeout 20 httpgate --listen 0 "${SCRIPTED[@]}" $words
	done
}
