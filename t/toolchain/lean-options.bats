#!/usr/bin/env bats
# Lean's options: -D, and --no-project-options.
# shellcheck disable=SC2154 # run sets $stderr

load ../helper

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
	for engine in --no-native --portable; do
		run -100 --separate-stderr broker $engine -C p -D weak.p.level=high <own
		assert_equal "$(jq -r .reward <<<"$output")" null
	done
}

@test "a project's option that its library defines suits a job that does not import that" {
	cp -a p q
	sed -i 's/weak.autoImplicit = false/p.level = 3/' q/lakefile.toml
	jq -nc '{id: "own", proof: "theorem t : True := trivial"}' | lexgate --self-stated >own
	for engine in --no-native --portable; do
		assert_equal "$(broker -j1 $engine -C q <own 2>/dev/null | outcomes)" 'own accept'
	done
	assert_equal "$("$STAGE/libexec/toolchain" --no-native -C q 2>/dev/null | jq -c .args)" \
		'["-D","weak.p.level=3"]'
}

@test "an engine's word of an unknown option is not held against a candidate" {
	printf '#!/bin/sh\nexec %s -D no.such=1 "$@"\n' "$STAGE/libexec/engine" >strange
	chmod +x strange
	run -100 --separate-stderr broker --jail=none --engine ./strange <plans
	assert_regex "$stderr" 'invalid -D parameter.*no.such'
}

@test "--exam imports the project with its options, and fails if that does" {
	export XDG_CACHE_HOME=$PWD/exam-cache
	seed_cache exam-cache
	run -0 broker --exam --portable -C p
	assert_line --regexp '^trial +ok .* import P$'
	run -111 broker --exam --portable -C p -D weak.p.level=high
	assert_line --regexp '^trial +FAILED .* import P$'
	assert_output --partial 'invalid -D parameter'
}

@test "an option under which nothing works is named" {
	run -111 --separate-stderr broker -j1 -D maxRecDepth=5 <plans
	assert_regex "$stderr" 'these options: -D maxRecDepth=5'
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
