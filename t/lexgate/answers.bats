#!/usr/bin/env bats
# Where the answer to a hole comes from, and when an instance is a hole.
# shellcheck disable=SC2016

load ../helper
load gate

HOLE=$'abbrev s : Nat := sorry\n'
ORDER=$'instance : LE V := sorry\n'
TARGET="target: $PROBLEM"
FILLED='instance : LE V := ( ⟨f⟩ )'

@test "an answer is the whole run of comments below its hole" {
	local want="hole: abbrev s : Nat := ( 2 * 3 + 1 ) | $TARGET" statement=$PROBLEM
	problem "$HOLE"$'-- 2 * 3\n--\n  --   + 1\n'"$statement"
	expect "$want" "$GOOD"
	problem "${HOLE%?}"$' -- no\n-- 2 * 3\n-- + 1\n\n'"$statement"
	expect "$want" "$GOOD"
	problem "$HOLE"$'-- 2 * 3 + 1\n\n-- A remark.\n'"$statement"
	expect "${want/target: /target: -- A remark. }" "$GOOD"
	check_pieces strict
}

@test "no line of an answer reaches the code or a later piece" {
	problem "$HOLE"$'-- 4242 +\n-- 4343\ndef f := 1\n'"$PROBLEM"
	expect false ' trivial' continuation
	expect false "$GOOD"
	check relaxed '[.code, .plan.statement[1:], .plan.steps[1:]] | tostring | test("4242|4343")'
}

@test "the user is told when a comment was taken as the answer" {
	local statement=$PROBLEM remark
	problem "$HOLE-- 7"$'\n'"$statement" && expect true "$GOOD"
	problem "$HOLE-- 7"$'\n'"$statement" 7 && expect null "$GOOD"
	check strict '.plan.statement[0].comment'
	for remark in 'The zebra theorem' 'Find the zebra.' $'7\n-- a "zebra'; do
		problem "$HOLE-- $remark"$'\n'"$statement"
		expect '["unsupported_statement",true,false]' "$GOOD"
	done
	check strict '.reasons + (.messages[0].data | [test("comment.*taken as the answer"), test("zebra")])'
}

@test "an instance with a key is a hole, which the judge may open again" {
	local statement=$PROBLEM view='.plan.statement[0] | [.role, .text, .open]'
	local want='["hole","instance : LE V := (\n⟨f⟩\n)","instance : LE V := by sorry"]'
	problem "$ORDER$statement" '⟨f⟩' && expect "$want" "$GOOD"
	problem "$ORDER--⟨f⟩"$'\n'"$statement" && expect "$want" "$GOOD"
	problem "$ORDER--⟨f⟩"$'\n'"$statement" 'Prose.' && expect "$want" "$GOOD"
	check strict "$view"
	problem "$ORDER$statement" '⟨g⟩' && expect plan "$GOOD"
	problem "$ORDER$statement" '⟨f⟩' && expect plan "$GOOD"
	check strict
	run -0 jq -s 'map(.problem) | unique | length' plans
	assert_output 2
}

@test "an instance with no key of its own stays a target" {
	local statement=$PROBLEM open='target: instance : LE V := by sorry'
	problem "$ORDER$statement" && expect "$open | $TARGET" "$GOOD"
	problem "$ORDER$statement" 'See the "text' && expect "$open | $TARGET" "$GOOD"
	problem "$ORDER-- The theorem"$'\n'"$statement" && expect "$open | target: -- The theorem $statement" "$GOOD"
	problem "$ORDER$ORDER$statement" '⟨f⟩' && expect "$open | $open | $TARGET" "$GOOD"
	problem "$ORDER$HOLE$statement" 7 && expect "$open | hole: abbrev s : Nat := ( 7 ) | $TARGET" "$GOOD"
	problem "$statement"$'\n'"$ORDER-- ⟨f⟩" && expect "$TARGET | $open" "$GOOD"
	check_pieces open
}

@test "an instance's key is supplied only if the candidate leaves it out or unfilled" {
	problem "$ORDER-- ⟨f⟩"$'\n'"$PROBLEM"
	expect "<$FILLED> | $GOOD" "$GOOD"
	expect "<$FILLED> | $GOOD" "$ORDER$GOOD"
	expect "<$FILLED> | -- theorem t : True := by trivial" trivial continuation
	expect "instance : LE V := x $GOOD" "instance : LE V := x $GOOD"
	expect "instance : LE (V) := x $GOOD" "instance : LE (V) := x $GOOD"
	check_steps relaxed
	run -0 jq -sc 'map(.plan.secret), any(.code | test("⟨f⟩"))' plans
	assert_output $'[true,true,true,false,false]\nfalse'
}
