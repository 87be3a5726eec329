#!/usr/bin/env bats
# The runner behind make mutants, on a toy tree; and that the real stanzas
# have not gone stale.

load ../helper

# The toy program is a shell script, and building it is checking its syntax.
setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p t/mutants worker
	cp "$TOP/t/mutants/run" t/mutants/
	printf '%s\n' 'lock=shut' 'paint=red' >worker/door
	printf 'fixtures:\n\t%s\n\t%s\n\t%s\n' 'mkdir -p build/bin' \
		'sh -n worker/door' 'echo true >build/bin/supervisor' >Makefile
	printf '@%s "it is shut (really)" {\n}\n' test >t/door.bats
	runner 'grep -q lock=shut worker/door && sh build/bin/supervisor'
}

# runner CONDITION [ELSE]: the toy's one test passes on that condition.
runner() {
	printf '#!/bin/sh\nif %s; then echo "ok 1 x"; else echo "%s"; fi\n' \
		"$1" "${2:-not ok 1 x}" >t/run
	chmod +x t/run
}

# stanza NAME FIND WITH [LAST-LINE]
stanza() {
	printf 'mutant: %s\nfile: worker/door\nfind: %s\nwith: %s\n%s\n\n' \
		"$1" "$2" "$3" "${4:-test: t/door.bats it is shut (really)}" \
		>>t/mutants/door.mut
}

@test "every stanza still finds its text and names a test that exists" {
	run -0 "$TOP/t/mutants/run" --check
}

@test "a killed mutant and an equivalent one pass, and the tree is untouched" {
	stanza unlocked shut open
	stanza repainted red blue 'equivalent: colour keeps nobody out'
	run -0 t/mutants/run
	assert_line '3 mutants: 2 killed, 1 equivalent, 0 survived, 0 broken'
	assert_equal "$(cat worker/door)" $'lock=shut\npaint=red'
}

@test "a survivor fails the run, and no mutant inherits the one before" {
	stanza unlocked shut open
	stanza repainted red blue
	run -1 t/mutants/run
	assert_line --regexp '^SURVIVED +door: repainted$'
	run -0 t/mutants/run unlocked
}

@test "a mutant that does not build is not a kill" {
	stanza mangled shut '('
	run -1 t/mutants/run door
	assert_line '1 mutants: 0 killed, 0 equivalent, 0 survived, 1 broken'
}

@test "a test that fails unmutated kills nothing" {
	stanza unlocked shut open
	runner false
	run -1 t/mutants/run door
	assert_line '1 mutants: 0 killed, 0 equivalent, 0 survived, 1 broken'
}

@test "a test that skips when the launcher is broken fails the run" {
	stanza unlocked shut open
	runner 'sh build/bin/supervisor' 'ok 1 x # skip'
	run -1 t/mutants/run launcher
	assert_line --regexp '^SURVIVED +launcher: .*skipped'
}

@test "stale stanzas are named with their lines" {
	stanza gone bolt open
	stanza twice = :
	stanza untested shut open 'test: t/door.bats it is shut'
	run -1 t/mutants/run --check
	assert_line --partial 'door.mut:1: its text occurs 0 times'
	assert_line --partial 'door.mut:7: its text occurs 2 times'
	assert_line --partial 'door.mut:13: no test'
}
