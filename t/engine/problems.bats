# What the judge makes of a problem: its holes, its checks, its axioms and
# what a module hides.  Each job goes through both engines.

load judged

# filled ID STATEMENT PROOF...: a job whose code is the statement, with each
# "sorry" replaced in turn.
filled() {
	local code=$2 proof
	for proof in "${@:3}"; do
		code=${code/sorry/"$proof"}
	done
	job "$1" "$2" "$code"
}

@test "every fault that was found in use has its right verdict" {
	as_labelled "$TOP/t/fixtures/faults.jsonl"
}

@test "a sorried value that a statement depends on is a hole, by whatever way it does" {
	local v=$'structure V where x : Nat\ninstance : LE V := sorry\n'
	local t='theorem t (a b : V) : a ≤ b := sorry' any='⟨fun _ _ => True⟩'
	run -0 judged open < <(
		filled direct "$v$t" "$any" trivial
		filled indirect "$v"$'def P (a : V) := a ≤ a\ntheorem t (a : V) : P a := sorry' "$any" trivial
		filled unrelated "$v"'theorem t (a : V) : a = a := sorry' "$any" rfl
		filled decision $'def P (n : Nat) := n = 0\ninstance : DecidablePred P := sorry\ntheorem t : decide (P 0) = true := sorry' \
			'fun n => Nat.decEq n 0' 'decide_eq_true rfl'
		filled keyed-right "$v"$'-- ⟨fun _ _ => True⟩\n'"$t" "$any" trivial
		filled keyed-wrong "$v"$'-- ⟨fun a b => a.x ≤ b.x⟩\n'"$t" "$any" trivial
		filled remark $'instance : Nonempty Nat := sorry\n-- easy\ntheorem t : 1 = 1 := sorry' '⟨0⟩' rfl
	)
	assert_output 'direct error reference_invalid
indirect error reference_invalid
unrelated accept
decision accept
keyed-right accept
keyed-wrong reject answer_mismatch
remark accept'
	run said indirect
	assert_output --partial 'the statement of t depends on instLEV'
}

@test "a statement that rests on an axiom or a sorry is the problem's fault, and the message names it" {
	run -0 judged open < <(
		filled deep $'axiom f : Nat\nnoncomputable def g := f + 1\nstructure S where h : g = g\ntheorem t (s : S) : True := sorry' trivial
		filled native $'def k : Fin 9 := ⟨7, by native_decide⟩\ntheorem t : k = k := sorry' rfl
		filled later $'theorem s : True := sorry\naxiom f : Nat\ntheorem t : f = f := sorry' trivial rfl
		filled unused $'axiom f : Nat\ntheorem t : 1 = 1 := sorry' rfl
		filled proof-only $'axiom f : 1 = 2\ntheorem t : 1 = 2 := sorry' f
		filled on-a-target $'theorem s : 1 < 2 := sorry\ntheorem t : (⟨1, s⟩ : Fin 2).val = 1 := sorry' 'by decide' rfl
	)
	assert_output 'deep error reference_invalid
native error reference_invalid
later error reference_invalid
unused accept
proof-only reject axiom:f
on-a-target accept'
	run said deep
	assert_output --partial 'the statement of t rests on the axiom f'
}

@test "a check that waits for a target leaves the problem valid, and a broken one does not" {
	local f=$'def f (n : Nat) : Nat := sorry\n' t=$'theorem t : 1 = 1 := sorry\n'
	run -0 judged < <(
		filled eval "$f#eval f 1" 'n + 1'
		filled example "$f"'example : f 1 = 2 := rfl' 'n + 1'
		filled through "$f"$'def g := f 1\ntheorem check : g = 2 := by simp [g, f]' 'n + 1'
		filled failing "$f#guard f 1 == 2" 'n + 5'
		filled between "$t"$'/-- info: \'t\' does not depend on any axioms -/\n#guard_msgs in\n#print axioms t\ntheorem u : 2 = 2 := sorry' rfl rfl
		filled false "$t#guard 1 == 2" rfl
		filled instance $'structure V where x : Nat\ninstance : Add V := sorry\nexample : (V.mk 1 + V.mk 2).x = 3 := rfl' '⟨fun a b => ⟨a.x + b.x⟩⟩'
		filled notation "$f"$'prefix:max "√" => f\n#guard √1 == 2' 'n + 1'
		filled drifted "$t"$'theorem u : 2 = 2 := by rw [Nat.nowhere]; exact t\ntheorem v : 3 = 3 := sorry' rfl rfl
		filled no-check "$f"'attribute [local simp] Old.f' n
		filled exited "$t"$'#exit\ntheorem u : 2 = 2 := sorry' rfl rfl
		filled unreadable "$f#guard f 1 ==" n
	)
	assert_output 'eval accept
example accept
through accept
failing reject compile_error
between accept
false error reference_invalid
instance accept
notation accept
drifted error reference_invalid
no-check error reference_invalid
exited error reference_invalid
unreadable error reference_invalid'
}

