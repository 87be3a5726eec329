# The portable engine, where it is not tested beside the fast one.

load ../helper

@test "the ceiling is passed with the portable engine" {
	run -0 "$TOP/t/ceiling/run" --brief --portable
	assert_line PASS
}

@test "both engines pass their own exam" {
	for engine in engine portable; do
		run -0 "$STAGE/libexec/$engine" --exam
		assert_line 'ok an ill-typed proof'
		assert_line passed
	done
}

@test "it will not talk to the launcher unless it has been confined" {
	run -111 "$STAGE/libexec/portable" --prover --imports '' 4>&1
	assert_output --partial /dev/null/proofgate
	refute_output --partial ready
}

@test "a comment that only error recovery reads as code is not run" {
	prove='{"env": 0, "cmd": "axiom/--\n#eval 6 * 7\n#check 0\n-/", "steps": [{"from": 0, "to": 32}], "allErrors": true'
	run "$STAGE/libexec/portable" < <(printf '%s\n\n' '{"cmd": "", "prepare": true}' "$prove, \"plain\": true}" "$prove}")
	assert_line -n 1 --partial '"data":"42"'
	assert_line -n 2 --partial '"outcome":"compile_error"'
	refute_line -n 2 --partial '"data":"42"'
}

@test "options are set as lean sets them" {
	ask() {
		"$STAGE/libexec/portable" "$@" <<<'{"cmd": "def f (a : α) := a", "prepare": true}'
	}
	run ask -D weak.nowhere=1 -D maxRecDepth=600 -D trace.profiler.output=12
	assert_output --partial '"valid":true'
	run ask -D autoImplicit=false
	assert_output --partial '"valid":false'
	for setting in nowhere=1 autoImplicit=3; do
		run ask -D $setting
		assert_output --partial "invalid -D parameter $setting"
	done
}

@test "the first spelling that compiles is the one that is built" {
	cd "$BATS_TEST_TMPDIR"
	cp -R "$STAGE/prelude" .
	spell() {
		make -s -f prelude/portable.mk LEAN_ROOT="$LEAN_ROOT" OUT=out out/Spelling/New.c
	}
	mkdir prelude/Spelling/New
	echo 'def a := nowhere' >prelude/Spelling/New/1.lean
	run -2 spell
	assert_output --partial nowhere
	echo 'def second := 1' >prelude/Spelling/New/2.lean
	echo 'def third := 1' >prelude/Spelling/New/3.lean
	run -0 spell
	grep -q second out/Spelling/New.c
}
