# For the tests of broker: plans for the scripted engine, and a broker that
# runs beside the test.
# shellcheck shell=bash

SCRIPTED=(--engine "$STAGE/t/scripted")

setup() {
	WORK=$(open_dir)
	OUT=$WORK/out ERR=$WORK/err
	export TMPDIR=$WORK/tmp
	mkdir -m 777 "$TMPDIR"
}

teardown() {
	[ -z "${BROKER:-}" ] || { kill -KILL "$BROKER" && wait "$BROKER"; } 2>/dev/null ||
		true
}

# shellcheck disable=SC2016 # jq's variables
PLANS='
def plan($id; $script): {schema: 1, $id, policy: "strict", policy_hash: "ff",
	problem: "p", code: "-- \($id)\n-- script: \($script)\n",
	job: {statement: "theorem t : True := by sorry", proof: "\($id) \($script)"},
	plan: {imports: "", module: false, header: "", secret: false,
		statement: [{text: "theorem t : True := by sorry", role: "target"}],
		runs_code: false, meta_scan: true}}
	| .plan.steps = [{from: 0, to: (.code | length)}];
def plan($id): plan($id; "");
def importing($name): "import \($name)\n" as $line
	| .plan.imports = $line | .plan.header = $line;
def self_stated: .self_stated = true | .plan.statement = [];
def refusal($id): {schema: 1, $id, policy: "strict", policy_hash: "ff",
	problem: "p", verdict: "reject", reward: 0, reasons: ["no_code"],
	job: {statement: "theorem t : True := by sorry", completion: ""}};
'

# plans JQ-FILTER: print lines made of the definitions above.
plans() {
	jq -nc "$PLANS $1"
}

# judge JQ-FILTER [OPTION]...: run broker on those lines.  Sets $status; the
# verdicts are in $OUT, and standard error in $ERR.
judge() {
	plans "$1" >"$WORK/in"
	shift
	judge_input "$@"
}

# judge_input [OPTION]...: the same, on $WORK/in.
judge_input() {
	status=0
	broker "${SCRIPTED[@]}" "$@" <"$WORK/in" >"$OUT" 2>"$ERR" || status=$?
}

# start_on FILE [OPTION]...: start one in the background, as $BROKER.
start_on() {
	broker "${SCRIPTED[@]}" "${@:2}" <"$1" >"$OUT" 2>"$ERR" 3>&- &
	BROKER=$!
}

# start_broker [OPTION]...: start one that reads what send writes.
start_broker() {
	mkfifo "$WORK/fifo"
	start_on "$WORK/fifo" "$@"
	exec {FEED}>"$WORK/fifo"
}

send() {
	plans "$1" >&"$FEED"
}

has_verdict() {
	grep -q "^{\"schema\":1,\"id\":\"$1\"," "$OUT"
}

# sync_broker NAME: wait until broker has acted on all that was sent.
sync_broker() {
	send "refusal(\"$1\")"
	eventually has_verdict "$1"
}

# await_broker: wait for it to exit, and set $status.
await_broker() {
	eventually is_gone "$BROKER"
	status=0
	wait "$BROKER" || status=$?
	BROKER=
}

end_broker() {
	exec {FEED}>&-
	await_broker
}

assert_status() {
	[ "$status" -eq "$1" ] || fail "status $status, not $1: $(cat "$ERR")"
}

# assert_outcomes LINE...: the verdicts are these, in this order.
assert_outcomes() {
	assert_equal "$(outcomes <"$OUT")" "$(printf '%s\n' "$@")"
}

# assert_counts LINE...: each is "COUNT VERDICT REASON...", sorted by verdict.
assert_counts() {
	assert_equal "$(outcomes <"$OUT" | cut -d' ' -f2- | sort | uniq -c |
		sed 's/^ *//')" "$(printf '%s\n' "$@")"
}

# assert_every JQ-FILTER: there are verdicts, and it is true of each.
assert_every() {
	jq -se "length > 0 and all($1)" "$OUT" >/dev/null ||
		fail "not true of every verdict: $1: $(cat "$OUT")"
}

said() {
	grep -Eq -- "$1" "$ERR"
}

assert_said() {
	said "$1" || fail "standard error lacks /$1/: $(cat "$ERR")"
}

# descendants PID: print theirs, parents first.
descendants() {
	local child children
	children=$(cat /proc/"$1"/task/*/children 2>/dev/null) || true
	for child in $children; do
		echo "$child"
		descendants "$child"
	done
}

# named NAME: print the pids of the running broker's processes of that name.
named() {
	local pid
	for pid in $(descendants "$BROKER"); do
		[ "$(cat "/proc/$pid/comm" 2>/dev/null)" != "$1" ] || echo "$pid"
	done
}

# engines: print the pids of its engines.
engines() {
	cat "$TMPDIR"/proofgate-run.*/engine.*.pid 2>/dev/null || true
}

# counts N COMMAND...: does it print N lines?
counts() {
	[ "$("${@:2}" | wc -l)" -eq "$1" ]
}

# is_gone PID...: a zombie has gone too.
is_gone() {
	local pid
	for pid; do
		! grep -qs '^State:.[^Z]' "/proc/$pid/status" || return 1
	done
}

no_run_folder() {
	! compgen -G "$TMPDIR/proofgate-run.*" >/dev/null
}

# replace PROGRAM <SCRIPT: put first on PATH a broker whose bin/worker, say, is
# this shell script.  It finds the real one as $0.real, and may use $WORK.
replace() {
	local tree=$WORK/tree
	mkdir -p "$tree/bin" "$tree/libexec"
	ln -s "$STAGE"/bin/* "$tree/bin/"
	ln -s "$STAGE"/libexec/* "$tree/libexec/"
	ln -s "$STAGE/conf" "$tree/"
	cp --remove-destination "$STAGE/bin/broker" "$tree/bin/"
	mv "$tree/$1" "$tree/$1.real"
	{ printf '#!/bin/bash\nPATH=/usr/bin:/bin:%q WORK=%q\n' "$PATH" "$WORK" &&
		cat; } >"$tree/$1"
	chmod +x "$tree/$1"
	PATH=$tree/bin:$PATH
}

# "${ON_HOST[@]}" "$WORK" COMMAND... runs it where $WORK/cgroup and $WORK/proc/*
# are the host's.
# shellcheck disable=SC2016 # for another shell
ON_HOST=(unshare -Urm bash -ec 'mkdir -p "$0/cgroup" "$0/proc"
	mount --bind "$0/cgroup" /sys/fs/cgroup
	for f in $(ls "$0/proc"); do mount --bind "$0/proc/$f" "/proc/$f"; done
	exec "$@"')

# on_host COMMAND...: the same, with no input.
on_host() {
	"${ON_HOST[@]}" "$WORK" "$@" </dev/null
}

# fake FILE TEXT: replace it in one write, and keep its inode.
fake() {
	mkdir -p "$(dirname "$WORK/$1")"
	printf '%-200s\n' "$2" 1<>"$WORK/$1"
}
