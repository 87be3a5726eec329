#!/usr/bin/env bats
# What stands behind httpgate.

load httpgate

@test "it can share a pool, with its own policy and limits, and sees that go" {
	background broker --listen pool.sock "${SCRIPTED[@]}" 2>pool.log
	pool=$PID
	eventually broker --connect pool.sock --status
	launch --connect pool.sock -t 9 -p relaxed --self-stated
	json 'job("a") | del(.statement)' | post /jobs
	assert_equal "$(jq -c '[.verdict, .policy]' reply)" '["accept","relaxed"]'
	check 'snippet("a")'
	assert_equal "$(results '.proofgate | [.policy, .limits.cpu]')" '["relaxed",9]'
	kill -KILL "$pool"
	eventually metric up 0
}

@test "it can stand in front of relay" {
	PATH=$PATH:/usr/sbin
	background nats-server -a 127.0.0.1 -p -1 -js -sd store 2>nats.log
	eventually grep -q 'Server is ready' nats.log
	nats=nats://$(sed -n 's/.*client connections on //p' nats.log)
	background relay serve -s "$nats" --queue q -j2 -l ledger "${SCRIPTED[@]}" 2>serve.log
	eventually grep -q serving serve.log
	launch --relay "$nats" --queue q
	json 'job("a"; "sleep=100"), job("a"; "error"), job(7)' | post '/jobs?code=1'
	assert_equal "$(jq -c '[.id, .verdict, has("code")]' reply | paste -s)" \
		$'["a","accept",true]\t["a","reject",true]\t[7,"accept",true]'
	check 'snippet("b")'
	assert_statuses 'b valid'
	assert_equal "$(tally --export jobs ledger | jq -c .sample | uniq -c | xargs)" '4 {numbered:true}'
}

@test "a shared engine that keeps failing is a 503, whatever else was judged" {
	background broker --listen pool.sock "${SCRIPTED[@]}" -j1 --tries 2 2>/dev/null
	eventually test -S pool.sock
	launch --connect pool.sock
	run -0 post /api/check < <(json '{snippets: [snippet("a"),
		{id: "b", code: "import Script.NoFork\n\(code(""))"},
		{id: "c", code: "import Script.BadCanary\n\(code(""))"}]}')
	assert_refusal 503 'verifier failed'
}
