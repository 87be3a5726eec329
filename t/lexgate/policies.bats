#!/usr/bin/env bats
# What each policy refuses, what it says, and policies of a user's own.
# shellcheck disable=SC2016

load ../helper
load gate

HEADER=$'import Std\nset_option maxHeartbeats 0\nopen Nat\ndef f := 1\n'

@test "strict and relaxed ban what leaves a proof out or runs code" {
	local policy word
	for policy in strict relaxed; do
		for word in sorry admit sorryAx native_decide bv_decide unsafe \
			run_tac by_elab include_str dbg_trace idbg unsafeIO; do
			expect "banned:$word" "$BY$word x"
		done
		for word in axiom opaque macro macro_rules elab syntax notation \
			notation3 infix infixl prefix binder_predicate run_cmd \
			run_meta initialize export inductive structure class simproc \
			unif_hint unlock_limits '#eval' '#exit' '#guard_msgs' '#print'; do
			expect "banned:$word" "$GOOD"$'\n'"$word x"
		done
		expect banned:+native "$BY"'decide +native'
		expect banned:+native "$BY"'decide (config := { native := true })'
		expect banned:reserved-name "$BY"'exact _proofgate.answer'
		expect banned:reserved-name "$BY"'exact «_example».n1'
		check $policy
	done
}

@test "relaxed allows the helpers and searches that strict bans" {
	local word
	for word in def abbrev instance namespace section variable '#check'; do
		expect "banned:$word" "$word x"$'\n'"$GOOD"
	done
	expect 'banned:attribute banned:local' "attribute [local simp] f $GOOD"
	expect 'banned:exact?' "${BY}exact?"
	expect 'banned:apply?' "${BY}apply?"
	expect 'banned:#print' "$GOOD"$'\n#print axioms t'
	check strict
	lexgate -p relaxed listed >plans
	run -0 jq -sc 'map(has("plan")) | unique' plans
	assert_output '[true]'
}

@test "a ban holds however the name is spelt" {
	local name
	for name in '«sorryAx»' _root_.sorryAx '«_root_».«sorryAx»' 'sorryAx.{0}'; do
		expect banned:sorryAx "${BY}exact $name _"
	done
	expect banned:Lean "${BY}exact _root_.«Lean».ofReduceBool"
	expect banned:IO "${BY}exact «IO».println"
	expect banned:Lean "open Nat Lean in $GOOD"
	expect banned:set_option "set_option «debug».skipKernelTC true in $GOOD"
	expect banned:set_option "set_option «pp.x» true in $GOOD"
	expect banned:csimp "@[«csimp»] theorem h : a = b := rfl $GOOD"
	check relaxed
}

@test "relaxed allows Lean's namespaces of lemmas, and no others" {
	expect banned:Lean "${BY}exact Lean.Omega.Int.add_congr"
	check strict
	expect plan "${BY}exact Lean.Omega.Int.add_congr Lean.Order.x"
	expect plan "open Lean.Grind in $GOOD"
	expect banned:Lean "${BY}exact Lean.Omegas.x"
	expect banned:Lean "${BY}exact Lean.Elab.Omega.x"
	check relaxed
}

@test "options are allowed by name, and maxRecDepth up to a limit" {
	local depth
	expect plan "set_option maxHeartbeats 0 in $GOOD"
	expect plan "${BY}set_option maxRecDepth 16_384 in trivial"
	expect plan "set_option maxRecDepth 0x4000 in $GOOD"
	for depth in 16385 0x4001 0b100000000000001 0 18446744073709551617; do
		expect banned:set_option "set_option maxRecDepth $depth in $GOOD"
	done
	expect banned:set_option "${BY}set_option pp.all true in trivial"
	check strict
	expect plan "set_option maxRecDepth 100000 set_option pp.all true $GOOD"
	expect plan "set_option tactic.hygienic false set_option linter.a false $GOOD"
	expect banned:set_option "set_option maxRecDepth 100001 $GOOD"
	expect banned:set_option "set_option debug.skipKernelTC true in $GOOD"
	check relaxed
}

