#!/usr/bin/env bats
# The ledger and reverify with real Lean, and as conf/ has them run.

load ../helper
load exports

setup() {
	cd "$(open_dir)" || return
}

# library LEMMA DEFINITION: write and build a Lake project in ./project.
library() {
	mkdir -p project
	printf '%s\n' 'name = "facts"' 'defaultTargets = ["Facts"]' \
		'[[lean_lib]]' 'name = "Facts"' >project/lakefile.toml
	printf '%s\n' "theorem moving (n : Nat) : $1 := by omega" "$2" \
		'theorem steady (n : Nat) : n < n + 1 := by omega' >project/Facts.lean
	(cd project && lake -q build)
}

# uses ID CLAIM PROOF
uses() {
	local statement=$'import Facts\n'"theorem t : $2 :="
	job "$1" "$statement by sorry" "$statement $3"
}

@test "a changed lemma misses the cache, and flips just the proofs that leant on it" {
	library 'n ≤ n + 2' 'def Nat.seven := 7'
	{
		uses moving-1 '1 ≤ 1 + 2' 'moving 1'
		uses moving-2 '5 ≤ 5 + 2' 'by exact moving 5'
		uses steady '1 < 1 + 1' 'steady 1'
		uses alone '1 ≤ 1 + 2' 'by decide'
		uses seven-1 'Nat.seven = 7' 'rfl'
		uses seven-2 'Nat.seven = 7' 'by decide'
	} | lexgate >plans
	summary() {
		broker -j2 -k --no-native -C project -l "$1" <plans 2>/dev/null |
			jq -r '"\(.verdict)\(if .cached then "*" else "" end)"' | xargs
	}
	assert_equal "$(summary db)" 'accept accept accept accept accept accept'
	assert_equal "$(summary db)" 'accept* accept* accept* accept* accept* accept*'

	library 'n ≤ n + 3' 'def Nat.eight := 8'
	cp db copy
	assert_equal "$(summary copy)" 'reject reject accept accept error error'
	run -1 env -i "$STAGE/bin/reverify" -j2 --no-native db
	assert_equal "$(sed -n '/^Accepts lost/,/^Statements/s/^  job //p' <<<"$output" | sort | xargs)" \
		'moving-1 moving-2'
	assert_line '    changed: libraries'
	assert_line 'Statements that no longer elaborate: 1'
	assert_line 'Changed: 4 of 6 checked'

	cp db before
	rm -r project/.lake/build
	run -111 --separate-stderr reverify --no-native db
	assert_output ''
	cmp db before
}

@test "the shipped crontab and service run as written, for an ordinary user" {
	local line path
	mkdir bin
	ln -s "$STAGE/bin/reverify" bin/
	# shellcheck disable=SC2016
	checker bin/nanoda_bin 'set -- "$(jq -r .export_file_path "$1")"'
	job a 'theorem t : 1 = 1 := by sorry' 'theorem t : 1 = 1 := rfl' | lexgate >plans
	as_user broker -j1 -l proofgate.ledger <plans >/dev/null

	# ./bin stands for the folder that an installation links its programs into.
	path=$PWD/bin:$(sed -n 's/^PATH=//p' "$TOP/conf/reverify.crontab")
	bare() { as_user env -i -C / HOME="$PWD" PATH="$path" /bin/sh -ec "$1" </dev/null; }
	line=$(sed -nE 's/^([0-9*]+ ){5}//p' "$TOP/conf/reverify.crontab")
	refute_regex "$line" %
	run -0 bare "$line"
	assert_output ''
	assert_equal "$(rows proofgate.ledger verdict)" 3
	assert_equal "$(rows proofgate.ledger confirmation)" 1
	assert_equal "$(sed -n 's/^ExecStart=[^ ]* //p' "$TOP/conf/reverify.service")" \
		"$(tr -d '"' <<<"${line//\$HOME/%h}")"

	as_user sqlite3 proofgate.ledger "UPDATE verdict SET verdict = 'reject', reasons = '[\"sorry\"]'"
	run -1 bare "$(sed -n "s|%h|$PWD|; s/^ExecStart=//p" "$TOP/conf/reverify.service")"
	assert_line 'Now accepted: 1'
}
