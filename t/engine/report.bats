# What an agent is told with the option "report".

load judged

CLAIM='theorem t (n : Nat) (h : 0 < n) : 0 < n * n :='

# reported ID CODE
reported() {
	job "$1" "$CLAIM sorry" "$2" | jq -c '.proofgate.report = true'
}

# standing ID: print the line, name, status and culprits of each declaration.
standing() {
	jq -r --arg id "$1" 'select(.id == $id).declarations[] |
		[.pos.line, .name, .status] + (.on // []) | join(" ")' "$VERDICTS"
}

@test "a sketch gets its goals, where the gate objects only to the sorry" {
	run -0 judged strict < <(
		reported sketch "$CLAIM by
  cases n with
  | zero => sorry
  | succ k =>
    have : k = k := sorry
    sorry"
		reported banned "$CLAIM by native_decide; sorry"
	)
	assert_line 'sketch reject banned:sorry'
	run -0 jq -r '.sorries[]? | "\(.pos.line):\(.pos.column)-\(.endPos.line):\(.endPos.column)\n\(.goal)"' "$VERDICTS"
	assert_output '3:12-3:17
case zero
h : 0 < 0
⊢ 0 < 0 * 0
6:4-6:9
case succ
k : Nat
h : 0 < k + 1
this : k = k
⊢ 0 < (k + 1) * (k + 1)
5:20-5:25
k : Nat
h : 0 < k + 1
⊢ k = k'
}

@test "a lemma is proved only if all that it rests on is" {
	run -0 judged open < <(
		reported mixed "theorem fine (n : Nat) : n + 0 = n := by simp
theorem open_ (n : Nat) : 0 < n * n := sorry
theorem wrong : 1 = 2 := by rfl
theorem leans : 2 = 1 := wrong.symm
axiom given : False
theorem assumes : False := given
theorem cut : 3 = 3 := by exact (
private theorem after : 4 + 0 = 4 := fine 4
$CLAIM by have := leans; exact open_ n"
		reported running $'#eval 1\ntheorem cut : 3 = 3 := by exact (\ntheorem next : 3 = 3 := rfl'
		reported other 'theorem t : True := trivial'
		reported unchecked "set_option debug.skipKernelTC true in
theorem lie : 1 = 2 := by decide +kernel
theorem user : 2 = 1 := lie.symm
$CLAIM Nat.mul_pos h h"
		reported shared "set_option Elab.async false
theorem half (n : Nat) : n < n + 2 ∧ False := ⟨by grind, sorry⟩
theorem whole (n : Nat) : n < n + 2 := by grind
theorem cites (n : Nat) : n < n + 2 := half._proof_1 n"
	)
	assert_equal "$(standing shared)" $'2 half sorry\n3 whole proved\n4 cites proved'
	run -0 standing mixed
	assert_output '1 fine proved
2 open_ sorry
3 wrong error
4 leans depends wrong
5 given sorry
6 assumes depends given
7 cut error
8 after proved
9 t depends leans open_'
	assert_equal "$(standing running)" $'2 cut error\n3 next proved'
	assert_equal "$(standing other)" '1 t error'
	assert_equal "$(standing unchecked)" $'1 lie error\n3 user depends lie\n4 t proved'
	assert_equal "$(jq -c 'select(.id == "mixed") | [.messages[] | select(.severity == "error").pos.line]' "$VERDICTS")" '[3,7]'
}

@test "what is assumed, or only bears a target's name, is not proved" {
	local context=$'theorem l : 1 = 2 := sorry\ntheorem user : 2 = 1 := l.symm\n'
	run -0 judged open < <(
		reported private 'private theorem t : True := trivial'
		reported denial 'theorem t.disproof : True := trivial' | jq -c '.proofgate.goal = "disprove"'
		reported defined 'def t.disproof : True := trivial' | jq -c '.proofgate.goal = "either"'
		job assumed $'theorem l : 1 = 2 := sorry\ntheorem t : 2 = 1 := sorry' \
			$'theorem l : 1 = 2 := sorry\ntheorem t : 2 = 1 := l.symm' |
			jq -c '.proofgate = {report: true, assume: ["l"]}'
		job repeated "${context}theorem t : True := sorry" "${context/sorry/by skip; sorry}theorem t : True := trivial" |
			jq -c '.proofgate = {report: true, targets: ["t"]}'
		job unnamed 'example : 1 = 1 := sorry' 'example : 1 = 1 := rfl' | jq -c '.proofgate.report = true'
	)
	assert_equal "$(standing private)" '1 t error'
	assert_equal "$(standing denial)" '1 t.disproof error'
	assert_equal "$(standing defined)" '1 t.disproof error'
	assert_equal "$(standing assumed)" '2 t proved'
	assert_equal "$(standing repeated)" $'1 l sorry\n2 user depends l\n3 t proved'
	assert_equal "$(standing unnamed)" '1 example proved'
	assert_equal "$(said unnamed)" ''
}

@test "a lemma cannot take the status of another whose name is shown alike" {
	run -0 judged open < <(reported alike "$(
		printf 'theorem _proofgate.problem.l%d : True := trivial\n' {1..8}
		printf 'theorem l%d : False := sorry\n' {1..8}
	)")
	assert_equal "$(standing alike | awk '$2 ~ /^l/ { print $3 }' | uniq -c | xargs)" '8 error'
}

@test "a report changes no verdict" {
	local policy cases=$BATS_TEST_TMPDIR/cases
	jq -c 'select(.kind != "resource" and input_line_number % 4 == 0 and (tostring | contains("import") | not))' \
		"$TOP"/t/cases/*.jsonl >"$cases"
	for report in false true; do
		for policy in strict open; do
			jq -c ".proofgate.report = $report" "$cases" | lexgate -p $policy
		done | broker -k -j1 >"$VERDICTS"
		jq -c '[.id, .verdict, .reward]' "$VERDICTS" >"$cases.$report"
	done
	diff "$cases.false" "$cases.true"
	jq -se 'any(.reward == 1 and .declarations) and any(.reward == 0 and .declarations)' "$VERDICTS"
}
