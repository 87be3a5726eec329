#!/usr/bin/env bats
# The supervisor's command line, and what it does when it cannot build a jail.
# shellcheck disable=SC2317

load jail

@test "the command's status and streams are its own" {
	check() {
		run -7 --separate-stderr jail sh -c 'cat; echo err >&2; exit 7' <<<in
		# shellcheck disable=SC2154
		assert_equal "$output $stderr" "in err"
		run -143 jail sh -c 'kill $$'
		run -127 jail no-such-command
		assert_output --partial "cannot run no-such-command"
		run -126 jail "$DIR/shown/file"
	}
	in_all_tiers check
}

@test "a command is found by a relative path, though it starts in scratch" {
	check() {
		cp "$PROBE" "$DIR/shown/tool"
		cd "$DIR"
		run -0 jail shown/tool write made
		assert [ -e scratch/made ]
	}
	in_all_tiers check
}

@test "a bad command line is status 100" {
	local words
	for words in "" "-m 0 true" "-m 1G true" "--jail=chroot true" "-e A true" \
		"-w a -w b true" "--check true" "--unheard-of true"; do
		# shellcheck disable=SC2086
		run -100 supervisor $words
	done
	run -0 supervisor --help
	assert_output --partial -- "--scratch FOLDER"
	run -0 supervisor --version
	assert_output --regexp '^supervisor .*[0-9]'
}

@test "a path that cannot be shown is status 125, and is named" {
	check() {
		for path in "-r $DIR/absent" "-w $DIR/absent" "-w $DIR/secret" "-r /" \
			"-p $DIR/absent/pid" "--keep-fd 99" "--watch-fd 99"; do
			# shellcheck disable=SC2086
			run -125 "${SUPERVISOR[@]}" $path "$PROBE" say ran
			assert_output --partial "${path#* }"
			refute_line ran
		done
		assert [ ! -e "$DIR/absent" ]
	}
	in_all_tiers check
}

# breaks CALL STEP: without that system call, that step fails.
breaks() {
	run -125 "${AS[@]}" "$PROBE" without "$1" supervisor --jail="$TIER" \
		-r "$PROBE" -p "$DIR/pid" "$PROBE" say ran
	assert_output --partial "$2"
	refute_line ran
	assert [ ! -e "$DIR/pid" ]
}

@test "whichever step fails is named, and the command does not run" {
	both() {
		breaks setsid "start the keeper"
		breaks close_range "close inherited descriptors"
		breaks landlock_restrict_self "enforce Landlock"
		breaks capset "drop capabilities"
		breaks setpriority "lower the priority"
		breaks pidfd_open "watch the parent"
	}
	mounts() {
		breaks mount "make the mounts private"
		breaks open_tree "bind /dev/full"
		breaks mount_setattr "lock /dev/full"
		breaks pivot_root pivot_root
		breaks umount2 "detach the old root"
		breaks move_mount "show /dev/full"
		[ "$WHO" = user ] || breaks setresuid "become uid 65534"
	}
	in_jails both
	in_tiers namespaces mounts
	in_tiers landlock breaks landlock_create_ruleset "start Landlock"
}

@test "a lock that reports success without holding is found out" {
	check() {
		run -125 "$PROBE" ignoring mount_setattr "${SUPERVISOR[@]}" true
		assert_output --partial "make $PROBE read-only"
	}
	in_tiers namespaces check
}

@test "without namespaces nothing falls back, and --check gives the remedy" {
	check() {
		run -0 "${AS[@]}" supervisor --check
		assert_output "the jail works: --jail=namespaces"
		local docker=("$PROBE" without namespaces "${AS[@]}" supervisor)
		run -125 "${docker[@]}" echo ran
		refute_line ran
		run -125 "${docker[@]}" --check
		assert_line --partial "create namespaces: Operation not permitted"
		assert_line --regexp "remedy: .*seccomp.*Docker"
		assert_line --partial -- --jail=landlock
		run -0 "${docker[@]}" --check --jail=landlock
		run -0 "${docker[@]}" --check --jail=none
	}
	in_tiers namespaces check
}

@test "--check knows a masked /proc, and a host that allows no namespaces" {
	check() {
		run -125 with_mounts 'mount --bind /dev/null /proc/uptime' \
			supervisor --check
		assert_line --partial "mount /proc"
		assert_line --partial systempaths=unconfined
		run -125 "${AS[@]}" unshare -r sh -c \
			'echo 0 >/proc/sys/user/max_user_namespaces && exec supervisor --check'
		assert_line --regexp "remedy: .*max_.*_namespaces"
	}
	in_tiers namespaces check
}

@test "--check fails where provers could not confine themselves" {
	local old=("$PROBE" without landlock_create_ruleset supervisor --check)
	run -125 "${old[@]}"
	assert_output --partial "no Landlock"
	run -0 "${old[@]}" --jail=none
}

@test "--jail=none hides nothing" {
	check() {
		run -0 jail "$PROBE" read "$DIR/secret"
	}
	in_tiers none check
}

@test "a folder made under umask 077 can be read, and nothing beside it" {
	check() {
		chmod -R go-rwx "$DIR/shown"
		run -0 jail cat "$DIR/shown/file"
		assert_output shown
		run -1 jail cat "$DIR/secret"
		run -1 jail touch "$DIR/shown/file"
	}
	in_tiers namespaces check
}

@test "memory is measured where /proc hides other users' processes" {
	local hide=(unshare -rmpf)
	become user
	TIER=namespaces
	furnish
	[ "$(id -u)" -ne 0 ] || hide=(unshare -mpf)
	run -137 "${hide[@]}" sh -c 'mount -t proc -o hidepid=2 proc /proc && "$@"' sh \
		"${SUPERVISOR[@]}" -m 16 -- sh -c 'tail /dev/zero'
	assert_line --partial "over the cap"
}
