#!/usr/bin/env bats
# Compiled tactics only save time: no verdict may be the worse for them.
# shellcheck disable=SC2016 # quoted for jq, or for another shell

load ../helper
load broker

# Both tactics read a specialisation of an instance that is not meta: one as
# its module is initialized, and the other when it runs.
write_project() {
	printf '%s\n' 'name = "p"' '[[lean_lib]]' 'name = "P"' \
		'roots = ["Words", "Early", "Late"]' >lakefile.toml
	cat >Words.lean <<-'EOF'
		module
		public section
		class Words (α : Type) where
		  words : List String
		def spell (α : Type) [Words α] : Option String :=
		  some ((Words.words α).foldl (· ++ ·) "")
		instance : Words Nat := ⟨["N", "at"]⟩
	EOF
	printf '%s\n' module 'public meta import Words' \
		'public meta import Lean.Elab.Tactic.Basic' 'open Lean Elab Tactic' \
		'public meta section' | tee Early.lean >Late.lean
	cat >>Early.lean <<-'EOF'
		def spelt : Option String := spell Nat
		elab "early" : tactic => do
		  if spelt == some "Nat" then closeMainGoal `early (.const ``trivial [])
	EOF
	cat >>Late.lean <<-'EOF'
		elab "late" : tactic => do
		  let goals ← getGoals
		  if (spell Nat).any (·.length > goals.length) then
		    closeMainGoal `late (.const ``trivial [])
	EOF
}

@test "a module's tactics may read an ordinary instance, at once or later" {
	cd "$WORK"
	write_project
	lake build -q P
	run -0 broker --prepare -C .
	assert_output --partial 'compiled tactics'
	for name in Early Late; do
		start=$'module\n'"import $name"$'\ntheorem t : True := by'
		job $name "$start sorry" "$start ${name,}"
	done | lexgate | broker -k -j1 -C . >"$OUT" 2>"$ERR" || true
	assert_outcomes 'Early accept' 'Late accept'
}

with_tactics() {
	replace libexec/toolchain <<<'"$0.real" "$@" | jq -c ".native = [\"--load\", \"x\"]"'
}

@test "only the imports that fail with compiled tactics go on without them" {
	with_tactics
	start_broker -j1 --tries 2
	send 'plan("a") | importing("Script.BadTactics")'
	eventually has_verdict a
	send 'plan("b")'
	eventually has_verdict b
	for pid in $(engines); do
		tr '\0' ' ' <"/proc/$pid/cmdline" | sed 's/.*--serve 3 /[/; s/$/]\n/'
	done | LC_ALL=C sort >"$WORK/options"
	end_broker
	assert_status 0
	assert_outcomes 'a accept' 'b accept'
	assert_equal "$(<"$WORK/options")" $'[--load x ]\n[--private ]\n[]'
}

@test "imports that fail with compiled tactics and without are still blamed" {
	with_tactics
	judge '(plan("a") | importing("Script.Missing")), plan("b")' -k
	assert_status 1
	assert_outcomes 'a error reference_invalid' 'b accept'
}

@test "a verdict says which tactics it had, and the ledger does not mix their refusals" {
	local jobs='plan("good"), plan("wrong"; "error"), plan("big"; "flood"),
		(plan("module"; "error") | .plan.module = true),
		(plan("fell"; "error") | importing("Script.BadTactics"))'
	# again: print the initial of each one's tactics, and * if it was reused.
	again() {
		judge "$jobs" -kj1 --tries 2 --messages 1 -C . -l "$WORK/ledger"
		jq -r '"\(.id):\(.tactics[:1])\(if .cached then "*" else "" end)"' "$OUT" | xargs
	}
	replace libexec/toolchain <<-'EOF'
		# With a project in name only, and its library once "compiled" exists.
		"$0.real" "${@/#--project=*/--verbose}" | if [ -e "$WORK/compiled" ]; then
			jq -c '.native = ["--load", "x"]'
		else
			cat
		fi
	EOF
	assert_equal "$(again)" 'good:i wrong:i big:i module:i fell:i'
	touch "$WORK/compiled"
	assert_equal "$(again)" 'good:i* wrong:c big:c module:i* fell:i'
	assert_equal "$(again)" 'good:i* wrong:c* big:c* module:i* fell:i'
	rm "$WORK/compiled"
	assert_equal "$(again)" 'good:i* wrong:i* big:i* module:i* fell:i*'
}
