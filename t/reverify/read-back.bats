#!/usr/bin/env bats
# Real exports, which Read.lean takes into an empty environment.

load ../helper

# task ID OPTIONS STATEMENT PROOF
task() {
	job "$1" "$3" "$4" | jq -c --argjson options "$2" '.proofgate = $options'
}

# Every problem's theorem is t, and several have a type T of their own.
tasks() {
	task plain {} 'theorem t (a : Nat) : a + 0 = a := sorry' \
		'theorem t : ∀ a : Nat, a = a := fun a => let b := a; have c := a; Eq.refl b'
	task header {} $'inductive T | a | b (xs : List T)\ntheorem t : T.a ≠ .b [] := sorry' \
		'theorem t : T.a ≠ .b [] := nofun'
	task own {} $'structure T where n : Nat\ntheorem t : ∃ x : T, x.n = 3 := sorry' \
		$'def three := 3\nmutual\ninductive A | a (h : three = 3)\ninductive B | b (f : Nat → A)\nend
theorem t : ∃ x : T, x.n = 3 := B.casesOn (.b fun _ => .a rfl) fun _ => ⟨⟨three⟩, rfl⟩'
	task quotient {} 'theorem t.{u} (α : Sort u) (f : α → α) : (fun x => f x) = f ∧ "é\n" = "é\n" := sorry' \
		'theorem t.{u} (α : Sort u) (f : α → α) : (fun x => f x) = f ∧ "é\n" = "é\n" := ⟨funext fun _ => rfl, rfl⟩'
	task assume '{"targets": ["t"], "assume": ["l"]}' $'theorem l : False := sorry\ntheorem t : 1 = 2 := sorry' \
		'theorem t : 1 = 2 := l.elim'
	task disprove '{"goal": "disprove"}' 'theorem t : False := sorry' 'theorem t.disproof : ¬False := id'
	task find '{"holes": "find"}' $'abbrev n : Nat := sorry\n-- 2 + 2\ntheorem t : n = n := sorry' \
		$'abbrev n : Nat := 4\ntheorem t : n = n := rfl'
	task free '{"holes": "free"}' $'def f : Nat := sorry\ntheorem t : f = f := sorry' \
		$'def f : Nat := 7\ntheorem t : f = f := rfl'
	task module {} $'module\ndef k := 1\npublic theorem t (a : Nat) : 0 + a = a := sorry' \
		'public theorem t (a : Nat) : 0 + a = a := Nat.zero_add a'
}

setup_file() {
	cd "$(open_dir)" || return
	export WORK=$PWD
	lean -R "$BATS_TEST_DIRNAME" -o Read.olean "$BATS_TEST_DIRNAME/Read.lean"
	echo 'import Read' >Main.lean
	printf '%s\n' '#!/bin/sh' "LEAN_PATH=$PWD exec $LEAN_ROOT/bin/lean --run $PWD/Main.lean \"\$@\"" >reader
	chmod a+rx reader Main.lean Read.olean
	{
		tasks | lexgate -p open
		jq -nc '{id: "self", proof: "theorem t : True := trivial"}' | lexgate --self-stated
	} | broker -j1 -k -l db | jq -se 'all(.verdict == "accept")'
	reverify -j1 --export fast db
}

setup() {
	cd "$WORK" || return
}

# named ID NAME: print the name that the export gives to that job's.
named() {
	jq -r --arg id "$1" --arg name "$2" 'select(.id == $id) | "\(.prefix).\($name)"' fast.index
}

@test "every kind of task is read back, with the problem's own type" {
	assert_equal "$(jq -r '"\(.id):\(.file):\(.claims | join(","))"' fast.index | sort | xargs)" \
		'assume:fast:t disprove:fast:_proofgate.disproof find:fast:n,t,_proofgate.found.n'\
' free:fast:f,t header:fast:t module:fast.2:t own:fast:t plain:fast:t quotient:fast:t'\
' self:fast.3:_proofgate.candidate.t'
	mapfile -t claims < <(jq -r 'select(.file == "fast") | "\(.prefix).\(.claims[])"' fast.index)
	theirs=_proofgate.candidate.t
	run -0 ./reader "${claims[@]}" "$(named assume l)" "$(named plain $theirs)" "$(named assume $theirs)" fast
	assert_line --regexp "^$(named plain t) : forall .*HAdd.hAdd"
	assert_line --regexp "^$(named header t) : Ne.* $(named header T.a) "
	assert_line --regexp "^$(named own t) : Exists.* $(named own T) "
	assert_line "$(named disprove _proofgate.disproof) : Not False"
	assert_line "axiom $(named assume l) : False"
	refute grep -q sorryAx fast

	# The job's prefix keeps equal names apart.  The judge's nonce is in none.
	assert_line --regexp "^$(named plain $theirs) : forall"
	assert_line --regexp "^$(named assume $theirs) : Eq"
}

@test "an export keeps to its size, but proofs share what is larger than that alone" {
	{
		job small 'theorem t : True := sorry' 'theorem t : True := trivial'
		for n in 1 2; do
			job "large-$n" "theorem t (a : Nat) : a % 4 < 4 + $n := sorry" \
				"theorem t (a : Nat) : a % 4 < 4 + $n := by omega"
		done
	} | lexgate -p open | broker -j1 -k -l sizes >/dev/null
	reverify -j1 --export sized --export-size 1 sizes
	assert_equal "$(jq -r .file sized.index | xargs)" 'sized sized.2 sized.2'
	assert [ "$(wc -c <sized.2)" -gt 1048576 ]
}

@test "the portable engine writes the same, but for the names that Lean makes up" {
	cp db copy
	reverify -j1 --portable --export portable copy
	diff <(grep -hv '^{"in":' fast fast.[23]) <(grep -hv '^{"in":' portable portable.[23])
}

@test "a damaged export is refused" {
	# The last theorem gets the proof of the first; and then, a line is lost.
	jq -cs '(map(.thm.value | values)[0]) as $other | .[-1].thm.value = $other | .[]' fast.2 >damaged
	run -1 ./reader damaged
	assert_output --partial 'the kernel refuses'
	sed '0,/^{"inductive"/{//d}' fast.2 >damaged
	run -1 ./reader damaged
}

@test "that reader serves as a second kernel, for a module too" {
	tasks | jq -c 'select(.id == "module")' | lexgate -p open | broker -j1 -l one >/dev/null
	run -0 reverify -j1 --kernel ./reader --kernel-read . --kernel-read "$LEAN_ROOT/bin" one
	assert_output ''
	assert_equal "$(sqlite3 one 'SELECT checker, confirmed FROM confirmation')" './reader|1'
}
