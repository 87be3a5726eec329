#!/usr/bin/env bats
# Files as people save them, malformed JSON, and lexgate as a filter.
# shellcheck disable=SC2016 # jq's variables

load ../helper
load input

clean() {
	record '{statement: $S, proof: ($P + " -- ℕ 𝔽"), meta: {a: [{}, []]}}, {statement: $S, completion: "\"}\\"},
		{id: "c", statement: $S, completions: [$F, $F]}' >clean
	lexgate clean | jq -c . >expected
}

# Standard input gives the clean file's lines.
as_clean() {
	lexgate >actual
	jq -c . actual | cmp - expected
}

@test "a BOM, CRLF, escapes or no final newline change nothing" {
	clean
	sed 's/^/\xef\xbb\xbf/' clean | as_clean
	sed 's/$/\r/' clean | as_clean
	tr '\n' '\r' <clean | as_clean
	head -c -1 clean | as_clean
	jq -ac . clean | sed 's/"proof"/"\\u0070roof"/' | as_clean
	jq -c 'if .proof then .proof = "\ufeff" + .proof + "\r\n" else empty end' clean | gated
	assert_equal "$(shown '.code | tojson')" "\"$PROOF -- ℕ 𝔽\\n\""
}

@test "arrays and pretty-printed objects give the same lines" {
	clean
	jq . clean | as_clean
	jq --tab . clean | sed 's/$/\r/' | as_clean
	jq . clean | sed 's/^ *//' | as_clean
	sed 's/,"/,\n "/g' clean | as_clean
	jq -s . clean | as_clean
	jq -sc . clean | as_clean
	jq -s . clean | sed 's/^ *//' | as_clean
	run -0 lexgate <<<'[]'
	refute_output
}

@test "UTF-16, UTF-32 and gzip are read, however the bytes arrive" {
	clean
	for encoding in UTF-16 UTF-16LE UTF-16BE UTF-32 UTF-32BE; do
		iconv -f UTF-8 -t $encoding clean | dd bs=1 status=none | as_clean
	done
	{ head -n 1 clean | gzip && tail -n +2 clean | gzip; } | as_clean
	iconv -f UTF-8 -t UTF-16 clean | gzip | dd bs=1 status=none | as_clean
}

@test "gzip that is cut short is not taken for the whole" {
	clean
	gzip <clean | head -c -12 >cut.gz
	run -100 gated cut.gz
	assert_line 'lexgate: cut.gz: the gzip data is cut short'
}

@test "other formats are named, with a way to convert them" {
	clean
	printf 'PAR1\025\0' >a
	printf '\357\273\277"id";statement;proof\r\n1;"theorem\n";x\n' >b
	printf '\050\265\057\375\0' >c
	printf 'Title\nx,y\n' >d.csv
	run -100 gated a b c d.csv clean
	assert_line -n 0 --regexp '^lexgate: a: .*Parquet.*to_json'
	assert_line -n 1 --regexp '^lexgate: b: .*CSV.*to_json'
	assert_line -n 2 --regexp '^lexgate: c: .*zstd -dc'
	assert_line -n 3 --regexp '^lexgate: d.csv: .*CSV'
	assert_line -n 4 '1 plan'
}

@test "blank lines count towards the line number that stands for an id" {
	printf '\n%s\n \r\n\n%s\n\n' "$(record '{statement: $S, proof: $P}')"{,} >in
	run -0 gated in
	assert_lines '2 plan' '5 plan'
}

@test "each malformed line is one bad job, and the next is read" {
	local bad good expected=() n=0
	good=$(record '{statement: $S, proof: $P}')
	for bad in '{"a"}' '{"a":1,}' '{"a":[1 2]}' '{"a":tru}' '{"a":01}' '{"a":1.}' '{"a":-}' '{"a":"\x"}' \
		'{"a":"\u12"}' '{"a":"\u00g0"}' '{a:1}' '{"a":1:2}' '{,"a":1}' '{"a":"b""c":1}' '{"a":[}]}' '{"a":1,"\u0061":2}'; do
		printf '%s\n' "${good%\}},${bad#\{}" "$good"
	done >in
	for bad in "$good$good" "$good x" '{' '{"a":' '{"a":[' '{"a":1,' '{"a":"b' "{\"a\":\"\\" '}' ']' '[]' '[1,2]' \
		'[[' null 7 '"x"' 'not JSON' "{'a': 1}"; do
		printf '%s\n' "$bad" "$good"
	done >>in
	printf '%s\0\n%s\n{"a":\ngarbage\n{"a":' "$good" "$good" >>in
	while ((n < 70)); do
		expected+=("$((++n)) bad_job" "$((++n)) plan")
	done
	run -1 gated in
	assert_lines "${expected[@]}" '71 bad_job' '72 bad_job' '73 bad_job'
	run shown 'select(.verdict) | .id as $n | .messages[0].data | startswith("in, line \($n): ")'
	refute_line false
}

