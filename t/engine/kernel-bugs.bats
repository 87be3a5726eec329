# The judge's guards for a kernel with known bugs.  Every type here is
# harmless: it has only the shape that a proof of False would need.

load judge

# guarded FIXES TYPE DECLARATION...: judge a proof of True that uses W, of that
# type, with the guards for those fixes.
guarded() {
	LACKS=$1 judge '' ' : True' "${@:3}" "theorem('t', 'True', let($2, 'W', 'True.intro'))"
}

# chosen LEVEL KIND VALUE: print that value, behind a recursor.
chosen() {
	echo "(const('Bool.rec', $1), fun('Bool', $2), $3, $3, 'Bool.true')"
}

ALL=14498,14577,14582,14806,14807,14838,14843

@test "a type must end in a sort, where the kernel lacks the fix" {
	kind=$(chosen 3 'sort(2)' 'sort(1)')
	for fix in 14807 14843; do
		run guarded $fix "$kind" "inductive('W', $kind, w='W')"
		assert_output --regexp '^reject kernel_bug_shape W .*end in a sort'
	done
	run guarded $ALL "pi('Nat', 'K')" "definition('K', sort(2), $kind)" "inductive('W', pi('Nat', 'K'))"
	assert_output --regexp '^reject kernel_bug_shape W .*end in a sort'
	run guarded 14806,14838 "$kind" "inductive('W', $kind, w='W')"
	assert_output accept
}

@test "a type may not occur in its fields under a recursor, however deep" {
	hidden=$(chosen 2 'sort(1)' "'W'")
	for field in "$hidden" "pi('Nat', $hidden)" "(const('List', 0), $hidden)" "('F', 'W')" \
		"let(sort(1), $hidden, 'W')"; do
		run guarded 14806 'sort(1)' "definition('F', pi(sort(1), sort(1)), fun(sort(1), $(chosen 2 'sort(1)' 0)))" \
			"inductive('W', sort(1), w=pi($field, 'W'))"
		assert_output --regexp '^reject kernel_bug_shape W .*binders and inductive types'
	done
	run guarded 14807 'sort(1)' "inductive('W', sort(1), w=pi($hidden, 'W'))"
	assert_output accept
}

@test "a nested occurrence must have the type's own parameters" {
	kind='pi(sort(1), sort(1))'
	nested() {
		echo "inductive('W', $kind, 1, 1, w=pi(sort(1), pi((const('List', 0), ('W', $1)), ('W', 1))))"
	}
	run guarded 14582 "$kind" "$(nested "'Nat'")"
	assert_output --regexp '^reject kernel_bug_shape W .*other than its own'
	run guarded $ALL "$kind" "$(nested 0)"
	assert_output accept
}

@test "a constructor's type is checked by itself, for a kernel that skips part of a nested one" {
	odd="inductive('W', sort(1), 0, 1, w=pi((const('Prod', 0, 0), 'W', 'True.intro'), 'W'))"
	run guarded 14577 'sort(1)' "$odd"
	assert_output --regexp '^reject kernel_bug_shape W .*ill-typed'
	run guarded '' 'sort(1)' "$odd"
	assert_output --partial 'reject kernel_recheck_failed'
}

@test "a level may not be huge as a tree" {
	proof() {
		echo "theorem('t', 'True', let(pi(sort(doubled($1)), 'True'), fun(sort(0), 'True.intro'), 'True.intro'))"
	}
	for times in 12 100; do
		LACKS=14838 run judge '' ' : True' "$(proof $times)"
		assert_output --regexp '^reject kernel_bug_shape a universe level'
	done
	LACKS=14838 run judge '' ' : True' "$(proof 11)"
	assert_output accept
	LACKS='' run judge '' ' : True' "$(proof 12)"
	assert_output accept
}

@test "the guards refuse no inductive type of import Lean" {
	LEAN_PATH=$TOP/build/engine run -0 lean --run "$TOP/t/certificate/Inductives.lean"
	assert_output --regexp '^[0-9]{4} blocks$'
}

# using ID DECLARATIONS TERM: a job whose proof needs TERM.
using() {
	job "$1" 'theorem t : True := by sorry' "$2"$'\n'"theorem t : True := let _x := @$3; trivial"
}

ODD=$'def K : Type 1 := Nat.rec (motive := fun _ => Type 1) Type (fun _ x => x) 2\ninductive W : K | w'
BOX=$'inductive Box (α : Type) | mk (a : Bool.rec (motive := fun _ => Type) α α true)\n'

@test "ordinary types pass, and so does an odd one that is the problem's or is not used" {
	{
		using mutual $'mutual\ninductive E : Nat → Prop | z : E 0 | s : O n → E (n + 1)\ninductive O : Nat → Prop | s : E n → O (n + 1)\nend' E.z
		using nested 'inductive J (α : Type) | a (xs : Array (J α)) | o (f : Nat → Option (α × J α)) (n : Nat := 3)' J.a
		using defaults 'inductive D | node (kid : D := by assumption) (f : id (Nat → D))' D.node
		using class $'class C (α : outParam Type) extends Inhabited α where\n  n : Nat := by exact 1' C.mk
		using set 'def S (α : Type) := α → Prop
instance : Membership α (S α) := ⟨fun s a => s a⟩
inductive G : S Nat | z : G 0 | s (n : Nat) : @Membership.mem Nat (S Nat) _ G n → G (n + 1)' G.z
		using unused "$ODD" Nat
		job problems $'theorem s : True := by sorry\n'"$ODD"$'\ntheorem t (w : W) : w = w := by sorry' \
			$'theorem s : True := trivial\n'"$ODD"$'\ntheorem t (w : W) : w = w := rfl'
		using rose $'inductive R (α : Type) | r (a : α) (kids : List (R α))\ninductive U | u (r : R (Option U))' U.u
		using used "$ODD" W.w
		using boxed "$BOX"$'inductive W | z | w (b : List (Box W))' W.z
		using second $'mutual\ninductive A | a (b : B)\ninductive B | b (a : Bool.rec (motive := fun _ => Type) A A true)\nend' A.a
	} | lexgate -p open | broker -k -j1 >"$BATS_TEST_TMPDIR/verdicts"
	run outcomes <"$BATS_TEST_TMPDIR/verdicts"
	assert_output "$(printf '%s accept\n' mutual nested defaults class set unused problems rose)
$(printf '%s reject kernel_bug_shape\n' used boxed second)"
}

@test "a toolchain that has every fix in conf/advisories is not guarded" {
	cd "$(open_dir)"
	cp -R "$STAGE"/{bin,libexec,prelude,conf} .
	cp -P "$STAGE/lean" .
	sed -i 's/^4\.3[3-9]\.[0-9]*/4.33.0/' conf/advisories
	run outcomes < <(using used "$ODD" W.w | lexgate -p open | bin/broker -j1)
	assert_output 'used accept'
}
