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

@test "a conversion that is killed at any of its writes leaves the whole ledger" {
	local call kills=0 n
	tally --export history "$FIXTURE-1.sqlite" >whole
	opening >request
	for call in pwrite64 fsync,fdatasync unlink,unlinkat; do
		for ((n = 1; ; n++, kills++)); do
			install -m 644 "$FIXTURE-1.sqlite" old
			! strace -o /dev/null -e "inject=$call:signal=KILL:when=$n" \
				"$LEDGER" old <request >/dev/null || break
			assert [ "$n" -lt 200 ]
			((n % 2)) || "$LEDGER" --export history old | cmp whole -
			"$LEDGER" old <request >/dev/null
			"$LEDGER" --export history old | cmp whole -
			assert_equal "$(sqlite3 old 'PRAGMA user_version')" "$VERSION"
		done 2>/dev/null
	done
	assert [ "$kills" -ge 15 ]
}

@test "a reader leaves an old ledger as it is, and outlasts its conversion" {
	local fd
	install -m 644 "$FIXTURE-1.sqlite" old
	sqlite3 old 'WITH n(i) AS (SELECT 2 UNION SELECT i + 1 FROM n WHERE i < 9000)
		INSERT INTO verdict SELECT NULL, job, i + 9, time, source, recheck, policy, setting,
		verdict, reasons, ms, problem, axioms, messages, work FROM verdict, n WHERE id = 1'
	cp old before
	as_user tally --export history old >whole
	cmp old before
	exec {fd}< <("$LEDGER" --export history old)
	read -r -u "$fd"
	session old 'record("a")'
	tail -n +2 whole | cmp - <(cat <&"$fd")
}
