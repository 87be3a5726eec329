#!/usr/bin/env bats
# What the gate makes of a problem and a candidate under each option.
# shellcheck disable=SC2016

load ../helper
load gate

T=$PROBLEM
L='theorem l : 1 = 1 := by sorry'
INLINE='theorem t : answer(sorry) = 7 := by sorry'
KEYED=$'abbrev s : Nat := sorry\n-- 4242 +\n-- 4343\n'
ROLES='.plan.statement // [{role: .reasons[0]}] | map(.role) | join(" ")'
FAULT='.messages[0] | "\(.pos.line) \([.data // "" | scan("[a-z]+=[a-z]*")] | join(" "))"'

@test "targets takes full names, and a finished theorem's proof is dropped" {
	problem $'namespace A\ntheorem «t» : 1 = 1 := sorry\nend A\ntheorem t : True := by simp'
	expect 'target context context' 'theorem A.t : 1 = 1 := rfl'
	check open "$ROLES" -o targets=A.t
	expect 'context: theorem «t» : 1 = 1 := by sorry | context: end A | target: theorem t : True := by sorry' "$GOOD"
	check_pieces open -o targets=t
}

@test "a spared sorry may be repeated, left out or proved, and is never the candidate's" {
	problem "$L"$'\n'"$T"$'\ntheorem z : 3 = 3 := by\n  skip\n  sorry'
	expect "<$L> | $GOOD" "$GOOD"
	expect "<$L> | $GOOD" "theorem l : 1 = 1 := sorry $GOOD"
	expect "<$L> | $GOOD | <theorem z : 3 = 3 := by sorry>" "$GOOD theorem z : 3 = 3 := by skip sorry"
	expect "theorem l : 1 = 1 := by omega $GOOD" "theorem l : 1 = 1 := by omega $GOOD"
	check_steps strict -o targets=t
	expect banned:sorry "theorem l : 1 = 1 := by skip; sorry $GOOD"
	expect banned:sorry "theorem l : 1 = 1 := let h := sorry $GOOD"
	expect banned:sorry "theorem h : False := sorry $GOOD"
	expect banned:sorry "$L $T"
	expect 'statement_mismatch banned:sorry' "theorem l : False := sorry $GOOD"
	expect 'statement_mismatch banned:sorry' "theorem l : 1 = 1 = False := sorry $GOOD"
	problem $'example : 1 = 1 := sorry\n'"$T"
	expect plan "example : 2 = 2 := by omega $GOOD"
	check strict '' -o targets=t
}

@test "a sorry that could be no target is context under targets" {
	local context
	for context in 'def f : Fin 2 := ⟨1, sorry⟩' 'theorem u : id sorry = 1 := sorry' \
		'theorem u : answer(sorry) = 1 := sorry' 'mutual theorem u : p := sorry end'; do
		problem "$context"$'\n'"$T"
		expect plan "$context"$'\n'"$GOOD"
	done
	check strict '' -o targets=t
}

@test "under targets, a hole is what a target's statement may depend on" {
	local holes=$'def A.f : Nat := sorry\ndef g : Nat := sorry\n' order=$'structure V\ninstance : LE V := sorry\n'
	problem "$holes"'theorem t : A.f.succ = 1 := by exact g; sorry' && expect 'hole context target' x
	problem "$holes"$'def h := g\ntheorem t : h = 1 := sorry' && expect 'context hole context target' x
	problem "$holes"$'def h := g\ntheorem u : A.f = 1 := sorry\n'"$T" && expect 'context context context context target' x
	problem "$holes"$'notation "G" => g\ntheorem t : G = 1 := sorry' && expect 'context hole context target' x
	problem "$order"'theorem t (v : V) : v ≤ v := sorry' && expect 'hole target' x
	problem "$order$T" && expect 'context target' x
	check open "$ROLES" -o targets=t -o holes=free
}

@test "an assumed theorem is spared, and an assumed axiom stays in the header" {
	problem $'axiom a : 2 = 2\n'"$L"$'\n'"$T"
	expect "<$L> | $GOOD" $'axiom a : 2 = 2\n'"$L $GOOD"
	expect "<$L> | theorem t : True := by trivial" trivial continuation
	check_steps strict -o assume=a,l
}

