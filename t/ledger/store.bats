#!/usr/bin/env bats
# The ledger's helper: what it keeps, what it reuses, and what it refuses.

load ../helper
load ledger

setup() {
	cd "$(open_dir)" || return
}

exported() {
	"$LEDGER" --export "$@"
}

# refused FILE WORDS: by a writer and by a reader, who leave it as it was.
refused() {
	local before
	before=$(sha256sum "$1"*)
	run -100 "$LEDGER" "$1" < <(opening && requests 'record("new")')
	assert_equal "$(jq -c '[.ok, .status]' <<<"$output")" '[false,100]'
	assert_output --regexp "$1: .*$2"
	run -100 exported verdicts "$1"
	assert_output --regexp "$1: .*$2"
	assert_equal "$(sha256sum "$1"*)" "$before"
}

@test "a recorded result is found again whole, under another id and other prose" {
	session db 'record("a") | ends("reject"; "sorry") |
		.verdict += {messages: [{data: "∀ \u0000"}], axioms: ["propext"]}'
	run session db 'lookup("a") | .plan.id = 7 | .plan.job.proof += " "'
	assert_equal "$(jq -c .result <<<"$output")" \
		'{"verdict":"reject","reward":0,"reasons":["sorry"],"messages":[{"data":"∀ \u0000"}],"axioms":["propext"],"ms":{"queue":1,"prove":2000,"judge":1000,"cpu":2500}}'
}

@test "another problem, candidate, policy, tier, error reporting or pin misses" {
	local change
	session db 'record("a")'
	assert_equal "$(found db 'lookup("a")')" accept
	for change in '.job.statement += " "' '.job.answer = "1"' '.code += " "' \
		'.plan.header = "open Nat"' '.policy_hash = "fe"' '.self_stated = true'; do
		assert_equal "$(found db "lookup(\"a\") | .plan |= ($change)")" null
	done
	for change in '.jail = "landlock"' '.all_errors = true' '.pin.hash = "b"'; do
		assert_equal "$(found db 'lookup("a")' "$change")" null
	done
}

@test "an error is never reused" {
	session db '(record("a") | ends("error"; "infrastructure")),
		(record("b") | ends("error"; "reference_invalid"))'
	assert_equal "$(rows db verdict)" 2
	assert_equal "$(found db 'lookup("a"), lookup("b")')" $'null\nnull'
}

@test "undecided is reused unless some limit has grown" {
	local limit
	session db 'record("a") | ends("undecided"; "timeout")'
	assert_equal "$(found db 'lookup("a")')" undecided
	assert_equal "$(found db 'lookup("a")' '.limits.cpu = 1')" undecided
	for limit in cpu wall memory messages certificate threads; do
		assert_equal "$(found db 'lookup("a")' ".limits.$limit += 1")" null
	done
}

@test "an accept is reused under smaller limits only if it is known to fit" {
	session db 'record("a")'
	assert_equal "$(found db 'lookup("a")' '.limits[] *= 2')" accept
	assert_equal "$(found db 'lookup("a")' '.limits += {cpu: 3, wall: 3}')" accept
	assert_equal "$(found db 'lookup("a")' '.limits.cpu = 2')" null
	assert_equal "$(found db 'lookup("a")' '.limits.wall = 2')" null
	assert_equal "$(found db 'lookup("a")' '.limits.memory -= 1')" null
}

@test "a verdict that came from the cache is no evidence for other limits" {
	session db 'record("a") | ends("undecided"; "timeout") | .verdict.cached = true'
	assert_equal "$(found db 'lookup("a")')" null
}

@test "identical samples each count, and repeating a run adds none" {
	session db 'record("a", "a", "a", "b")'
	session db 'record("a", "b", "a", "a") | .verdict.cached = true'
	assert_equal "$(rows db verdict)" 4
	session db 'record("a", "a", "a", "b")' '.pin.hash = "b"'
	assert_equal "$(exported verdicts db | jq -r '.id + .pin.hash' | xargs)" 'ab ab ab bb'
	assert_equal "$(exported jobs db | jq -r .id | xargs)" 'a a a b'
	assert_equal "$(exported history db | jq .superseded | xargs)" \
		'true true true true null null null null'
}

@test "a statement is stored once for all its samples" {
	session db 'record(range(200)) | .plan.job.statement = "x" * 100000'
	assert_equal "$(rows db verdict)" 200
	assert [ "$(stat -c %s db)" -lt 400000 ]
}

@test "an export in several stretches has every job once, as it was given" {
	session db 'record(range(5000)) | .plan.meta = {n: .plan.id} |
		.plan.job.answer = "\u0000é" * (if .plan.id < 3 then 400000 else 1 end)' >/dev/null
	exported jobs db >jobs.jsonl
	run jq -sc '[map(.id) == [range(5000)], .[4999], (.[2].answer | length)]' jobs.jsonl
	assert_output '[true,{"id":4999,"meta":{"n":4999},"statement":"theorem t : True := by sorry","proof":"proof 4999","answer":"\u0000é"},800000]'
}

