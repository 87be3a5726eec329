#!/usr/bin/env bats
# The limits on lexgate's input.
# shellcheck disable=SC2016 # jq's variables

load ../helper
load input

# fill COUNT [BYTE]
fill() {
	head -c "$1" /dev/zero | tr '\0' "${2:-x}"
}

# A job whose labels come last, around what standard input gives.
around() {
	printf '{"statement":"%s",' "$STATEMENT"
	cat
	printf ',"id":"big","meta":7}\n'
	record '{id: "next", statement: $S, proof: $P}'
}

assert_too_large() {
	assert_lines 'big too_large' 'next plan'
	assert_equal "$(shown '[.verdict, .reward, .meta] | tojson' | head -n 1)" '["reject",0,7]'
}

@test "code may be 1 MiB long and no longer" {
	local room=$((1048576 - ${#PROOF} - 2))
	run -0 gated <(printf '"proof":"%s--%s"' "$PROOF" "$(fill $room)" | around)
	assert_lines 'big plan' 'next plan'
	run -0 gated <(printf '"proof":"%s--x%s"' "$PROOF" "$(fill $room)" | around)
	assert_too_large
}

@test "a huge candidate is too large, in bounded memory, and keeps its labels" {
	ulimit -S -v 60000
	run -0 gated <({ printf '"completion":"' && fill 100M && printf '"'; } | around)
	assert_too_large
}

@test "a huge sample or unread field costs the others nothing" {
	run -0 gated <({
		printf '"prompt":"' && fill 9M
		printf '","logprobs":[' && fill 400000 , | sed 's/,/0,/g'
		printf '0],"completions":["' && fill 9M
		printf '",%s]' "$(record '"<think>" + "x" * 3000000 + "</think>" + $F')"
	} | around)
	assert_lines 'big too_large' 'big plan' 'next plan'
}

@test "samples past a record's limit are too large, each with its own line" {
	run -0 gated <({
		printf '"completions":['
		for _ in {1..5}; do printf '"' && fill 7M && printf '",'; done
		record '$F' | tr -d '\n' && printf ']'
	} | around)
	assert_lines big\ no_code{,,,} 'big too_large' 'big plan' 'next plan'
}

@test "deep nesting is too large, whether or not it ever closes" {
	run -0 gated <({ printf '"completion":' && fill 1M '[' && fill 1M ']'; } | around)
	assert_too_large
	run -0 gated <(fill 1M '[' && echo && record '{statement: $S, proof: $P}')
	assert_lines '1 too_large' '2 plan'
}

@test "meta may nest as deeply as the limit says" {
	record '(99, 100) as $n | {id: $n, statement: $S, proof: $P, meta: (reduce range($n) as $_ (0; [.]))}' >in
	run -0 gated in
	assert_lines '99 plan' '100 too_large'
}

@test "a record with too many members is too large" {
	run -0 gated <(printf '{"id":"big"' && seq -f ',"%g":0' 200000 | tr -d '\n' && echo '}')
	assert_output 'big too_large'
}

@test "a plan that escapes would swell past 64 MiB is too large" {
	{
		printf '"completions":[{"text":"' && fill 7M '\377'
		printf '"}],"m":"' && fill 7M '\377' && printf '"'
	} | around | lexgate --field meta=m >plans
	assert [ "$(head -n 1 plans | wc -c)" -le $((64 << 20)) ]
	assert_regex "$(head -n 1 plans | tail -c 300)" '"reasons":\["too_large"\]'
}

@test "an oversized problem is the job's fault and not the candidate's" {
	record '{statement: ($S + " " * 1048576), proof: $P}' >in
	run -1 gated in
	assert_output '1 bad_job'
}
