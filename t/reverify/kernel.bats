#!/usr/bin/env bats
# reverify --kernel, with the scripted engine and checkers that stand in.
# shellcheck disable=SC2016

load ../helper
load exports

setup() {
	cd "$(open_dir)" || return
	checker check
}

@test "it confirms the accepts in silence, and a later run skips them" {
	{ proofs a b && proof other '' Other && scripted bad error; } | judge -l db >/dev/null
	mkdir tmp
	TMPDIR=$PWD/tmp run -0 again --kernel ./check
	assert_output ''
	assert_equal "$(said 1)" 'a b other'
	assert_equal "$(sqlite3 db 'SELECT DISTINCT checker FROM confirmation')" ./check
	assert_equal "$(tally --json db | jq -c '[.checkers[][]]')" '["./check",3,0]'
	assert_equal "$(ls tmp)" ''
	refute grep -qa receipt db

	proof c | judge -l db >/dev/null
	run -0 again -v --kernel ./check
	assert_line 'reverify: checked 1 of 1'
	assert_equal "$(said 1)" 'a b c other'
}

@test "another checker, another argument's file or another pin confirms anew" {
	due() { again -v "$@" 2>&1 | sed -n 's/^reverify: confirmed //p'; }
	proof a | judge -l db >/dev/null
	assert_equal "$(due --kernel 'sh check')$(due --kernel 'sh check')" 10
	echo >>check
	assert_equal "$(due --kernel 'sh check')$(due --kernel ./check)" 11
	assert_equal "$(ENGINE=$(other_engine) due --kernel ./check)" 1
}

@test "a refusal is narrowed to the proofs at fault, and reported once as a lost accept" {
	proofs a b wrong-1 c d e wrong-2 | judge -j1 -l db >/dev/null
	run -1 again --kernel ./check
	assert_equal "$(outline)" 'Accepts lost: 2| job wrong-1| now ./check refuses it|'\
' job wrong-2| now ./check refuses it|Changed: 2 of 7 checked|'
	assert_line --regexp '^    \| no such [^[:cntrl:]]+proof$'
	assert_equal "$(said 1), $(said 0)" 'a b c d e, wrong-1 wrong-2'
	run -0 again --kernel ./check
	assert_output ''
}

@test "a refusal is recorded only after it has been reported" {
	proofs a wrong | judge -l db >/dev/null
	unheard() { again --kernel ./check >/dev/full; }
	run -111 unheard
	assert_equal "$(said 1), $(said 0)" 'a, '
	run -1 again --kernel ./check
	assert_line '  job wrong'
}

@test "a decline, a crash or a limit confirms nothing, and is no refusal" {
	proofs odd strange a fatal greedy | judge -j1 -l db >/dev/null
	run -111 again --kernel ./check --kernel-memory 16
	assert_equal "$(outline | sed 's|now ./check ||g')" 'Not settled, which refutes nothing: 4|'\
' job odd| declines it| job strange| ended with status 3| job fatal| died of signal 11|'\
' job greedy| was killed; it may use 16 MiB|Changed: 0 of 5 checked|'
	assert_line '    | not for me'
	assert_equal "$(said 1), $(said 0)" 'a, '
}

@test "a checker that never ends is stopped, and confirms nothing" {
	proof slow | judge -l db >/dev/null
	run -111 again --kernel ./check --kernel-time 3
	assert_output --partial 'ran out of its 3 seconds'
	assert_equal "$(rows db confirmation)" 0
}

@test "a confirmation is of the accept under today's pin, though that is a flip" {
	proof a | judge -l db >/dev/null
	sqlite3 db "CREATE TEMP TABLE later AS SELECT * FROM verdict;
		UPDATE later SET id = 2, verdict = 'undecided', reasons = '[\"timeout\"]';
		INSERT INTO verdict SELECT * FROM later"
	ENGINE=$(other_engine) run -1 again --kernel ./check
	assert_line 'Now accepted: 1'
	assert_equal "$(sqlite3 db 'SELECT verdict, confirmed FROM confirmation')" '3|1'
}

@test "what is not settled stays due, and hides no refusal" {
	proofs odd wrong | judge -l db >/dev/null
	run -1 again --kernel ./check
	run -111 again --kernel ./check
	assert_line '  job odd'
	refute_line '  job wrong'
}

@test "a checker that is missing, or fails either canary, is not believed" {
	proofs a wrong | judge -l db >/dev/null
	cp db before
	checker crashes 'grep -q "\"type\":7,\"value\"" "$1" && exit 101'
	printf '#!/no/such/shell\n' >broken
	chmod 755 broken
	while IFS='|' read -r command complaint; do
		run -111 --separate-stderr again --kernel "$command"
		assert_output ''
		# shellcheck disable=SC2154
		assert_regex "$stderr" "$complaint"
	done <<-'END'
		no-such-kernel --import|no-such-kernel: no such checker
		./absent|absent: no such checker
		true|given a false theorem, it accepts it
		false|given a true theorem, it refuses it
		./crashes|given a false theorem, it ended with status 101
		./broken|given a true theorem, it could not be run
	END
	cmp db before
}

