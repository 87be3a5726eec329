#!/usr/bin/env bats
# Lean's options: -D, and --no-project-options.

load helper

setup_file() {
	HERE=$(open_dir)
	export HERE
	cd "$HERE" || return
	mkdir p
	printf '%s\n' 'name = "p"' 'leanOptions = { weak.autoImplicit = false }' \
		'[[lean_lib]]' 'name = "P"' >p/lakefile.toml
	printf '%s\n' 'import Lean.Data.Options' \
		'register_option p.level : Nat := { defValue := 0 }' >p/P.lean
	(cd p && lake build -q P) 2>/dev/null
	job implicit 'theorem t : n + 0 = n := by sorry' 'theorem t : n + 0 = n := rfl' |
		lexgate >plans
	chmod -R a+rX .
}

setup() {
	cd "$HERE" || return
}

outcome() {
	broker -j1 --no-native "$@" <plans 2>/dev/null | outcomes
}

pin() {
	broker --print-pin -C p "$@" | jq -r .hash
}

@test "-D overrides a project's options, and --no-project-options drops them" {
	assert_equal "$(outcome -C p)" 'implicit error reference_invalid'
	assert_equal "$(outcome -C p -D autoImplicit=true)" 'implicit accept'
	assert_equal "$(outcome -C p --no-project-options --portable)" 'implicit accept'
	assert_equal "$(outcome --portable --define autoImplicit=false)" \
		'implicit error reference_invalid'
}

@test "the pin has the options that count, in any order, and spells out the user's" {
	assert_equal "$({ pin && pin --no-project-options && pin -D maxRecDepth=900 &&
		pin -D autoImplicit=true; } | sort -u | wc -l)" 4
	assert_equal "$(pin -D maxRecDepth=900 -D autoImplicit=false -D autoImplicit=true)" \
		"$(pin -D autoImplicit=true -D maxRecDepth=900)"
	run -0 broker --print-pin -C p --no-project-options -D maxRecDepth=900
	assert_equal "$(jq -c '[.options, .project_options]' <<<"$output")" \
		'[["maxRecDepth=900"],false]'
}

@test "a bad option stops the run, and scores nothing" {
	for option in autoImplicit =1 $'a=\n' noSuchOption=1 p.level=1 \
		maxRecDepth=deep weak.maxRecDepth=deep; do
		run -100 --separate-stderr broker -C p -D "$option" <plans
		assert_output ''
	done
	# Only Lean with the library loaded can tell, and the imports are the candidate's.
	jq -nc '{proof: "import P\ntheorem t : True := trivial"}' | lexgate --self-stated >own
	run -100 --separate-stderr broker --no-native -C p -D weak.p.level=high <own
	assert_equal "$(jq -r .reward <<<"$output")" null
}

@test "reverify judges again with the recorded options, unless it is given some" {
	cd "$(open_dir)"
	for options in '-D autoImplicit=true' --no-project-options ''; do
		# shellcheck disable=SC2086 # words
		broker -j1 --no-native -C "$HERE/p" -l db $options <"$HERE/plans" >/dev/null || true
	done
	run -0 reverify -v -j1 --no-native db
	assert_output --partial 'checked 3 of 3'
	assert_equal "$(sqlite3 db 'SELECT count(*) FROM setting')" 3
	sqlite3 db "DELETE FROM verdict WHERE verdict = 'error'"
	run -1 reverify -j1 --portable -D autoImplicit=false db
	assert_output --partial 'changed: libraries, engine'
	run -0 reverify -j1 --portable -D autoImplicit=false db
}

@test "Python passes on the options and the choice of engine" {
	PYTHONPATH=$TOP/broker/python run -0 --separate-stderr python3 -c '
import proofgate
with proofgate.Verifier(project="p", workers=1, form="continuation", portable=True,
        project_options=False, lean_options={"autoImplicit": True, "maxRecDepth": 900.0}) as v:
    verdict = v.verify("theorem t : n + 0 = n := by", " rfl")
print(verdict.verdict, *map(verdict.raw["pin"].get, ["engine", "project_options", "options"]))'
	assert_output "accept portable False ['autoImplicit=true', 'maxRecDepth=900']"
}