@test "attributes are allowed by name" {
	local helper=$' theorem h : 1 = 1 := rfl\n'$GOOD
	expect plan "@[simp, grind =]$helper"
	expect plan "@[aesop unsafe 50% apply (rule_sets := [A, B])]$helper"
	expect banned:implemented_by "@[simp, implemented_by g]$helper"
	expect banned:app_unexpander "@[scoped app_unexpander f]$helper"
	expect banned:init "@[to_additive (attr := simp, init)]$helper"
	expect banned:tactic "attribute [reducible, local tactic k] f $GOOD"
	check relaxed
}

@test "bans skip the text that the problem supplies" {
	local header=$'open Lean\naxiom a : Nat\nmacro "m" : term => `(1)\n'
	local target='set_option pp.all true in @[simp] private theorem t (x : IO Nat) : s!"{m}" = ""'
	problem "$header$target := sorry"
	expect plan "$header$target := rfl"
	expect banned:IO "$header$target := (x : IO Nat)"
	expect banned:axiom "$header$target := rfl"$'\naxiom b : Nat'
	check strict
}

@test "strict wants the header token for token" {
	problem "$HEADER$PROBLEM"
	expect plan "$HEADER$GOOD"
	expect plan $'/-! Hi -/ import  Std set_option maxHeartbeats\n 0 open Nat /-- f -/ def f:=1 '"$GOOD"
	expect header_mismatch "$GOOD"
	expect header_mismatch "${HEADER/Nat/Int}$GOOD"
	expect header_mismatch "${HEADER}open List"$'\n'"$GOOD"
	expect header_mismatch "$HEADER  + 1"$'\n'"$GOOD"
	expect header_mismatch $'import Std\nopen Nat\nset_option maxHeartbeats 0\ndef f := 1\n'"$GOOD"
	expect header_mismatch "$HEADER$GOOD"$'\nimport Lean'
	check strict
}

@test "relaxed lets the header be left out, reordered or opened further" {
	problem "$HEADER$PROBLEM"
	expect plan "$GOOD"
	expect plan $'def f := 1\nopen List\nopen Nat\nimport Std\n'"$GOOD"
	expect header_mismatch "${HEADER/1/2}$GOOD"
	expect header_mismatch $'import Lean\n'"$GOOD"
	expect header_mismatch $'module\n'"$GOOD"
	check relaxed
}

@test "strict wants the signature token for token" {
	problem 'theorem t (n : Nat) : let k := "a b"; f (x := n) = k := by sorry'
	expect plan 'lemma t (n:Nat) : /- c -/ let k:="a b"; f (x:=n)=k := rfl'
	expect statement_mismatch 'theorem t (n : Nat) : let k := "a  b"; f (x := n) = k := rfl'
	expect statement_mismatch 'theorem t (n : Nat) : let k := "a b"; f (x := 0) = k := rfl'
	expect statement_mismatch $'theorem t (n : Nat) : let k := "a b"; f (x := n) = k\n  ∨ True := h'
	expect statement_mismatch 'theorem t (n : Nat) : let k := "a b"'
	check strict
	expect plan 'theorem t : True := trivial'
	check relaxed
}

@test "the target is declared once, and plainly" {
	local policy
	for policy in strict relaxed; do
		expect target_missing 'theorem u : True := trivial'
		expect target_missing "-- $GOOD"$'\nexample : True := trivial'
		expect target_modifier "private $GOOD"
		expect target_modifier "protected $GOOD"
		expect target_modifier "open Nat in @[simp] $GOOD"
		expect compile_error "$GOOD $GOOD"
		expect parse_error "Here is my proof: $GOOD"
		expect plan "/-- Doc. -/ nonrec theorem _root_.«t» : True := trivial"
		check $policy
	done
}

@test "open refuses nothing, and leaves a changed definition for Lean to refuse" {
	problem "$HEADER$PROBLEM"
	expect 'def f := 2 axiom t : False' $'prelude import Lean\ndef f := 2\naxiom t : False'
	expect 'no Lean "at all' 'no Lean "at all'
	expect "private $GOOD #exit" "$HEADER"$'private '"$GOOD"$'\n#exit'
	check_steps open
}

@test "no bad case is an error, and no good one is refused" {
	local policy
	for policy in strict relaxed open; do
		run -0 lexgate -p $policy "$TOP/t/cases/bad.jsonl"
		lexgate -p $policy "$TOP/t/cases/good.jsonl" >plans
		run -0 jq -sc 'map(.plan.runs_code) | unique' plans
		assert_output '[false]'
	done
	lexgate "$TOP/t/cases/policy.jsonl" >plans
	run -0 jq -sc 'map(.verdict) | unique' plans
	assert_output '["reject"]'
}

