# The fast engine does not repeat work, and no verdict shows it.  The portable
# engine, which repeats everything, is the oracle.
# shellcheck disable=SC2016 # quoted for jq

load judged

HEADER='inductive Tree | leaf | node (l r : Tree)
structure Box where (tree : Tree) (size : Nat := 0)
private def depth : Tree → Nat | .leaf => 0 | .node l r => max (depth l) (depth r) + 1
instance : Inhabited Box := ⟨{ tree := .leaf }⟩
axiom granted : depth .leaf = 1
'

# ask REQUEST...: the fast engine's replies to these jq objects, one a line.
ask() {
	local request
	for request; do
		jq -nrc --arg header "$HEADER" "$request"
		echo
	done | "$STAGE/libexec/engine" | jq -c .
}

# certificate DECLARATION...: as a JSON string.
certificate() {
	"$TOP/t/certificate/build.py" "$@" | jq -Rs .
}

# posed ID STATEMENT PROOF [OPTIONS]: a job with a header that no other has.
posed() {
	local head="${HEADER}def $1 := 1"$'\n'
	job "$1" "$head$2 := sorry" "$head$3" | jq -c ".proofgate = ${4:-{\}}"
}

@test "a judge that borrows a problem accepts with it, and refuses nothing" {
	local problem='{prepare: true, cmd: $header,
		statement: [{role: "target", text: "theorem t : (default : Box).size = 0 := sorry"}]}'
	local loan
	loan=$(ask "$problem + {lend: true}" | jq -c .loan)
	run -0 ask "$problem + {borrow: true}" "$problem + {loan: $loan}" \
		"{env: 0, certificate: $(certificate 'theorem("t", eq("Nat", nat(0), nat(0)), rfl("Nat", nat(0)))')}" \
		"{env: 0, certificate: $(certificate 'theorem("t", "True", "True.intro")')}"
	assert_line -n 0 '{"borrow":true}'
	assert_line -n 1 --partial '"valid":true'
	assert_line -n 2 --partial '"verdict":"accept"'
	assert_line -n 3 '{"unsure":true}'
}

@test "a problem with a key is not lent, and no lesson names what the key uses" {
	run -0 ask '{prepare: true, lend: true, cmd: $header, statement: [
		{role: "hole", text: "def answer := (fun _ => 42) @BitVec.toInt_sdiv"},
		{role: "target", text: "theorem t : answer = 42 := sorry"}]} | ., del(.lend) | tojson + "\n"'
	assert_line -n 0 '{"env":0,"valid":true}'
	assert_line -n 1 --partial '"lesson":"walk","valid":true'
}

@test "problems with definitions of their own get the same verdicts, lent or not" {
	local claim='theorem t (b : Box) : depth (.node b.tree .leaf) ≠ 0'
	local false='theorem t : depth .leaf = 1'
	run -0 judged open < <(
		posed valid "$claim" "$claim := by simp [depth]"
		posed other "$false" 'theorem t : depth .leaf = 0 := rfl'
		posed axiomatic "$false" "$false := granted"
		posed assumed "$false" "$false := granted" '{assume: ["granted"]}'
		posed denied "$false" 'theorem t.disproof : ¬ depth .leaf = 1 := by decide' '{goal: "either"}'
		posed unwinnable 'theorem t : granted = granted' 'theorem t : granted = granted := rfl'
		posed chosen $'instance : Zero Box := sorry\ntheorem t : (0 : Box).size = 1' \
			$'instance : Zero Box := ⟨⟨.leaf, 1⟩⟩\ntheorem t : (0 : Box).size = 1 := rfl'
		posed free $'def n : Nat := sorry\ntheorem t : n = 1' $'def n : Nat := 1\ntheorem t : n = 1 := rfl' '{holes: "free"}'
		posed sketch "$claim" $'theorem a : depth .leaf = 0 := rfl\n'"$claim := sorry" '{report: true}'
	)
	assert_output 'valid accept
other reject bridge_failed
axiomatic reject axiom:granted
assumed accept
denied accept
unwinnable error reference_invalid
chosen error reference_invalid
free accept
sketch reject sorry'
}

