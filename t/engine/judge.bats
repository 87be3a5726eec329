# The judge, handed certificates that no honest prover would write.

load judge

# raw: judge the text on standard input as a proof of True.
raw() {
	ask '' "[$(piece target 'theorem t : True := sorry')]"
}

HONEST='theorem("t", "True", "True.intro")'

@test "an honest certificate is accepted" {
	run judge '' ' : True' "$HONEST"
	assert_output accept
}

@test "an ill-typed term is refused, in the target or in a helper" {
	run judge '' ' : False' 'theorem("t", "False", "True.intro")'
	assert_output 'reject kernel_recheck_failed the kernel refuses t'
	run judge '' ' : False' 'theorem("h", "False", "True.intro")' 'theorem("t", "False", "h")'
	assert_output 'reject kernel_recheck_failed the kernel refuses h'
}

@test "a proof of another statement fails the bridge" {
	run judge '' ' : False' "$HONEST"
	assert_output --partial 'reject bridge_failed'
}

@test "a certificate cannot replace a definition of the header or of a library" {
	run judge 'def claim : Prop := False' ' : claim' \
		'definition("claim", sort(0), "True")' 'theorem("t", "claim", "True.intro")'
	assert_output --partial 'reject bridge_failed'
	run judge '' ' : False' 'inductive("False", sort(0), intro="False")' \
		'theorem("t", "False", "False.intro")'
	assert_output --partial 'reject bridge_failed'
}

@test "a certificate may reuse the name of a constant that it does not stand for" {
	run judge 'theorem h : 1 = 1 := rfl' ' : True' \
		'theorem("h", "True", "True.intro")' 'theorem("t", "True", "h")'
	assert_output accept
}

@test "a definition between targets is the problem's, whether repeated or changed" {
	pieces="[$(piece target 'theorem s : True := sorry'), $(piece context 'inductive P : Prop | a'),
		$(piece target 'theorem t : P := sorry')]"
	first='theorem("s", "True", "True.intro")'
	run ask '' "$pieces" < <(made "$first" 'inductive("P", sort(0), a="P")' 'theorem("t", "P", "P.a")')
	assert_output accept
	run ask '' "$pieces" < <(made "$first" 'inductive("P", sort(0), b="P")' 'theorem("t", "P", "P.b")')
	assert_output --partial 'reject bridge_failed'
}

@test "a target cannot lean on the problem's own sorried theorem" {
	run judge '' ' : False' 'theorem("t", "False", "t")'
	assert_output --regexp '^reject kernel_recheck_failed .* depends on itself'
	run judge '' ' : False' 'theorem("mine", "False", "t")'
	assert_output --partial 'reject target_missing'
	run judge '' ' : False'
	assert_output --partial 'reject target_missing'
}

@test "every target needs a proof, and two cannot prove each other" {
	pieces="[$(piece target 'theorem s : False := sorry'), $(piece target 'theorem t : False := sorry')]"
	run ask '' "$pieces" < <(made 'theorem("t", "False", "s")')
	assert_output --partial 'reject target_missing s'
	run ask '' "$pieces" < <(made 'theorem("t", "False", "s")' 'theorem("s", "False", "t")')
	assert_output --partial 'depends on itself'
}

@test "a target must be a theorem" {
	run judge '' ' : True' 'definition("t", "True", "True.intro")'
	assert_output --partial 'reject not_theorem'
	run judge '' ' : True' 'axiom("t", "True")'
	assert_output --partial 'reject axiom:t'
}

@test "a name declared twice is refused" {
	run judge '' ' : True' "$HONEST" "$HONEST"
	assert_output --partial 'is declared twice'
}

@test "an unsafe constant is refused, the certificate's or a library's" {
	run judge '' ' : False' 'definition("u", "False", "u", unsafe=1)' 'theorem("t", "False", "u")'
	assert_output --regexp '^reject kernel_recheck_failed .*u is unsafe or partial'
	run judge '' ' : False' 'theorem("t", "False", ("lcProof", "False"))'
	assert_output 'reject kernel_recheck_failed lcProof is unsafe or partial'
}

@test "an axiom is refused, even under an allowed name" {
	run judge '' ' : False' 'axiom("propext", "False")' 'theorem("t", "False", "propext")'
	assert_output --partial 'reject axiom:propext'
	run judge '' ' : False' 'theorem("t", "False", (const("sorryAx", 0), "False", "Bool.true"))'
	assert_output --partial 'reject sorry'
}

@test "the walk goes through the header's values, types and constructors" {
	header=$'axiom bad : Nat\nnoncomputable def a : Nat := bad\nnoncomputable opaque b : Fin (bad + 1)\n'
	header+='inductive C : Type | plain | odd (h : bad = 0)'
	for use in '"a"' '"b"' '"C.plain"' 'const("C.rec", 1)'; do
		run judge "$header" ' : True' "theorem('t', 'True', (fun('Nat', 'True.intro'), $use))"
		assert_output --partial 'reject axiom:bad'
	done
}

