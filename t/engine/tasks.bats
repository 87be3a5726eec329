# Task options: what is asked, and who fills the holes.  See also t/cases.

load judged

# asking OPTIONS ID STATEMENT PROOF: a job with those options.
asking() {
	job "${@:2}" | jq -c ".proofgate = $1"
}

@test "every kind of task has its right verdict" {
	as_labelled "$TOP/t/fixtures/tasks.jsonl"
}

@test "the options hold in modules, under binders and universes, and with each other" {
	as_labelled "$TOP/t/fixtures/task-edges.jsonl"
}

@test "with no gate, each cheat under an option is refused for its own reason" {
	jq -c '{id, statement, proof, answer, proofgate, policy: "open", expect: [.open],
		has: (if .reason then {reasons: [.reason]} else .has end)}' \
		"$TOP/t/cases/tasks.jsonl" >"$BATS_TEST_TMPDIR/cases"
	as_labelled "$BATS_TEST_TMPDIR/cases"
}

@test "plain lean compiles the file of every accepted task" {
	cd "$BATS_TEST_TMPDIR"
	jq -c 'select(.expect == ["accept"])' "$TOP/t/fixtures/tasks.jsonl" | lexgate -p open |
		broker -k -j1 --file >"$VERDICTS"
	while read -r verdict; do
		jq -e '.verdict == "accept"' <<<"$verdict"
		jq -r .file <<<"$verdict" >File.lean
		run -0 lean File.lean
		assert grep -qE "theorem|def" File.lean
	done <"$VERDICTS"
	assert [ -s File.lean ]
}

@test "a problem that does not fit its options is an error that names the way out" {
	local stub=$'def f : Nat := sorry\n\ntheorem t : f = f := sorry'
	local two=$'theorem s : True := sorry\ntheorem t : True := sorry'
	run -0 judged open < <(
		asking '{}' stub $'-- a remark\n'"$stub" "${stub//sorry/by constructor}"
		asking '{}' axiom $'axiom f : Nat\ntheorem t : f = f := sorry' 'theorem t : f = f := rfl'
		asking '{targets: ["u"]}' target "$two" 'theorem t : True := trivial'
		asking '{targets: ["t"], assume: ["t"]}' circle "$two" 'theorem t : True := trivial'
		asking '{goal: "either"}' several "$two" 'theorem t : True := trivial'
	)
	assert_equal "$(cut -d ' ' -f 2 <<<"$output" | uniq -c | xargs)" '5 error'
	assert_regex "$(said stub)" 'holes=free'
	assert_equal "$(jq 'select(.id == "stub").messages[0].pos.line' "$VERDICTS")" 2
	assert_regex "$(said axiom)" 'assume=f'
	assert_regex "$(said target)" 'targets'
	assert_regex "$(said circle)" 'assume'
	assert_regex "$(said several)" 'targets'
}

@test "under find Lean's messages are shown, and none shows the key" {
	local problem=$'abbrev a : Nat := sorry\n-- 90210\ntheorem t : 0 < a := sorry'
	local find='{holes: "find", report: true}'
	run -0 judged open --file < <(
		asking "$find" wrong "$problem" $'abbrev a : Nat := 1\ntheorem t : 0 < a := by decide'
		asking "$find" open "$problem" $'abbrev a : Nat := sorry\n#print a\ntheorem t : 0 < a := by decide'
		asking "$find" omitted "$problem" $'#print a\ntheorem t : 0 < a := by decide'
		asking "$find" other "$problem" $'abbrev a : Nat := 1\ntheorem t : 0 < 1 + a := by decide'
		asking "$find" failing "$problem" $'abbrev a : Nat := 0\ntheorem t : 0 < a := by decide'
	)
	assert_equal "$(cut -d ' ' -f 2 <<<"$output" | uniq -c | xargs)" '5 reject'
	assert_regex "$(said failing)" 'is false'
	refute grep -e 90210 -e withheld "$VERDICTS"
}

@test "a statement alone is checked, and its auto-bound variables are named" {
	run -0 judged strict < <(jq -nc '{proofgate: {goal: "statement"}} +
		({id: "typo", statement: "theorem t {m : Nat} (h : 0 < n) : 0 < n + m + k := sorry"},
		{id: "fine", statement: "variable {k : Nat}\ntheorem t : k = k := by sorry"},
		{id: "broken", statement: "\n\ntheorem t : 1 = \"1\" := sorry"})')
	assert_output $'typo reject sorry\nfine reject sorry\nbroken error reference_invalid'
	run -0 jq -c '.auto_bound // .messages[0].pos.line' "$VERDICTS"
	assert_output $'["n","k"]\n[]\n3'
}

@test "a job may lower its limits, and cannot raise them" {
	local claim='theorem t : ∀ a b : Fin 12, a.1 + b.1 < 24 :='
	local loop=$'\npartial def f (n : Nat) : Nat := f (n + 1)\n#eval f 0'
	local large=$'\n#eval (Array.replicate 60000000 1).size'
	run -0 judged open -t 60 -m 2048 --heartbeats 50000 < <(
		asking '{time: 0.2}' time "$claim sorry" "$claim by decide$loop"
		asking '{memory: 200}' memory "$claim sorry" "$claim by decide$large"
		asking '{heartbeats: 1}' heartbeats "$claim sorry" "$claim by decide"
		asking '{time: 999, memory: 9999, heartbeats: 999999}' more "$claim sorry" "$claim by decide$large"
	)
	assert_output 'time undecided timeout
memory undecided memory
heartbeats reject compile_error
more accept'
	run -0 jq -c '.limits | [.cpu, .memory, .heartbeats]' "$VERDICTS"
	assert_output $'[0.2,2048,50000]\n[60,200,50000]\n[60,2048,1]\n[60,2048,50000]'
	run -0 judged open --heartbeats 1 < <(job plain "$claim sorry" "$claim by decide")
	assert_output 'plain reject compile_error'
}

@test "the ledger keeps tasks apart, gives their members back, and reverify asks the same again" {
	local problem=$'theorem l : 1 = 2 := sorry\ntheorem t : 2 = 1 := sorry' members
	cd "$BATS_TEST_TMPDIR"
	{
		asking '{targets: ["t"], assume: ["l"], report: true, time: 9}' a "$problem" 'theorem t : 2 = 1 := l.symm'
		asking '{targets: ["t"]}' b "$problem" 'theorem t : 2 = 1 := l.symm'
		job c "$problem" 'theorem t.disproof : ¬2 = 1 := by decide'
	} | lexgate -p open -o targets=t -o goal=either >plans
	members='{verdict, assumed, proved, declarations, policy_hash, limits: .limits.cpu, file}'
	broker -k -j1 --file -l db <plans >first
	assert_equal "$(outcomes <first)" $'a accept\nb reject sorry\nc accept'
	broker -k -j1 --file -l db <plans >again
	jq -se 'all(.cached)' again
	assert_equal "$(jq -c "$members" again)" "$(jq -c "$members" first)"
	run -0 reverify -j1 db
	assert_equal "$(sqlite3 db "SELECT group_concat(verdict) FROM (SELECT verdict FROM verdict WHERE recheck ORDER BY job)")" accept,reject,accept
	broker -j1 --heartbeats 1 -l capped <plans >first
	broker -j1 --heartbeats 70000 -l capped <plans | jq -se 'length == 3 and (any(.cached) | not)'
}