@test "a broken object among pretty-printed ones costs itself alone" {
	record 'range(3) | {id: "j\(.)", meta: {a: [.]}, statement: $S, proof: $P}' >clean
	for damage in 's/"j1"/"j1/' 's/"j1",/[/' 's/"j1",/"j1"/' 's/"j1"/{/'; do
		run -1 gated <(jq . clean | sed "$damage")
		assert_lines 'j0 plan' '2 bad_job' 'j2 plan'
		assert_regex "$(shown '.messages[0].data')" 'line 11:'
		run -1 gated <(jq -s . clean | sed "$damage")
		assert_lines 'j0 plan' '2 bad_job' 'j2 plan'
	done
	run -1 gated <(jq -s . clean | head -n -1)
	assert_lines 'j0 plan' 'j1 plan' 'j2 plan' '4 bad_job'
}

@test "what Python writes beyond JSON comes out as JSON" {
	printf '{"statement":"%s","proof":"%s","meta":[NaN, -Infinity, "\t\377"]}\n' "$STATEMENT" "$PROOF" >in
	run -0 lexgate in
	assert_output --partial '"meta":[null,null,"\u0009\udcff"]'
}

@test "a line on a pipe is answered while the pipe stays open" {
	local answer line pid
	mkfifo input answers
	lexgate <input >answers 3>&- &
	pid=$!
	exec 7>input 8<answers
	for line in x '{"id":' "$(record '{statement: $S, proof: $P}')" '{"a":"b'; do
		echo "$line" >&7
		read -r -t 60 answer <&8
		jq -r '.reasons[0] // "plan"' <<<"$answer" >>seen
	done
	grep -q '^Seccomp:.2' /proc/$pid/status
	exec 7>&- 8<&-
	wait $pid || [ $? -eq 1 ]
	run cat seen
	assert_lines bad_job bad_job plan bad_job
}

@test "more files than descriptors are read in order, by an ordinary user too" {
	cd "$(open_dir)"
	record '{statement: $S, proof: $P}' >job
	for n in {1..100}; do
		echo "{\"id\":$n,$(cut -c 2- job)" >"$n"
	done
	run -0 as_user bash -c 'ulimit -n 40; lexgate {1..100} <(cat job) | jq .id'
	assert_lines {1..100} 1
}

@test "FIFOs that are written one after the other are all read" {
	mkfifo a b
	{ record 'range(2000) | {statement: $S, proof: $P}' >a && record '{id: "b", statement: $S, proof: $P}' >b; } 3>&- &
	run -0 gated a b
	assert_line -n 2000 'b plan'
}

@test "a file that cannot be opened stops the run before any job" {
	clean
	run -100 lexgate clean missing
	assert_output 'lexgate: missing: No such file or directory'
	run -100 lexgate clean .
	assert_output --partial 'is a folder'
}

@test "a full or closed output is the machine's fault" {
	clean
	run -111 bash -c 'lexgate clean >/dev/full'
	assert_output 'lexgate: standard output: No space left on device'
	run -111 bash -c 'lexgate clean >&-'
	run -111 bash -c 'yes "$(head -n 1 clean)" | lexgate | true; exit "${PIPESTATUS[1]}"'
	assert_output --partial 'Broken pipe'
}

@test "the hint about relaxed comes once, and only if it would allow most refusals" {
	record 'range(2500) | {header: "import Std\nopen Nat", statement: $S, proof: $P}' >in
	run -0 bash -c 'lexgate in >/dev/null'
	assert_equal "${#lines[@]}" 1
	assert_output --partial '--policy relaxed'
	run -0 bash -c 'head -n 1 in | lexgate >/dev/null'
	assert_output --partial '1 of the 1'
	{ head -n 1 in && record '{statement: $S, proof: $S}'; } >half
	run -0 bash -c 'lexgate half >/dev/null; lexgate -p relaxed in >/dev/null'
	refute_output
}

@test "--help and --version succeed, and an unknown option is a usage error" {
	run -0 lexgate --help
	assert_output --partial '--problems'
	run -0 lexgate --version
	assert_output --regexp '^lexgate [0-9]'
	run -100 lexgate --frobnicate
}

@test "UTF-16 that begins with a blank line is known when its first byte comes alone" {
	run python3 -c '
import socket, subprocess
ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
text = "\n{\"statement\": \"example : True :=\", \"continuation\": \" trivial\"}\n".encode("utf-16-le")
ours.send(text[:1]), ours.send(text[1:]), ours.close()
subprocess.run(["lexgate"], stdin=theirs, check=True)'
	assert_success
	assert_output --partial '"plan":'
}

@test "with --statement, a completion may begin like a table, like Lean or like a packed file" {
	local start
	echo "$STATEMENT" >P.lean
	for start in 'proof, by reflexivity:' 'proof, answer' '---' '-- So:' 'theorem t is easy.' \
		'open the goal, and' '[Analysis] First' 'BZh, or'; do
		printf '%s\n%s\n' "$start" "$FENCED" >in
		run -0 gated --statement P.lean in
		assert_output 'in plan'
		assert_equal "$(shown .code)" "$PROOF"
	done
	for start in '--- Lean' $'section\n/-!\n'"$FENCED"$'\n-/'; do
		printf '%s\n%s\n' "$start" "$PROOF" >in
		gated -p relaxed --statement P.lean in
		assert_equal "$(shown .job.proof)" "$(<in)"
	done
	printf 'id,completion\n1,"%s"\n' "$FENCED" >in
	run -100 gated --statement P.lean in
	assert_output --partial 'this is CSV'
}