@test "the walk sees an imported proof that a module hides" {
	run ask $'module\npublic section' "[$(piece target 'theorem t (p : Prop) : p ∨ ¬p := sorry')]" < <(
		made 'theorem("t", pi(sort(0), ("Or", 0, ("Not", 0))), "Classical.em")')
	assert_output accept
}

@test "native evaluation is refused before the kernel can run it" {
	run judge '' ' : True' \
		'theorem("t", "True", (fun("Bool", "True.intro"), ("Lean.reduceBool", "Bool.true")))'
	assert_output --partial 'reject axiom:Lean.trustCompiler'
}

@test "a constant that nothing declares leaves the audit incomplete" {
	run judge '' ' : True' 'theorem("t", "True", "nowhere")'
	assert_output --partial 'reject audit_incomplete'
}

@test "universes may be renamed but not narrowed" {
	proof='pi(sort(U), pi(0, (const("Eq", U), 1, 0, 0))), const("Eq.refl", U)'
	run judge '' '.{u} (α : Sort u) (a : α) : a = a' "theorem('t', ${proof//U/\"w\"}, ['w'])"
	assert_output accept
	run judge '' '.{u} (α : Sort u) (a : α) : a = a' "theorem('t', ${proof//U/1})"
	assert_output --partial 'reject bridge_failed'
}

@test "a filling must equal the answer, which no message shows" {
	pieces="[$(piece hole 'abbrev a : Nat := 4000 + 321'), $(piece target 'theorem t : a = a := sorry')]"
	proof='theorem("t", eq("Nat", "a", "a"), rfl("Nat", "a"))'
	run ask '' "$pieces" < <(made 'definition("a", "Nat", nat(4321))' "$proof")
	assert_output accept
	run ask '' "$pieces" < <(made 'definition("a", "Nat", nat(5))' "$proof")
	assert_output 'reject answer_mismatch a is not the expected answer'
}

@test "a deferred certificate has its unused declarations checked too" {
	unused='theorem("h", "False", "True.intro")'
	run judge '' ' : True' "$unused" "$HONEST"
	assert_output accept
	KEYS='{deferred: true}' run judge '' ' : True' "$unused" "$HONEST"
	assert_output 'reject kernel_recheck_failed the kernel refuses h'
}

@test "the meta scan finds an unused program, unless the problem speaks of such things" {
	program='definition("p", sort(1), ("IO", "Unit"))'
	run judge '' ' : True' "$program" "$HONEST"
	assert_output accept
	KEYS='{metaScan: true}' run judge '' ' : True' "$program" "$HONEST"
	assert_output 'reject meta_decl p mentions IO'
	KEYS='{metaScan: true}' run judge 'def act : IO Unit := pure ()' ' : True' "$program" "$HONEST"
	assert_output accept
}

@test "with no statement every theorem is audited, and there must be one" {
	run ask '' '[]' < <(made "$HONEST")
	assert_output accept
	run ask '' '[]' < <(made "$HONEST" 'theorem("h", "False", "True.intro")')
	assert_output --partial 'reject kernel_recheck_failed'
	run ask '' '[]' < <(made "$HONEST" 'axiom("a", "Nat")' 'definition("d", "Nat", "a")')
	assert_output --partial 'reject axiom:a'
	run ask '' '[]' < <(made 'definition("d", "Nat", nat(1))')
	assert_output --partial 'reject target_missing'
}

@test "a loose variable is refused" {
	run judge '' ' : False' 'theorem("t", "False", 0)'
	assert_output --regexp '^reject audit_incomplete .*loose variable'
}

@test "a truncated certificate is refused, and so is one with text after its end" {
	whole=$(made "$HONEST")
	run raw < <(printf %s "${whole%E}")
	assert_output --regexp '^reject audit_incomplete .*cut short'
	run raw < <(printf %s "$whole$whole")
	assert_output --regexp '^reject audit_incomplete .*follows its end'
}

@test "a term cannot contain itself" {
	run raw < <(printf 'a 0 0E')
	assert_output --regexp '^reject audit_incomplete .*a later one'
}

@test "a huge index or depth is refused, and the engine lives" {
	run raw < <(printf 'v 18446744073709551616E')
	assert_output --regexp '^reject audit_incomplete .*out of range'
	run raw < <(awk 'BEGIN { printf "v 0"; for (i = 0; i < 500001; i++) printf "a %d 0", i; printf "E" }')
	assert_output --regexp '^reject audit_incomplete .*nested too deeply'
}

@test "a term of two to the hundredth nodes costs only what it shares" {
	run judge '' ' : True' 'theorem("t", "True", (fun("Nat", "True.intro"),
		__import__("functools").reduce(lambda t, _: term(("Nat.add", t, t)), range(100), nat(1))))'
	assert_output accept
}

@test "mutated certificates are all answered and never prove a falsehood" {
	for engine in engine portable; do
		run -0 "$TOP/t/certificate/fuzz.py" "$STAGE/libexec/$engine" 600 2000
		assert_output --regexp '^2000 certificates refused: .*bridge_failed.*kernel_recheck_failed'
	done
}
