#!/usr/bin/env bats
# reverify, mostly with the scripted engine.  The past is made by judging jobs
# and then rewriting what the ledger remembers of them.

load ../helper
load ../ledger/ledger

setup() {
	cd "$(open_dir)" || return
}

again() {
	reverify -j2 --engine "${ENGINE:-$STAGE/t/scripted}" "$@" db
}

# was ID VERDICT [REASON]
was() {
	sqlite3 db "UPDATE verdict SET verdict = '$2', reasons = '[${3:+\"$3\"}]'
		WHERE job IN (SELECT id FROM job WHERE name GLOB '\"$1\"')"
}

# checked: print the ids that reverify has judged, in order.
checked() {
	tally --export history db | jq -r 'select(.reverified) | .id' | xargs
}

# outline: reduce a report to its headings and jobs.
outline() {
	grep -E '^[A-Z]|^  job ' <<<"$output" | xargs -d '\n' printf '%s|' | tr -s ' '
}

@test "with no change it prints nothing, exits 0, and adds to the history" {
	{
		scripted good && scripted good && scripted bad error
		job refused 'theorem t : True := by sorry' 'theorem t : True := sorry'
		scripted invalid '' $'-- script: invalid\ntheorem u : True'
		echo 'no job'
	} | judge -l db >/dev/null || true
	jq -nc '{id: "own", proof: "theorem t : True := trivial"}' | lexgate --self-stated |
		broker --engine "$STAGE/t/scripted" -l db >/dev/null
	tally --export history db | jq -c 'del(.superseded)' >before
	run -0 again
	assert_output ''
	assert_equal "$(checked | xargs -n1 | sort | xargs)" 'bad good good invalid own refused'
	tally --export history db | jq -c 'del(.superseded)' | head -n 7 | diff before -
	assert_equal "$(tally --json db 2>/dev/null | jq .jobs)" 7
}

@test "--pin may be given in capitals" {
	scripted good | judge -l db >/dev/null
	pin=$(broker --engine "$STAGE/t/scripted" --print-pin | jq -r .hash)
	run -0 again --pin "${pin^^}"
	assert_equal "$(checked)" good
}

# wordy ID BYTE COUNT: a job whose prose is so many of that byte.
wordy() {
	printf '{"id":"%s","statement":"theorem t : True := by sorry","completion":"' "$1"
	head -c "$3" /dev/zero | tr '\0' "$2"
	# shellcheck disable=SC2016
	printf '%s"}\n' '\ud800 \\udc80\n```lean4\ntheorem t : True := trivial -- \ud83d\udc80\n```'
}

@test "prose that escapes make sixfold loses no accept" {
	{ wordy invalid '\377' 6000000 && wordy short '\200' 9; } | judge -l db >verdicts
	echo 'theorem t : True := by sorry' >Problem.lean
	{
		head -c 2000000 /dev/zero | tr '\0' '\f'
		# shellcheck disable=SC2016
		printf '\n```lean4\ntheorem t : True := trivial\n```\n'
	} | sed '1s/^/So/' >file
	lexgate --statement Problem.lean file |
		broker -j1 --engine "$STAGE/t/scripted" -l db >>verdicts
	assert_equal "$(outcomes <verdicts | sort | xargs)" 'file accept invalid accept short accept'
	run -0 again
	assert_output ''
	assert_equal "$(checked | xargs -n1 | sort | xargs)" 'file invalid short'
}

@test "nor does it where the ledger holds the prose as one string" {
	wordy invalid '\377' 1500000 | lexgate |
		sed 's/{"content":\[\([^]]*\)\]}/\1/; s/ff","\\udcff/ff\\udcff/g' >plans
	refute grep -q '"content"' plans
	broker -j1 --engine "$STAGE/t/scripted" -l db <plans >verdicts
	assert_equal "$(outcomes <verdicts)" 'invalid accept'
	run -0 again
	assert_equal "$(checked)" invalid
}