@test "under find, nothing that the prover gets holds the key" {
	local view='[.code, .plan.header, .plan.steps, .plan.secret, .messages] | tostring | test("4242|4343|true")'
	local between statement
	for between in '' $'def f := 1\n' "$L"$'\n' $'opaque o : Nat := sorry\n' $'/-! M -/\n'; do
		problem "$KEYED$between"'open Nat in theorem t : s = 7 := sorry'
		expect false 'theorem t : s = 7 := rfl'
		expect false "abbrev s : Nat := sorry $between"'theorem t : s = 7 := rfl'
		expect false 'abbrev s : Nat := 7 theorem t : s = 7 := rfl'
	done
	problem $'instance : LE V := sorry\n-- ⟨4242⟩\ndef f := 1\n'"$T" && expect false "$GOOD"
	problem "$INLINE" 4242 && expect false "$INLINE"
	statement=("${CASES[@]}")
	check open "$view" -o targets=t -o holes=find
	run -0 jq -s 'all(.plan.statement | tostring | test("4242"))' plans
	assert_output true
	CASES=("${statement[@]}")
	check open "$view" -o targets=t -o holes=find -o goal=statement
}

@test "under find and free, the candidate must fill each hole" {
	local holes
	for holes in find free; do
		problem "$KEYED$T"
		expect plan "abbrev s : Nat := 7 $GOOD"
		expect target_missing "$GOOD"
		expect banned:sorry "abbrev s : Nat := sorry $GOOD"
		problem "$INLINE" 7
		expect plan 'theorem t : answer((3) + 4) = 7 := rfl'
		expect banned:sorry 'theorem t : answer(sorry) = 7 := rfl'
		expect banned:by_elab 'theorem t : answer(by_elab x) = 7 := rfl'
		expect statement_mismatch 'theorem t : answer(8) = 8 := rfl'
		expect statement_mismatch 'theorem t : answer(7) = 7 ∨ id (7) = 7 := rfl'
		expect statement_mismatch 'theorem t : answer((7) = 7 := rfl'
		check strict '' -o holes=$holes
	done
}

@test "under given, an answer(sorry) that is left open gets the key, in secret" {
	problem "$INLINE" '3 + 4'
	expect '<theorem t : answer(( 3 + 4 )) = 7 := rfl>' 'theorem t : answer(sorry) = 7 := rfl'
	expect '<theorem t : answer(( 3 + 4 )) = 7 := by omega>' omega continuation
	expect 'theorem t : answer(7) = 7 := rfl' 'theorem t : answer(7) = 7 := rfl'
	check_steps strict -o holes=given
	run -0 jq -sc 'map(.plan | [.secret, .holes])' plans
	assert_output '[[true,"supplied"],[true,"supplied"],[false,"candidate"]]'
}

@test "under free, a comment is no key, and lines keep their numbers" {
	problem $'def f : Nat := sorry\n-- A remark.\ntheorem t : answer(sorry) =\n  f := sorry' 4242
	expect '[[1,1],[1,4]]' x
	check open '.plan.statement | map([.line, (.text | split("\n") | length)])' -o holes=free
	run -0 jq '.plan | tostring | test("4242")' plans
	assert_output false
	problem 'def solution : Nat := sorry' && expect target x
	check open "$ROLES" -o holes=free
}

@test "under free, a filling must be a program where the problem's is" {
	problem $'def a : Nat := sorry\nnoncomputable def b : Nat := sorry
noncomputable section\ndef c : Nat := sorry\nend\ninstance : LE V := sorry\n'"$T"
	expect '[true,null,null,null,null,true,null]' x
	check open '.plan.statement | map(.program)' -o holes=free
}

@test "a disproof stands for the target only where the goal allows it" {
	local denial='theorem t.disproof : ¬ True := x'
	problem $'namespace A\n'"$T"
	expect plan "$GOOD"
	expect plan "$denial"
	expect plan "namespace A $T $denial"
	expect banned:sorry "namespace A $T"
	expect banned:sorry 'theorem t.disproof : ¬ True := sorry'
	check relaxed '' -o goal=either
	expect plan "$denial"
	expect target_missing "$GOOD"
	check relaxed '' -o goal=disprove
	expect target_missing "$denial"
	check relaxed
	problem $'open Nat in\ntheorem t : True := by skip; sorry'
	expect "<open Nat in $T> | <section open Nat> | theorem t.disproof : ¬ type_of% @t := by simp | <end>" simp continuation
	problem $'section include a end include b c\ninclude d in '"$T"
	expect "<include d in $T> | <section> | omit b c in theorem t.disproof : ¬ type_of% @t := by simp | <end>" simp continuation
	check_steps strict -o goal=disprove
}

