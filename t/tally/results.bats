#!/usr/bin/env bats
# tally: problems, groups, savings, kinds of error, other kernels, Lean files.

load ../helper
load ../ledger/ledger
load tally

setup() {
	cd "$(open_dir)" || return
	jq -nc '(["a", "test"], ["b", "test"], ["c", "valid"], [7, "valid"]) as [$name, $split] |
		{$name, $split, info: {hard: ($name == "b")},
		formal_statement: "theorem t\($name) : True := by sorry"}' >problems
}

@test "problems with no sample stay in the denominator" {
	verdicts '(yes("a") | times(2)), yes("7"), yes("stray")' >in
	assert_equal "$(figure '[.jobs, .problems.missing, (.pass_at_k[] | .all, .all_problems)]' \
		--problems problems in)" '[3,["b","c"],0.5,4,0.5,4]'
	run -0 tally --problems problems in
	assert_line 'Warning: problems with no sample, which count as unsolved: 2'
	assert_line --partial 'that --problems lacks, which count nowhere: 1'
}

@test "problems are read as lexgate reads them, and nameless samples find theirs" {
	jq -c '{statement: .formal_statement, continuation: "trivial"}' problems | head -n 1 |
		judge >in
	verdicts 'yes(7)' >>in
	jq -s . problems | iconv -t UTF-16 | gzip >packed
	jq -c '{task: .name, lean: .formal_statement}' problems >other
	mkdir -p folder/{test,valid}
	jq -r 'select(.name == "a").formal_statement' problems >folder/test/a.lean
	echo 'theorem u : 1 = 1 := by sorry' | tee folder/valid/{7,8}.lean >/dev/null
	assert_equal "$(figure .problems.missing --problems packed in)" '["b","c"]'
	assert_equal "$(figure .problems.missing --problems other \
		--field problem_id=task --field statement=lean in)" '["b","c"]'
	assert_equal "$(figure '[.groups[] | .by.folder, .pass_at_k[0].all]' \
		--problems folder --by folder in)" '["test",1,"valid",0.5]'
	run -100 tally --problems absent in
	run -100 tally --field statement=lean in
}

@test "a problem counts whatever else its record holds" {
	local deep
	deep=$(printf '[%.0s' {1..255})$(printf ']%.0s' {1..255})
	printf '{"name": "%s", "statement": "theorem t : True := by sorry", "x": %s}\n' \
		a NaN b "$deep" c '{"k": 1, "k": 2}' d $'"\xff"' >odd
	verdicts 'yes("a", "b", "c", "d")' >in
	assert_equal "$(figure '[.jobs, .problems.all, .warnings]' --problems odd in)" '[4,4,[]]'
}

@test "pass@k has Wilson's interval over problems, however many samples each has" {
	verdicts '(yes(range(8)), no(8, 9)) | times(50)' >in
	assert_equal "$(figure '.pass_at_k[] | [.all, .all_low, .all_high]' -k 1 in)" '[0.8,0.4902,0.9433]'
	run -0 tally in
	assert_line --regexp '^  pass@1 +80.00%  \[ 49.02%,  94.33%\] of 10 '
}

@test "two models' files are set side by side, and pooled only on request" {
	verdicts '(yes("a", "b"), no("c")) | times(8)' >one
	verdicts '(yes("a"), no("b") | times(8)), yes("c"), (no("c") | times(7))' >two
	assert_equal "$(figure '[.groups[] | .by.file, .pass_at_k[-1].k, .pass_at_k[0].all,
		.solved_alone]' one two)" '["one",8,0.6667,["b"],"two",8,0.375,["c"]]'
	run -0 tally one two
	refute_output --partial pass@16
	assert_line --regexp '^  pass@1 +66.67% .* of 3 +one$'
	assert_line --regexp '^ +37.50% .* of 3 +two$'
	assert_line 'Problems that only one solved: 1 by two'
	assert_line --partial 'Warning: several files have the same problems'
	assert_equal "$(grep -c 'pass@1 ' <<<"$output")" 1
	assert_equal "$(figure '[.pass_at_k[-1].k, .groups, .warnings]' --pool one two)" '[16,[],[]]'
}

@test "files that share no problem, as shards do, are one evaluation" {
	verdicts 'yes("a")' >one
	verdicts 'no("b")' >two
	assert_equal "$(figure . one two)" "$(cat one two | figure .)"
}

