#!/usr/bin/env bats
# The cap on the memory of a whole jail.
# shellcheck disable=SC2016,SC2317

load jail

# over ACTION...: under a cap of 32 MiB, the watchdog ends it.
over() {
	run -137 jail -m 32 "$PROBE" "$@"
	assert_output --partial "over the cap of 32"
}

@test "a jail over its cap on memory is killed, and one under it is not" {
	check() {
		over fill 48 linger
		run -0 jail -m 32 "$PROBE" fill 16 spin 50
	}
	in_all_tiers check
}

@test "shared anonymous memory and page tables count" {
	in_jails over fill-shared 48 linger
	in_jails over fill-tables 48 linger
}

@test "memory spread over children and daemons counts together" {
	in_jails over children 4 fill 12 linger
	in_jails over daemon children 1 behead fill 48 linger
}

@test "a process whose main thread has exited is still measured" {
	in_jails over behead fill 48 linger
	in_jails run -0 jail -m 32 "$PROBE" behead spin 50
}

@test "a process that hides its exact figure is held to its bound" {
	in_jails over hide fill 48 linger
}

@test "memory that forks share is counted once" {
	check() {
		run -124 jail -m 32 timeout 0.3 "$PROBE" fill 16 children 4 linger
	}
	in_jails check
}

@test "mapped libraries are not counted, on disk or on a tmpfs" {
	check() {
		local library='head -c 48M /dev/zero >"$0/shown/library"' place
		for place in true 'mount -t tmpfs shown "$0/shown"'; do
			run -0 with_mounts "$place && $library" supervisor --jail="$TIER" \
				-m 32 -r "$PROBE" -r "$DIR/shown" \
				"$PROBE" map "$DIR/shown/library" spin 100
		done
		rm "$DIR/shown/library"
	}
	in_jails check
}

@test "a jail that cannot be measured is killed" {
	become user
	TIER=landlock
	furnish
	run -137 "$PROBE" without getdents64 "${SUPERVISOR[@]}" "$PROBE" linger
	assert_output --partial "cannot be measured"
}
