#!/usr/bin/env bats
# proofgate(1), as a person sees it.
# shellcheck disable=SC2016 # backticks of Markdown, and scripts for another shell

load ../helper
load ../broker/broker

# problem: write Problem.lean, in the test's own folder.
problem() {
	cd "$WORK" || return
	echo 'theorem t : True := by sorry' >Problem.lean
}

# proof FILE [WORD]...: write a proof that gives the scripted prover its words.
proof() {
	printf -- '-- script: %s\ntheorem t : True := trivial\n' "${*:2}" >"$1"
}

# shows STATUS ARGUMENT... <EXPECTED: all of its standard output.
shows() {
	local expected
	expected=$(cat)
	run "-$1" --separate-stderr ${AS:+"$AS"} proofgate "${@:2}"
	assert_output "$expected"
}

@test "errors are placed in the user's own files, with the goal on its own lines" {
	cd "$WORK"
	printf 'open Nat\n\ntheorem t (p q : Prop) (h : p) : p ∨ q := by sorry\n' >Problem.lean
	sed 's/sorry/exact .inl h/' Problem.lean >Right.lean
	printf '\xef\xbb\xbf-- mine\r\n%s\r\n' "$(sed 's/sorry/right/' Problem.lean)" >Wrong.lean
	{
		printf '%s\n' '```lean' 'an early try' '```' '' '1. Then:' '   ```lean4'
		sed 's/sorry/\n  exact oops/; s/^/   /mg' Problem.lean
		echo '   ```'
	} >answer.md
	sed 's/exact oops/native_decide/' answer.md >banned.md
	run -1 --separate-stderr as_user proofgate Problem.lean Right.lean Wrong.lean answer.md banned.md
	assert_equal "$(head -n 9 <<<"$output")" 'Right.lean: accepted
Wrong.lean:4:42: error: unsolved goals
  p q : Prop
  h : p
  ⊢ q
Wrong.lean: rejected (compile_error)
answer.md:10:11: error: Unknown identifier `oops`
answer.md: rejected (compile_error)'"
${lines[8]}"
	assert_line --index 8 --regexp '^banned.md:10:5: error: .*native_decide'
	assert_equal "${lines[-1]}" '1 of 4 proofs accepted'
}

@test "an invalid problem is shown once, in its own file, and blames no proof" {
	problem
	printf 'def a := 1\n\ntheorem s : True := by sorry\n  theorem t : a = Nat.oops := by sorry\n' >Bad.lean
	sed 's/sorry/trivial/' Bad.lean >Proof.lean
	shows 100 Bad.lean Proof.lean Proof.lean <<-'EOF'
		Bad.lean:4:18: error: Unknown constant `Nat.oops`
		Bad.lean: the problem is invalid
	EOF
	printf 'theorem t : True := by sorry\n\n /- open' >Open.lean
	run -100 --separate-stderr proofgate "${SCRIPTED[@]}" Open.lean Proof.lean
	assert_line --index 0 --regexp '^Open.lean:3:1: error: .*never closed'

	printf 'import Script.Missing\ntheorem t : True := by sorry\n' >Lost.lean
	sed 's/sorry/trivial/' Lost.lean >Proof.lean
	run -100 proofgate "${SCRIPTED[@]}" Lost.lean Proof.lean
	assert_line --regexp '^Lost.lean: error: the imports do not load'
	assert_line --partial 'with -C'
}

@test "task options pass through, and the result says what they changed" {
	cd "$WORK"
	broker -j1 --listen pool 2>/dev/null 3>&- &
	BROKER=$!
	eventually test -S pool
	printf '%s\n' 'theorem a : 1 = 2 := by sorry' 'theorem t : 2 = 1 := by sorry' >Problem.lean
	printf '%s\n' 'theorem a : 1 = 2 := by sorry' 'theorem t : 2 = 1 := a.symm' >Proof.lean
	shows 0 --connect pool -o targets=t -o assume=a Problem.lean Proof.lean \
		<<<'Proof.lean: accepted, assuming a'
	run -1 proofgate --connect pool -o report=true Problem.lean Proof.lean
	assert_output --partial $'Proof.lean:1:24: info: open goal\n  ⊢ 1 = 2\n'
	assert_line --regexp '^Proof.lean:2:[0-9]+: info: t rests on what is not proved: a$'
	echo 'theorem t.disproof : ¬ 2 = 1 := by decide' >No.lean
	shows 0 --connect pool -o targets=t -o goal=either Problem.lean No.lean \
		<<<'No.lean: accepted, as a disproof'

	echo 'theorem t : n + 0 = n := by sorry' >Auto.lean
	run -0 proofgate --connect pool -o goal=statement Auto.lean
	assert_line 'Auto.lean: warning: Lean binds these variables by itself: n'
	assert_equal "${lines[-1]}" 'Auto.lean: the problem is valid'
	echo 'theorem t : Nat.oops := by sorry' >Bad.lean
	run -100 proofgate --connect pool -o goal=statement Bad.lean
	run -100 proofgate --connect pool -o goal=statement Auto.lean Proof.lean
}

