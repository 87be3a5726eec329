# The engine as a REPL on its standard input.

load ../helper

# repl REQUEST...: print the replies, one a line.
repl() {
	printf '%s\n\n' "$@" | "$STAGE/libexec/engine" | jq -cS .
}

@test "environments count up from 0 and can be continued, more than once" {
	run repl '{"cmd": "def f := 2"}' '{"cmd": "def g := f", "env": 0}' \
		'{"cmd": "def g := f + 1\n#eval g", "env": 0}'
	assert_line -n 0 '{"env":0}'
	assert_line -n 1 '{"env":1}'
	assert_line -n 2 '{"env":2,"messages":[{"data":"3","endPos":{"column":5,"line":2},"pos":{"column":0,"line":2},"severity":"info"}]}'
}

@test "a request may span lines, follow a comment, and end with the input" {
	run "$STAGE/libexec/engine" < <(printf '# a note\n\n-- another\n\n\n{"cmd":\r\n "def f := 2"}')
	assert_success
	assert_output '{"env":0}'
}

@test "errors and sorries are reported with their places and goals" {
	reply=$(repl '{"cmd": "theorem a (n : Nat) : n = n := by\n  sorry\ndef b : Nat := sorry\nexample : 1 = 2 := rfl"}')
	run jq -c '.sorries[] | [.pos.line, .pos.column, .endPos.column, .goal, .proofState]' <<<"$reply"
	assert_output '[2,2,7,"n : Nat\n⊢ n = n",0]
[3,15,20,"⊢ Nat",1]'
	run jq -c '[.messages[] | [.severity, .pos.line]] | unique' <<<"$reply"
	assert_output '[["error",4],["warning",1],["warning",3]]'
}

@test "a failed import is an error, and a later one works" {
	run repl '{"cmd": "import Nowhere"}' '{"cmd": "import Std.Data.HashMap\nopen Std.HashMap"}'
	assert_line -n 0 --regexp "unknown module prefix 'Nowhere'.*\"severity\":\"error\""
	assert_line -n 1 '{"env":1}'
}

@test "what it does not serve gets a clear refusal" {
	run repl '{"tactic": "rfl", "proofState": 0}' '{"pickleTo": "x", "env": 0}' \
		'{"cmd": "", "env": 7}' '{"cmd"' '{}'
	assert_line -n 0 '{"message":"Tactic mode is not supported."}'
	assert_line -n 1 '{"message":"Pickling is not supported."}'
	assert_line -n 2 '{"message":"Unknown environment."}'
	assert_line -n 3 --partial '{"message":"Could not parse JSON'
	assert_line -n 4 --partial '{"message":"Bad or missing \"cmd\"'
}

@test "a reply repeats its request's nonce" {
	run repl '{"cmd": "", "nonce": "n1"}'
	assert_output '{"env":0,"nonce":"n1"}'
}

@test "what a command's threads print is not taken for a reply" {
	run --separate-stderr repl '{"cmd": "def noise : IO Unit := do\n IO.println \"{}\"\n (← IO.getStdout).flush"}' \
		'{"cmd": "#eval do discard (IO.wait (← noise.asTask .dedicated))", "env": 0}'
	assert_output $'{"env":0}\n{"env":1}'
	assert_regex "${stderr:?}" '\{\}'
}

@test "an invalid statement is reported, but never in words that could hold the answer" {
	run repl '{"cmd": "", "prepare": true, "statement": [{"role": "target", "text": "theorem t : Nat.nope := sorry"}]}' \
		'{"cmd": "", "prepare": true, "statement": [{"role": "hole", "text": "def a : Nat := Nat.nope"}]}'
	assert_line -n 0 --regexp 'Nat.nope.*"valid":false'
	assert_line -n 1 --partial '"valid":false'
	refute_line -n 1 --partial nope
}

@test "a comment that only error recovery reads as code runs only if the prover is plain" {
	prove='{"env": 0, "cmd": "axiom/--\n#eval 6 * 7\n#check 0\n-/", "steps": [{"from": 0, "to": 32}], "allErrors": true'
	run repl '{"cmd": "", "prepare": true}' "$prove, \"plain\": true}" "$prove}"
	assert_line -n 1 --partial '"data":"42"'
	assert_line -n 2 --partial '"outcome":"compile_error"'
	refute_line -n 2 --partial '"data":"42"'
}

@test "it refuses to run against another toolchain" {
	mkdir -p "$BATS_TEST_TMPDIR/lib/lean"
	run -111 env LEAN_SYSROOT="$BATS_TEST_TMPDIR" "$STAGE/libexec/engine"
	assert_output --partial 'not the Lean that this engine was built for'
}
