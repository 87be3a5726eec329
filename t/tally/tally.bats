#!/usr/bin/env bats
# tally: its figures, against values worked out independently, and its output.

load ../helper
load ../ledger/ledger
load tally

setup() {
	cd "$(open_dir)" || return
}

@test "the report has counts with bars, the interval, and what they belong to" {
	run -0 tally < <(verdicts '(yes("a") | times(8)), (no("a") | times(2))')
	assert_line --regexp '^ +8 +80.00%  #{24} +accept$'
	assert_line --regexp '^ +2 +20.00%  #{6} +compile_error$'
	assert_line --partial '80.00%  [49.02%, 94.33%]  8 of 10'
	assert_line 'Pin     aaaa'
	assert_line 'Policy  strict'
	assert_line 'Budget  180 s of CPU, 4096 MiB'
	refute_output --partial Warning
}

@test "the Wilson interval is right at its ends too" {
	assert_equal "$(verdicts 'no("a") | times(10)' | figure '.accept_rate | [.low, .high]')" '[0,0.2775]'
	assert_equal "$(verdicts 'yes("a") | times(10)' | figure '.accept_rate | [.low, .high]')" '[0.7225,1]'
	assert_equal "$(figure '[.jobs, .accept_rate.rate, .pass_at_k[0].all]' </dev/null)" '[0,null,null]'
}

@test "pass@k is the share of all k-subsets that hold an accept" {
	verdicts '(yes("a") | times(2)), (no("a") | times(5)), (no("b") | times(6)),
		(yes("c") | times(5)), no("c")' >in
	run python3 -c 'import itertools, json, statistics as s
problems = [1] * 2 + [0] * 5, [0] * 6, [1] * 5 + [0]
print(json.dumps([round(s.mean(s.mean(map(max, itertools.combinations(p, k)))
    for p in problems), 4) for k in (1, 2, 4, 6)], separators=",:"))'
	assert_output "$(figure '[.pass_at_k[].all]' in)"
}

@test "pass@k does not overflow with thousands of samples" {
	verdicts 'yes("a"), (no("a") | times(3999))' >in
	assert_equal "$(figure '[.pass_at_k[].all]' -k 1000,4000 in)" '[0.25,1]'
}

@test "problems with fewer than k samples are listed and left out" {
	verdicts '(no("many") | times(4)), yes("few")' >in
	assert_equal "$(figure '.pass_at_k[] | [.all, .all_problems, .too_few]' -k 1,4 in | xargs)" \
		'[0.5,2,[]] [0,1,[{problem:few,samples:1}]]'
	run tally -k 4 in
	assert_line --regexp '^ +1  few$'
}

@test "an error shrinks no denominator in silence" {
	verdicts 'yes("a"), v("a"; "error"; ["infrastructure"]),
		v("b"; "error"; ["reference_invalid"]), no("b"),
		(v(null; "error"; ["bad_job"]) | .policy = null)' >in
	assert_equal "$(figure '[.accept_rate.of, .accept_rate_without_errors.of, .problems]' in)" \
		'[5,2,{"all":3,"valid":1,"invalid":["b",{"id":1}],"solved":1,"missing":[]}]'
	assert_equal "$(figure '.pass_at_k[0] | [.all, .valid]' in)" '[0.1667,0.5]'
	run tally in
	assert_line 'Warning: jobs that ended in error, and count as not accepted: 3'
	refute_output --partial mixed
}

@test "accepts whose holes were supplied are counted apart, from verdicts and from a ledger" {
	verdicts '(yes("a") | .holes = ("supplied", "candidate", "candidate")), yes("b"),
		(no("a") | .holes = "supplied")' >in
	session db '(record("a", "b", "c") | .verdict.holes =
		if .plan.id == "a" then "supplied" else "candidate" end), record("d"),
		(record("e") | ends("reject"; "sorry") | .verdict.holes = "supplied")'
	for source in in db; do
		assert_equal "$(figure '[.supplied, .verdicts.accept, .accept_rate.rate,
			.accept_rate_unaided.rate]' $source)" '[1,4,0.8,0.6]'
		run -0 tally $source
		assert_line --regexp '^ +4 +80.00%  #+ +accept$'
		assert_line --regexp '^ +1 +20.00%  #+ +of which, holes supplied$'
		assert_line --regexp '^  unaided +60.00% .* 3 of 5$'
	done
	run -0 tally < <(verdicts 'yes("a") | .holes = "candidate"')
	refute_output --regexp 'supplied|unaided'
}

@test "samples are grouped by problem_id however spelt, else by hash" {
	{
		verdicts 'yes("é"), (no(null) | .problem = ("x", "x", "y"))'
		verdicts 'no("é")' | jq -ac .
	} >in
	assert_equal "$(figure '[.problems.all, .pass_at_k[0].all_problems]' -k 2 in)" '[3,2]'
	run tally < <(verdicts 'no("a") | .problem = ("x", "y")')
	assert_line --partial 'name more than one problem: 1'
}

@test "latency is by nearest rank, over the jobs that Lean ran" {
	verdicts '(yes("a") | .ms = {queue: 1, prove: range(200; 0; -1), judge: 5, cpu: 2}),
		(no("a") | .ms = {queue: 0, prove: 0, judge: 0, cpu: 0} | times(500))' >in
	assert_equal "$(figure '.latency_ms | [.jobs, .total]' in)" \
		'[200,{"p50":105,"p90":185,"p99":203,"max":205}]'
}

