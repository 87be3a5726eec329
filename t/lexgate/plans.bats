#!/usr/bin/env bats
# The shapes of problems and candidates, and the plans that are made of them.
# shellcheck disable=SC2016

load ../helper
load gate

HOLE=$'abbrev t_solution : Nat := sorry\n'
ASKS='theorem t : t_solution = 2 * 21'

@test "every ending of a statement gives one target and one problem hash" {
	local ending
	for ending in ':= by sorry' ':= sorry' ':= by' ':=' $':= by\n  sorry\n' \
		':=by sorry -- todo' $':= by\n  have h : 1 = 1 := by sorry' \
		':= by intro; sorry; done' $'\n  | 0 => sorry' 'where a := sorry'; do
		problem "theorem t : let k := 1; |k| = f (x := k) $ending"
		expect 'target: theorem t : let k := 1; |k| = f (x := k) := by sorry' "$GOOD"
	done
	check_pieces open
	run -0 jq -s 'map(.problem) | unique | length' plans
	assert_output 1
}

@test "the problem hash follows tokens, and the answer only where it is read" {
	problem 'theorem t : a+b = "x y" := sorry' && expect plan "$GOOD"
	problem '/-- Doc. -/ theorem t : a + b = "x y" := sorry' 7 && expect plan "$GOOD"
	problem 'theorem t : a + b = "x  y" := sorry' && expect plan "$GOOD"
	problem "$HOLE$ASKS := sorry" '6*7' && expect plan "$GOOD"
	problem "$HOLE$ASKS := sorry" 42 && expect plan "$GOOD"
	problem "$HOLE-- 6 * 7"$'\n'"$ASKS := sorry" && expect plan "$GOOD"
	check open
	run -0 jq -sc 'map(.problem) as $all | $all | map(. as $p | $all | index($p))' plans
	assert_output '[0,0,2,3,4,3]'
}

@test "imports are made canonical, and the header stops before the target's doc" {
	problem $'module -- m\npublic  import Std /- c -/ import all A.«b c»\n/-! M -/\n/-- D -/\n'"$PROBLEM"
	expect '["module\npublic import Std\nimport all A.«b c»\n",true,"/-! M -/","\n/-- D -/\ntheorem t : True := by sorry"]' "$GOOD"
	check open '.plan | [.imports, .module, .header[-8:], .statement[0].text]'
}

@test "a statement that cannot be judged is an error, whatever the candidate" {
	local statement
	for statement in '' 'def f := 1' "$GOOD" 'theorem t : True' "prelude $PROBLEM" \
		"$HOLE$ASKS := sorry" "$HOLE"$'\n-- 42\n'"$ASKS := sorry" "$HOLE-- 42" \
		$'def f : Nat := sorry\n'"$PROBLEM" 'theorem t : answer(sorry) = 1 := sorry' \
		$'def f : Fin 2 := ⟨1, sorry⟩\n'"$PROBLEM" "mutual $PROBLEM end"; do
		problem "-- p"$'\n'"$statement"
		expect unsupported_statement "$GOOD"
		expect unsupported_statement 'no fence' completion
	done
	problem "$PROBLEM /- open"
	expect reference_invalid "$GOOD"
	check open
}

@test "the repeated header is blanked, and the rest keeps its place" {
	local header=$'import Std\nopen Nat\n/-- f -/\ndef f := 1\n  deriving Repr\n'
	problem "$header$PROBLEM"
	expect "$GOOD" "$header$GOOD"
	expect "$GOOD" "$GOOD"
	expect "lemma h : p := q | $GOOD" $'lemma h : p := q\n'"$header$GOOD"
	expect "open List $GOOD" "${header}open List"$'\n'"$GOOD"
	check_steps relaxed
}

@test "commands are found however they are indented, and not within proofs" {
	local body=$'by\n    open Nat in\n    set_option maxRecDepth 99 in\n    trivial'
	problem $'open Nat\nexample : True := sorry'
	expect 'lemma h : True := by open Nat in set_option maxRecDepth 99 in trivial | !example : True := h' \
		$'  open Nat\n  lemma h : True := '"$body"$'\n  example : True := h'
	expect '!example : True := go where /-- d -/ @[simp] go := trivial' \
		$'open Nat\nexample : True := go\nwhere\n/-- d -/\n@[simp] go := trivial'
	check_steps strict
}

@test "a keyword in a quotation or an attribute begins no command" {
	local header=$'macro "m" : command => `(\ntheorem u : True := sorry)\nattribute [local instance] f\nderiving instance Repr for T\nclass inductive C | c\n'
	problem "$header$PROBLEM"
	expect "$GOOD" "$header$GOOD"
	check_steps strict
}

