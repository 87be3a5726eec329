#!/usr/bin/env bats
# make install, uninstall and deb, into folders of our own.

load ../helper

setup() {
	cd "$(open_dir)" || return
	{
		job good 'theorem t : 1 + 1 = 2 := by sorry' 'theorem t : 1 + 1 = 2 := rfl'
		job bad 'theorem t : 1 + 1 = 3 := by sorry' 'theorem t : 1 + 1 = 3 := rfl'
	} >jobs.jsonl
}

# from_tree TARGET VARIABLE...: without building anything anew.
from_tree() {
	MAKEFLAGS='' make -s -C "$TOP" -o all "$@"
}

# main_job PATH [OPTION]: an ordinary user runs it, with those folders for PATH.
main_job() {
	local verdicts
	verdicts=$(as_user env PATH="$1" ${CACHE:+"XDG_CACHE_HOME=$CACHE"} /bin/sh -c "lexgate jobs.jsonl | broker -k ${2:-}")
	assert_equal "$(outcomes <<<"$verdicts")" \
		$'good accept\nbad reject compile_error'
}

# own_toolchain: another Lean, in ./mine.  Who may not link its files links
# their names.
own_toolchain() {
	mkdir -p mine/bin
	cp "$LEAN_ROOT/bin/lean" mine/bin
	cp -al "$LEAN_ROOT"/{lib,include} mine 2>/dev/null ||
		{ rm -rf mine/lib mine/include &&
			ln -s "$LEAN_ROOT"/{lib,include} mine; }
}

@test "an installation under DESTDIR works where it lands, for an ordinary user" {
	(umask 077 && from_tree install DESTDIR="$PWD/a stage" PREFIX=/opt/pg)
	mv "a stage/opt/pg" pg
	main_job "$PWD/pg/bin" 2>said
	main_job "$PWD/pg/bin" --portable 2>>said
	refute grep building said
	assert_equal "$(find pg -lname "$TOP/*" -o ! -perm -o=r)" ""
	for page in "$TOP"/man/*; do
		cmp "$page" "pg/share/man/man${page##*.}/${page##*/}"
	done
}

@test "uninstall removes all that was installed, and nothing else" {
	mkdir -p pg/bin
	touch pg/bin/other
	from_tree install PREFIX="$PWD/pg"
	touch pg/lib/proofgate/conf/mine pg/lib/proofgate/prelude/Old.lean
	echo lib/proofgate/prelude/Old.lean >>pg/lib/proofgate/installed
	from_tree install PREFIX="$PWD/pg"
	[ ! -e pg/lib/proofgate/prelude/Old.lean ]
	from_tree uninstall PREFIX="$PWD/pg"
	assert_equal "$(find pg ! -type d | sort)" \
		$'pg/bin/other\npg/lib/proofgate/conf/mine'
}

@test "install replaces nobody else's program" {
	mkdir -p pg/bin
	echo theirs >pg/bin/worker
	run ! from_tree install PREFIX="$PWD/pg"
	assert_output --partial "pg/bin/worker is not proofgate's"
	assert_equal "$(find pg -type f -exec cat {} +)" theirs
}

@test "the .deb runs the main job on a machine with a Lean of its own" {
	from_tree deb DEBDIR="$PWD"
	run -0 dpkg-deb -f proofgate_*.deb Depends
	assert_output --regexp "libsqlite3.*libxxhash"
	refute_output --partial libnats
	dpkg-deb -x proofgate_*.deb root
	rm -f root/usr/lib/proofgate/lean

	run -111 as_user env PATH="$PWD/root/usr/bin" broker --print-pin
	assert_output --partial "no Lean on PATH"
	own_toolchain
	main_job "$PWD/root/usr/bin:$PWD/mine/bin"
	main_job "$PWD/root/usr/bin:$PWD/mine/bin" --portable
	as_user env PATH="$PWD/root/usr/bin:$PWD/mine/bin" \
		PYTHONPATH=root/usr/lib/python3/dist-packages /usr/bin/python3 -c '
import proofgate
with proofgate.Verifier(form="continuation") as verifier:
    assert verifier.verify("theorem t : True := by", " trivial").accepted'
}

@test "make and make install succeed with a Lean on which no engine builds" {
	mkdir -p tree/build other/{bin,lib/lean,include/lean}
	touch other/{lib/lean/Init.olean,include/lean/{lean,config}.h}
	printf '#!/bin/sh\necho unknown constant; exit 1\n' >other/bin/lean
	chmod +x other/bin/lean
	cp -a "$TOP"/{Makefile,lib,lexgate,broker,worker,supervisor,prelude,conf,man} tree
	cp -a "$TOP"/build/{bin,libexec,obj} tree/build
	ln -s "$PWD/other" tree/build/lean
	MAKEFLAGS='' run -0 make -s -C tree install PREFIX="$PWD/pg"
	assert_line --partial 'note: the fast engine does not build'
	assert [ "${#lines[@]}" -le 4 ]
	assert [ ! -e pg/lib/proofgate/libexec/engine ]
	assert [ -f pg/lib/proofgate/prelude/portable.mk ]
}

@test "an engine for a user's toolchain is built once, however many ask" {
	from_tree install PREFIX="$PWD/pg"
	printf '#!/bin/sh\necho another-commit /elsewhere\n' \
		>pg/lib/proofgate/libexec/engine
	own_toolchain

	# To save time, Lean compiles only Main; the rest is copied from our build.
	mkdir -p made
	cp -R "$TOP"/build/engine/{Core,Fast,Spelling} made
	chmod -R a+rX made
	cat >>pg/lib/proofgate/prelude/lean.mk <<-END
		\$(filter-out %/Main.c,\$(MODULES:%=\$(OUT)/%.c)): \\
		    COMPILE = cp $PWD/made/\$*.c $PWD/made/\$*.olean \$(@D) && :
	END
	path=$PWD/pg/bin:$PWD/mine/bin
	CACHE=$PWD/cache # the build holds its lock for long
	as_user env PATH="$path" XDG_CACHE_HOME="$CACHE" pg/lib/proofgate/libexec/toolchain \
		>launch 2>first 3>&- &
	eventually grep -q 'building the fast engine' first
	main_job "$path" 2>second
	wait $!
	run -1 grep 'building the' second
	assert_regex "$(jq -r .engine launch)" '/proofgate/engine-[0-9a-f]+$'
}