@test "mixed pins are warned of, and one can be chosen" {
	verdicts 'yes("a"), (no("a") | .pin.hash = "bbbb")' >in
	run --separate-stderr tally in
	assert_line --partial 'Warning: mixed pins'
	assert_regex "${stderr:?}" 'tally: warning: mixed pins'
	assert_equal "$(figure '[.verdicts.reject, .jobs, .warnings]' --pin bb in)" '[1,1,[]]'
}

@test "a pin may be given in capitals" {
	verdicts 'yes("a"), (no("a") | .pin.hash = "bbbb")' >in
	assert_equal "$(figure '[.verdicts.reject, .jobs]' --pin BB in)" '[1,1]'
	session db 'record("a")'
	session db 'record("b", "c")' '.pin.hash = "bbbb"'
	assert_equal "$(figure .jobs --pin Aa db)" 1
	assert_equal "$(tally --export verdicts --pin BBBB db | jq -r .id | xargs)" 'b c'
}

@test "labels in meta give the confusion matrix" {
	verdicts '(yes("a") | .meta.good = (true, 1, "accept", null)),
		(yes("a") | .id = "cheat" | .meta.good = false),
		(v("a"; "undecided"; ["timeout"]) | .id = "slow" | .meta.good = true)' >in
	run tally --expect good in
	assert_line --regexp 'expected accept +3 +0 +1 +0$'
	assert_line --regexp 'expected reject +1 +0 +0 +0$'
	assert_line --partial 'no label, left out of the matrix: 1'
	assert_equal "$(figure '.confusion | [.false_accepts, .missed_accepts]' --expect good in)" \
		'[["cheat"],["slow"]]'
	assert_equal "$(figure .confusion in)" null
}

@test "labels in the case tables are read by the verdict's policy" {
	local table=$TOP/t/cases/policy.jsonl n
	n=$(jq -s 'map(select(.strict == "reject" and .open == "accept")) | length' "$table")
	jq -c 'select(.strict == "reject" and .open == "accept") |
		{id, verdict: "accept", policy: ("strict", "open")}' "$table" >in
	assert_equal "$(figure '.confusion.expected | map(.accept)' --labels "$table" in)" "[$n,$n,0,0]"
	assert_equal "$(figure '.confusion.expected | map(.accept)' --labels "$table" --expect open in)" \
		"[$((2 * n)),0,0,0]"
}

@test "no control character of a candidate's reaches any output" {
	local nasty='"a\u001b[2J\r\n\u007f\u009b\u202e\u2066\u2028\udb40\udc41z"' form
	session db "record($nasty) | ends(\"reject\"; \"axiom:\" + $nasty) |
		.plan += {problem_id: $nasty, meta: {expected: true}}"
	for form in '-k 2' '--json -k 2' '--export jobs' '--export verdicts'; do
		# shellcheck disable=SC2086
		run -0 tally $form db
		assert_output --partial '\u007f\u009b\u202e\u2066\u2028\udb40\udc41z'
		assert_equal "$(LC_ALL=C tr -d ' -~\n' <<<"$output")" ''
	done
	tally --export jobs db | jq -e ".id == $nasty"
	run tally < <(printf '{"verdict":"reject","reasons":["axiom:\x9b\x1b"]}')
	assert_line --partial 'axiom:\udc9b\u001b'
}

@test "a line that is no verdict is counted as such, never dropped" {
	{ printf '\xef\xbb\xbf' && verdicts 'yes("a")' | sed 's/$/\r\n/' && printf '{"id":2,"ver'; } >in
	run -1 tally in
	assert_line 'Verdicts: 1'
	assert_line --partial 'no verdict and count nowhere: 1, from in:3'
	run -100 tally < <(job 1 a b)
	assert_output --partial "standard input:1: not a verdict"
}

@test "a ledger gives the latest verdict of each sample, and earlier ones on request" {
	session db 'record("a", "a", "b")'
	session db 'record("a", "a", "b") | ends("reject"; "sorry")' '.pin.hash = "bbbb"'
	assert_equal "$(figure '[.jobs, .verdicts.reject, .pins[].pin.hash]' db)" '[3,3,"bbbb"]'
	assert_regex "$(figure .warnings db)" 'mixed pins in the history'
	assert_equal "$(figure '[.jobs, .verdicts.accept]' --pin aa db)" '[3,3]'
	assert_equal "$(tally --export history db | figure .)" "$(figure . db)"
	assert_equal "$(figure .jobs -p open db)" 0
}

@test "mistakes are 100, and a full output is 111" {
	session db 'record("a")'
	verdicts 'yes("a")' >in
	run -100 tally -k 0 in
	run -100 tally missing
	run -100 tally .
	run -100 tally --export everything db
	run -100 tally --export jobs in
	run -100 tally --labels db in
	run -100 tally <db
	run -111 bash -c 'tally in >/dev/full'
	truncate -s 5000 db
	run -100 tally db
	assert_output --regexp '^ledger: db: the ledger is damaged'
}

@test "an ordinary user tallies a ledger that they cannot write" {
	session db 'record("a")'
	chmod 444 db
	run -0 as_user tally db
	assert_line 'Verdicts: 1'
}
