#!/usr/bin/env bats
# What the first release did still holds.  t/release/record made the files in
# out/ from those in in/, and neither folder ever changes.

load ../helper
load compatibility

RELEASE=$TOP/t/fixtures/release-1

setup() {
	cd "$(open_dir)" || return
	cp -R "$RELEASE"/{in,out}/. .
	gunzip ledger.gz
}

# An object may gain members; a list may not.  Of times, the pin and wording,
# only the type must stay.
# shellcheck disable=SC2016 # jq's variables
CHANGES='
def varies: any(.[]; IN("ms", "pin", "data", "time"))
	or (.[1] == "latency_ms" and .[2] != "jobs") or .[1] == "warnings";
def changes($new; $path):
	if type != ($new | type) then [$path, ., $new]
	elif type == "object" then keys[] as $key |
		if $new | has($key) then .[$key] | changes($new[$key]; $path + [$key])
		else [$path + [$key], .[$key], "(absent)"] end
	elif type == "array" and length == ($new | length) then
		keys[] as $i | .[$i] | changes($new[$i]; $path + [$i])
	elif . == $new or (type != "array" and ($path | varies)) then empty
	else [$path, ., $new] end;
if ($old | length) != ($new | length) or $old == []
then "\($old | length) records became \($new | length)"
else $old | keys[] as $i | .[$i] | changes($new[$i]; [.id? // $i + 1]) |
	"\(.[0] | map(tostring) | join(".")): \(.[1] | tojson) became \(.[2] | tojson)"
end'

# changes OLD NEW: print what the records of one file have lost in the other.
changes() {
	jq -nr --slurpfile old "$1" --slurpfile new "$2" "$CHANGES"
}

# assert_kept OLD NEW
assert_kept() {
	run -0 changes "$@"
	assert_output ''
}

@test "jobs of every layout give the first release's plans" {
	plans >today
	# The shipped policies have been corrected, and their hashes with them.
	jq -c 'del(.policy_hash)' plans.jsonl >recorded
	assert_kept recorded today
}

@test "the first release's plans get its verdicts" {
	verdicts <plans.jsonl >today
	assert_kept verdicts.jsonl today
}

@test "its verdicts and its ledger are counted and exported as they were" {
	{ report verdicts.jsonl && report ledger; } >today
	assert_kept reports.jsonl today
	{ tally --export jobs ledger && tally --export verdicts ledger; } >today
	assert_kept exports.jsonl today
}

@test "a run resumes in its ledger, with the same verdicts and no new sample" {
	tally --export jobs ledger | sort >samples
	tally --export history ledger >before
	plans | verdicts -l ledger >today
	assert_kept verdicts.jsonl today
	tally --export jobs ledger | sort | diff samples -
	tally --export history ledger >after
	assert_kept before <(head -n "$(wc -l <before)" after)
	plans | verdicts -l ledger >again
	run -0 jq -sc 'map(select(.verdict == "accept").cached) | unique' again
	assert_output '[true]'
}

@test "its ledger is reverified, and no verdict changes" {
	run -0 --separate-stderr reverify "${LIMITS[@]}" ledger
	assert_output ''
	run -0 jq -sc 'map(select(.verdict != "error").reverified) | unique' \
		<(tally --export verdicts ledger)
	assert_output '[true]'
}

@test "its policy files refuse what they did, and its broker.conf sets the same limits" {
	assert_kept refusals.jsonl <(refusals)
	assert_kept settings.jsonl <(settings)
}

@test "jobs are dealt to the shards that they were" {
	assert_kept shards.jsonl <(shards)
}

@test "every option that it listed is still listed" {
	run -0 comm -23 <(sort options) <(listed_options | sort)
	assert_output ''
}

@test "commands exit as they did" {
	exit_statuses | diff statuses -
}

@test "the Python package takes every call that it did" {
	PYTHONPATH=$TOP/broker/python run -0 python3 -B "$TOP/t/python/api.py" api.jsonl
	assert_output ''
}

@test "a lost member or a changed value is noticed, and a new member is not" {
	jq -c 'select(.id == "wrong")' verdicts.jsonl >old
	assert_kept old <(jq '.new = 1 | .ms.cpu += 1 | .pin.hash = "" | .messages[0].data = ""' old)
	run -0 changes old <(jq 'del(.ms.cpu) | .reward = null | .reasons += ["sorry"] |
		.messages[0].pos.line = 9' old)
	assert_line --regexp '^wrong.ms.cpu: [0-9]+ became "\(absent\)"$'
	assert_line 'wrong.reward: 0 became null'
	assert_line 'wrong.reasons: ["compile_error"] became ["compile_error","sorry"]'
	assert_line 'wrong.messages.0.pos.line: 1 became 9'
	run -0 changes old /dev/null
	assert_output '1 records became 0'
}

@test "a lost Python name, or a changed default, is noticed" {
	jq -c '(.takes[]? | select(.[0] == "policy"))[2] = "None" |
		.name |= sub("close$"; "shut")' api.jsonl >other
	PYTHONPATH=$TOP/broker/python run -0 python3 -B "$TOP/t/python/api.py" other
	assert_output $'proofgate.Verifier.__init__ has changed\nproofgate.Verifier.shut is gone'
}
