#!/usr/bin/env bats
# Which Lean is used, what the pin covers, and the cache.  These toolchains are
# stand-ins, since a machine has but one real Lean; t/toolchain/project.bats uses that.

load ../helper

COMMIT=0123456789012345678901234567890123456789

setup() {
	cd "$(open_dir)" || return
	export XDG_CACHE_HOME=$PWD/cache
	TOOLCHAIN=$STAGE/libexec/toolchain
}

# fake PREFIX VERSION: make a toolchain that can only say what it is.
fake() {
	mkdir -p "$1/bin" "$1/lib/lean/Init"
	echo init >"$1/lib/lean/Init.olean"
	echo core >"$1/lib/lean/Init/Core.olean"
	cat >"$1/bin/lean" <<-EOF
		#!/bin/sh
		case \$1 in
		--version) echo "Lean (version $2, commit $COMMIT, Release)" ;;
		--print-prefix) echo "$PWD/$1" ;;
		*) echo "no such tactic"; exit 1 ;;
		esac
	EOF
	chmod +x "$1/bin/lean"
}

# using PREFIX ARGUMENT...: run toolchain with that Lean first on PATH.
using() {
	PATH=$PWD/$1/bin:$PATH "$TOOLCHAIN" "${@:2}"
}

pin() {
	using "$1" --pin-only "${@:3}" | jq -er ".pin.$2"
}

# fake_elan: a proxy, as elan makes it, that leaves a mark if it is run.
fake_elan() {
	mkdir -p elan/bin
	printf '#!/bin/sh\ntouch %s/downloaded\nexit 1\n' "$PWD" >elan/bin/elan
	chmod +x elan/bin/elan
	ln elan/bin/elan elan/bin/lean
	mkdir project
	echo 'name = "p"' >project/lakefile.toml
}

@test "the lean on PATH comes before the one that make set up" {
	fake own 4.99.0
	assert_equal "$(pin own lean)" "4.99.0 ($COMMIT)"
}

@test "with cron's bare environment, the Lean is the one that make set up" {
	run -0 --separate-stderr as_user env -i PATH=/nonexistent \
		XDG_CACHE_HOME="$STAGE/home/.cache" "$TOOLCHAIN"
	assert_output --partial "\"LEAN_SYSROOT=$LEAN_ROOT\""
	assert_output --partial "\"engine\":\"$STAGE/libexec/engine\""
	assert_output --partial "($(lean --githash))"
}

@test "a lean on PATH that does not work is a fault, and nothing stands in" {
	fake own 4.99.0
	printf '#!/bin/sh\necho cannot open libgmp >&2\nexit 127\n' >own/bin/lean
	run -111 using own --pin-only
	assert_output --partial "cannot open libgmp"
	refute_output --partial '"pin"'
}

@test "elan without a default toolchain does not count as a Lean" {
	fake_elan
	run -0 pin elan lean
	assert_output --partial "$(lean --githash)"
}

@test "a project's lean-toolchain picks among elan's toolchains" {
	fake_elan
	fake elan/toolchains/leanprover--lean4---v4.98.0 4.98.0
	fake elan/toolchains/leanprover--lean4---v4.99.0 4.99.0
	echo leanprover/lean4:v4.98.0 >project/lean-toolchain
	run -111 using elan -C project
	assert_output --partial "cannot read it with Lean 4.98.0"
}

@test "elan is never asked for a toolchain that it would download" {
	fake_elan
	echo leanprover/lean4:v4.98.0 >project/lean-toolchain
	mkdir alone
	cp -R "$STAGE"/{libexec,prelude,conf} alone
	run -111 env PATH="$PWD/elan/bin" alone/libexec/toolchain -C project
	assert_output --partial "elan toolchain install leanprover/lean4:v4.98.0"
	[ ! -e downloaded ]
}

@test "what is not a project is a usage error" {
	run -100 "$TOOLCHAIN" -C nowhere
	assert_output --partial "nowhere: No such file"
	run -100 "$TOOLCHAIN" -C .
	assert_output --partial "not a Lake project"
}

@test "where the engine will not build, the message says so" {
	fake own 4.99.0
	run -111 using own
	assert_output --partial "the fast engine will not build, with Lean 4.99.0"
	assert_output --partial "the portable engine will not build, with Lean 4.99.0"
	assert_output --partial "no such tactic"
	refute_output --partial '"engine"'
	run -0 ls cache/proofgate
	refute_output --partial tmp-
}

@test "one short line warns of fixes that a toolchain predates, and names the release to get" {
	warned() {
		fake "$1" "$1"
		using "$1" --engine /bin/true 2>said >/dev/null
		[ "$(wc -l <said)" -le 1 ] || echo "several lines"
		[ "$(wc -L <said)" -le 72 ] || echo "a long line"
		sed 's/.*predates//' said | grep -oE '4\.[0-9]+\.[0-9]+' | xargs
	}
	assert_equal "$(warned 4.9.0)" "4.34.1"
	assert_equal "$(warned 4.33.0)" "4.34.1"
	assert_equal "$(warned 4.33.1)" "4.34.1"
	assert_equal "$(warned 4.34.1-rc1)" "4.34.1"
	assert_equal "$(warned 4.34.1)" ""
	assert_equal "$(warned 4.100.0)" ""
	run -0 using 4.9.0 --pin-only
	refute_output --partial predates
}

