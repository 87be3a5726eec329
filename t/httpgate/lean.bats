#!/usr/bin/env bats
# What Kimina's clients make of snippets, with real Lean.
# shellcheck disable=SC2016 # jq's variables

load httpgate

setup_file() {
	share launch -j1 --imports Init.Data.List,Init.Omega
}

@test "#check Nat gives Lean's one message, and no reward" {
	check '{id: "a", code: "#check Nat"}'
	assert_equal "$(results .response | jq -cS .)" "$(jq -cS . <<<'{"env": 0,
		"messages": [{"severity": "info", "data": "Nat : Type",
		"pos": {"line": 1, "column": 0}, "endPos": {"line": 1, "column": 6}}]}')"
	assert_equal "$(results '.proofgate | [.reward, .reasons]')" \
		'[0,["target_missing"]]'
}

@test "a snippet that states no theorem is valid only if its definitions are" {
	check '{id: "def", code: "def f := 1"}, {id: "cut", code: "def f :="},
		{id: "dangling", code: "def f := 1\nopen Nat in"},
		{id: "sorry", code: "def f : Nat := sorry"},
		{id: "axiom", code: "axiom a : False\ndef p : 1 = 2 := a.elim"},
		{id: "hidden", code: "#exit\ntheorem t : False := by omega"},
		{id: "empty", code: ""}'
	assert_statuses 'def valid' 'cut lean_error' 'dangling lean_error' \
		'sorry sorry' 'axiom lean_error' 'hidden lean_error' 'empty lean_error'
}

@test "a sorry has its goal, and neither client pays for it" {
	check '{id: "a", code: "theorem t (n : Nat) : n = n := by\n  sorry"},
		{id: "quiet", code: "set_option warn.sorry false\ntheorem t : False := sorry"},
		{id: "hidden", code: "#guard_msgs (drop all) in\ntheorem t : False := by rfl"}'
	assert_statuses 'a sorry' 'quiet sorry' 'hidden lean_error'
	assert_equal "$(results 'select(.id == "a").response.sorries')" \
		'[{"pos":{"line":2,"column":2},"endPos":{"line":2,"column":7},"goal":"n : Nat\n⊢ n = n"}]'
}

@test "what compiles and the judge refuses is an error of Lean's to a client" {
	check '{id: "honest", code: "theorem t : 1 < 2 := by omega"},
		{id: "axiom", code: "axiom a : False\ntheorem t : 1 = 2 := a.elim"},
		{id: "kernel", code: "set_option debug.skipKernelTC true in\ntheorem t : 1 = 2 := by decide +kernel"},
		{id: "other", statement: "theorem t : 1 = 2 := by sorry", code: "theorem t : 1 = 1 := rfl"}'
	assert_statuses 'honest valid' 'axiom lean_error' 'kernel lean_error' \
		'other lean_error'
}

@test "a sorry that the problem allows for does not count against a proof" {
	check '"theorem a : 1 = 2 := by sorry\ntheorem b : 1 = 1 := " as $text |
		{id: "a", statement: "\($text)by sorry", code: "\($text)rfl",
		proofgate: {targets: ["b"]}}'
	assert_statuses 'a valid'
}

@test "every error is reported, on its line of the snippet as it was sent" {
	check '"/- import No -/\nimport Init.Data.List.Basic\nimport Init.Data.List.No -- c\n\n" as $header |
		{id: "a", code: "\($header)theorem t : 1 = 2 := rfl\ntheorem u : False := 0"},
		{id: "b", code: "\($header)#check No"}'
	assert_equal "$(results '[.response.messages[].pos.line] | unique')" $'[5,6]\n[5]'
}