@test "such prose is gated the same when it is exported" {
	wordy invalid '\377' 1500000 | judge -l db >/dev/null
	assert_equal "$(tally --export jobs db | judge | outcomes)" 'invalid accept'
}

@test "flips are reported once, by kind, with lost accepts first" {
	{
		scripted gained && scripted other error && scripted slow spin
		scripted gone1 '' $'-- script: invalid\ntheorem u : True'
		scripted gone2 '' $'-- script: invalid\ntheorem u : True'
		scripted lost error && scripted same && scripted reworded error
	} | judge -t1 -l db >/dev/null || true
	was gained reject sorry
	was other undecided timeout
	was reworded reject sorry
	was slow accept && was 'gone?' accept && was lost accept
	ENGINE=$(other_engine)
	run -1 again -t1
	assert_regex "$(outline)" "^Accepts lost: 1. job lost.Statements that no longer elaborate: 1. job gone.\
.Now undecided, which refutes nothing: 1. job slow.Now accepted: 1. job gained\
.Other changes: 1. job other.Changed: 6 of 8 checked.$"
	assert_line '    jobs of this statement: 2; accepts lost: 2'
	assert_line --index 2 '    was accept, under strict'
	assert_line --index 3 "        pin $(broker --engine "$STAGE/t/scripted" --print-pin | jq -r .hash)"
	assert_line --index 4 '    now reject: compile_error, under strict'
	assert_line --index 5 "        pin $(broker --engine "$ENGINE" --print-pin | jq -r .hash)"
	assert_line --index 6 '    changed: verifier'
	run -0 again -n 2
	assert_output ''
}

@test "no cache is consulted, and the cache learns of the flip" {
	scripted a error | judge -l db >/dev/null
	was a accept
	run -1 again
	assert_equal "$(scripted a error | judge -l db | jq -c '[.verdict, .cached]')" '["reject",true]'
}

@test "an accept that is refuted after a timeout is still a lost accept" {
	scripted a error | judge -l db >/dev/null
	again
	sqlite3 db "UPDATE verdict SET verdict = iif(id = 1, 'accept', 'undecided'),
		reasons = iif(id = 1, '[]', '[\"timeout\"]')"
	run -1 again
	assert_line --index 0 'Accepts lost: 1'
}

@test "each job keeps its recorded policy, as that is today, unless -p names another" {
	local helper=$'def two := 2\ntheorem t : True := trivial'
	cp "$STAGE/conf/open" mine
	job by-path 'theorem t : True := by sorry' "$helper" | POLICY=./mine judge -l db >/dev/null
	job by-name 'theorem t : True := by sorry' "$helper" | POLICY=open judge -l db >/dev/null
	run -1 again -p strict
	assert_line --index 0 'Accepts lost: 2'
	assert_line --partial 'now reject: banned:def, under strict'
	run -0 again -p strict
	run -0 again
	cp "$STAGE/conf/strict" mine
	run -1 again
	assert_equal "$(outline)" 'Accepts lost: 1| job by-path|Changed: 1 of 2 checked|'
}

@test "another pin comes first, then the longest unchecked" {
	scripted a | judge -l db >/dev/null
	scripted b | judge -l db >/dev/null
	scripted c | ENGINE=$(other_engine) judge -l db >/dev/null
	for _ in 1 2 3 4; do again --sample 1; done
	assert_equal "$(checked)" 'c a b c'
}

@test "when the budget is spent, what was reached is kept and the rest stays due" {
	local budget
	scripted quick | judge -l db >/dev/null
	scripted endless sleep | judge --wall 1 -l db >/dev/null
	was endless accept
	for budget in 1s 4s 16s 1m; do
		run -0 again --budget "$budget"
		[ -z "$(checked)" ] || break
	done
	assert_output ''
	assert_equal "$(checked)" quick
	run -0 again --budget 0.001
	assert_output --partial 'before any job was checked'
}

