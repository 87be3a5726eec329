# For the tests of broker --listen and --connect; load broker.bash first.  The
# server is $BROKER, and its standard error $WORK/server.
# shellcheck shell=bash disable=SC2034 # broker.bash reads $status

declare -gA CLIENT FEEDS

teardown() {
	local pid
	for pid in "${CLIENT[@]}" ${BROKER:-} ${OTHER:-}; do
		{ kill -KILL "$pid" && wait "$pid"; } 2>/dev/null || true
	done
	[ -n "${BATS_TEST_COMPLETED-}" ] || tail -n 20 "$WORK"/server "$WORK"/*.err
}

# launch [OPTION]...: start a server on $SOCKET, and do not wait for it.
launch() {
	SOCKET=$WORK/socket
	broker "${SCRIPTED[@]}" --listen "$SOCKET" "$@" </dev/null 2>>"$WORK/server" 3>&- &
	BROKER=$!
}

start_server() {
	launch "$@"
	eventually status_is .ready
}

# status_is JQ-FILTER: is it true of the server's status?
status_is() {
	local line
	line=$(broker --connect "$SOCKET" --status 2>/dev/null) &&
		jq -e "$1" <<<"$line" >/dev/null
}

# ask JQ-FILTER [OPTION]...: as judge, but through the server.
ask() {
	plans "$1" >"$WORK/in"
	shift
	ask_input "$@"
}

ask_input() {
	status=0
	timeout 60 broker --connect "$SOCKET" "$@" <"$WORK/in" >"$OUT" 2>"$ERR" || status=$?
}

# client_on NAME FILE [OPTION]...: start a client, which writes to $WORK/NAME.
client_on() {
	broker --connect "$SOCKET" "${@:3}" <"$2" >"$WORK/$1" 2>"$WORK/$1.err" 3>&- &
	CLIENT[$1]=$!
}

# client NAME JQ-FILTER [OPTION]...: the same, on those plans.
client() {
	plans "$2" >"$WORK/$1.in"
	client_on "$1" "$WORK/$1.in" "${@:3}"
}

# open_client NAME [OPTION]...: the same, on what tell writes.
open_client() {
	local fd
	mkfifo "$WORK/$1.in"
	client_on "$1" "$WORK/$1.in" "${@:2}"
	exec {fd}>"$WORK/$1.in"
	FEEDS[$1]=$fd
}

tell() {
	plans "$2" >&"${FEEDS[$1]}"
}

# got NAME ID: has that client that verdict?
got() {
	OUT=$WORK/$1 has_verdict "$2"
}

# await_client NAME: wait for it to exit; set $status, $OUT and $ERR.
await_client() {
	eventually is_gone "${CLIENT[$1]}"
	status=0
	wait "${CLIENT[$1]}" || status=$?
	unset "CLIENT[$1]"
	OUT=$WORK/$1 ERR=$WORK/$1.err
}

# raw NAME TEXT: connect without broker, send the text, and stay.  What the
# server says goes to $WORK/NAME, and we exit when it hangs up.
raw() {
	python3 -ISc '
import socket, sys
s = socket.socket(socket.AF_UNIX)
s.connect(sys.argv[1])
s.sendall(sys.argv[2].encode())
while text := s.recv(4096):
    print(text.decode(), end="", flush=True)' "$SOCKET" "$2" >"$WORK/$1" 3>&- &
	CLIENT[$1]=$!
}

timeless() {
	sed 's/,"ms":{[^}]*}//' "$@"
}
