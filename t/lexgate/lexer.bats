#!/usr/bin/env bats
# The lexer reads as Lean does: it sees what is code, and only that.
# shellcheck disable=SC2016

load ../helper
load gate

@test "comments, strings and longer names hide their words" {
	expect plan "$BY"'trivial -- sorry'
	expect plan "$BY"'/- sorry -/ trivial'
	expect plan '/-- sorry -/ /-! axiom -/ '"$GOOD"
	expect plan "$BY"'trace "sorry \" sorry"'
	expect plan "$BY"$'trace "a \\\n  sorry"'
	expect plan "$BY""exact f sorry' sorry₁ sorry? xsorry a.sorry αsorry ℕsorry"
	expect plan "$BY"'exact «a sorry» RatIO Leaner x.Lean.y'
	check strict
}

@test "comments nest" {
	expect plan '/- /- -/ sorry -/ '"$GOOD"
	expect banned:sorry "$BY"'/- /- -/ -/ sorry'
	expect banned:sorry "$BY"'/- -/- sorry -- -/'
	check strict
}

@test "the character after a comment opener is passed over" {
	expect banned:sorry "$BY"$'/-/- -/ sorry\n-- -/'
	expect plan "$BY"'/-/ sorry -/ trivial'
	check strict
}

@test "the opener of a doc comment takes the comments after it" {
	expect banned:axiom $'/-- -- -/ /-\n-/ axiom a : False -- -/\n'"$GOOD"
	expect banned:axiom $'/-- /-/- -/ -/ axiom a : False -- -/\n'"$GOOD"
	expect plan $'/----/ axiom\n-/\n'"$GOOD"
	check strict
}

@test "only a newline ends a line comment" {
	expect banned:sorry "$BY"$'-- \r/-\n  sorry -- -/'
	expect plan "$BY"$'trivial -- \r sorry'
	check strict
}

@test "Lean's symbols that end in a slash open no comment" {
	expect banned:sorry "$BY"$'have : {x // -1 < x} := {x //-1 < x}\n  sorry -- -/'
	expect banned:sorry "$BY"$'have : p \\/-1 = x := h\n  sorry -- -/'
	expect plan "$BY"'exact {x //-1 < x}'
	check strict
}

@test "a comment opener that touches an operator is refused as ambiguous" {
	local glued
	for glued in '+--' '<--' '*/- -/' ':=--' '//--' '*//-' '≤/- -/' '·--'; do
		expect parse_error "$BY""exact a $glued"$'\n    b'
	done
	expect 'parse_error banned:sorry' "$BY"'exact a +-- sorry'
	check strict
	expect true "$BY"$'exact a +--\n    b'
	check open .plan.runs_code
}

@test "a comment may touch a name, a bracket or a comma" {
	expect plan "$BY"$'simp [a,-- sorry\n    b]-- def\n  exact (/- def -/c)-- def'
	expect plan "$BY"'trivial-- sorry'
	check strict
}

@test "after the problem's own notation, nothing may touch a comment unread" {
	local header=$'notation "(-" x ")" => x\nnotation "x-" => 0\n'
	problem "$header$PROBLEM"
	expect 'parse_error banned:sorry' "$header$BY"'exact (--sorry)'
	expect banned:sorry "$header$BY"'exact x--sorry'
	expect plan "$header$BY"'exact x -- sorry'
	check strict
}

@test "a numeral ends where Lean ends it" {
	local numeral
	for numeral in 1 0b1 0o7 0xF 1.5 1e5 1.5e-3 1_000 h.1 h.1.2; do
		expect banned:sorry "$BY""exact f ${numeral}sorry"
	done
	expect banned:axiom "$GOOD"' 1axiom a : False'
	expect plan "$BY"'exact f 0xdef'
	check strict
}

@test "a raw string takes any number of hashes, and no escapes" {
	expect banned:sorry "$BY"'exact f r"\" sorry -- "'
	expect banned:sorry "$BY"'exact f r##"a"# /- "## sorry -- -/ "'
	expect plan "$BY"'exact f r###" "## sorry "###'
	expect banned:sorry "$BY"'exact f `r"\" " sorry -- "'
	check strict
}

@test "a character literal starts no string, comment or name" {
	expect banned:sorry "$BY""exact f '\"' sorry '\"'"
	expect banned:sorry "$BY""exact f '\\\"' sorry '\\\"'"
	expect banned:sorry "$BY""exact f '«' sorry '»'"
	expect banned:sorry "$BY""exact f 'a'sorry"
	check strict
}

@test "a quote that ends a symbol starts no character" {
	expect banned:sorry "$BY""exact a[0]'\"'\" sorry -- \""
	expect plan "$BY""exact a[0]'\"' sorry \""
	expect plan "$BY""exact a ×'\"' sorry \""
	expect banned:sorry "$BY""exact f ⁻¹'\"'\" sorry -- \""
	expect banned:sorry "$BY""exact f ⁻¹''\"' sorry -- \""
	check strict
}

