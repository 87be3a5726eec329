#!/usr/bin/env bats
# broker -l: the ledger as a cache and a checkpoint, through the whole pipeline.

load ../helper
load ../ledger/ledger

setup() {
	cd "$(open_dir)" || return
}

# many COUNT: print so many distinct jobs, of every outcome, that take a while.
many() {
	jq -nc --argjson n "$1" 'range($n) | {id: ., statement: "theorem t : True := by sorry",
		proof: "theorem t : True := by\n  \(if . % 7 == 0 then "sorry" else "trivial" end) -- \(.)
  -- script: sleep=2 \(if . % 3 == 0 then "error" else "" end)"}'
}

essence() {
	jq -cS 'del(.ms, .cached, .time) | .limits |= {cpu, memory}' "$@"
}

@test "a second run prints the same verdicts from the ledger, and changes nothing" {
	{ many 20 && many 2 && echo 'not json'; } >jobs.jsonl
	run -1 --separate-stderr judge -k -l db <jobs.jsonl
	essence <<<"$output" >first
	cp db before
	run -1 --separate-stderr judge -k -l db <jobs.jsonl
	essence <<<"$output" | diff first -
	assert_equal "$(jq -s 'map(select(.cached)) | length' <<<"$output")" 18
	cmp db before
	tally --export verdicts db | essence | sort | diff <(sort first) -
}

@test "exported jobs are the same jobs when they are fed back" {
	{
		many 8
		job 'é' 'theorem t : True := by sorry' '' | jq -c '.meta = {a: [1.5]} | .problem_id = 4'
		jq -nc '{header: "open Nat\n", statement: "theorem t : True := by", continuation: " trivial"}'
		printf '%s\n' '{"statement":"theorem t : True := by sorry","proof":"\u009b \u0000"}'
	} | judge -l db >/dev/null
	cp db before
	tally --export jobs db | judge -l db | outcomes | sort >again
	tally --export verdicts db | outcomes | sort | diff again -
	cmp db before
}

@test "broker passes its tier, error reporting, policy, pin and limits to the ledger" {
	cached() { scripted a | judge -l db "$@" 2>/dev/null | jq '.cached // false'; }
	assert_equal "$(cached)" false
	assert_equal "$(cached -t 100)" true
	assert_equal "$(cached -m 1000)" false
	assert_equal "$(cached --all-errors)" false
	assert_equal "$(cached --jail landlock)" false
	assert_equal "$(POLICY=open cached)" false
	assert_equal "$(ENGINE=$(other_engine) cached)" false
	assert_equal "$(tally --json db 2>/dev/null | jq .jobs)" 1
}

@test "killed at 50 random moments, a run loses no printed verdict and ends the same" {
	local broker=(broker -j2 --engine "$STAGE/t/scripted")
	many 400 | lexgate >plans
	"${broker[@]}" -k <plans | essence >undisturbed
	python3 "$TOP/t/interrupt.py" 50 plans db "${broker[@]}" -l db
	tally --export verdicts db | jq -c 'select(.ms.prove > 0) | .id' | sort >kept
	"${broker[@]}" -k -l db <plans >last
	essence last | diff undisturbed -
	tally --export verdicts db | essence | sort | diff <(sort undisturbed) -
	assert_equal "$(jq -c 'select(.cached) | .id' last | sort | comm -13 - kept)" ''
	assert_equal "$(rows db verdict)" 400
}

@test "after a full disk the same command judges what is missing and prints it all" {
	many 60 | jq -c '.proof += "\n-- " + "x" * 20000' | lexgate -p open >plans
	local broker=(broker -j2 --engine "$STAGE/t/scripted" -k)
	"${broker[@]}" <plans | essence >undisturbed
	mkdir disk
	# A small file system, of this test's own, that grows between the runs.
	local own=(--mount)
	[ "$(id -u)" -eq 0 ] || own+=(--map-current-user --keep-caps)
	# shellcheck disable=SC2016
	unshare "${own[@]}" bash -ec '
		mount -t tmpfs -o size=600k small disk
		"$@" -l disk/db <plans >first 2>said || echo $? >status
		tally --export verdicts disk/db >kept
		mount -o remount,size=20m disk
		"$@" -l disk/db <plans >last' - "${broker[@]}"
	assert_equal "$(<status)" 111
	assert_regex "$(<said)" 'disk/db: .*full; make room'
	assert_equal "$(comm -23 <(outcomes <first | sort) <(outcomes <kept | sort))" ''
	essence last | diff undisturbed -
	assert_equal "$(grep -c '"cached":true' last)" "$(wc -l <kept)"
}

@test "brokers that share a new ledger each print everything, and each job counts once" {
	local i pids=()
	many 60 >jobs.jsonl
	for i in 1 2 3; do
		judge -k -l db <jobs.jsonl >"out$i" &
		pids+=($!)
	done
	for i in "${pids[@]}"; do wait "$i"; done
	assert_equal "$(cat out? | essence | sort | uniq -c | awk '{ print $1 }' | uniq -c | xargs)" '60 3'
	assert_equal "$(tally --json db | jq .jobs)" 60
}

@test "broker refuses a newer ledger before it prints a verdict" {
	scripted a | judge -l db >/dev/null
	sqlite3 db 'PRAGMA user_version = 99'
	cp db before
	run -100 --separate-stderr judge -l db < <(many 3)
	assert_output ''
	assert_regex "${stderr:?}" 'db: a newer proofgate'
	cmp db before
}
