# The manual says what the programs do.

load ../helper

# examples PAGE [KIND]: print the blocks of its EXAMPLES section.  The literal
# ones are sh, and the unfilled ones are lines that this prints.
examples() {
	sed -n '/^\.Sh EXAMPLES/,/^\.Sh [^E]/{ /^\.Bd -'"${2:-literal}"'/,/^\.Ed/{ /^\./!p } }' "$1" |
		sed 's/\\&//g; s/\\(dq/"/g; s/\\(aq/'\''/g; s/\\(ga/`/g; s/\\-/-/g; s/\\e/\\/g'
}

@test "every page's examples run as written" {
	pages=$(grep -l '^\.Sh EXAMPLES' "$TOP"/man/*)
	assert [ "$(wc -l <<<"$pages")" -ge 8 ]
	for page in $pages; do
		cd "$(open_dir)"
		examples "$page" >script
		assert [ -s script ]
		echo "examples of $page"
		PYTHONPATH=$TOP/broker/python XDG_RUNTIME_DIR=$BATS_TEST_TMPDIR \
			run sh -e script 3>&-
		assert_success
		while IFS= read -r line; do
			assert_line "$line"
		done < <(examples "$page" unfilled)
	done
}

@test "the README's examples run as written" {
	cd "$(open_dir)"
	ln -s "$STAGE" build
	ln -s "$STAGE/conf" conf
	blocks() {
		awk -v fence="\`\`\`$1" '/^```/ { on = $0 == fence; next } on' "$TOP/README.md"
	}
	run -0 env PATH=/usr/bin:/bin sh -ec "$(blocks sh)"
	assert_line 'Proof.lean: accepted'
	run jq -r 'select(.verdict != "reject") | "\(.id) \(.verdict)"' verdicts.jsonl
	assert_output 'proof accept'
	blocks python >example.py
	assert [ -s example.py ]
	PYTHONPATH=$TOP/broker/python python3 example.py
}

# options: print each option that standard input mentions, long or short.
options() {
	grep -oP -- '(?<![\w-])(--[a-z][a-z0-9-]*|-[A-Za-z](?![\w-]))' | sort -u
}

# unlisted PROGRAM PAGE: print the options of its --help that the page lacks.
unlisted() {
	comm -23 <("$1" --help | options) \
		<(mandoc -Tascii -Owidth=1000 "$2" | sed 's/.\x08//g' | options)
}

@test "every program has a page, --help and --version, and its page names every option" {
	missing=
	for program in "$STAGE"/bin/* "$STAGE/libexec/engine"; do
		name=${program##*/}
		run -0 "$program" --version
		assert_output --partial "$name"
		run -0 "$program" --help
		assert [ -n "$(options <<<"$output")" ]
		for option in $(unlisted "$program" "$TOP/man/$name.1"); do
			missing+="$name(1) does not name $option"$'\n'
		done
	done
	assert_equal "$missing" ''
}

@test "an option that the page lacks is noticed, though its word is there" {
	invented() {
		tally --help
		echo '  -Z, --verdict  --pass  --json-lines  --ledger=FILE  [--report]'
	}
	assert_equal "$(unlisted invented "$TOP/man/tally.1" | LC_ALL=C sort | xargs)" \
		'--json-lines --ledger --pass --report --verdict -Z'
}

@test "every page of ours that a page refers to exists" {
	while read -r _ name section _; do
		assert [ -f "$TOP/man/$name.$section" ]
	done < <(grep -h '^\.Xr proofgate' "$TOP"/man/*)
}