@test "a scope that the header closed is opened again for a helper" {
	local header=$'namespace A\nopen Nat\ndef f := 1\nend A\nnamespace B\n'
	problem "$header$PROBLEM"
	expect "$GOOD" "$header$GOOD"
	expect "namespace A open Nat | lemma h : p := q end A | $GOOD" \
		"${header/end/lemma h : p := q$'\n'end}$GOOD"
	check_steps relaxed
}

@test "a target is found in its namespace, beside a helper of the same name" {
	problem $'namespace A.B\n'"$PROBLEM"$'\nend A.B'
	expect plan $'namespace A.B\n'"$GOOD"$'\nend A.B'
	expect plan $'namespace A.B\n'"$GOOD"
	check strict
	expect plan "$GOOD"
	expect plan $'namespace X\nprivate '"$GOOD"$'\nend X\n'"$GOOD"
	expect target_modifier $'namespace X\n'"$GOOD"$'\nend X\nprivate '"$GOOD"
	check relaxed
}

@test "a lemma, def, instance or example may be the target" {
	local head
	for head in 'lemma t' 'noncomputable def t' 'instance t' instance example; do
		problem "$head : T :="
		expect plan "$head : T := x"
		expect statement_mismatch "$head : U := x"
		expect target_missing 'theorem u : T := x'
	done
	check strict
}

@test "only the examples that are targets are kept" {
	problem $'example : A := sorry\nexample : B := sorry'
	expect 'example : C := c | !example : A := a example : B := b | example : D := d' \
		'example : C := c example : A := a example : B := b example : D := d'
	check_steps strict
}

@test "a target may be proved in a mutual block" {
	local header=$'mutual\ndef a := 1\ndef b := 2\nend\n'
	problem "$header$PROBLEM"
	expect "mutual theorem h : True := t $GOOD end" \
		"${header}mutual theorem h : True := t $GOOD end"
	check_steps strict
}

@test "the problem's prefix is put around a target that lacks it" {
	problem $'open Nat in\nset_option pp.all true in\n'"$PROBLEM"
	expect "<section open Nat set_option pp.all true> | $GOOD | <end>" "$GOOD"
	expect "open Nat in set_option pp.all true in $GOOD" \
		"open Nat in set_option pp.all true in $GOOD"
	check_steps strict
}

@test "several sorried theorems must all be proved" {
	local a='theorem a : A := x' f='def f := 1' b='theorem b : B := y'
	problem $'theorem a : A := sorry\ndef f := 1\ntheorem b : B := by sorry'
	expect plan "$a $f $b"
	expect target_missing "$a $f"
	expect target_missing "$f $b"
	expect banned:sorry "${a/x/sorry} $f $b"
	expect header_mismatch "$a $b"
	expect header_mismatch "$a ${f/1/2} $b"
	check strict
	expect "$a | <$f> | lemma h : H := z $b" "$a"$'\nlemma h : H := z '"$b"
	expect "<$f> | $b $a" "$b $a"
	check_steps relaxed
}

@test "a continuation follows the statement less its final sorry" {
	problem 'theorem t : True := by sorry' && expect "${BY%$'\n  '}  simp" ' simp' continuation
	problem $'theorem t : True := by sorry\n' && expect "${BY/by/by }simp" '  simp' continuation
	problem $'theorem t : True := by\n' && expect "${BY}simp" '  simp' continuation
	problem $'theorem t : True := sorry\nend' && expect "${GOOD/= /= $'\n'}" trivial continuation
	check strict .code
}

@test "a hole takes the job's answer, or else the comment on the next line" {
	local want="hole: abbrev t_solution : Nat := ( 42 ) | target: $ASKS := by sorry"
	problem "$HOLE$ASKS := sorry" 42
	expect "$want" "$GOOD"
	problem "$HOLE--42"$'\n'"$ASKS := sorry"
	expect "$want" "$GOOD"
	problem "$HOLE--41"$'\n'"$ASKS := sorry" 42
	expect "$want" "$GOOD"
	check_pieces open
}

@test "an answer must be one whole term" {
	local answer
	for answer in sorry '"42' $'42\naxiom a : False' '-- 42'; do
		problem "$HOLE$ASKS := sorry" "$answer"
		expect unsupported_statement "$GOOD"
	done
	problem "$HOLE${HOLE/t_/u_}$ASKS := sorry" 42
	expect unsupported_statement "$GOOD"
	check open
}

