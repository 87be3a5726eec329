#!/usr/bin/env bats
# Which jobs a ledger takes for one sample, and which runs for finished.

load ../helper
load ../ledger/ledger
load tally

setup() {
	cd "$(open_dir)" || return
}

teardown() {
	[ -z "${PIDS:-}" ] || { kill -KILL "${PIDS[@]}" || true; wait "${PIDS[@]}" || true; } 2>/dev/null
}

# samples JQ-FILTER: print jobs with no id, made of these definitions.
samples() {
	jq -nc 'def s($p; $text): {problem_id: "p\($p)", continuation: $text,
			statement: "theorem p\($p) : True := by sorry"};
		def good($p; $n): s($p; "trivial -- \($n)");
		def bad($p): s($p; "sorry");'"$1"
}

# rollouts RANK: eight, six of them good.  Most are those of every other rank.
rollouts() {
	samples "good(0, 1; 0), good(0, 1; 1), good(0, 1; \"rank $1\"), bad(0, 1)"
}

# scored LEDGER: print the number of samples, and the accept rate.
scored() {
	figure '[.jobs, .accept_rate.rate]' "$@"
}

# hold NAME COMMAND...: start it on a pipe that stays open as $FEED.
hold() {
	mkfifo "$1.in"
	"${@:2}" <"$1.in" >"$1.out" 3>&- &
	PIDS+=("$!")
	exec {FEED}>"$1.in"
}

has_lines() {
	[ "$(wc -l <"$1")" -ge "$2" ]
}

serve() {
	broker -j2 --engine "$STAGE/t/scripted" -l db --listen socket </dev/null 3>&- &
	PIDS+=("$!")
	eventually test -S socket
}

@test "resuming with the same lines in another order adds no sample" {
	samples 'good(range(3); 0, 0, 1, 2), bad(range(3))' >in
	judge -l db <in >/dev/null
	cp db before
	tac in | judge -l db >/dev/null
	cmp db before
	assert_equal "$(scored db)" '[15,0.8]'
	assert_equal "$(tally --export jobs db | jq .id | sort -n | xargs)" "$(seq -s ' ' 15)"
	tally --export jobs db | judge -l db >/dev/null
	cmp db before
}

@test "nor does saving them again with other escapes" {
	samples 'good("₁"; "∀ 𝓝 a/b \\u00e9") | ., (.id = "é" | .meta = ["ü"])' >in
	jq -ac . in | sed 's,/,\\/,' | judge -l db >/dev/null
	judge -l db <in >/dev/null
	assert_equal "$(tally --export jobs db | jq -r .continuation | uniq -c)" \
		'      2 trivial -- ∀ 𝓝 a/b \u00e9'
}

@test "nor does another order in a ledger of the first release" {
	zcat "$TOP/t/fixtures/release-1/out/ledger.gz" >db
	jq -c 'select((.id or .custom_id) | not)' 2>/dev/null \
		"$TOP/t/fixtures/release-1/in/layouts.jsonl" >in || true
	assert has_lines in 3
	before=$(figure .jobs db)
	tac in | judge -l db >/dev/null
	assert_equal "$(figure .jobs db)" "$before"
	cat in in | judge -l db >/dev/null
	assert_equal "$(figure .jobs db)" $((before + $(wc -l <in)))
}

@test "a mended problem or line adds its own samples, and doubles no others" {
	{ samples 'good(range(3); 0, 1)' && echo junk; } | judge -l db >/dev/null || true
	samples 'good(range(3); 0, 1) | (select(.problem_id == "p2").statement) += " "' |
		judge -l db >/dev/null
	assert_equal "$(figure .verdicts.accept db)" 8
}

@test "four ranks count all their rollouts, in turn, and again" {
	local rank
	for rank in 1 2 3 4 3; do
		rollouts $rank | judge -l db >/dev/null
	done
	assert_equal "$(scored db)" '[32,0.75]'
	assert_regex "$(figure .warnings db)" 'equal samples from different runs, each counted.*: 24'
}

@test "ranks that are judged again have new verdicts on all their rollouts" {
	local policy rank
	for policy in strict relaxed; do
		for rank in 1 2; do
			rollouts $rank | POLICY=$policy judge -l db >/dev/null
		done
	done
	assert_equal "$(scored -p strict db) $(scored -p relaxed db)" '[16,0.75] [16,0.75]'
	assert_equal "$(figure .policies db)" '[{"policy":"relaxed","jobs":16}]'
}

@test "runs that overlap in time count apart, though they are alike in everything" {
	local feed feeds=() rank
	for rank in 1 2 3 4; do
		hold $rank broker -j1 --engine "$STAGE/t/scripted" -l db
		feeds+=("$FEED")
		rollouts 1 | lexgate 2>/dev/null 1>&"$FEED"
	done
	for rank in 1 2 3 4; do eventually has_lines $rank.out 8; done
	for feed in "${feeds[@]}"; do exec {feed}>&-; done
	wait "${PIDS[@]}"
	assert_equal "$(scored db)" '[32,0.75]'
}

