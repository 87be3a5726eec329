# The prover's shortcuts change no verdict: plain lean is the oracle.

load ../helper

# The header gives the cases a tactic whose use of the kernel they cannot show.
HEADER='macro "kernel_decides" : tactic => `(tactic| decide +kernel)'$'\n'

# case_ NAME STATEMENT PROOF [HELPERS]: print a job.
case_() {
	job "$1" "${HEADER}theorem t $2 := by sorry" "$HEADER${4:-}"$'\n'"theorem t $2 := $3"
}

cases() {
	local sum='(a b : Nat) (h : a < b) : a + 1 ≤ b' deep
	deep="(List.range 3000).foldl (· + ·) 0 = 4498500"

	case_ second-branch ': 1 = 2 ∨ 2 = 2' 'by first | (left; kernel_decides) | (right; kernel_decides)'
	case_ try-kernel '(h : 1 = 2) : 1 = 2' $'by\n  try kernel_decides\n  exact h'
	case_ expects-failure ': True' $'by\n  fail_if_success (have : 1 = 2 := by kernel_decides)\n  trivial'
	case_ false-kernel ': 1 = 2' 'by kernel_decides'
	case_ in-a-term ': 1 = 2 ∧ True' '⟨by kernel_decides, trivial⟩'
	case_ error-taken-back "$sum" $'by\n  first\n  | (have x : b < a := by omega\n     done)\n  | omega'
	case_ error-kept "$sum" $'by\n  have x : b < a := by omega\n  omega'
	case_ error-kept-in-a-case "$sum" $'by\n  cases a with\n  | zero =>\n    have x : b < 0 := by omega\n    omega\n  | succ a => omega'
	case_ unused-example "$sum" 'h' 'example : 1 = 2 := by kernel_decides'
	case_ unused-ill-founded "$sum" 'h' 'theorem loop : False := loop'
	case_ only-the-kernel-objects "$sum" 'h' "theorem big : $deep := by with_unfolding_all exact of_decide_eq_true (Eq.refl true)"
	case_ few-heartbeats "$sum" 'h' $'set_option maxHeartbeats 1 in\ntheorem k (x y : Nat) (h : x < y) : 2 * x < 2 * y := by grind'
	case_ stored-tactic "$sum" 'k a b' $'theorem k (a b : Nat) (h : a < b := by\n  skip\n  assumption) : a + 1 ≤ b := h'
	case_ definitional "$sum" 'by dsimp only [same]; exact h' 'theorem same (a : Nat) : a + 1 = a.succ := rfl'
	case_ strict-linter "$sum" 'h' $'set_option warningAsError true in\ntheorem k (unused : 1 = 1) : True := trivial'
	case_ nearly-too-deep ': True' "by $(printf 'have h : True := by %.0s' {1..42})trivial$(
		for ((i = 41; i >= 0; i--)); do printf '\n%*sexact h' $((23 + 20 * i)) ''; done)"
	case_ recursion '(n : Nat) : 0 + n = n' $'by\n  cases n with\n  | zero => rfl\n  | succ k => exact congrArg Nat.succ (t k)'
}

# A fast engine that failed its exam would give way to one with no shortcuts.
verdicts() {
	lexgate -p open | broker -k -j1 "$@" 2>/dev/null |
		jq -r 'select(.pin.engine == "fast") | "\(.id) \(.verdict)"'
}

setup_file() {
	cases >"$BATS_FILE_TMPDIR/jobs"
	while read -r line; do
		verdict=reject
		! jq -r .proof <<<"$line" | lean --stdin >/dev/null || verdict=accept
		echo "$(jq -r .id <<<"$line") $verdict"
	done <"$BATS_FILE_TMPDIR/jobs" >"$BATS_FILE_TMPDIR/oracle"
}

@test "verdicts are those of plain lean" {
	run verdicts <"$BATS_FILE_TMPDIR/jobs"
	assert_output "$(cat "$BATS_FILE_TMPDIR/oracle")"
	assert_line 'try-kernel accept'
	assert_line 'error-taken-back accept'
	assert_line 'error-kept reject'
}

@test "verdicts are the same in the other order, and with every error reported" {
	run verdicts < <(tac "$BATS_FILE_TMPDIR/jobs")
	assert_output "$(tac "$BATS_FILE_TMPDIR/oracle")"
	run verdicts --all-errors <"$BATS_FILE_TMPDIR/jobs"
	assert_output "$(cat "$BATS_FILE_TMPDIR/oracle")"
}

@test "a proof may follow the end of a scope that the header began" {
	local file=$'namespace A\ntheorem a : True := PROOF\nend A\ntheorem b : True := PROOF'
	run verdicts < <(job after "${file//PROOF/sorry}" "${file//PROOF/by trivial}")
	assert_output 'after accept'
}

@test "a proof stops at its first error unless all are asked for" {
	error_lines() {
		case_ two ': True' $'by\n  have a : 1 = 2 := by decide\n  have b : 1 = 3 := by decide\n  trivial' |
			lexgate | broker "$@" 2>/dev/null | jq -c '[.messages[] | select(.severity == "error").pos.line]'
	}
	run error_lines
	assert_output '[4]'
	run error_lines --all-errors
	assert_output '[4,5]'
}

@test "nothing that one job declares is there for the next" {
	run verdicts < <(
		case_ first ': True' 'gift' '@[simp] theorem gift : True := trivial'
		case_ second ': True' 'gift'
	)
	assert_output $'first accept\nsecond reject'
}

@test "files of scopes, options, variables, modules and failing steps get lean's verdict" {
	run -0 "$TOP/t/shortcuts/compare.py" 1 60 -j1 '-j1 --all-errors' '-j1 --portable'
	assert_output --regexp '^[1-5][0-9] compile, [1-5][0-9] fail, 0 disagreements$'
}

@test "a macro of the problem's own is shown the proof as it was written" {
	# shellcheck disable=SC2016
	HEADER='macro_rules | `(tactic| have $h : 1 = 2 := by rfl) => `(tactic| have $h : 1 = 1 := rfl)'$'\n'
	run verdicts < <(case_ rewritten ': True' $'by\n  have h : 1 = 2 := by rfl\n  trivial')
	assert_output 'rewritten accept'
}
