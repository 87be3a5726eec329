# Speaking to libexec/ledger as broker does, with no Lean behind it.

LEDGER=$STAGE/libexec/ledger

# opening [JQ-FILTER]: print the request that starts a run.
opening() {
	jq -nc '{op: "open", jail: "namespaces", project: null, all_errors: false,
		pin: {lean: "4.33.0 (abc)", libraries: "11", verifier: "22", hash: "aaaa"},
		limits: {cpu: 180, wall: 540, memory: 4096, messages: 16,
			certificate: 256, threads: 64}} | '"${1:-.}"
}

# shellcheck disable=SC2016
REQUESTS='
def plan($id): {schema: 1, id: $id, policy: "strict", policy_hash: "ff",
	problem: "dd", code: "proof \($id)", plan: {header: "", steps: []},
	job: {statement: "theorem t : True := by sorry", proof: "proof \($id)"}};
def verdict($verdict; $reasons): {$verdict, $reasons, problem: "dd", axioms: [],
	messages: [], ms: {queue: 1, prove: 2000, judge: 1000, cpu: 2500}};
def record($id): {op: "record", plan: plan($id), verdict: verdict("accept"; [])};
def lookup($id): {op: "lookup", plan: plan($id)};
def ends($verdict; $reason): .verdict += {$verdict, reasons: [$reason]};
'

# requests JQ-FILTER: print requests made of the definitions above.
requests() {
	jq -nc "$REQUESTS $1"
}

# session FILE REQUESTS [OPENING]: one run; print the replies after the first.
session() {
	{ opening "${3:-}" && requests "$2"; } | "$LEDGER" "$1" | tail -n +2
}

# found FILE LOOKUP [OPENING]: print the verdict that a look-up gives, or null.
found() {
	session "$@" | jq -r 'if .ok then .result.verdict else .error end'
}

# rows FILE TABLE: print how many it has.
rows() {
	sqlite3 -readonly -cmd '.timeout 60000' "$1" "SELECT count(*) FROM $2"
}

# scripted ID [WORDS [STATEMENT]]: print a job for the scripted engine.
scripted() {
	local statement=${3:-theorem t : True}
	job "$1" "$statement := by sorry" "$statement := by
  trivial -- $1
  -- script: ${2:-}"
}

# judge [OPTION]...: gate and judge standard input with the scripted engine.
judge() {
	lexgate -p "${POLICY:-strict}" 2>/dev/null |
		broker -j2 --engine "${ENGINE:-$STAGE/t/scripted}" "$@"
}

# other_engine: print the path of a scripted engine with another pin.
other_engine() {
	{ cat "$STAGE/t/scripted" && echo; } >other-engine
	chmod 755 other-engine
	echo "$PWD/other-engine"
}
