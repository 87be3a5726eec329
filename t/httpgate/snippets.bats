#!/usr/bin/env bats
# The form of Kimina's requests and replies, with the scripted engine.
# shellcheck disable=SC2016 # jq's variables

load httpgate

setup_file() {
	share serve -j2 --code --imports Big,Small
}

@test "results keep the request's order, with a time and our verdict" {
	json '{snippets: [snippet("slow"; "sleep=100"), snippet("wrong"; "error"),
		snippet("quick")], timeout: 7, debug: true, reuse: false,
		infotree: "original"}' >body
	run -0 post /api/check/ <body
	assert_statuses 'slow valid' 'wrong lean_error' 'quick valid'
	assert_equal "$(results keys_unsorted | sort -u)" \
		'["id","time","response","diagnostics","proofgate"]'
	assert_equal "$(results '.proofgate | [.policy, .self_stated, .limits.cpu]' |
		sort -u)" '["open",true,7]'
}

@test "the older routes take proof or code, and give ids as strings" {
	json '{codes: [{custom_id: 1, proof: code(""), code: null},
		{custom_id: "b", proof: null, code: code("sorry")}]}' >body
	for route in /verify /one_pass_verify_batch; do
		run -0 post $route <body
		assert_statuses '1 valid' 'b lean_error'
		assert_equal "$(results '[.custom_id, .response.time] | map(type)' |
			sort -u)" '["string","number"]'
	done
	run -0 post /verify <<<'{"codes": []}'
	assert_equal "$(<reply)" '{"results":[]}'
}

@test "only a timeout of a candidate's is an error to the client" {
	check 'snippet("spin"; "spin") + {proofgate: {time: 0.1, report: false}},
		snippet("crash"; "crash"), snippet("flood"; "garbage"),
		{id: "import", code: "import Script.Missing\n\(code(""))"}'
	assert_statuses 'spin timeout' 'crash lean_error' 'flood lean_error' \
		'import lean_error'
}

@test "a bad snippet costs only itself" {
	check 'snippet("first"), {id: "none"}, {id: "list", code: [code(""), code("")]},
		snippet("option") + {proofgate: {colour: 1}},
		snippet("problem") + {statement: "open Nat"},
		{id: "nul", code: "\u0000\(code(""))"},
		{id: "dies", code: "import Script.Dies\n\(code(""))"},
		snippet("last")'
	assert_statuses 'first valid' 'none server_error' 'list server_error' \
		'option server_error' 'problem server_error' 'nul lean_error' \
		'dies server_error' 'last valid'
}

@test "a request whose results could not be told apart is a 422" {
	for body in '' '[]' '{"snippets": []}' '{"snippets": [{"code": ""}]}' \
		'{"snippets": [{"id": "a"}, {"id": "\u0061"}]}' \
		'{"snippets": [{"id": "a"}], "timeout": -1}'; do
		run -0 post /api/check <<<"$body"
		assert_refusal 422 .
	done
}

@test "--imports stands in for the imports that it covers, and no others" {
	check '("import Big.A\nimport Other\nimport Small", "import Bigger", "") as $header |
		{id: $header, code: "\($header)\nexample : True := trivial"},
		{id: "stated \($header)", statement: "\($header)\nexample : True := sorry",
		code: "\($header)\nexample : True := trivial"}'
	assert_equal "$(results '.proofgate.code | split("\n")[:-1]' | head -n 3)" \
		'["import Big import Small","import Other",""]
["import Big.A","import Other","import Small"]
["import Bigger"]'
	assert_equal "$(results 'select(.id == "").proofgate.code | test("import")')" false
}

@test "other paths and methods are refused, with a detail" {
	run -0 get /api
	assert_refusal 404 'Not Found'
	run -0 get /api/check
	assert_refusal 405 'Not Allowed'
	for path in / /health /health/; do
		assert_equal "$(fetch $path)" '{"status":"ok"}'
	done
}
