#!/usr/bin/env bats
# Broker's side of the ledger.
# shellcheck disable=SC2016 # quoted for jq, or for another shell

load ../helper
load broker

MIXED='plan("a"; "pid"), plan("b"; "error"), refusal("c"), (plan("d") | self_stated),
	(plan("e") | importing("Script.Missing")), "junk"'

@test "a second run gives the same verdicts from the ledger, errors apart" {
	judge "$MIXED" -k -l "$WORK/ledger"
	assert_status 1
	first=$(jq -c 'del(.ms.queue)' "$OUT")
	judge "$MIXED" -k -l "$WORK/ledger"
	assert_status 1
	assert_equal "$(jq -c 'del(.ms.queue, .cached)' "$OUT")" "$first"
	assert_equal "$(jq -sc 'map(select(.cached).id)' "$OUT")" '["a","b","d"]'
}

@test "a run that the ledger can answer starts no engine and no worker" {
	judge 'range(400) | plan(.)' -l "$WORK/ledger"
	start_broker -l "$WORK/ledger"
	send 'range(400) | plan(.)'
	eventually counts 400 cat "$OUT"
	assert_every .cached
	assert_equal "$(descendants "$BROKER")" "$(named spawner && named ledger)"
}

@test "--no-reuse judges afresh, and still records" {
	judge 'plan("a")' -l "$WORK/ledger" --no-reuse
	judge 'plan("a")' -l "$WORK/ledger" --no-reuse
	assert_every 'has("cached") | not'
	judge 'plan("a")' -l "$WORK/ledger"
	assert_every .cached
	judge 'plan("a")' -l "$WORK/ledger" --all-errors
	assert_every 'has("cached") | not'
}

@test "a verdict that the ledger did not acknowledge is never printed" {
	replace libexec/ledger <<-'EOF'
		while read -r request; do
			case $request in
			'{"op":"record"'*'"id":"b"'*)
				echo '{"ok":false,"status":111,"error":"the disk is full"}' ;;
			*) echo '{"ok":true,"result":null}' ;;
			esac
		done
	EOF
	judge 'plan("a"), plan("b"), plan("c")' -j 1 -l "$WORK/ledger"
	assert_status 111
	assert_said 'the disk is full'
	assert_outcomes 'a accept'
}

@test "a ledger that dies or is refused stops the run" {
	start_broker -l "$WORK/ledger"
	sync_broker a
	kill -KILL "$(named ledger)"
	await_broker
	assert_status 111
	assert_said 'killed by signal 9'
	echo 'not a database, though long enough to be taken for one' >"$WORK/text"
	judge 'refusal("a")' -l "$WORK/text"
	assert_status 100
	assert [ ! -s "$OUT" ]
}