@test "--by takes a field of the problems or of meta, and each model answers for every problem" {
	verdicts '(yes("a", "c") | .meta.step = 10), ((yes("a", "b"), no("c")) | .meta.step = 9)' >in
	by() { figure '[.groups[] | [.by[], .pass_at_k[0].all]]' -k 1 "$@" in; }
	assert_equal "$(by --by step)" '[[9,0.6667],[10,1]]'
	assert_equal "$(by --by meta.step --problems problems)" '[[9,0.5],[10,0.5]]'
	assert_equal "$(by --by split --problems problems)" '[["test",1],["valid",0.25]]'
	assert_equal "$(by --by info.hard --problems problems)" '[[false,0.5],[true,1]]'
	assert_equal "$(by --by split --by step --problems problems)" \
		'[["test",9,1],["test",10,0.5],["valid",9,0],["valid",10,0.5]]'
	run -0 tally --by step in
	assert_line 'Warning: problems that only some groups have samples of: 1'
	run -100 tally --by split in
	assert_output --partial 'give --problems'
}

@test "more rivals than can be scored over every problem are refused" {
	jq -nc '{name: range(3200), statement: "theorem t : True := by sorry"}' >many
	verdicts 'yes(0) | .meta.step = range(3200)' >in
	run -100 tally --problems many --by step in
	assert_output --partial 'leave out --problems'
}

@test "groups that share no problem are not charged with each other's" {
	verdicts '(yes("a") | .meta.split = "x"), (yes("b") | .meta.split = "y\u001b")' >in
	assert_equal "$(figure '[.groups[] | [.problems.all, .problems.solved]]' \
		--by meta.split --problems problems in)" '[[1,1],[1,1],[2,0]]'
	run -0 tally --by meta.split in
	assert_line --regexp ' y\\u001b$'
}

@test "each lower time limit has the CPU that it saves and the accepts that it loses" {
	verdicts '(yes("a") | .ms.cpu = (500, 1500)), (yes("b") | .ms.cpu = (2000, 4000)),
		(v("c"; "undecided"; ["timeout"]) | .ms.cpu = 10000)' >in
	assert_equal "$(figure '[.time_limits[] | [.limit, .cpu_saved, .accepts_lost, .problems_lost]]' in)" \
		'[[1,13.5,3,1],[2,10,1,0],[5,5,0,0]]'
	run -0 tally in
	assert_line --regexp '^ +5 s +5 s +27.78% +0 +0$'
}

@test "other kernels' counts are of standing accepts, by each checker's last word" {
	session db 'record("a", "a", "b", "c", "d")'
	sqlite3 db "INSERT INTO confirmation (job, verdict, time, checker, checker_hash, confirmed)
		SELECT column1, 1, 0, column2, '', column3 FROM (VALUES (1, 'x', 0), (1, 'x', 1),
		(2, 'x', 0), (3, 'x', 1), (1, 'y', 1))"
	session db 'record("c") | ends("reject"; "sorry")'
	assert_equal "$(figure '[.checkers[][]]' db)" '["x",2,1,"y",2,0]'
	run -0 tally db
	assert_line --regexp '^ +2 +1 +1  x$'
	assert_line 'Warning: accepts that another kernel refused: 1'
}

@test "Lean's errors are counted by kind, and its accepts exported as files that it compiles" {
	# shellcheck disable=SC2016 # Lean's quotes
	local kinds='[["Unknown identifier ...",2],["Tactic `assumption` failed",1],["omega could not prove the goal",1]]'
	{
		jq -nc '{problem_id: "wrong", statement: "theorem t (n : Nat) : n < 5 := by sorry",
			continuation: ["exact oops", "exact h1'\''", "omega", "assumption"]}'
		jq -nc '{problem_id: ("../up", "__/UP", ""), header: "open Nat\n",
			statement: "theorem t : succ 1 = 2 := by", continuation: " rfl"}'
		jq -nc '{id: "/hole", proof: "theorem t : 2 + 2 = t_solution := rfl",
			statement: "abbrev t_solution : Nat := sorry\n-- 4\ntheorem t : 2 + 2 = t_solution := by sorry"}'
	} | lexgate -p relaxed 2>/dev/null | broker -j1 -k -l db >verdicts
	for source in db verdicts; do
		assert_equal "$(figure '[.lean_errors[] | [.kind, .jobs]]' $source)" "$kinds"
	done
	run -0 tally db
	assert_line --regexp '^ +2 +25.00% +#+ +Unknown identifier \.\.\.$'
	run -0 as_user tally --export lean --into out db
	assert_equal "$(jq -r .file <<<"$output" | LC_ALL=C sort | xargs)" \
		'out/_-1.lean out/___UP-2.lean out/___up-1.lean out/_hole-1.lean'
	assert_equal "$(find . -name '*.lean' | wc -l)" 4
	for file in out/{___up,_hole}-1.lean; do
		run -0 lean "$file"
		assert_output ''
		grep -q 'theorem t' "$file"
	done
	run -100 tally --export lean --into out db
	assert_output --partial 'not empty'
	run -100 tally --export lean db
	run -100 tally --export lean --into new verdicts
}

@test "an accept that makes no file is said, and is status 1" {
	session db 'record("a") | .plan.job.proof = ""'
	run -1 tally --export lean --into out db
	assert_output --partial 'a: lexgate now refuses this job'
}
