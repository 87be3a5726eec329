#!/usr/bin/env bats
# However a jail ends, nothing of it is left.
# shellcheck disable=SC2016,SC2030,SC2031,SC2317

load jail

# Everything in the jail holds the write end of $DIR/life, so the end of that
# pipe is the death of the last of them.

# launch COMMAND...: start it in a session of its own, led by $LEADER.
launch() {
	rm -f "$DIR/life"
	mkfifo "$DIR/life"
	setsid "$@" >"$DIR/life" 2>&1 3>&- &
	LEADER=$!
	disown
	exec 5<"$DIR/life"
}

# A parent, $LEADER; its supervisor, $OUTER; the keeper; a command and a daemon.
launch_jail() {
	launch sh -c '"$@"; :' - "${SUPERVISOR[@]}" -p "$DIR/pid" \
		"$PROBE" daemon say up linger
	read -r -t 60 -u 5 line
	assert_equal "$line" up
	COMMAND=$(<"$DIR/pid")
	KEEPER=$(parent_of "$COMMAND")
	OUTER=$(parent_of "$KEEPER")
	assert_equal "$(parent_of "$OUTER")" "$LEADER"
}

parent_of() {
	sed -n 's/^PPid:\t//p' "/proc/$1/status"
}

nothing_left() {
	timeout 20 cat <&5 >/dev/null || fail "something is still running"
}

@test "unconfined, a daemon outlives its command and its group" {
	become user
	DIR=$(open_dir)
	launch sh -c '"$0" daemon say up; exec "$0" linger' "$PROBE"
	read -r -t 60 -u 5 line
	kill -KILL -- "-$LEADER"
	run -124 timeout 0.5 cat <&5
	local fd
	for fd in /proc/[0-9]*/fd/1; do # the daemon, by the pipe that we gave it
		[ ! "$fd" -ef "$DIR/life" ] || kill -KILL "$(cut -d/ -f3 <<<"$fd")"
	done
	nothing_left
}

@test "the command's own exit ends its daemons" {
	check() {
		launch "${SUPERVISOR[@]}" "$PROBE" daemon say up
		read -r -t 60 -u 5 line
		assert_equal "$line" up
		nothing_left
	}
	in_all_tiers check
}

@test "killing the parent leaves nothing" {
	check() {
		launch_jail
		kill -KILL "$LEADER"
		nothing_left
		assert [ ! -e "$DIR/pid" ]
	}
	in_all_tiers check
}

@test "killing the supervisor alone, by any signal, leaves nothing" {
	check() {
		for signal in KILL TERM INT QUIT SEGV USR1 RTMIN; do
			launch_jail
			kill "-$signal" "$OUTER"
			nothing_left
			[ "$signal" = KILL ] || assert [ ! -e "$DIR/pid" ]
		done
	}
	in_all_tiers check
}

@test "killing the supervisor's group leaves nothing" {
	check() {
		for signal in KILL TERM; do
			launch_jail
			kill "-$signal" -- "-$LEADER"
			nothing_left
		done
	}
	in_all_tiers check
}

@test "killing the keeper, or the pid in the pidfile, leaves nothing" {
	check() {
		for victim in KEEPER COMMAND; do
			launch_jail
			kill -KILL "${!victim}"
			nothing_left
		done
	}
	in_all_tiers check
}

@test "a kill at any moment of start-up leaves nothing" {
	check() {
		run -0 "${AS[@]}" /usr/bin/python3 - supervisor --jail="$TIER" \
			-r "$PROBE" "$PROBE" daemon linger <<-'EOF'
			import os, select, signal, sys, time
			for step in range(45):
			    life, told = os.pipe(), os.pipe()
			    if (parent := os.fork()) == 0:
			        os.setsid()
			        os.dup2(life[1], 1)
			        os.dup2(life[1], 2)
			        if os.fork() == 0:
			            os.write(told[1], b"%d" % os.getpid())
			            os.execvp(sys.argv[1], sys.argv[1:])
			        signal.pause()
			    supervisor = int(os.read(told[0], 16))
			    time.sleep(step * 0.0003)  # which moment; any will pass
			    os.kill((parent, supervisor, -parent)[step % 3], 9)
			    if step % 3 == 1:
			        os.kill(parent, 9)
			    os.waitpid(parent, 0)
			    for fd in (life[1], *told):
			        os.close(fd)
			    while True:
			        assert select.select(life[:1], [], [], 20)[0], step
			        if not os.read(life[0], 4096):
			            break
		EOF
	}
	in_jails check
}

@test "the exit of the thread that started it kills nothing" {
	check() {
		mkfifo "$DIR/in" "$DIR/leave"
		exec 6<>"$DIR/in" 7<>"$DIR/leave"
		launch sh -c 'exec "$@" <&6 3<&7' - "$PROBE" from-thread \
			"${SUPERVISOR[@]}" sh -c 'echo up; read -r word; echo "$word"'
		read -r -t 60 -u 5 line
		echo >&7
		read -r -t 60 -u 5 line
		assert_equal "$line" "thread gone"
		echo alive >&6
		read -r -t 60 -u 5 line
		assert_equal "$line" alive
		nothing_left
	}
	in_all_tiers check
}

@test "a child that the supervisor inherited by exec is not its to kill" {
	check() {
		launch sh -c '"$0" linger >/dev/null 2>&1 & echo $!; exec "$@"' "$PROBE" \
			"${SUPERVISOR[@]}" -p "$DIR/pid" "$PROBE" daemon say up linger
		read -r -t 60 -u 5 stranger
		read -r -t 60 -u 5 line
		kill -KILL "$(parent_of "$(<"$DIR/pid")")"
		nothing_left
		refute grep -q 'State:.Z' "/proc/$stranger/status"
		kill "$stranger"
	}
	in_all_tiers check
}

@test "the pidfile names the command, and is locked while it runs" {
	check() {
		launch_jail
		assert_equal "$(tr '\0' ' ' <"/proc/$COMMAND/cmdline")" \
			"$PROBE daemon say up linger "
		run -1 flock -n "$DIR/pid" true
		run -125 jail -p "$DIR/pid" true
		assert_output --partial "belongs to a jail that is running"
		assert_equal "$(<"$DIR/pid")" "$COMMAND"
		kill "$OUTER"
		nothing_left
	}
	in_all_tiers check
}

@test "a stale pidfile is replaced, and the process that it names is left alone" {
	check() {
		start_neighbour
		echo "$NEIGHBOUR" >"$DIR/pid"
		launch_jail
		refute [ "$COMMAND" = "$NEIGHBOUR" ]
		kill "$OUTER"
		nothing_left
		kill -0 "$NEIGHBOUR"
	}
	in_jails check
}

@test "a pidfile is refused in the scratch folder, or through a link" {
	check() {
		run -125 jail -p "$DIR/scratch/pid" "$PROBE" say ran
		assert_output --partial "in the scratch folder"
		ln -s secret "$DIR/pid"
		run -125 jail -p "$DIR/pid" "$PROBE" say ran
		assert_equal "$(<"$DIR/secret")" classified
	}
	in_jails check
}
