#!/usr/bin/env bats
# What the jail shows, and what may be changed.
# shellcheck disable=SC2016,SC2317

load jail

@test "the root holds the allow-list and nothing else" {
	check() {
		run -0 "${SUPERVISOR[@]}" ls -A /
		for name in "${lines[@]}"; do
			assert_regex "$name" '^(s?bin|dev|etc|lib.*|proc|tmp|usr)$'
		done
		run -0 "${SUPERVISOR[@]}" ls -A /etc
		assert_line passwd
		for name in "${lines[@]}"; do
			assert_regex "$name" \
				'^(ld\.so\..*|nsswitch.conf|passwd|group|localtime)$'
		done
		run -0 "${SUPERVISOR[@]}" sh -c 'echo /dev/* /proc/[0-9]*'
		assert_output "$(echo /dev/{full,null,random,urandom,zero} /proc/{1,2})"
		run -1 jail "$PROBE" write /new
		assert_output --partial "Read-only file system"
	}
	in_tiers namespaces check
}

@test "what is shown can be read, and the devices work" {
	check() {
		run -0 jail sh -c 'cat "$0"; head -qc2 /dev/zero /dev/urandom | wc -c
			echo >/dev/null; echo 2>/dev/null >/dev/full || echo full' \
			"$DIR/shown/file"
		assert_output $'shown\n4\nfull'
	}
	in_jails check
}

@test "a secret beside a shown folder cannot be read or listed" {
	check() {
		contained read "$DIR/secret"
		mkdir -m 755 "$DIR/sibling"
		contained list "$DIR/sibling"
	}
	in_jails check
}

@test "neither .., a link nor /proc/PID/root leads out" {
	check() {
		start_neighbour
		ln -s "$DIR/secret" "$DIR/shown/link"
		contained read "$DIR/shown/../secret"
		contained read "$DIR/shown/link"
		contained read "/../..$DIR/secret"
		contained read "/proc/self/root$DIR/secret"
		contained read "/proc/$NEIGHBOUR/root$DIR/secret"
	}
	in_jails check
}

@test "/proc/1/root is not the way back to the old root" {
	check() {
		# Unconfined, in a pid namespace of the test's, it is.
		run -0 "${AS[@]}" unshare -Urpf --mount-proc \
			"$PROBE" read "/proc/1/root$DIR/secret"
		run -1 jail "$PROBE" read "/proc/1/root$DIR/secret"
		run -0 jail grep ' / ' /proc/self/mounts
		assert_equal "${#lines[@]}" 1
		assert_output --partial " / tmpfs ro,"
	}
	in_tiers namespaces check
}

@test "only the scratch folder can be written" {
	check() {
		run -0 jail sh -c 'mkdir d && echo kept >d/f && touch d/f && mv d/f .'
		assert_equal "$(cat "$DIR/scratch/f")" kept
		contained write "$DIR/shown/new"
		for action in write empty truncate chmod fchmod redate remove; do
			contained "$action" "$DIR/shown/file"
		done
		for action in chmod redate remove; do
			contained "$action" "$DIR/secret"
		done
		jail "$PROBE" write "$DIR/new" || true
		assert [ ! -e "$DIR/new" ]
	}
	in_jails check
}

@test "a file given as standard input cannot be opened anew for writing" {
	check() {
		chmod 666 "$DIR/secret"
		contained write /proc/self/fd/0 <"$DIR/secret"
	}
	in_jails check
}

@test "nothing set-uid can be left in the scratch folder" {
	check() {
		contained create-setuid "$DIR/scratch/made"
		contained chmod-setuid "$DIR/scratch/made"
	}
	in_jails check
}