@test "meta that is as deep as a plan allows is kept" {
	local deep
	deep=$(printf '[%.0s' {1..255})$(printf ']%.0s' {1..255})
	{ opening && requests 'record("a") | .plan.meta = "DEEP"'; } |
		sed "s/\"DEEP\"/$deep/" | "$LEDGER" db
	exported jobs db | grep -qF "$deep"
}

@test "a file that is no ledger is refused, untouched" {
	echo '{"id":1}' >text
	refused text 'not a ledger'
	sqlite3 other 'PRAGMA journal_mode = WAL; CREATE TABLE notes (x)'
	refused other 'some other database'
	mkfifo fifo
	run -100 "$LEDGER" fifo
	assert_output --partial 'regular file'
}

@test "a newer ledger is refused, untouched" {
	session db 'record("a")'
	sqlite3 db "PRAGMA user_version = $(($(sqlite3 db 'PRAGMA user_version') + 1))"
	refused db 'a newer proofgate'
}

@test "a damaged ledger is refused, untouched" {
	local page size
	session whole 'record(range(50))' >/dev/null
	size=$(stat -c %s whole)
	for size in 50 $((size / 2)) $((size - 1)); do
		head -c "$size" whole >db
		refused db damaged
	done
	for ((page = 1; page < size / 4096; page += 2)); do
		cp whole db
		dd if=/dev/zero of=db bs=4096 seek=$page count=1 conv=notrunc status=none
		refused db damaged
	done
	cp whole db && sqlite3 db 'DROP TABLE policy'
	refused db damaged
	cp whole db && sqlite3 db 'DELETE FROM job WHERE id = 3'
	refused db damaged
}

@test "one changed byte in a proof is damage" {
	session whole 'record(range(50))' >/dev/null
	LC_ALL=C sed 's/proof 17/proof 71/' whole >db
	refused db 'does not match its hash'
}

@test "writers that race to create a ledger lose nothing, beside a reader" {
	local i pids=()
	for i in 1 2 3 4 5 6; do
		{ opening && requests "range(300) | record(\"$i \(.)\", .)"; } >"in$i"
	done
	for i in 1 2 3 4 5 6; do
		"$LEDGER" db <"in$i" >"out$i" &
		pids+=($!)
	done
	eventually test -s out1
	exported verdicts db >/dev/null
	for i in "${pids[@]}"; do wait "$i"; done
	assert_equal "$(cat out? | grep -c '"ok":true')" $((6 * 601))
	assert_equal "$(exported verdicts db | wc -l)" $((7 * 300))
}

@test "a reader that has stalled holds up no writer and sees none of its rows" {
	local fd
	session db 'record(range(5000))' >/dev/null
	exec {fd}< <(exported verdicts db)
	read -r -u "$fd"
	assert_equal "$(session db 'record(4999) | ends("reject"; "sorry")')" '{"ok":true}'
	assert_equal "$(jq -r .verdict <&"$fd" | uniq -c | xargs)" '4999 accept'
}

@test "a ledger in a read-only folder can be read, and not written" {
	session db 'record("a")'
	chmod 444 db
	chmod 555 .
	run as_user "$LEDGER" --export verdicts db
	assert_equal "$(outcomes <<<"$output")" 'a accept'
	run -100 as_user "$LEDGER" db < <(opening)
	assert_output --partial 'Permission denied'
	chmod 755 .
	assert_equal "$(ls)" db
}

@test "when the file cannot grow, all that was acknowledged is kept" {
	local said
	session db 'record("first")'
	{ opening && requests 'record(range(3000)) | .plan.job.proof += "x" * 4000'; } >in
	run -111 prlimit --fsize=6000000 "$LEDGER" db <in
	assert_line --regexp '"status":111.*run the same command again'
	said=$(grep -c '"ok":true' <<<"$output" || true)
	assert [ "$(exported verdicts db | wc -l)" -ge "$said" ]
	"$LEDGER" db <in >/dev/null
	assert_equal "$(exported verdicts db | wc -l)" 3001
}

@test "a reply comes only after the commit" {
	coproc HELPER { exec "$LEDGER" db; }
	local pid=$HELPER_PID
	{ opening && requests 'record("a")'; } >&"${HELPER[1]}"
	read -r -u "${HELPER[0]}"
	read -r -u "${HELPER[0]}"
	kill -KILL "$pid"
	wait "$pid" || true
	assert_equal "$(found db 'lookup("a")')" accept
}

@test "a request that makes no sense is a failure, and stores nothing" {
	local request
	for request in '{op: "drop"}' 'record("a") | .verdict.reasons = ["sorry"]' \
		'record("a") | del(.plan.id)' '"text"'; do
		run -111 "$LEDGER" db < <(opening && requests "$request")
		assert_line --partial '"ok":false'
	done
	run -111 "$LEDGER" db < <(requests 'record("a")')
	assert_equal "$(rows db job)" 0
}
