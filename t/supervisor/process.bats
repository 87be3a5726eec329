#!/usr/bin/env bats
# What the command is, and what it can reach besides files.
# shellcheck disable=SC2016,SC2030,SC2031,SC2317

load jail

@test "a listener on loopback cannot be reached" {
	check() {
		start_neighbour 0
		contained call "$PORT"
	}
	in_jails check
}

@test "an abstract socket cannot be reached, nor a named one that is shown" {
	check() {
		start_neighbour "@$DIR" "$DIR/shown/socket"
		chmod 777 "$DIR/shown/socket"
		contained call "@$DIR"
		contained call "$DIR/shown/socket"
		contained datagrams
	}
	in_jails check
}

@test "a neighbour cannot be signalled, traced, slowed or limited" {
	check() {
		start_neighbour
		for action in kill tgkill sigqueue pidfd sigio trace renice limit; do
			contained "$action" "$NEIGHBOUR"
		done
		run -0 jail "$PROBE" raise
	}
	in_jails check
}

@test "a neighbour's environment, memory and descriptors cannot be read" {
	check() {
		start_neighbour
		contained read "/proc/$NEIGHBOUR/environ"
		contained write "/proc/$NEIGHBOUR/mem"
		contained read "/proc/$NEIGHBOUR/fd/2"
	}
	in_jails check
}

@test "the caller's environment stays outside, in the keeper too" {
	check() {
		TOKEN=hunter2 contained variable TOKEN
		TOKEN=hunter2 run -1 jail sh -c 'cat "/proc/$PPID/environ"'
	}
	in_jails check
}

@test "the environment is the allow-list, with HOME at scratch and PATH pruned" {
	check() {
		run -0 env -i LANG=C TOKEN=x PATH="$DIR:$DIR/shown:.::$STAGE/bin:/usr/bin" \
			"${SUPERVISOR[@]}" -r "$DIR/shown" -w "$DIR/scratch" -e A=b=c \
			sh -c 'env | grep -v ^TMPDIR= | sort'
		assert_output "$(printf '%s\n' A=b=c "HOME=$DIR/scratch" LANG=C \
			"PATH=$DIR/shown:/usr/bin" "PWD=$DIR/scratch")"
	}
	in_jails check
}

@test "descriptors are not inherited unless kept" {
	check() {
		contained descriptor 7 7<"$DIR/secret"
		contained descriptor 200 200<"$DIR/secret"
		run -0 jail --keep-fd 8 ls /proc/self/fd 7<"$DIR" 8<"$DIR" 9<"$DIR"
		assert_equal "${lines[*]}" "0 1 2 3 8" # 3 is the listing's own
	}
	in_jails check
}

@test "all seven namespaces are new" {
	check() {
		local names=(/proc/self/ns/{user,mnt,pid,net,ipc,uts,cgroup}) name
		run -0 jail readlink "${names[@]}"
		assert_equal "${#lines[@]}" 7
		for name in $(readlink "${names[@]}"); do
			refute_line "$name"
		done
	}
	in_tiers namespaces check
}

@test "no namespace can be made inside" {
	check() {
		contained namespace
		contained clone-namespace
	}
	available() { # to the Landlock tier as well
		SUPERVISOR=("${AS[@]}" supervisor --jail="$TIER" -r "$PROBE")
		check
	}
	in_jails available
}

@test "what namespaces do not cover is filtered out" {
	check() {
		for action in keyring memfd sysv netlink; do
			contained "$action"
		done
	}
	in_jails check
}

@test "the uid maps to itself, and root becomes nobody" {
	check() {
		local uid
		uid=$("${AS[@]}" id -u)
		[ "$WHO" = user ] || uid=65534
		run -0 jail sh -c 'xargs </proc/self/uid_map; id -u'
		assert_output "$uid $uid 1"$'\n'"$uid"
		if [ "$WHO" = root ]; then
			run -0 jail id -G
			assert_output 65534
			chmod 660 "$DIR/shown/file"
			contained read "$DIR/shown/file"
		fi
	}
	in_tiers namespaces check
}

@test "the root of a rootless container is jailed as the user that it is" {
	TIER=namespaces
	become user
	run -0 "${AS[@]}" unshare -r supervisor sh -c 'xargs </proc/self/uid_map'
	assert_output "65534 0 1"
}

@test "there are no capabilities, and none to be gained" {
	check() {
		run -0 jail cat /proc/self/status
		for set in Inh Prm Eff Amb; do
			assert_line "Cap$set:"$'\t0000000000000000'
		done
		if [ "$WHO" = root ] || [ "$TIER" = namespaces ]; then
			assert_line $'CapBnd:\t0000000000000000'
		fi
		assert_line $'NoNewPrivs:\t1'
		assert_line $'Seccomp:\t2'
	}
	in_jails check
}

@test "the command leads its own session, with no signal blocked or ignored" {
	check() {
		run -0 bash -c 'trap "" HUP PIPE; exec "$@"' - "${SUPERVISOR[@]}" \
			cat /proc/self/stat /proc/self/status
		read -r pid _ _ _ group session _ <<<"$output"
		assert_equal "$group $session" "$pid $pid"
		assert_line $'SigBlk:\t0000000000000000'
		assert_line $'SigIgn:\t0000000000000000'
	}
	in_all_tiers check
}

@test "there are no core dumps, files are capped, and priority is lowered" {
	check() {
		run -0 jail bash -c 'ulimit -Hc; ulimit -Hf; ulimit -Hv; nice'
		assert_equal "${lines[*]}" "0 262144 $(ulimit -Hv) $(nice -n 5 nice)"
		run -153 jail --file-size 1 sh -c 'exec head -c 2M /dev/zero >large'
		assert_equal "$(stat -c %s "$DIR/scratch/large")" 1048576
	}
	in_all_tiers check
}

@test "processes and threads are capped" {
	check() {
		run -0 jail --processes 20 "$PROBE" threads 19
		for action in threads children; do
			run jail --processes 20 "$PROBE" "$action" 20 linger
			if [ "$TIER" = namespaces ]; then
				assert_failure 1
			else
				assert_failure 137
				assert_output --partial "more than 20 processes"
			fi
		done
	}
	in_all_tiers check
}