@test "goal=statement needs no candidate, and puts sorry wherever a proof breaks off" {
	problem $'theorem a : 1 = 1 :=by\ntheorem b : 1 = 1 := -- Why?\n'"$KEYED"$'theorem t : True :=\nby -- Here.\n'
	expect $'theorem a : 1 = 1 :=by sorry\ntheorem b : 1 = 1 := sorry -- Why?
abbrev s : Nat := sorry\n--\n\ntheorem t : True :=\nby sorry -- Here.\n' '' ignored
	check strict 'if .plan then .code else .reasons end' -o goal=statement
}

@test "with report, a sketch goes to Lean with its refusal, and nothing else that is refused" {
	expect '[true,["banned:sorry"]]' "$T"
	expect '[true,["banned:admit","banned:sorry"]]' "${BY}admit; sorry"
	expect '[true,null]' "$GOOD"
	expect '[false,null]' "${BY}run_tac x; sorry"
	expect '[false,null]' 'theorem t : 1 = 1 := sorry'
	check strict '[has("plan"), .plan.refusal.reasons]' -o report=true
}

@test "an answer(sorry) before a theorem's signature is no hole" {
	problem 'variable (h : answer(sorry)) in theorem t : p := id answer(sorry)' 7
	expect unsupported_statement x
	problem 'variable (h : answer(sorry)) in theorem t : answer(sorry) := sorry'
	expect unsupported_statement x
	check open '.reasons[0]' -o holes=free
}

@test "a problem that cannot be posed names its line and the option that would help" {
	problem $'\ndef f : Nat := sorry\n'"$T" && expect '2 holes=free' x
	problem $'\ndef f : Nat := sorry\n-- Find it.\n'"$T" && expect '2 holes=free' x
	problem $'\n'"$INLINE" && expect '2 holes=free' x
	problem "${INLINE/t :/u :}"$'\n'"$INLINE" 7 && expect '1 targets= holes=free' x
	problem $'\ndef f : Fin 2 :=\n  ⟨1, sorry⟩\n'"$T" && expect '3 targets=' x
	problem $'\nexample : answer(sorry) = 7 := sorry' 7 && expect '2 targets=' x
	problem $'\n'"$GOOD" && expect '2 targets=' x
	check open "$FAULT"
	problem "$KEYED$T" && expect '4 targets= holes=given' simp continuation
	problem $'instance : LE V := sorry\n-- ⟨f⟩\n'"$T" && expect '3 targets= holes=given' simp continuation
	check open "$FAULT" -o holes=find
	problem "$KEYED$T" && expect '4 holes=given' x
	problem "$L"$'\n'"$T" && expect '2 targets=' x
	problem $'\nexample : True := sorry' && expect '2 targets=' x && expect '2 targets=' simp continuation
	check open "$FAULT" -o holes=find -o goal=disprove
	problem "$L"$'\n'"$T" && expect '2 targets=' simp continuation
	problem $'\ndef l := 1\n'"$T" && expect '2 targets=' x
	problem $'\ndef l : Nat := sorry\n-- 7\n'"$T" && expect '2 targets= holes=free' x
	check open "$FAULT" -o targets=l,t
	problem $'\ndef l : Nat := sorry\n'"$T" 7 && expect '2 targets= holes=free' x
	check open "$FAULT" -o targets=l -o holes=find
	problem $'\ndef l : Nat := sorry\n'"$T" && expect '2 assume=' x
	check open "$FAULT" -o assume=l
	problem $'\n'"$T" && expect '2 targets= assume=' x
	check open "$FAULT" -o assume=t -o targets=t
}

@test "many names and many open answers take time in proportion" {
	{ seq -f 'axiom a%g:p' 40000 && seq -f 'theorem t%g:answer(sorry):=sorry' 7000; } >Problem.lean
	{ seq -f 'theorem t%g:answer((' 7000 && seq -f 'x x x x %.0f' 60000; } >Proof.lean
	ulimit -t 2
	lexgate -p open -o holes=free -o "targets=$(seq -s , -f t%g 7000)" --statement Problem.lean Proof.lean >plans
	run -0 grep -c '"plan":{' plans
}