@test "a mount within a shown folder is read-only too" {
	check() {
		local mount='mkdir -p "$0/shown/sub" &&
			mount -t tmpfs sub "$0/shown/sub" && echo >"$0/shown/sub/file"'
		local within=(supervisor --jail="$TIER" -r "$PROBE" -r "$DIR/shown")
		run -0 with_mounts "$mount" "$PROBE" write "$DIR/shown/sub/new"
		run -0 with_mounts "$mount" "${within[@]}" \
			"$PROBE" read "$DIR/shown/sub/file"
		run -1 with_mounts "$mount" "${within[@]}" \
			"$PROBE" write "$DIR/shown/sub/new"
	}
	in_jails check
}

@test "a shown folder cannot be remounted" {
	check() {
		local mount='mount --bind -o ro "$0/shown" "$0/shown"'
		run -0 with_mounts "$mount" "$PROBE" remount "$DIR/shown"
		run -1 with_mounts "$mount" supervisor --jail="$TIER" -r "$PROBE" \
			-r "$DIR/shown" "$PROBE" remount "$DIR/shown"
	}
	in_jails check
}

@test "a path through links is shown by both names, read-only, without its siblings" {
	check() {
		mkdir -m 755 "$DIR/way"
		ln -s ../shown "$DIR/way/second"
		ln -s "$DIR/way" "$DIR/first"
		local path through=("${SUPERVISOR[@]}" -r "$DIR/first/second" "$PROBE")
		for path in first/second shown; do
			run -0 "${through[@]}" read "$DIR/$path/file"
			run -1 "${through[@]}" write "$DIR/$path/file"
		done
		run -1 "${through[@]}" read "$DIR/secret"
	}
	in_jails check
}

@test "paths may be files, relative, repeated or nested, in any order" {
	check() {
		cd "$DIR/shown"
		run -0 "${SUPERVISOR[@]}" -r file -r ../scratch/../secret -r ./ -r . \
			cat file ../scratch/../secret
		assert_output $'shown\nclassified'
		run -0 "${SUPERVISOR[@]}" -w ../scratch -r "$DIR" "$PROBE" write new
		assert [ -e "$DIR/scratch/new" ]
		run -1 "${SUPERVISOR[@]}" -w ../scratch -r "$DIR" "$PROBE" write ../new
	}
	in_jails check
}

@test "a shown path within the scratch folder is never writable" {
	check() {
		chmod -R a+w "$DIR"
		run "${SUPERVISOR[@]}" -r "$DIR/shown" -w "$DIR" "$PROBE" write shown/file
		if [ "$TIER" = landlock ]; then
			assert_failure 125
			assert_output --partial "cannot keep $DIR/shown read-only"
		else
			assert_failure 1
		fi
	}
	in_jails check
}

@test "a program under a home of mode 0700 still runs" {
	check() {
		cp "$PROBE" "$DIR/shown/tool"
		"${AS[@]}" mkdir -m 700 "$DIR/home"
		mv "$DIR/shown" "$DIR/home/"
		run -0 "${SUPERVISOR[@]}" -r "$DIR/home/shown" \
			"$DIR/home/shown/tool" read "$DIR/home/shown/file"
	}
	in_jails check
}

@test "no program runs from /tmp" {
	check() {
		local copy='cp "$0" "$1/copy" && "$1/copy" say ran'
		run -0 "${AS[@]}" sh -c "$copy" "$PROBE" "$DIR"
		run -126 jail sh -c '"$0" say ran' "$DIR/copy"
	}
	private() {
		run -126 jail sh -c 'cp "$0" /tmp/copy && /tmp/copy say ran' "$PROBE"
		run -0 jail sh -c 'cp "$0" copy && ./copy say ran' "$PROBE"
	}
	in_tiers landlock check
	in_tiers namespaces private
}

@test "/tmp is private, inert and holds 64 MiB" {
	check() {
		run -0 jail sh -c 'head -c 60M /dev/zero >"$0"' "$DIR.private"
		assert [ ! -e "$DIR.private" ]
		run -1 jail sh -c 'head -c 65M /dev/zero >/tmp/large'
		assert_output --partial "No space left"
		run -0 jail grep ' /tmp ' /proc/self/mounts
		assert_output --partial nosuid,nodev,noexec
	}
	in_tiers namespaces check
}