@test "a broken toolchain is 111, shows broker's words, and flips nothing" {
	{
		scripted a '' $'import Script.BadCanary\ntheorem t : True'
		job refused 'theorem t : True := by sorry' 'theorem t : True := sorry'
	} >jobs.jsonl
	{ opening && lexgate jobs.jsonl | jq -c '{op: "record", plan: .,
		verdict: {verdict: "accept", reasons: []}}'; } | "$LEDGER" db
	cp db before
	run -111 --separate-stderr again
	assert_output ''
	assert_regex "${stderr:?}" 'broker: .*canary'
	ENGINE=/nonexistent run again
	assert_failure
	cmp db before
}

@test "a recorded project that has gone is 111, and the other jobs are checked" {
	scripted a | judge -l db >/dev/null
	scripted b | judge -t 9 -l db >/dev/null
	sqlite3 db "UPDATE setting SET project = '$PWD/gone' WHERE id = 1"
	run -111 again
	assert_line --partial "of the project $PWD/gone were not checked"
	assert_equal "$(checked)" b
}

@test "a problem whose import never loaded is no broken toolchain, even alone" {
	{ scripted a '' $'import Script.Missing\ntheorem t : True' && scripted b; } |
		judge -l db >/dev/null || true
	for _ in 1 2; do
		run -0 again -n 1
		assert_output ''
	done
}

@test "a flip that could not be reported is found again" {
	scripted a error | judge -l db >/dev/null
	was a accept
	run -111 bash -c "reverify --engine '$STAGE/t/scripted' db >/dev/full"
	run -111 bash -c "reverify --engine '$STAGE/t/scripted' db >&-"
	run -1 again
}

@test "overlapping runs report a flip once" {
	local i pid pids=() statuses=()
	scripted a 'sleep=300 error' | judge -l db >/dev/null
	was a accept
	for i in 1 2 3; do
		again >"out$i" 2>&1 &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid" && statuses+=(0) || statuses+=($?); done
	assert_equal "$(printf '%s\n' "${statuses[@]}" | sort | xargs)" '0 0 1'
	assert_equal "$(cat out? | grep -c 'job a')" 1
}

@test "SIGTERM ends a run and its broker, and flips nothing" {
	local child pid
	scripted endless sleep | judge --wall 1 -l db >/dev/null
	reverify --engine "$STAGE/t/scripted" db >out 2>&1 3>&- &
	pid=$!
	judging() { child=$(pgrep -P "$pid" -f '/broker --engine=[^ ]*$'); }
	eventually judging
	kill "$pid"
	wait "$pid" || assert_equal $? 143
	assert [ ! -e "/proc/$child" ]
	assert_equal "$(<out)$(checked)" ''
}

@test "a candidate's control characters reach no mail" {
	scripted a 'error set=messages:[{"severity":"error","data":"\u001b[2J\u009b\r\u202e\nAccepts"}]' |
		jq -c '.id = "a\u0007\u2066"' | judge -l db >/dev/null
	was 'a*' accept
	run -1 again
	assert_line '  job a\u0007\u2066'
	assert_line '    | \u001b[2J\u009b\u000d\u202e'
	assert_line '    | Accepts'
	assert_equal "$(LC_ALL=C tr -d ' -~\n' <<<"$output")" ''
}

@test "mistakes are 100, and make no ledger" {
	run -100 again
	assert [ ! -e db ]
	scripted a | judge -l db >/dev/null
	run -100 again -t never
	assert_line --partial "reverify: --time 'never'"
	run -100 again -p nonesuch
	run -100 again --budget soon
	run -100 again -l db
	run -100 reverify
}

@test "every option of broker's is taken, but those for its ledger, output and serving" {
	local option
	for option in $(broker --help | grep -oE -- '--[a-z-]+' | sort -u); do
		case $option in
		--ledger | --no-reuse | --print-* | --exam | --framed)
			run -100 reverify "$option" 1
			assert_output --partial 'no use here'
			;;
		--listen | --socket-mode | --clients | --idle-exit | --keep-going | --connect | --status)
			run -100 reverify "$option" 1
			assert_output --partial 'unrecognized option'
			;;
		*)
			run reverify "$option" 1 --help
			refute_output --partial 'reverify --help'
			;;
		esac
	done
}
