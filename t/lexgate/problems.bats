#!/usr/bin/env bats
# Problems that come apart from the jobs, and shards.
# shellcheck disable=SC2016 # jq's variables

load ../helper
load input

@test "--problems overrides the record's statement and header" {
	record '{name: "t", formal_statement: "theorem t : False := sorry"}' >problems
	record '{name: "t", header: "import Std", statement: $S, proof: $P}' >in
	run -0 gated --problems problems in
	assert_line '1 statement_mismatch'
	run shown .job.statement
	assert_output 'theorem t : False := sorry'
}

@test "the join takes the first key that a record has, and no later one" {
	record '("a", "b", "c", "d", 7) | {name: ., problem_id: ., statement: $S}' >problems
	record '{name: "d", problem_id: "c", problem_name: "b", origin_problem_id: "a"},
		{name: "d", problem_id: "c", problem_name: "b"}, {name: "d", problem_id: "c"}, {name: "d"}, {name: "7"},
		{origin_problem_id: "z", name: "a"}, {statement: $S} | .proof = $P' >in
	run -1 gated --problems problems in
	assert_lines '1 plan' '2 plan' '3 plan' '4 plan' '5 plan' '6 bad_job' '7 bad_job'
	run shown .problem_id
	assert_lines a b c d 7 z null
}

@test "a key that names two problems is a bad job, and says where they are" {
	record '("a", "b", "a") | {name: ., statement: $S}' >problems
	record '("a", "b") | {name: ., proof: $P}' >in
	run -1 gated --problems problems in
	assert_lines '1 bad_job' '2 plan'
	assert_regex "$(shown '.messages[0].data')" 'problems:1 and problems:3'
}

@test "the problem's answer wins over the job's" {
	record '{name: "a", statement: $S, answer: "1"}, {name: "b", statement: $S}' >problems
	record '("a", "b") | {name: ., proof: $P, answer: "2"}' >in
	gated --problems problems in
	run shown .job.answer
	assert_lines 1 2
}

@test "a folder's Lean files are problems, by file name" {
	mkdir -p set/deep set/.lake
	printf '\357\273\277%s\r\n' "$STATEMENT" | tee set/a.lean set/deep/b.lean >set/.lake/a.lean
	echo 'import Std' >header
	record '("a", "b") | {problem_name: ., proof: ("import Std\n" + $P)}' >in
	printf 'import Std\n%s\n' "$PROOF" >b.lean
	run -0 gated --problems set --header header in b.lean
	assert_lines '1 plan' '2 plan' 'b.lean plan'
}

@test "a bad problem costs only its own jobs; no problems at all is a usage error" {
	{ echo '{"name":"a",' && record '{name: "b", statement: $S}'; } >problems
	record '("a", "b") | {name: ., proof: $P}' >in
	run -1 gated --problems problems in
	assert_lines 'lexgate: problems:1: problem skipped: incomplete JSON' '1 bad_job' '2 plan'
	run -100 lexgate --problems in in
	assert_output --partial 'no problems found'
}

@test "--statement checks Lean files, completions and jobs against one problem" {
	echo "$STATEMENT" >Problem.lean
	echo "$PROOF" >Good.lean
	echo '{ theorem t : True := sorry' >Bad.lean
	printf 'Here:\n%s\n' "$FENCED" >answer.md
	record '{completion: $F}' >in
	run -0 gated --statement Problem.lean Good.lean answer.md in - < <(cat Good.lean)
	assert_lines 'Good.lean plan' 'answer.md plan' '1 plan' 'stdin plan'
	run -0 gated --statement Problem.lean Bad.lean
	refute_output --partial plan
}

@test "a Lean file with no problem is a bad job unless it is self-stated" {
	echo "$PROOF" >Good.lean
	run -1 gated Good.lean
	assert_regex "$(shown '.messages[0].data')" '--statement.*--self-stated'
	run -0 gated --self-stated Good.lean
	assert_output 'Good.lean plan'
	run -100 lexgate --self-stated --statement Good.lean Good.lean
}

@test "shards share out every job once, and keep a problem's samples together" {
	record 'range(3) as $k | range(20) as $n |
		{id: "named\($n)", origin_problem_id: $n, problem_id: "\($n)_\($k)", formal_statement: $S, proof: $P},
		{id: "bare\($n)", statement: "-- \($k)\ntheorem t : \($n) = \($n) := sorry", proof: $P}, "bad"' >in
	for k in 0 1 2 3; do
		gated --shard $k/3 in >shard$k || [ $? -eq 1 ]
		grep -q named shard$k
		grep -q bare shard$k
	done
	cmp shard0 shard3
	assert_equal "$(sort shard[012])" "$(gated in | sort)"
	assert_equal "$(for k in 0 1 2; do sort -u shard$k; done | sort | uniq -d)" ''
}

@test "a shard outside the range is a usage error" {
	for shard in 4/3 -1/3 0/0 1 1/ /2 a/b; do
		run -100 lexgate --shard $shard /dev/null
	done
}
