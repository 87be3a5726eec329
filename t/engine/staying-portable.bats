#!/usr/bin/env bats
# What keeps the portable engine fit for other releases of Lean: the lint of
# its names, and those allowances for old releases that this one can run.

load ../helper

# toy TERM SPELT-TERM NAME...: lint a core of one definition against a list.
toy() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p prelude/Core prelude/Spelling/S out/Core out/Spelling
	echo "def a := $1" >prelude/Core/A.lean
	echo "def s := $2" | tee prelude/Spelling/S/1.lean >out/Spelling/S.lean
	lean -R prelude -i out/Core/A.ilean prelude/Core/A.lean
	lean -R out -i out/Spelling/S.ilean out/Spelling/S.lean
	shift 2
	printf '%s\n' '# a comment' "$@" >prelude/portable-names
	"$TOP/lib/mk/names" prelude out
}

SEEN='4.9.0 old 4.33.0 new'

@test "the lint passes a list of just the names that are used" {
	run -0 toy '"".length' '"".length.succ' "String.length $SEEN # a note" '[Spelling/S/1]' Nat.succ
	assert_output ''
}

@test "the lint fails on a name that is not listed, however it is written" {
	run -1 toy '"".length' 'Nat.succ' '[Spelling/S/1]'
	assert_line 'prelude/Core/A.lean:1: String.length is not in prelude/portable-names'
	assert_line 'prelude/Spelling/S/1.lean:1: Nat.succ is not in prelude/portable-names'
}

@test "a name that a spelling may use is not the core's" {
	run -1 toy Nat.succ Nat.succ '[Spelling/S/1]' Nat.succ
	assert_output 'prelude/Core/A.lean:1: Nat.succ is not in prelude/portable-names'
}

@test "the lint fails on what is listed and gone, or listed with no witness" {
	run -1 toy Nat.succ 1 Nat.succ "Nat.pred $SEEN" '[Spelling/S/2]'
	assert_line 'prelude/portable-names: Nat.pred is no longer used'
	assert_line 'prelude/portable-names: Nat.succ needs an old witness and a new one'
	assert_line 'prelude/portable-names: [Spelling/S/2] names no file'
	assert_line --partial 'no heading [Spelling/S/1]'
}

@test "the lint fails on a module that was not compiled" {
	toy 1 1 '[Spelling/S/1]'
	touch prelude/Core/B.lean
	run -1 "$TOP/lib/mk/names" prelude out
	assert_output --partial out/Core/B.ilean
}

@test "surrogate pairs are joined for a Lean that cannot read them" {
	run -0 lean --stdin < <(
		cat "$STAGE/prelude/Spelling/Json/2-since-4.9.lean" - <<-'END'
			open Proofgate
			#eval IO.println (joinPairs "" r#"\ud835\udd5c \uD835\uDCDD\udbff\udfff"#.toList)
			#eval IO.println (joinPairs "" r#"\\ud835\udd5c \\\ud835\udd5c \u00e9\udd5c \ud835\n \ud83g\udd5c \ud835\udd5"#.toList)
			#eval IO.println (parseJson r#"["\ud835\udd5c\"", 1]"#).toOption.get!.compress
		END
	)
	assert_line -n 0 $'𝕜 𝓝\xf4\x8f\xbf\xbf'
	assert_line -n 1 '\\ud835\udd5c \\𝕜 \u00e9\udd5c \ud835\n \ud83g\udd5c \ud835\udd5'
	assert_line -n 2 '["𝕜\"",1]'
}

# prove CODE: the portable prover's reply.
prove() {
	jq -nj --arg code "$1" '({cmd: "", prepare: true},
	    {env: 0, cmd: $code, steps: [{from: 0, to: ($code | utf8bytelength)}]}) |
	    tojson + "\n\n"' | "$STAGE/libexec/portable" | jq -c 'select(.outcome)'
}

@test "what an old compiler adds is no declaration, and a candidate cannot hide one so" {
	for n in 1 2; do
		run -0 prove "unsafe axiom f._cstage$n : Nat"
		assert_output --partial "Lean left f._cstage$n undeclared"
	done
	for code in 'axiom f._cstage1 : Nat' 'unsafe axiom f : Nat'; do
		run -0 prove "$code"
		assert_output --regexp '"certificate":"[^"]*A[^"]*E"'
	done
}

@test "Lean's warning shows a sorry that leaves no declaration, and a printed one does not" {
	run -0 prove 'example : False := sorry'
	assert_output --partial '"outcome":"sorry"'
	run -0 prove '#print "declaration uses sorry"'
	assert_output --partial '"outcome":"certificate"'
}
