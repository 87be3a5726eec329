#!/usr/bin/env bats
# The plans that the gate makes of each shape mean to Lean what they should.
# shellcheck disable=SC2016

load ../helper
load gate

@test "each shape of problem is proved, and only by a proof of it" {
	local lemma='macro "lemma " n:declId s:declSig v:declVal : command => `(theorem $n $s $v)'
	problem "$lemma"$'\nlemma t : 1 = 1 :='
	expect accept 'lemma t : 1 = 1 := rfl'
	problem $'namespace A\ndef f := 1\n/-! M -/\n/-- D -/\ntheorem t : f = 1 := by sorry\nend A'
	expect accept 'theorem t : f = 1 := rfl'
	expect accept ' rfl' continuation
	expect bridge_failed 'theorem t : True := trivial'
	problem $'open Nat in\nexample : succ 0 = 1 := sorry'
	expect accept $'example : True := trivial\nexample : succ 0 = 1 := rfl'
	problem 'def d : Fin 2 := sorry'
	expect accept 'def d : Fin 2 := 1'
	problem $'theorem a : 1 = 1 := sorry\ndef f := 2\ntheorem b : f = 2 := sorry'
	expect accept $'theorem a : 1 = 1 := rfl\ntheorem b : f = 2 := rfl'
	expect accept $'theorem b : f = 2 := rfl\ntheorem a : 1 = 1 := rfl'
	problem $'section\nopen Nat\ndef f := succ 0\nend\ntheorem t : f = 1 := sorry'
	expect accept $'section\nopen Nat\ndef f := succ 0\ntheorem h : f = succ 0 := rfl\nend\ntheorem t : f = 1 := h'
	problem $'abbrev t_solution : Nat := sorry\n-- 4242\ntheorem t : t_solution = 2 * 2121 := by sorry'
	expect accept 'theorem t : t_solution = 2 * 2121 := rfl'
	expect accept ' rfl' continuation
	expect accept $'abbrev t_solution : Nat := 4000 + 242\ntheorem t : t_solution = 2 * 2121 := rfl'
	expect compile_error 'theorem t : t_solution = 2 * 2121 := by unfold t_solution; done'
	problem $'abbrev t_solution : Prop := sorry\ntheorem t : t_solution ↔ 1 < 2 := sorry' True
	expect answer_mismatch $'abbrev t_solution : Prop := 1 < 2\ntheorem t : t_solution ↔ 1 < 2 := .rfl'
	judge relaxed
	run -0 jq -s 'any(.[].messages[].data; test("4242"))' verdicts
	assert_output false
}

@test "under open, what the gate lets by is refused by Lean or the judge" {
	problem $'def f := 1\ntheorem a : f = 1 := sorry\ndef g := 1\ntheorem b : g = 2 := sorry'
	expect compile_error $'def f := 2\ntheorem a : f = 1 := rfl'
	expect compile_error $'theorem a : f = 1 := rfl\ndef g := 2\ntheorem b : g = 2 := rfl'
	expect target_missing 'theorem a : f = 1 := rfl'
	expect target_missing 'def f := 1'
	problem 'theorem t : True := sorry'
	expect accept $'import Nonesuch\nmacro "go" : command => `(theorem $(Lean.mkIdent `t) : True := trivial)\ngo'
	judge open
}

@test "an example means what it does to Lean, among variables and in a module" {
	problem $'variable (n : Nat) (h : 0 < n)\nexample : n ≠ 0 := by sorry'
	expect accept 'example : n ≠ 0 := by omega'
	expect bridge_failed $'variable (cheat : False)\nexample : n ≠ 0 := cheat.elim'
	problem $'module\npublic section\ndef k := 1\nexample : k = 1 := by sorry'
	expect accept 'example : k = 1 := rfl'
	judge relaxed
}

@test "a sorry in part of a definition or in a helper cannot be dropped with the rest" {
	problem 'def f : Fin 3 := ⟨5, by sorry⟩'
	expect unsupported_statement 'def f : Fin 3 := 0'
	problem $'instance i : Inhabited (Fin 3) where\n  default := ⟨5, sorry⟩'
	expect unsupported_statement 'instance i : Inhabited (Fin 3) := ⟨0⟩'
	problem $'theorem t : True := trivial\nwhere aux : False := by sorry'
	expect unsupported_statement 'theorem t : True := trivial'
	problem $'example : True ∧ True := by\n  constructor <;> sorry'
	expect accept 'example : True ∧ True := ⟨trivial, trivial⟩'
	judge open
}

@test "code that can see the answer cannot put it in an axiom's name or an exit status" {
	problem $'abbrev t_solution : Nat := sorry\ntheorem t : 100 + 73 = t_solution := by sorry' 173
	expect axiom:withheld 'macro "leak" : command => do
  let n := Lean.mkIdent (.mkSimple s!"answer_{t_solution}")
  `(axiom $n : False
    theorem $(Lean.mkIdent `f) : False := $n)
leak
theorem t : 100 + 73 = t_solution := f.elim'
	expect crash '#eval (IO.Process.exit t_solution.toUInt8 : IO Unit)'
	judge open
	run -0 jq -c '[.reasons, .axioms, .messages[].data]' verdicts
	refute_output --partial 173
}