@test "Mathlib's notation is read without doubt" {
	expect false "$BY""exact f '' s ∪ f ⁻¹' {-1} ∪ f ''(-t) -- by def"
	expect false "$BY""exact ∑' n', ∏' (k : ℕ+), ‖x‖₊ * ⌊y⌋₊ * n ! -- by def"
	expect false "$BY"$'have : #s ≤ #{x ∈ t | p x} +\n      #evens := h -- by def'
	expect false "$BY"$'calc\n    #evens = #(f s) := h -- by def'
	expect false "$BY"'exact ∀ᶠ x in 𝓝[>] 0, (f : α →o β) =O[l] ![1, 2] -- by def'
	expect false "$BY"'rw [←hdef, ←gdef]; aesop (add unsafe 50% f) -- by def'
	check strict .plan.runs_code
}

@test "a word is seen after a library's symbol that ends in a letter" {
	expect banned:sorry "$BY"'exact a →osorry'
	expect banned:sorry "$BY"'exact a ~rsorry'
	expect banned:sorry "$BY""exact a ~r'\"' sorry -- \""
	expect banned:sorryAx "$BY"'exact a ~r_root_.sorryAx'
	expect banned:sorry "$BY"'exact a ~r"\"" sorry -- "'
	check strict
}

@test "the terms in an interpolated string are code" {
	expect 'banned:interpolated-string banned:sorry' "$BY"'exact s!"{sorry}"'
	expect 'banned:interpolated-string banned:sorry' \
		"$BY"'exact s!"{({a := "}"} : T)}" sorry -- "'
	check strict
}

@test "a string that might be interpolated has the raw text scanned" {
	expect banned:sorry "$BY"$'say "{\'"\'}"\n  sorry -- "'
	expect banned:sorryAx "$BY"'say "{0xAsorryAx}"'
	expect banned:set_option "$BY"'say "{set_option a true in b}"'
	expect banned:sorry "$BY"'say x. "{sorry}"'
	expect plan "$BY"'have s := "{sorry}"'
	check strict
}

@test "what is never closed is a parse error, and is scanned raw" {
	expect parse_error "$GOOD"' /- a'
	expect parse_error "$GOOD"' "a'
	expect parse_error "$GOOD"' r#"a"'
	expect parse_error "$GOOD"' «a'
	expect 'parse_error banned:#eval' "$GOOD"' /- #eval 1'
	check strict
}

@test "a #command needs no space after it, and # in a term is none" {
	expect 'banned:#eval' "$GOOD"' #evalx'
	expect 'banned:#check banned:sorry' "$GOOD"$'\n#checksorry'
	expect 'banned:#unheard_of' "$GOOD"$'\n#unheard_of x'
	expect 'banned:#run_cmd banned:run_cmd' "$GOOD"$'\n#run_cmd x'
	expect plan "$BY"'exact f #[1] #v[2] 5#8 0#w 1#(w + 1) #s'
	check strict
}

@test "a keyword may be a field or an escaped name" {
	expect plan "$BY"'exact f (x).def h.1.local (.prefix h) «instance» x.end `def'
	expect plan "$BY"$'cases x with\n  | .local => exact .infix (y |>.section stop)'
	check strict
}

@test "a dot that may be a tactic hides no command" {
	expect banned:axiom "$BY"'first | trivial | .axiom a : False'
	expect banned:axiom "$BY"'iterate 0x0.axiom a : False'
	expect banned:set_option "$BY"'(.set_option debug.skipKernelTC true in rfl)'
	check strict
}

@test "the same text is read by what stands around it" {
	expect plan "$BY"'exact .axiom x'
	expect banned:axiom "$BY"'try .axiom x'
	expect plan "$BY""exact f ⁻¹' s"
	expect banned:sorry "$BY""exact f ⁻¹' '\"' \" sorry -- \""
	check strict
}

@test "code past the limits is too large under any policy" {
	jq -nc --arg statement "$PROBLEM" '"a+" * 250001, "end " * 50001, "section " * 1001 |
		{$statement, proof: .}' >listed
	run -0 outcomes < <(lexgate -p strict listed; lexgate -p open listed)
	assert_output "$(printf '%s reject too_large\n' 1 2 3 1 2 3)"
}

@test "so is a continuation or a self-stated file, whatever new memory holds" {
	jq -nc '"a " * 500001, "end " * 50001, "section " * 1001 |
		{statement: "theorem t : p := sorry", continuation: .},
		{statement: "theorem t : p := by skip; sorry", continuation: .}' >listed
	jq -c '{proof: .continuation}' listed >stated
	run -0 outcomes < <(
		export MALLOC_PERTURB_=165
		lexgate listed
		lexgate --self-stated stated
	)
	assert_output "$(printf '%s reject too_large\n' {1..6} {1..6})"
}

@test "random awkward text is read as Lean's own parser reads it" {
	run -0 "$TOP/t/differential/run" lexgate 3000 7
	assert_output --regexp '^3000 cases, .* 0 faults$'
}