@test "the kernel's answer is recalled only if all that it rested on is the same" {
	local problem='{prepare: true, cmd: "", statement: [{role: "target", text: "theorem t : True := sorry"}]}'
	# with N: "slow" takes the kernel some time, and holds only if N is 0.
	with() {
		certificate "definition('n', 'Nat', nat($1))" 'definition("m", "Nat", "n")' \
			'theorem("slow", eq("Nat", ((const("List.length", 0), "Nat", ("List.range", nat(500)))),
				("Nat.add", nat(500), "m")), rfl("Nat", nat(500)))' \
			'theorem("t", "True", let(eq("Nat", nat(500), nat(500)), "slow", "True.intro"))'
	}
	run -0 ask "$problem" "{env: 0, certificate: $(with 0)}" "{env: 0, certificate: $(with 0)}" \
		"{env: 0, certificate: $(with 1)}"
	run -0 jq -r 'select(.verdict) | "\(.verdict) \(.spared > 0)"' <<<"$output"
	assert_output $'accept false\naccept true\nreject false'
}

@test "leading commands are not elaborated again, and their time is reported" {
	local lemma='theorem a (x y : Nat) (h : x < y) : 2 * x < 2 * y := by grind\n'
	file() {
		echo "{env: 0, cmd: \"$1\"} | .steps = [{from: 0, to: (.cmd | utf8bytelength)}]"
	}
	run -0 ask '{prepare: true, cmd: ""}' "$(file "$lemma")" "$(file "${lemma}theorem b : True := trivial")" \
		"$(file " $lemma")"
	run -0 jq -r 'select(.outcome) | "\(.outcome) \(.spared > 0)"' <<<"$output"
	assert_output $'certificate false\ncertificate true\ncertificate false'
}

@test "a file that is sent again with changes is judged as if it were new" {
	local goal='theorem t : 1 + 1 = 2' hard=$'theorem h (x y : Nat) (h : x < y) : 2 * x < 2 * y := by grind\n'
	local two=$'def two := 2\ntheorem a : 1 + 1 = two := by\n  unfold two\n  rfl\n'
	sent() {
		job "$1" "$goal := sorry" "$2$goal := ${3:-a}" | jq -c ".proofgate = ${4:-{\}}"
	}
	run -0 judged open < <(
		sent first "$two"
		sent longer "$two$hard"
		sent capped "$two$hard" a '{heartbeats: 1}'
		sent step-added "$two"$'  rfl\n'
		sent step-added-again "$two"$'  rfl\n' '(a)'
		sent changed "${two/2/3}"
		sent removed '' a
		sent admitted "${two/rfl/sorry}" a '{report: true}'
		sent admitted-again "${two/rfl/sorry}$hard" a '{report: true}'
		sent unchecked $'theorem a : 1 + 1 = 3 := by\n  decide +kernel\n' rfl
		sent unchecked-again $'theorem a : 1 + 1 = 3 := by\n  decide +kernel\n' '(rfl)'
		sent again "$two"
	)
	assert_output 'first accept
longer accept
capped reject compile_error
step-added reject compile_error
step-added-again reject compile_error
changed reject compile_error
removed reject compile_error
admitted reject sorry
admitted-again reject sorry
unchecked reject compile_error
unchecked-again reject compile_error
again accept'
}

@test "a long walk and a new index each give a lesson, once; a capped job builds its own index" {
	local search='{env: 1, cmd: "example (a : Nat) : a + 0 = a := by exact?"} | .steps = [{from: 0, to: 42}]'
	local problem='{prepare: true, cmd: "", statement: [{role: "target",
		text: "theorem t : @BitVec.toInt_sdiv = @BitVec.toInt_sdiv := sorry"}]}'
	run -0 ask "$problem" "$problem" '{prepare: true, cmd: ""}' "$search" "$search" \
		"$search | .heartbeats = 100000"
	run -0 jq -r '.lesson // "none"' <<<"$output"
	assert_line -n 0 --regexp '^walk .*BitVec.toInt_sdiv'
	assert_equal "${lines[*]:1}" 'none none exact? none exact?'
}
