#!/usr/bin/env bats
# Finding the code in a model's text.
# shellcheck disable=SC2016 # Markdown's backticks

load ../helper
load input

# code_is EXPECTED TEXT [FIELD]: both are written as inside a JSON string.
code_is() {
	printf '{"statement":"%s","%s":"%s"}\n' "$STATEMENT" "${3:-completion}" "$2" >in
	run -0 jq -r '.code // .reasons[0] | tojson' <(lexgate in 2>/dev/null)
	assert_output "\"$1\""
}

@test "the last Lean fence is the code" {
	code_is 'b\n' '```lean4\na\n```\nor\n```lean\nb\n```\n```text\nc\n```\n```\nd\n```'
	code_is 'a\n' '```lean4\na\n```\n```lean3\nb\n```\nUse ```lean4 fences, as in ```lean b```.'
	code_is no_code 'theorem t : True := trivial'
	code_is no_code '```lean4\na\n```\n```lean4\n \n```'
}

@test "fences inside the reasoning do not count" {
	code_is 'b\n' '<think>```tactics\nx\n```lean4\na\n</think>```lean4\nb\n```'
	code_is no_code '<think></think>\n```lean4\na\n```\n</think>'
}

@test "an unclosed think section or last fence has no code" {
	code_is no_code '<think>\n```lean4\na\n```'
	code_is no_code '</think>\n```lean4\na\n```\n<think>'
	code_is no_code '```lean4\na\n```\n```lean4\nb\n'
	code_is no_code '```lean4\na\n```\n```lean4'
	code_is no_code '````lean4\na\n```'
}

@test "fences may be indented, longer, of tildes, or end in CRLF" {
	code_is 'a\n  b\n\n' '1. So:\n   ```lean4\n   a\n     b\n\n   ```'
	code_is 'a\n  b\n' '  ```lean4\na\n  b\n  ```'
	code_is '/-\n```lean\nx\n```\n-/\n' '````lean4\n/-\n```lean\nx\n```\n-/\n````'
	code_is 'a\n' '~~~ Lean4 title\na\n~~~'
	code_is 'a\nb\n' '```lean4 \r\na\r\r\nb\r\n```\r\n'
	code_is 'a\n' '```lean4\na\n```\n````markdown\n```lean4\nb\n```\n````'
	code_is '    ```lean\n    ```\na\n' '```lean4\n    ```lean\n    ```\na\n```'
}

@test "a model's slips with fences are forgiven" {
	code_is 'a\n' 'Here: ```lean4\na\n```<|end|>'
	code_is 'a' '```lean4\na```\nDone.'
	code_is 'a -- ```\nb\n' '```lean4\na -- ```\nb\n```'
	code_is 'b\n' '```lean4\na\nAgain:\n```lean4\nb\n```'
	code_is 'b\n' 'a\n```\nAgain:\n```lean4\nb\n```'
}

@test "a continuation ends at its first fence" {
	code_is 'theorem t : True := by a\n' 'a\n```\n```lean4\nb\n```' continuation
	code_is 'theorem t : True := by a' 'a```' continuation
	code_is 'theorem t : True := by a\n~~~b -- ```c``` d' 'a\n~~~b -- ```c``` d' continuation
}

@test "bad bytes in the code reject the job, and in its prose cost nothing" {
	for bad in '\\u0000' '\\ud800' '\\udc00\\ud800' '\0' '\377' '\300\200' '\342\204' '\355\240\200'; do
		printf '{"statement":"%s","completion":"%b\\n```lean\\n%s -- ℕ%b\\n```%b"}\n' \
			"$STATEMENT" "$bad" "$PROOF" '' "\\\\n$bad" \
			"$STATEMENT" '' "$PROOF" "$bad" ''
	done >in
	run -0 gated in
	assert_output "$(printf '%s plan\n%s parse_error\n' {1..16})"
	iconv -f UTF-8 -t UTF-16 plans >/dev/null
	assert_equal "$(shown '.messages[0].pos | values | tojson' | uniq)" '{"line":1,"column":32}'
	mv plans again
	run -0 gated again
	assert_output "$(printf '%s plan\n%s parse_error\n' {1..16})"
}

# stays_whole TEXT: that code comes out as it went in, between other fences.
stays_whole() {
	code_is "$1" '```lean4\nx\n```\nSo \"this\":\n```lean4\n'"$1"'```\nA \" and -/.\n```\ny\n```'
}

@test "a fence inside a comment or a string is part of the code" {
	stays_whole '/-! a\n```\nb\n```\n-/\nc\n'
	stays_whole '/--\n```lean\nb\n```\n/- ```\n-/\n```\n-/\nc\n'
	stays_whole '/-\n```\n-/\nc\n'
	stays_whole 'f \"a\\\"\n```\n\" c\n'
	stays_whole 'f r#\"a\"\n```\n\"# c\n'
	code_is 'theorem t : True := by /-\n```\n-/ a\n' '/-\n```\n-/ a\n```\nb' continuation
	code_is 'theorem t : True := by \n  a -- ```\n  b\n' '\n  a -- ```\n  b\n```' continuation
}

@test "what only looks like a comment or a string hides no fence" {
	stays_whole "f '\\\"' c\\n"
	stays_whole 'a -- \" /-\n'
	stays_whole '{x //-1 < x}\n'
	stays_whole 'f \"/-\" r\"\\\"\n'
}

@test "a comment or a string that is left open swallows no later fence" {
	code_is '/- a\n' '```lean4\n/- a\n```\nDone.'
	code_is '/- a\n' '```lean4\n/- a\n```\nI forgot the -/.'
	code_is '/- b -/ c\n' '```lean4\n/- a\n```\nAgain:\n```lean4\n/- b -/ c\n```'
	code_is 'c -- -/\n' '```lean4\n/- a\n```\n```text\nb\n```\n```lean4\nc -- -/\n```'
	code_is 'f \"b\"\n' '```lean4\nf \"a\n```\nAgain:\n```lean4\nf \"b\"\n```'
	code_is 'theorem t : True := by a /- b\n' 'a /- b\n```\n```lean4\nc -- -/\n```' continuation
}