@test "a bare name is first looked for among Lean's own programs" {
	proof a | judge -l db >/dev/null
	mv check leanc
	PATH=$PWD:$PATH run -111 again --kernel 'leanc --print-cflags'
	assert_output --partial 'given a false theorem, it accepts it'
}

@test "a refusal does not count if the checker now refuses everything" {
	proof wrong | judge -l db >/dev/null
	mkdir state
	checker fickle "[ -e $PWD/state/sick ] && exit 1
		grep -q wrong \"\$1\" && touch $PWD/state/sick"
	run -111 again --jail=none --kernel ./fickle
	assert_output --partial 'given a true theorem, it refuses it'
	assert_equal "$(said 0)" ''
}

@test "the checker reads its own files and no others, and writes none" {
	proof a | judge -l db >/dev/null
	mkdir -p opt/bin opt/lib data
	touch opt/lib/part data/table options secret
	chmod -R a+rwX .
	checker opt/bin/kernel "cat $PWD/opt/lib/part $PWD/data/table \"\${1#--with=}\" || exit 4
		shift
		cmp \"\$1\" - || exit 5
		cat $PWD/secret && exit 6
		touch $PWD/data/new && exit 7"
	ask() { PATH=$PWD/opt/bin:$PATH again --kernel "kernel '--with=options'" "$@"; }
	run -111 ask --jail=none
	assert_output --partial 'status 6'
	run -111 ask
	assert_output --partial 'status 4'
	run -0 ask --kernel-read data
	sqlite3 db 'DELETE FROM confirmation'
	run -0 ask --kernel-read data --jail=landlock
	assert_equal "$(said 1)" a
}

@test "nanoda gets a configuration with just its export's axioms, and refuses by a panic" {
	{ proof a assumes && proof wrong; } | judge -j1 -l db >/dev/null
	cat >nanoda_bin <<-'END'
		#!/bin/sh
		file=$(jq -r 'select(.nat_extension and .string_extension) | .export_file_path' "$1")
		[ "$(jq -r '.permitted_axioms[]' "$1" | xargs)" = "$({
			echo propext Classical.choice Quot.sound
			sed -n 's/ .* assumes.*/.given/p' "$file"
		} | xargs)" ] || exit 3
		! grep -q '"type":7,"value"\|wrong' "$file" || exit 101
	END
	chmod 755 nanoda_bin
	run -1 again --kernel ./nanoda_bin
	assert_equal "$(said 1), $(said 0)" 'a, wrong'
}

@test "a proof that Lean now refuses, or that cannot be exported, is not confirmed" {
	{ proofs a unexportable && proof large omit=receipt && proof gone reject; } |
		judge -j1 -l db >/dev/null
	sqlite3 db "UPDATE verdict SET verdict = 'accept', reasons = '[]'"
	run -1 again --kernel ./check
	assert_regex "$(outline)" '^Accepts lost: 1\| job gone\| now reject[^|]*\|Not settled[^|]*: 2\|'\
' job large\| now the judge gave no receipt[^|]*\| job unexportable\| now the exporter failed\|'
	assert_equal "$(said 1), $(said 0)" 'a, '
}

@test "an exporter that always fails is the machine's fault, and no proof's" {
	{ proof a '' Script.NoExport && proof b '' Script.NoExport; } | judge -l db >/dev/null
	run -111 --separate-stderr again --kernel ./check
	assert_output ''
	assert_regex "$stderr" 'scripted failure.*the exporter failed'
}

@test "the budget stops a checker, which then has said nothing" {
	proof slow | judge -l db >/dev/null
	run -0 again --kernel ./check --budget 2
	assert_output --partial 'the budget ran out'
	assert_equal "$(rows db confirmation)" 0
}

@test "judging leaves the checker some of the budget" {
	{ proof a && scripted b; } | judge -j1 -l db >/dev/null
	proof stuck sleep | judge --wall 1 -l db >/dev/null
	sqlite3 db "UPDATE verdict SET verdict = 'accept', reasons = '[]'"
	reverify -j1 --engine "$STAGE/t/scripted" --kernel ./check --budget 10 db 3>&- &
	confirmed() { [ "$(rows db confirmation)" = 2 ]; }
	eventually confirmed
	kill $! && wait $! || true
	assert_equal "$(said 1)" 'a b'
}

@test "a command that needs a shell is refused" {
	proof a | judge -l db >/dev/null
	for command in '' './check | cat' '$(echo ./check)'; do
		run -100 again --kernel "$command"
	done
	run -100 again --kernel ./check --export out
	run -100 again --kernel ./check --kernel-read absent
}
