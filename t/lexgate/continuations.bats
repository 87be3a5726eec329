#!/usr/bin/env bats
# A continuation is joined to its statement, and proves the last target alone.
# shellcheck disable=SC2016

load ../helper
load gate

ENDINGS=(':= by sorry' $':= by\n  sorry' $':= by\n  sorry\n' ':= sorry' ':= by' $':= by\n' ':='
	':= by admit  ' ':= by sorry -- easy' ':= by -- go' $':= by\n/-- Doc. -/\ndef f := 1')

@test "every ending of a statement takes every beginning of a continuation" {
	local ending text steps=$'intro h\n  exact h'
	for ending in "${ENDINGS[@]}"; do
		problem "theorem t (p : Prop) : p → p $ending"
		for text in "$steps" " $steps" "  $steps" $'\n  '"$steps" $'by\n  '"$steps" " by $steps" \
			$'intro h\nexact h' ' fun h => h' $'  exact id\n    id' \
			$'have k : p → p := by\n    intro h\n    exact h\n  exact k'; do
			expect accept "$text" continuation
		done
		expect compile_error '  intro h' continuation
	done
	judge strict
}

@test "where a continuation can be read in two ways, the statement's ending chooses" {
	local head='theorem t (p : Prop) : p → p'
	problem "$head := by"$'\n' && expect accept $'· intro h\n  exact h' continuation
	problem "$head := by"$'\n  sorry' && expect accept $'· intro h\n    exact h' continuation
	problem "$head := sorry" && expect accept $' have k := @id p\n  k' continuation
	problem 'theorem t (p : Prop) (simp : p) : p :=' && expect accept ' simp' continuation
	problem $'theorem bound : 0 < 1 := by decide\ntheorem t : 0 < 1 :=' && expect accept ' bound' continuation
	problem $'macro "go" : tactic => `(tactic| assumption)\n'"$head := by"$'\n  sorry'
	expect accept $'intro h\n  go' continuation
	judge strict
}

@test "a proof that is begun is continued, unless another sorry is left in it" {
	local head=$'theorem t (p q : Prop) : p → q → p := by\n  intro h\n  '
	problem "${head}sorry"
	expect accept $'intro k\n  exact h' continuation
	expect accept $'  intro k\n  exact h' continuation
	problem "${head}have : q → p := by sorry"$'\n  sorry'
	expect accept $'  intro h k\n  exact h' continuation
	judge strict
}

@test "a continuation's only target is the last, and the problem's hash is the same" {
	local policy a='theorem a : A :=' e='example : E :=' i='instance : I :='
	problem "$a by"$'\n#eval a\n'"$e sorry $i by admit $PROBLEM"
	for policy in strict relaxed open; do
		expect "<$a by sorry> | <$e by sorry> | <$i by sorry> | ${GOOD/= /= by }" trivial continuation
		check_steps $policy
	done
	expect 'context context context context target' trivial continuation
	expect 'target context target target target' "$GOOD"
	expect 'context context context context target' trivial continuation
	check open '.plan.statement | map(.role) | join(" ")'
	run -0 jq -s 'map(.problem) | unique | length' plans
	assert_output 1
	expect banned:sorry sorry continuation
	expect banned:sorry "trivial theorem u : U := sorry" continuation
	expect compile_error "trivial $a x" continuation
	check strict
}

@test "rfl, match and open ... in are read by what they hold, however the statement ends" {
	local ending
	for ending in ':= by sorry' $':= by\n  sorry' ':= sorry' ':=' $':=\n  sorry'; do
		problem "theorem t (p : Prop) : p ↔ p $ending"
		expect accept rfl continuation
		expect accept $'  rfl\n' continuation
		expect accept 'open Nat in exact Iff.rfl' continuation
		expect accept $'  set_option maxRecDepth 99 in\n  Iff.rfl' continuation
		problem "theorem t (n : Nat) : n = n $ending"
		expect accept $'  match n with\n  | 0 => rfl\n  | k + 1 => simp' continuation
		expect accept $'  match n with\n  | 0 => rfl\n  | k + 1 => Eq.refl _' continuation
	done
	problem $'def P := 1 = 1\ntheorem t : P := sorry' && expect accept rfl continuation
	problem 'theorem t (p : Prop) (h : p ∧ p) : p :='
	expect accept ' match h with | ⟨first, _⟩ => first' continuation
	judge strict
}

@test "tactics on the line of the sorry are continued on several lines" {
	local text
	problem 'theorem t (p q : Prop) : p → q → p := by intro h; sorry'
	for text in 'intro k; exact h' $'intro k\n  exact h' $'intro k\nexact h' \
		$'\n    -- Now q.\n    intro k\n    exact h' "intro k$(printf '\n%41s' '')exact h"; do
		expect accept "$text" continuation
	done
	judge strict
}
