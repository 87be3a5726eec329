#!/usr/bin/env bats
# The gate is not told which Lean will run, and reads the words of all of them.
# shellcheck disable=SC2016

load ../helper
load gate

LATER=(module public meta all coinductive grind_pattern omit include seal
	reprove unlock_limits cbv_simproc)

@test "a keyword of a later release is a name where it is used as one" {
	local word text
	for word in "${LATER[@]}"; do
		for text in "${BY}have $word : p := x"$'\n'"  exact f $word h" \
			"${BY}obtain ⟨a, $word⟩ := x"$'\n'"  exact f"$'\n'"    $word h" \
			"theorem $word : p := x theorem h : p := f $word"$'\n'"$GOOD"; do
			expect plan "$text"
		done
	done
	expect plan "${BY}intro a coinductive"$'\n  simp at coinductive'
	expect plan "${BY}have idbg := x; have native := y; exact f idbg native"
	check strict
}

@test "such a name splits no command" {
	local word a
	for word in "${LATER[@]}"; do
		a="theorem a ($word : A) : f $word x := g $word"
		problem "${a%:=*}:= sorry"$'\ndef f := 1\ntheorem t : True := sorry'
		expect "$a | <def f := 1> | $GOOD" "$a"$'\n'"$GOOD"
	done
	problem $'theorem a : A := sorry\ndef f := 1\ntheorem t : True := sorry'
	a='theorem a : A := by intro meta; exact g meta'
	expect "$a | <def f := 1> | $GOOD" "$a"$'\n'"$GOOD"
	check_steps relaxed
}

@test "it is still a keyword wherever a later release would read it so" {
	local text
	for text in $'\n' ' ' $'\n  ' ' theorem h : p := by try intro ' \
		' theorem h : p := f (.coinductive) `coinductive ' \
		' theorem h : p := f (`coinductive) (x |>.coinductive) '; do
		expect banned:coinductive "$GOOD${text}coinductive C : Prop"
	done
	expect banned:coinductive "${BY}exact coinductive"$'\ncoinductive C : Prop'
	expect banned:reprove "$GOOD reprove x by y theorem h (reprove : p) : p := x"
	check strict
	problem $'module\ntheorem a : A :=\npublic meta theorem t : True :='
	expect 'target: theorem a : A := by sorry | target: public meta theorem t : True := by sorry' "$GOOD"
	check_pieces open
}

@test "what only some releases or libraries have is banned like its kind" {
	local word
	for word in count_heartbeats guard_min_heartbeats proof_wanted whatsnew \
		set_premise_selector postprocess_traces '#noalign'; do
		expect "banned:$word" "$GOOD $word x"
	done
	expect banned:Lean "${BY}exact Lean.ofReduceBool a b rfl"
	check relaxed
	problem "open Lean $PROBLEM"
	for word in ofReduceBool ofReduceNat trustCompiler; do
		expect true "${BY}exact $word"
	done
	jobs_listed | lexgate -p relaxed >plans
	compare plans .plan.runs_code
}
