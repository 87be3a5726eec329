# What a release is asked, to record its answers or to compare with them.
# Each function runs the programs on PATH, in a copy of a release's in/.
# shellcheck shell=bash

LIMITS=(-j1 -t 30 --wall 600 -m 2048 --messages 1)

# gate ARGUMENT...: lexgate, which exits 1 if some job is an error.
gate() {
	lexgate "$@" 2>/dev/null || [ $? -eq 1 ]
}

# plans: gate jobs of every layout, by every way of giving a problem.
plans() {
	gate layouts.jsonl strict.jsonl
	gate -p relaxed --code relaxed.jsonl
	gate -p open open.jsonl
	gate --problems problems.jsonl --field continuation=choices.0.text samples.json
	gate --problems problems --header header -p relaxed succ.lean
	gate --statement problems/succ.lean succ.lean
	gate --self-stated succ.lean
}

# verdicts [OPTION]...: judge those plans, some of which are errors.
verdicts() {
	broker -k "${LIMITS[@]}" "$@" 2>/dev/null || [ $? -eq 1 ]
}

# refusals: what each of the release's own policy files refuses.
refusals() {
	local policy
	for policy in strict relaxed open own; do
		gate -p "conf/$policy" strict.jsonl relaxed.jsonl open.jsonl |
			jq -sc 'map({(.id): .reasons}) | add'
	done
}

# shards: which jobs each of three machines takes.
shards() {
	local k
	for k in 1 2 3; do
		gate --shard "$k/3" layouts.jsonl strict.jsonl | jq -sc 'map(.id)'
	done
}

# settings: the limits that the release's broker.conf gives, and changed ones.
settings() {
	broker --conf conf/broker.conf --print-settings
	sed -E 's/^(time|memory|messages|certificate|threads) .*/\1 99/' conf/broker.conf >changed.conf
	broker --conf changed.conf --print-settings
} 2>/dev/null

# report FILE: count verdicts, or a ledger.
report() {
	tally --json -k 1,2 --labels labels.jsonl "$1"
	tally --json -p strict --expect expected "$1"
} 2>/dev/null

# listed_options: each program and an option of its --help, a pair to a line.
listed_options() {
	local bin program
	bin=$(dirname "$(command -v broker)")
	for program in "$bin"/* "$bin/../libexec/engine"; do
		"$program" --help | grep -oP -- '(?<![\w-])(--[a-z][a-z-]*|-[A-Za-z]+(?![\w-]))' |
			sed -E 's/^-(\w)(\w)$/-\1\n-\2/' | LC_ALL=C sort -u | sed "s/^/${program##*/} /"
	done
}

# exit_statuses: run each line of the file "commands", and print it after its status.
exit_statuses() {
	local command status
	while read -r command; do
		status=0
		sh -c "$command" </dev/null >/dev/null 2>&1 || status=$?
		echo "$status $command"
	done <commands
}