@test "the problem's own sorry between targets counts only against a proof that rests on it" {
	local problem=$'theorem s : True := sorry\nopaque k : Fin 1 := sorry\ntheorem t : Nonempty (Fin 1) := sorry'
	run -0 judged < <(
		filled apart "$problem" trivial SORRY '⟨0⟩' | sed s/SORRY/sorry/
		filled leaning "$problem" trivial SORRY '⟨k⟩' | sed s/SORRY/sorry/
	)
	assert_output $'apart accept\nleaning reject sorry'
}

@test "a module's problem sees only what lean shows it" {
	local clash=$'module\nimport Std.Data.HashMap.Basic\n'
	run -0 judged open < <(
		filled header $'module\npublic section\ntheorem h (n : Nat) : 0 + n = n := Nat.zero_add n\nstructure S where n : Nat\ntheorem t (s : S) : 0 + s.n = s.n := sorry' 'h s.n'
		filled axiom $'module\naxiom a : False\ntheorem h : False := a\ntheorem t : False := sorry' h
		filled hidden "$clash"'theorem t : @Fin.or_val = @Fin.or_val := sorry' rfl
		filled shown "${clash#module}"'theorem t : @Fin.or_val = @Fin.or_val := sorry' rfl
		filled all $'module\nimport all Init.System.IO\ntheorem t (e : IO.Error) : e.toString = e.toString := sorry' '(rfl)'
		filled clash "$clash"$'public inductive Fin.or_val | a\npublic theorem Fin.xor_val (x : Fin.or_val) : x = .a := sorry' rfl
	)
	assert_output $'header accept\naxiom reject axiom:_private._stdin.0.a\nhidden error reference_invalid\nshown accept\nall accept\nclash accept'
}

@test "an example has the variables that are put before it with in" {
	run -0 judged < <(
		filled variable $'variable (n : Nat) (h : 3 < n) in\nexample : n ≠ 0 := sorry' 'by omega'
		filled include $'variable (n : Nat) (h : 3 < n)\nopen Nat in\ninclude h in\nexample : succ n ≠ 1 := sorry' 'by omega'
	)
	assert_output $'variable accept\ninclude accept'
}

@test "a helper may lend its match to a type of the problem" {
	local rest=$'def g : Nat → Nat | 0 => 1 | _ + 1 => 2\ninductive Y : Nat → Prop | y (x) : Y (match x with | 0 => 1 | _ + 1 => 2)\ntheorem b : Y 1 := '
	run -0 judged open < <(job lent $'theorem a : True := sorry\n'"${rest}sorry" \
		$'def h : Nat → Nat | 0 => 5 | _ + 1 => 6\ntheorem a : True := trivial\n'"${rest}Y.y 0")
	assert_output 'lent accept'
}

@test "a failed bridge shows both statements, unless the problem has an answer" {
	run -0 judged open < <(
		job weaker 'theorem t (a b : Nat) : a ≤ a + b := sorry' 'theorem t (a b : Nat) : a ≤ a := Nat.le_refl a'
		job numerals 'theorem t : (2 : Int) - 3 = 0 := sorry' 'theorem t : 2 - 3 = 0 := rfl'
		job secret $'abbrev t_solution : Nat := sorry\n-- 4\ntheorem t : t_solution = 5 := sorry' \
			$'abbrev t_solution : Nat := 4\ntheorem t : t_solution = 4 := rfl'
	)
	run said weaker
	assert_line 'problem: ∀ (a b : Nat), a ≤ a + b'
	assert_line 'proved:  ∀ (a b : Nat), a ≤ a'
	run said numerals
	assert_line --regexp '^problem: .*Int'
	run said secret
	assert_output "t does not prove the problem's statement"
}

@test "an answer that came from a comment is said to have" {
	run -0 judged < <(filled remark $'abbrev t_solution : Nat := sorry\n-- find this\ntheorem t : t_solution = 5 := sorry' 5 rfl)
	assert_output 'remark error reference_invalid'
	run said remark
	assert_output --partial 'comment on the line after the hole was taken as the answer'
	refute_output --partial find
}

@test "a proof that needs a solver is told why it cannot have one" {
	run -0 judged open < <(filled solver $'import Std.Tactic.BVDecide\ntheorem t (x y : BitVec 4) : x * y = y * x + (x &&& ~~~x &&& y) ∨ x < y ∨ y ≤ x := sorry' 'by bv_decide')
	assert_output 'solver reject compile_error'
	run said solver
	assert_output --partial 'cannot start a program'
}

@test "a theorem that Lean drops without a word is not a proof" {
	run -0 outcomes < <(jq -nc '{id: "dropped", proof: "macro_rules | `(theorem main : False := by assumption) => `(section end)
theorem helper : True := trivial
theorem main : False := by assumption"}' | lexgate -p open --self-stated | broker -j1 2>/dev/null)
	assert_output 'dropped reject compile_error'
}