@test "engines are told the fixes that a toolchain lacks, and the pin has them" {
	lacks() {
		fake "$1" "$1"
		using "$1" --engine /bin/true 2>/dev/null | jq -r .lacks
	}
	assert_equal "$(lacks 4.33.0)" \
		--lacks=14582,14806,14807,14838,14843,15241,15288,15289
	assert_equal "$(lacks 4.34.1)" --lacks=
	mkdir edited
	cp -R "$STAGE"/{libexec,prelude,conf} edited
	edited() { TOOLCHAIN=edited/libexec/toolchain "$@"; }
	before=$(pin 4.34.1 hash)
	echo '4.30.0 long since: 1' >>edited/conf/advisories
	assert_equal "$(edited pin 4.34.1 hash)" "$before"
	echo '4.35.0 2 more: 7, 8' >>edited/conf/advisories
	assert_equal "$(edited lacks 4.34.1)" --lacks=7,8
	assert_not_equal "$(edited pin 4.34.1 hash)" "$before"
}

@test "the pin does not depend on where things are, nor on what is never loaded" {
	fake here 4.99.0
	fake there 4.99.0
	echo index >there/lib/lean/Init.ilean
	mkdir moved
	cp -R "$STAGE"/{libexec,prelude,conf} moved
	assert_equal "$(pin here hash)" \
		"$(TOOLCHAIN=moved/libexec/toolchain pin there hash)"
}

@test "the pin covers the name and contents of every file that an import reads" {
	fake own 4.99.0
	pin own libraries >pins
	for suffix in olean olean.private olean.server ir; do
		for text in one two; do
			echo $text >own/lib/lean/Init/Core.$suffix
			pin own libraries >>pins
		done
	done
	mv own/lib/lean/Init/Core.ir own/lib/lean/Init/Cord.ir
	pin own libraries >>pins
	assert_equal "$(sort -u pins | wc -l)" 10
}

@test "a remembered digest does not outlive a change that keeps size and time" {
	remembered() {
		pin own hash >before && compgen -G 'cache/proofgate/digests-*'
	}
	fake own 4.99.0
	echo core >own/lib/lean/Init/Core.olean
	touch -d 2020-01-01 own/lib/lean/Init/Core.olean
	eventually remembered
	assert_equal "$(pin own hash)" "$(<before)"
	echo evil >own/lib/lean/Init/Core.olean
	touch -d 2020-01-01 own/lib/lean/Init/Core.olean
	assert_not_equal "$(pin own hash)" "$(<before)"
}

@test "the pin covers the engine's sources, and an engine that is not ours" {
	fake own 4.99.0
	mkdir edited
	cp -R "$STAGE"/{libexec,prelude,conf} edited
	echo '-- a change' >>edited/prelude/Core/Judge/Audit.lean
	{
		pin own hash
		pin own hash --engine /bin/true
		pin own hash --engine /bin/false
		TOOLCHAIN=edited/libexec/toolchain pin own hash
	} >pins
	assert_equal "$(sort -u pins | wc -l)" 4
}

@test "the pin covers the sources of each program that has a say in a verdict" {
	value() { make -s -C tree --eval "say: ; @echo \$($1)" say; }
	mkdir tree
	cp -R "$TOP"/{Makefile,lib,lexgate,broker,worker,supervisor,prelude} tree
	make -n -C tree build/bin/{lexgate,broker,worker,supervisor} \
		build/libexec/{toolchain,launcher,confine.so} |
		grep -oP ' \K(?!build/)\S+\.c$' >compiled
	assert grep -qx lib/format/verdict.c compiled
	(cd tree && xargs cc -MM -Ilib | grep -oP '\S+\.[ch]\b' |
		xargs realpath --relative-to=.) <compiled | sort -u >used
	assert_equal "$(value DECIDING | xargs -n1 | sort | comm -13 - used)" ''

	value SOURCES_HASH >hashes
	echo >>tree/lexgate/lean/words.h
	value SOURCES_HASH >>hashes
	mkdir -p tree/worker/new/folder
	touch tree/worker/new/folder/file.c
	value SOURCES_HASH >>hashes
	echo >>tree/broker/tally/main.c
	value SOURCES_HASH >>hashes
	assert_equal "$(uniq -c hashes | awk '{ print $1 }' | xargs)" '1 1 2'
}

@test "a cache that others can write is passed over" {
	fake own 4.99.0
	mkdir -p home cache/proofgate
	chmod 777 cache/proofgate
	HOME=$PWD/home pin own hash
	assert_equal "$(ls cache/proofgate)" ""
	assert_equal "$(stat -c %a home/.cache/proofgate)" 700
}

@test "stopped in the middle of a build, it leaves no process and no scratch" {
	fake own 4.99.0
	sed -i "s|^\*).*|--githash) ;; *) echo \$\$ >$PWD/pid; exec sleep 600 ;;|" \
		own/bin/lean
	PATH=$PWD/own/bin:$PATH "$TOOLCHAIN" 2>/dev/null 3>&- &
	eventually test -s pid
	kill $!
	wait $! || status=$?
	assert_equal "$status" 111
	ended() { [[ $(ps -o stat= -p "$(<pid)") != [^Z]* ]]; }
	eventually ended
	run -0 ls cache/proofgate
	refute_output --regexp 'tmp-|failed-'
}