@test "a refusal says where, why, and which policy would allow it" {
	problem $'open Nat\ntheorem t (α : Type) : α = α := sorry'
	local begun=$'open Nat\ntheorem t (α : Type) : α = α := by\n  '
	expect '1:5-1:8 the header differs from the problem'\''s: found `Int`, expected `Nat`; the relaxed policy would allow it' \
		"${begun/Nat/Int}rfl"
	expect '2:25-2:26 the signature differs from the problem'\''s: found `≍`, expected `=`; the relaxed policy would allow it' \
		"${begun/α = /α ≍ }rfl"
	expect '3:2-3:9 `run_tac` is banned by the strict policy; the open policy would allow it' \
		"${begun}run_tac x"
	expect '3:2-3:7 `sorry` is banned by the strict policy' "${begun}sorry"
	check_messages strict
}

@test "whatever could run code or watch Lean is flagged under open" {
	local code
	for code in 'run_tac x' 'exact by_elab x' 'native_decide' 'decide +native' \
		'simp (maxSteps := unsafeBaseIO x)' 'exact unsafe x' 'exact «IO».x' \
		'exact Lean.Elab.x' 'set_option debug.skipKernelTC true in rfl' \
		'say "{x}"' 'rfl #mystery' 'plausible' 'exact (.run_cmd x)'; do
		expect true "$BY$code"
	done
	for code in '#eval 1' '#guard_msgs in' 'set_option warningAsError true' \
		'notation "x" => 1' '@[init] def x := 1' 'simproc s (f _) := x' \
		'open Nat'$'\n''mystery x'; do
		expect true "$code"$'\n'"$GOOD"
	done
	check open .plan.runs_code
	problem $'set_option doc.verso true\n'"$PROBLEM"
	expect true "$GOOD"
	check open .plan.runs_code
}

@test "ordinary proofs are not flagged as running code" {
	problem $'macro "m" : term => `(1)\n'"$PROBLEM"
	expect false "${BY}first | exact? | decide +kernel | stop | nlinarith [sq_nonneg x]"
	expect false "${BY}open Classical in exact Lean.Omega.x \"a\" 'b'"
	expect false $'macro "m" : term => `(1)\nset_option maxRecDepth 999999\n'"$GOOD"
	expect false "@[simp] def g := 1 inductive I | a $GOOD"$'\n#print axioms t'
	check open .plan.runs_code
}

@test "a user's policy changes single settings" {
	printf '%s\n' '# Mine.' 'base strict' 'signature defeq' 'allow def' >first
	printf '%s\n' 'base ./first' 'ban simp Classical.*' 'allow Classical.em #mine' \
		'option autoImplicit' 'attribute my_simp' 'meta-scan no' >mine
	expect plan 'def g := 1 theorem t : (True) := Classical.em'
	expect plan "set_option autoImplicit true in @[my_simp] def g := 1 $GOOD"$'\n#mine'
	expect banned:abbrev "abbrev g := 1 $GOOD"
	expect banned:simp "${BY}simp"
	expect banned:Classical "${BY}exact Classical.choice"
	check ./mine
	run -0 jq -r 'select(.id | startswith("def")) |
		"\(.policy) \(.policy_path) \(.plan.meta_scan)"' plans
	assert_output "mine $(pwd -P)/mine false"
}

@test "a policy's hash follows its settings and not its comments" {
	job 1 "$PROBLEM" "$GOOD" >listed
	printf '# Same.\nbase strict\n' >same
	printf 'base strict\nallow def\n' >other
	hash_of() { lexgate -p "$1" listed | jq -r .policy_hash; }
	assert_equal "$(hash_of ./same)" "$(hash_of strict)"
	assert_not_equal "$(hash_of ./other)" "$(hash_of strict)"
}

