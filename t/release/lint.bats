#!/usr/bin/env bats
# The checks of our own in make lint can fail.

load ../helper

# calls NAME OTHER: compile NAME.o, whose one function calls OTHER.
calls() {
	echo "void $2(void); void $1(void) { $2(); }" | cc -xc -c -o "$1.o" -
}

@test "files that call each other in a circle are named, and a chain passes" {
	cd "$BATS_TEST_TMPDIR"
	calls a b
	calls b c
	calls c abort
	calls d a
	run -0 "$TOP/lib/mk/circles" {a,b,c,d}.o
	calls c a
	run -1 "$TOP/lib/mk/circles" {a,b,c,d}.o
	assert_line --partial 'in a circle'
	assert_equal "$(grep -o '[a-d]\.o' <<<"$output" | sort | xargs)" 'a.o b.o c.o'
}