@test "a name tells equal runs apart, ids and all, and resumes its own" {
	local name
	rollouts 1 | jq -c '.id = "same"' >in
	for name in a b a; do
		lexgate --run $name in 2>/dev/null |
			broker -j1 --engine "$STAGE/t/scripted" -l db >verdicts
	done
	assert_equal "$(figure '[.jobs, .warnings, .runs[].jobs]' db)" '[16,[],8,8]'
	assert_equal "$(figure '[.groups[].by.run]' --by run db)" '["a","b"]'
	assert_equal "$(figure .runs verdicts)" '[{"run":"a","jobs":8}]'
	tally --export jobs db | judge -l db >/dev/null
	assert_equal "$(figure .jobs db)" 16
	run -100 lexgate --run '' in
	assert_equal "$(samples 'good(0; 0) | .sample = ({run: (3, "")}, 7)' | lexgate |
		jq -c .sample.run | paste -s)" $'"3"\tnull\tnull'
}

@test "a whole file belongs to its named run too" {
	local name
	# shellcheck disable=SC2016 # a fence
	printf 'So:\n```lean\ntheorem t : True := by trivial\n```\n' >answer.md
	echo 'theorem t : True := by sorry' >t.lean
	for name in a b; do
		lexgate --statement t.lean --run $name answer.md |
			broker -j1 --engine "$STAGE/t/scripted" -l db >/dev/null
	done
	assert_equal "$(figure '[.verdicts.accept, .runs[].run]' db)" '[2,"a","b"]'
}

@test "an id with its text is one sample in any run, and tally says where that may be wrong" {
	local rank
	for rank in 1 2; do
		rollouts $rank | jq -c '.id = .problem_id' | judge -l db >/dev/null
	done
	assert_equal "$(figure .jobs db)" 10
	assert_regex "$(figure .warnings db)" 'same id and text in different runs, counted once.*: 6'
}

@test "an interrupted run has no pass@k until it is resumed" {
	samples 'bad(0, 1), s(0, 1; "trivial\n  -- script: sleep=400")' >in
	hold run broker -j1 --engine "$STAGE/t/scripted" -l db
	lexgate in 2>/dev/null 1>&"$FEED"
	eventually has_lines run.out 2
	{ kill -KILL "${PIDS[0]}" && wait "${PIDS[0]}"; } 2>/dev/null || true
	assert_equal "$(figure '[.unfinished, .pass_at_k[0].all]' db)" '[true,null]'
	assert_equal "$(tally --export verdicts db | figure .unfinished)" true
	assert_equal "$(figure '.pass_at_k[0].all | type' --partial db)" '"number"'
	run -0 tally db
	assert_line --partial 'Warning: a run is unfinished'
	refute_output --regexp 'pass@1 '
	samples 'good(2; 0)' | judge -l db >/dev/null
	assert_equal "$(figure .unfinished db)" true
	judge -l db <in >/dev/null
	assert_equal "$(figure '[.unfinished, .jobs, .pass_at_k[0].all]' db)" '[false,5,0.6667]'
}

@test "a run that is unfinished under one policy leaves the figures under another" {
	samples 'good(0; 0), bad(0)' >in
	judge -l db <in >/dev/null
	hold run broker -j1 --engine "$STAGE/t/scripted" -l db
	lexgate -p relaxed in >&"$FEED"
	eventually has_lines run.out 2
	assert_equal "$(figure .unfinished db)" true
	assert_equal "$(figure '[.unfinished, .pass_at_k[0].all]' -p strict db)" '[false,0.5]'
}

@test "jobs that a broken run abandoned give no pass@k either" {
	verdicts 'no("a"), (v("a"; "error"; ["infrastructure"]) | .fault = "abandoned")' >in
	assert_equal "$(figure '[.unfinished, .pass_at_k[0].all]' in)" '[true,null]'
}

@test "each client of a server is a run: repeated, new, or cut short" {
	local rank
	serve
	for rank in 1 1 2; do
		rollouts $rank | lexgate 2>/dev/null | broker --connect socket >/dev/null
	done
	assert_equal "$(figure '[.jobs, .unfinished]' db)" '[16,false]'
	hold client broker --connect socket
	samples 'good(2; 0)' | lexgate >&"$FEED"
	eventually has_lines client.out 1
	kill -TERM "${PIDS[1]}"
	wait "${PIDS[1]}" || true
	assert_equal "$(figure '[.jobs, .unfinished]' db)" '[17,true]'
	samples 'good(2; 0)' | lexgate | broker --connect socket >/dev/null
	assert_equal "$(figure '[.jobs, .unfinished]' db)" '[17,false]'
}

@test "any order, split or interruption of the same samples gives the same report" {
	python3 "$TOP/t/tally/histories.py" "${SEED:-1}" broker -j1 --engine "$STAGE/t/scripted"
}
