#!/usr/bin/env bats
# Every released schema has a ledger in t/fixtures that its release wrote,
# with what that exported.  Those files never change, so members that an export
# has gained since are set aside.

load ../helper
load ledger

setup() {
	cd "$(open_dir)" || return
	session new 'record("a")'
	VERSION=$(sqlite3 new 'PRAGMA user_version')
	FIXTURE=$TOP/t/fixtures/ledger
}

@test "today's schema is that of the latest fixture" {
	cp "$FIXTURE-$VERSION.sqlite" old
	assert_equal "$(sqlite3 new .schema)" "$(sqlite3 old .schema)"
}

@test "a ledger of every released schema is read, reused and reverified" {
	local v
	assert [ "$VERSION" -ge 1 ]
	for ((v = 1; v <= VERSION; v++)); do
		install -m 644 "$FIXTURE-$v.sqlite" old
		tally --export history old >exported
		jq -se 'all(.policy_hash or (.policy | not))' exported
		sed 's/,"policy_hash":"[^"]*"//' exported | diff "$FIXTURE-$v.history.jsonl" -
		tally --export jobs old | diff "$FIXTURE-$v.jobs.jsonl" -
		assert_equal "$(found old 'lookup("cached")')" accept
		run -0 reverify -j1 old
		assert_output ''
		assert [ "$(rows old verdict)" -gt "$(wc -l <"$FIXTURE-$v.history.jsonl")" ]
	done
}
