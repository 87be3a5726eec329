#!/usr/bin/env bats
# POST /jobs, with the scripted engine.

load httpgate

setup_file() {
	share serve -j2
}

@test "the verdicts are those of the local pipeline, in order" {
	{
		json 'job("slow"; "sleep=100"), job("wrong"; "error"),
			(job("list") | .proof |= [., "", .]), (job("") | del(.id)),
			(job("alone") | del(.statement))'
		printf '\n{"id": "cut", "proof": \nnonsense\n'
		json 'range(100) | job(.)'
	} >body
	run -0 post /jobs <body
	lexgate <body | broker -k -j2 "${SCRIPTED[@]}" >expected || true
	assert_equal "$(wc -l <reply)" 109
	assert_equal "$(jq -c 'del(.ms)' reply)" "$(jq -c 'del(.ms)' expected)"
}

@test "the query asks for the code and the file" {
	json 'job("a")' >body
	for query in '' code=1 'file=1&code=0' 'code=1&file=1'; do
		fetch "/jobs?$query" --data-binary @body
	done >reply
	assert_equal "$(jq -c '[has("code", "file")]' reply | xargs)" \
		'[false,false] [true,false] [false,true] [true,true]'
}

@test "a verdict is sent before the next is reached, and hanging up cancels" {
	hold held /jobs 'job("quick"), (range(50) | job(.; "sleep"))'
	eventually grep -qs quick held
	kill "$PID"
	json 'job("next")' | post /jobs
	assert_equal "$(outcomes <reply)" 'next accept'
	eventually metric jobs 0
	metric hangups_total 1
}

@test "hanging up cancels snippets too" {
	hold held /api/check '{snippets: [snippet("a", "b"; "sleep")]}'
	eventually metric jobs 2
	kill "$PID"
	check 'snippet("next")'
	eventually metric requests 0
}

@test "a long request leaves room for others" {
	hold held /jobs 'range(2000) | job(.; "sleep")'
	eventually metric jobs 40
	json 'job("refused") | .proof = ""' | post /jobs
	assert_equal "$(outcomes <reply)" 'refused reject no_code'
}

@test "a body that lexgate cannot read is a 422, and an empty one has no verdicts" {
	run -0 post /jobs <<<'PAR1'
	assert_refusal 422 '^this is Parquet'
	run -0 post /jobs </dev/null
	assert_output 200
	assert [ ! -s reply ]
}

@test "a ledger records nothing of a job that is cancelled" {
	serve -j1 -l ledger
	hold gone /jobs 'job("running", "waiting"; "sleep")'
	eventually metric jobs 2
	kill "$PID"
	eventually metric jobs 0
	run -0 post /jobs < <(json 'job("kept")')
	kill "$GATE"
	ends "$GATE" 0
	assert_equal "$(sqlite3 ledger .dump | grep -c 'cancelled')" 0
	assert_regex "$(sqlite3 ledger .dump)" kept
}

@test "to a ledger, a job that is sent again is the same sample only if it has an id" {
	serve -j1 -l ledger
	json 'job("a"), job("a"), (job("b") | del(.id))' >body
	run -0 post /jobs <body
	assert_equal "$(tally --json ledger | jq -c .warnings)" '[]'
	run -0 post /jobs <body
	assert_equal "$(tally --export jobs ledger | jq -r .id | sort | xargs)" '3 3 a a'
	assert_equal "$(tally --export verdicts ledger | jq -r .overlap | sort | xargs)" \
		'added added merged merged'
}