@test "a faulty policy is refused with its line and the remedy" {
	refused() {
		printf '%b' "$1" >bad
		run -100 lexgate -p ./bad /dev/null
		assert_output --partial "$2"
	}
	refused 'base strict\nheader lax\n' 'bad:2: header: must be exact, loose or any'
	refused 'base strict\nbans def\n' 'bad:2: bans: unknown setting'
	refused 'base strict\nban def # no\n' 'a comment needs a line of its own'
	refused 'base strict\nban Lean*\n' 'as in Lean.*'
	refused 'base strict\noption maxRecDepth many\n' 'must be a positive number'
	refused 'allow def\n' 'begin with the line "base strict"'
	refused 'allow def\nbase strict\n' 'must come before every other setting'
	refused 'base ./bad\n' 'in a circle'
	run -100 lexgate -p nonesuch /dev/null
	assert_output --partial 'name strict, relaxed, open or a file'
}

@test "relaxed allows the options that only bound a search or bind no name" {
	local option
	for option in 'synthInstance.maxHeartbeats 40000' 'synthInstance.maxSize 512' \
		'exponentiation.threshold 1024' 'autoImplicit false' 'relaxedAutoImplicit false'; do
		expect plan "set_option $option in $GOOD"
		expect plan "set_option $option $GOOD"
	done
	expect banned:set_option "set_option autoImplicit true in $GOOD"
	check relaxed
}

@test "relaxed allows an import that the problem's cover, and loads none" {
	local module target=$PROBLEM
	covers() {
		problem "$1 $target"
		for module in $2; do expect "$GOOD" "$1 import $module $GOOD"; done
		check_steps relaxed
		for module in $3; do expect header_mismatch "import $module $GOOD"; done
		expect header_mismatch "import all Init $GOOD"
		check relaxed
	}
	covers '' 'Init Init.Data.List.Basic' 'Std Initial'
	covers 'import Std' 'Std Std.Data.HashMap' 'Lean Stdlib Mathlib'
	covers 'import Std.Data' Std.Data.HashMap 'Std Std.Time'
	covers 'import Lean' 'Std Lean.Elab.Tactic' Aesop
	covers 'import Mathlib' 'Mathlib.Tactic Aesop Batteries.Data.List Lean' 'Archive Lake'
	expect header_mismatch "import Mathlib import Aesop $GOOD"
	check strict
}

@test "Aesop's phase unsafe is not Lean's keyword" {
	local rule helper=$' theorem h : 1 = 1 := rfl\n'$GOOD
	for rule in '(add safe f, unsafe 50% g)' '(add 50% unsafe g)' \
		'(config := {}) (add safe f) (add [safe cases, unsafe 5% apply] g)'; do
		expect plan "${BY}aesop $rule"
		expect plan "${BY}exact (by aesop? $rule)"
	done
	expect plan "@[simp, aesop unsafe 50%]$helper"
	expect plan "@[aesop [safe cases, unsafe 50% apply]]$helper"
	expect plan "attribute [local aesop 50% unsafe] f $GOOD"
	check relaxed
	expect banned:unsafe "${BY}aesop (add safe (unsafe f))"
	expect banned:unsafe "${BY}aesop (config := unsafe c)"
	expect banned:unsafe "${BY}aesop; exact (add unsafe f)"
	expect banned:unsafe "@[aesop safe] unsafe def f := 1 $GOOD"
	check relaxed
}

@test "a policy file cannot pass for a shipped one" {
	job 1 "$PROBLEM" "$GOOD" >listed
	name_of() { lexgate -p "$1" listed | jq -r .policy; }
	echo 'base open' >strict
	ln -s strict link
	assert_equal "$(name_of ./strict) $(name_of ./link) $(name_of strict)" './strict ./strict strict'
	echo 'base open' >open
	assert_equal "$(name_of ./open)" open
}

@test "a variable with a tactic's name hides no keyword from the bans" {
	local before
	for before in exact obtain lemma '(x).then' 'x |>.at' '`fun'; do
		expect banned:coinductive "theorem a : A := $before coinductive C : Prop $GOOD"
		expect banned:set_library_suggestions "theorem a : A := $before"$'\n set_library_suggestions f\n'"$GOOD"
	done
	expect banned:unsafe "${BY}exact aesop (add <| unsafe f)"
	expect banned:unsafe "${BY}exact aesop (add fun _ => unsafe f)"
	check strict
	expect true "${BY}exact aesop (add f, unsafe g)"
	expect false "${BY}aesop (add unsafe g)"
	check open .plan.runs_code
}