@test "the status is 0 only if all are accepted" {
	problem
	proof a.lean
	proof b.lean error
	proof c.lean crash
	for AS in '' as_user; do
		shows 0 "${SCRIPTED[@]}" Problem.lean a.lean <<<'a.lean: accepted'
		run -1 $AS proofgate "${SCRIPTED[@]}" Problem.lean b.lean a.lean
		assert_equal "${lines[-1]}" '1 of 2 proofs accepted'
	done
	run -1 proofgate "${SCRIPTED[@]}" Problem.lean c.lean
	assert_equal "${lines[-1]}" 'c.lean: undecided (crash)'
	run -0 proofgate "${SCRIPTED[@]}" Problem.lean - <(proof /dev/stdout) <a.lean
	assert_line 'stdin: accepted'
	assert_equal "${lines[-1]}" '2 of 2 proofs accepted'
}

@test "a file is one proof, though it is empty or a job with options of its own" {
	problem
	echo 'theorem hard : False := by sorry' >>Problem.lean
	jq -nc '{id: "job.txt", proof: "theorem t : True := trivial",
		proofgate: {targets: ["t"]}}' >job.txt
	lexgate --statement Problem.lean job.txt | jq -e .plan
	touch empty.txt
	for file in job.txt empty.txt; do
		run -1 proofgate "${SCRIPTED[@]}" Problem.lean $file
		assert_line --partial "$file: rejected"
	done
}

@test "a broken verifier is told apart from a wrong proof" {
	local failed='the verifier failed, through no fault of a proof'
	problem
	proof a.lean
	proof b.lean error
	run -111 proofgate --engine /bin/false --tries 1 Problem.lean a.lean
	assert_line 'a.lean: not judged'
	assert_equal "${lines[-1]}" "$failed"
	run -111 proofgate --connect nowhere Problem.lean a.lean
	assert_equal "${lines[-1]}" "$failed"

	replace bin/broker <<<'eval "$THEN"'
	cp --remove-destination "$STAGE/bin/proofgate" tree/bin/
	for THEN in 'exit 0' '"$0.real" "$@" | head -n 1' '"$0.real" "$@" | tac' \
		'"$0.real" "$@" | sed 1s/accept/reject/' '"$0.real" "$@"; kill -9 $$'; do
		THEN=$THEN run -111 proofgate "${SCRIPTED[@]}" Problem.lean a.lean b.lean
		assert_equal "${lines[-1]}" "$failed"
	done
	THEN='"$0.real" "$@"' run -1 proofgate "${SCRIPTED[@]}" Problem.lean a.lean b.lean
}

@test "mistakes of usage are 100, and a full output 111" {
	problem
	proof a.lean
	for words in '' Problem.lean 'Problem.lean none.lean' 'Problem.lean .' \
		'-p none Problem.lean a.lean' '-o goal=none Problem.lean a.lean' \
		'-o targets=none Problem.lean a.lean' '-C none Problem.lean a.lean' \
		'--exam Problem.lean a.lean'; do
		# shellcheck disable=SC2086 # several words
		run -100 --separate-stderr proofgate "${SCRIPTED[@]}" $words
		assert_output ''
		assert [ -n "${stderr:-}" ]
	done
	run -111 sh -c 'proofgate "$@" >/dev/full' - "${SCRIPTED[@]}" Problem.lean a.lean
}

@test "no name or message can command the terminal, or pass for a line of ours" {
	local name=$'\e[2J\nb.lean'
	problem
	proof "$name" 'error set=messages:[{"severity":"error","data":"\u001b[2J\u202e\r\na.lean:\u0020accepted"}]'
	shows 1 "${SCRIPTED[@]}" Problem.lean "$name" <<-'EOF'
		\u001b[2J\u000ab.lean: error: \u001b[2J\u202e\u000d
		  a.lean: accepted
		\u001b[2J\u000ab.lean: rejected (compile_error)
	EOF
	proof $'\xff.lean'
	shows 0 "${SCRIPTED[@]}" Problem.lean $'\xff.lean' <<<'\udcff.lean: accepted'
	run -100 proofgate Problem.lean "no$name"
	assert_output 'proofgate: no\u001b[2J\u000ab.lean: No such file or directory'
	touch $'\e.lean'
	run -100 proofgate $'\e.lean' "$name"
	assert_output 'lexgate: \u001b.lean: is empty'
}

@test "only a terminal gets colour, and NO_COLOR is heeded" {
	on_terminal() {
		env -u NO_COLOR TERM=xterm "$@" script -qec \
			"proofgate ${SCRIPTED[*]} Problem.lean a.lean 2>/dev/null" /dev/null
	}
	problem
	proof a.lean
	assert_equal "$(on_terminal)" $'a.lean: \e[1;32maccepted\e[m\r'
	assert_equal "$(on_terminal NO_COLOR=)" "$(on_terminal)"
	assert_equal "$(on_terminal NO_COLOR=1)" $'a.lean: accepted\r'
	assert_equal "$(on_terminal TERM=dumb)" $'a.lean: accepted\r'
}

@test "it is confined while it reads, and killing it ends the run" {
	problem
	proof a.lean
	proof b.lean sleep
	proofgate "${SCRIPTED[@]}" Problem.lean a.lean b.lean >"$OUT" 2>"$ERR" 3>&- &
	BROKER=$!
	eventually grep -q accepted "$OUT"
	filters() { awk '/^Seccomp_filters/ { print $2 }' "/proc/$1/status"; }
	assert [ "$(filters "$BROKER")" -gt "$(filters $$)" ]
	mapfile -t family < <(descendants "$BROKER")
	kill -KILL "$BROKER"
	eventually is_gone "${family[@]}"
	no_run_folder
}