@test "a candidate may leave a hole out, copy it unfilled, or fill it" {
	local policy supplied="<abbrev t_solution : Nat := ( 42 )> | $ASKS := rfl"
	problem "$HOLE$ASKS := sorry" 42
	for policy in strict relaxed open; do
		expect "$supplied" "$ASKS := rfl"
		expect "$supplied" "$HOLE$ASKS := rfl"
		expect "${HOLE/sorry?/40 + 2} $ASKS := rfl" "${HOLE/sorry/40 + 2}$ASKS := rfl"
		expect "def t_solution : Nat := 1 $ASKS := rfl" "def t_solution : Nat := 1 $ASKS := rfl"
		check_steps $policy
		run -0 jq -sc 'map(.plan.secret)' plans
		assert_output '[true,true,false,false]'
	done
	expect banned:sorry "${HOLE/sorry/1 + sorry}$ASKS := rfl"
	check strict
}

@test "neither a refusal nor the code of a continuation quotes the answer" {
	problem "$HOLE-- 4242"$'\n'"$ASKS := by sorry"
	expect false "${HOLE/Nat := sorry/Int := 1}$ASKS := rfl"
	expect false "$HOLE theorem u : True := trivial"
	expect false ' rfl' continuation
	check strict '[.messages, .code] | tostring | test("4242")'
}

@test "self-stated code gives its own imports and no statement" {
	problem ''
	expect '["import Std\n","import Std\n",[],[{"from":10,"to":38,"example":true}]]' \
		$'import Std\n'"$GOOD"
	check strict '.plan | [.imports, .header, .statement, .steps]' --self-stated
	expect banned:sorry "${BY}sorry"
	expect target_missing 'open Nat'
	check strict '' --self-stated
}

@test "nothing but imports reaches the judge from self-stated code" {
	problem ''
	expect header_mismatch "prelude $GOOD"
	expect header_mismatch "run_cmd x in import Std $GOOD"
	expect header_mismatch "import Std in x $GOOD"
	expect header_mismatch $'import «a\nb» '"$GOOD"
	expect header_mismatch "$(printf 'import Std\n%.0s' {1..6000})"$'\n'"$GOOD"
	check open '' --self-stated
}

@test "an error in a statement says where" {
	local at target=$PROBLEM
	for at in '3:15 theorem u : id sorry = 1 := sorry' '3:21 def f : Fin 2 := ⟨1, sorry⟩' \
		'3:0 theorem u : answer(sorry) = 1 := sorry' \
		'3:21 variable (h : answer(sorry)) in theorem u : p := id answer(sorry)' \
		'3:0 abbrev u_solution : Nat := sorry' '3:23 mutual theorem u : p :=sorry end' '3:2   /- open'; do
		problem $'open Nat\n\n'"${at#* }"$'\n'"$target"
		expect "${at%% *}" "$GOOD"
	done
	problem $'import Std\n  import all\n'"$target" && expect 2:2 "$GOOD"
	problem $'open Nat\n'"$GOOD" && expect 2:0 "$GOOD"
	check open '.messages[0].pos | "\(.line):\(.column)"'
}

@test "the problem's own checks may be repeated or left out" {
	local check a='def a : Nat := 1' b='theorem b : B := y'
	for check in '#guard a == 1' '#eval IO.println s!"{a}"' 'open Nat in #check a' \
		$'/-- info: x -/\n#guard_msgs in\n#print axioms a'; do
		problem "${b/y/sorry}"$'\n'"$check"$'\n'"${a/1/sorry}"$'\n'"$check"
		expect '[1,true]' "$b"$'\n'"$check"$'\n'"$a"$'\n'"$check"
		expect '[1,true]' "$b"$'\n'"$a"$'\n'"$check"
		expect '[1,false]' "$b"$'\n'"$a"
	done
	check strict '.plan | [(.steps | length), .runs_code]'
	expect 'banned:#eval' "$b $a"$'\n#eval 2'
	check strict
}

@test "context that holds a sorry reaches the prover as the problem's text" {
	local a='theorem a : A := x' k='opaque k : Nat := sorry' m='axiom m : F (by admit)'
	problem "${a/x/sorry} $k $PROBLEM $m"
	expect "$a | <$k> | $GOOD | <$m>" "$a $k $GOOD $m"
	check_steps strict
}

@test "an indented check after a sorry is no part of the target" {
	local body check
	for check in '#check f' '#eval f' 'open Nat in #check f'; do
		for body in sorry 'by sorry' $'by\n    sorry'; do
			problem "  def f : Nat := $body"$'\n  '"$check"
			expect plan '  def f : Nat := 1'
			expect plan $'  def f : Nat := by\n    exact 1\n  '"$check"
			problem "def f : Nat := $body"$'\n  '"$check"
			expect plan $'def f : Nat := 1\n  '"$check"
		done
	done
	check strict
	problem "$BY"$'have h : True := by sorry\n  #check h\n  exact h'
	expect 'target: theorem t : True := by sorry' "$GOOD"
	check_pieces strict
}
