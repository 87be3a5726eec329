# For the tests of httpgate: a server on a free port of loopback, and requests.
# shellcheck shell=bash disable=SC2034

load ../helper

SCRIPTED=(--engine "$STAGE/t/scripted" --memory-floor 0 -m 256)
CALLERS=(user)
[ "$(id -u)" -ne 0 ] || CALLERS+=(root)
unset PROOFGATE_KEY

setup() {
	cd "$(open_dir)" || return
	STARTED=()
	AS=()
}

teardown() {
	end_started
	[ -n "${BATS_TEST_COMPLETED-}" ] || tail -n 20 "${LOG:-/dev/null}"
}

end_started() {
	kill -KILL "${STARTED[@]}" 2>/dev/null || true
	wait "${STARTED[@]}" 2>/dev/null || true
}

# background COMMAND...: start it, and leave its id in PID.
background() {
	"$@" <&0 3>&- 4>&- &
	STARTED+=("$!")
	PID=$!
}

# become user|root: the next server is theirs.
become() {
	AS=()
	[ "$1" = root ] || [ "$(id -u)" -ne 0 ] ||
		AS=(env HOME="$STAGE/home" XDG_CACHE_HOME="$STAGE/home/.cache"
			setpriv --reuid "$TEST_UID" --regid "$TEST_UID" --clear-groups)
}

# launch [OPTION]...: start one as $GATE, at $URL, which need not be ready.
launch() {
	LOG=$PWD/log
	: >url
	background "${AS[@]}" "${HTTPGATE:-httpgate}" --listen 0 "$@" >>url 2>"$LOG"
	GATE=$PID
	eventually grep -q . url
	URL=$(<url)
}

# serve [OPTION]...: start one with the scripted engine, and wait for it.
serve() {
	launch "${SCRIPTED[@]}" "$@"
	eventually is_healthy
}

# share COMMAND...: in setup_file, start a server for all the file's tests.
share() {
	setup
	"$@"
	export URL LOG SHARED=$GATE
}

teardown_file() {
	STARTED=("${SHARED-}")
	[ -z "${SHARED-}" ] || end_started
}

# stand_in PROGRAM <SCRIPT: the next server runs this script in place of that
# program.  The script finds the real one in $REAL.
stand_in() {
	mkdir -p tree/bin
	cp "$STAGE/bin/httpgate" tree/bin
	ln -sf "$STAGE"/bin/{broker,lexgate} tree/bin
	rm "tree/bin/$1"
	{ printf '#!/bin/bash\nREAL=%q\n' "$STAGE/bin/$1" && cat; } >"tree/bin/$1"
	chmod +x "tree/bin/$1"
	HTTPGATE=$PWD/tree/bin/httpgate
}

fetch() {
	curl -qsS --noproxy '*' --max-time 60 "$URL$1" "${@:2}"
}

# get PATH [CURL-OPTION]...: print the status; the reply is in the file "reply".
get() {
	fetch "$@" -o reply -w '%{http_code}\n'
}

# post PATH [CURL-OPTION]... <BODY: likewise.
post() {
	get "$@" --data-binary @-
}

is_healthy() {
	[ "$(get /health)" = 200 ]
}

# metric NAME VALUE: has it that value now?
metric() {
	fetch /metrics | grep -qxF "proofgate_$1 $2"
}

# shellcheck disable=SC2016 # jq's variables
DEFINITIONS='
def code($script): "-- script: \($script)\ntheorem t : True := trivial";
def snippet($id; $script): {$id, code: "-- \($id)\n\(code($script))"};
def snippet($id): snippet($id; "");
def job($id; $script): {$id, statement: "theorem t : True := by sorry",
	proof: snippet($id; $script).code};
def job($id): job($id; "");

# What the newer of the clients of Kimina makes of a result.
def status: if .error then if .error | test("timed out") then "timeout"
		else "server_error" end
	elif any(.response.messages[]?; .severity == "error") then "lean_error"
	elif .response.sorries | length > 0 then "sorry" else "valid" end;

# Whether the older pays for it.
def paid: .error == null and all(.response.messages[]?; .severity != "error" and
	(.severity != "warning" or (.data | test("uses \u0027sorry\u0027") | not)));
'

# json JQ-FILTER [JQ-OPTION]...: print lines made of the definitions above.
json() {
	jq -nc "$DEFINITIONS $1" "${@:2}"
}

# check JQ-FILTER: post those snippets to /api/check, and expect an answer.
check() {
	assert_equal "$(json "{snippets: [$1]}" | post /api/check)" 200
}

# results JQ-FILTER: print it for each result in the reply.
results() {
	jq -cr "$DEFINITIONS .results[] | $1" reply
}

# assert_statuses "ID STATUS"...: so the newer client reads the reply, and the
# older pays for the same results.
assert_statuses() {
	assert_equal "$(results '"\(.id // .custom_id) \(status)"')" \
		"$(printf '%s\n' "$@")"
	assert_equal "$(results 'select(paid != (status == "valid"))')" ""
}

# assert_refusal STATUS REGEX: $output is that status, and the reply says why.
assert_refusal() {
	assert_output "$1"
	assert_regex "$(jq -r .detail reply)" "$2"
}

# child NAME: print the id of the server's child of that name.
child() {
	pgrep -P "$GATE" -x "$1"
}

is_gone() {
	[[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

# ends ID STATUS: wait for a process of ours, which must end so.
ends() {
	local status=0
	eventually is_gone "$1"
	wait "$1" || status=$?
	assert_equal "$status" "$2"
}

# hold NAME PATH JQ-FILTER: post that in the background, as $PID.  Its reply
# goes to NAME, and its status to NAME.status.
hold() {
	json "$3" >"$1.body"
	background curl -qsN --noproxy '*' "$URL$2" --data-binary "@$1.body" \
		-o "$1" -w '%{http_code}' >"$1.status"
}
