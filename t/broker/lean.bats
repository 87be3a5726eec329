#!/usr/bin/env bats
# Broker with the real gate and real Lean.

load ../helper
load broker

# shellcheck disable=SC2034 # read by broker.bash
SCRIPTED=()

# pair ID HEADER CLAIM PROOF: print its plan.
pair() {
	job "$1" "$2"$'\n'"theorem t : $3 := by sorry" "$2"$'\n'"theorem t : $3 := by $4" |
		lexgate
}

@test "import sets, bad imports and invalid problems share one input" {
	{
		pair init '' '1 + 1 = 2' rfl
		pair hash 'import Std.Data.HashMap.Basic' '(∅ : Std.HashMap Nat Nat).size = 0' rfl
		pair unseen '' '(∅ : Std.HashMap Nat Nat).size = 0' rfl
		pair missing 'import No.Such' True trivial
		pair invalid '' '1 + "a" = 2' 'exact 1'
		pair module module '2 = 2' rfl
		pair wrong '' '1 = 2' rfl
	} >"$WORK/in"
	judge_input -k
	assert_status 1
	assert_outcomes 'init accept' 'hash accept' {unseen,missing,invalid}' error reference_invalid' \
		'module accept' 'wrong reject compile_error'
	assert_said "import No.Such: .*unknown module prefix 'No'"
}

@test "a library that is not there is 111 in Lean's words, unless self-stated" {
	pair a 'import Mathlib' True trivial >"$WORK/in"
	judge_input
	assert_status 111
	assert_every '.reward == null'
	assert_said "unknown module prefix 'Mathlib'"
	jq -nc '{id: "a", proof: "import Mathlib\ntheorem t : True := trivial"}' |
		lexgate --self-stated >"$WORK/in"
	judge_input
	assert_status 0
	assert_outcomes 'a reject compile_error'
}

@test "a real engine that is killed is replaced, and its jobs are judged" {
	start_broker -v --requests 1
	pair warm '' True trivial >&"$FEED"
	eventually has_verdict warm
	engine=$(engines)
	kill -STOP "$engine"
	{ pair right '' '1 = 1' rfl && pair wrong '' '1 = 2' rfl; } >&"$FEED"
	sync_broker sent
	kill -KILL "$engine"
	end_broker
	assert_status 0
	assert_counts '2 accept' '1 reject compile_error' '1 reject no_code'
	assert_said retried
}

@test "an engine with too little memory of its own is 111, and says which limit" {
	pair a '' True trivial >"$WORK/in"
	judge_input --engine-memory 1 --tries 1
	assert_status 111
	assert_outcomes 'a error infrastructure'
	assert_said '--engine-memory is 1 MiB'
}
