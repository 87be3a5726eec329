#!/usr/bin/env bats
# Which engine judges, and the exam that it passes first.
# shellcheck disable=SC2016 # quoted for jq, make or another shell
# shellcheck disable=SC2154 # run sets $stderr

load ../helper

# Each test has an installation of its own to break, and a cache that knows the
# real engines, so that only what it changes is examined.
setup() {
	cd "$(open_dir)" || return
	mkdir tree
	cp -Rp "$STAGE"/{bin,libexec,conf,prelude} tree
	cp -P "$STAGE/lean" tree
	PATH=$PWD/tree/bin:$PATH
	export XDG_CACHE_HOME=$PWD/cache
	seed_cache cache
	{
		job good 'theorem t : 1 + 1 = 2 := by sorry' 'theorem t : 1 + 1 = 2 := rfl'
		job bad 'theorem t : 1 + 1 = 3 := by sorry' 'theorem t : 1 + 1 = 3 := rfl'
	} | lexgate >plans
}

# judged_by ENGINE [OPTION]...: standard error is left in ./said.
judged_by() {
	broker -kj1 "${@:2}" <plans >verdicts 2>said || fail "$(<said)"
	assert_equal "$(outcomes <verdicts)" $'good accept\nbad reject compile_error'
	assert_equal "$(jq -r .pin.engine verdicts | uniq)" "$1"
}

chosen() {
	broker --print-pin "$@" 2>said | jq -er .engine
}

# unbuildable NAME RECIPE: there is no such engine, and this begins its build.
unbuildable() {
	rm -f "tree/libexec/$1"
	cp "$STAGE/prelude/$1.mk" tree/prelude/
	printf '$(OUT)/toolchain: broken\nbroken:\n\techo >>%s\n\t%s\n' \
		"$PWD/builds" "$2" >>"tree/prelude/$1.mk"
}

no_portable() {
	rm tree/libexec/portable
	echo '$(error no portable engine)' >tree/prelude/portable.mk
}

# fast_stand_in SCRIPT: a fast engine that takes its exam so, and cannot serve.
fast_stand_in() {
	cat >tree/libexec/engine <<-EOF
		#!/bin/sh
		case \$1 in
		--toolchain) echo "$(lean --githash) " ;;
		--exam) echo "\$*" >>$PWD/exams; $1 ;;
		*) echo 'it cannot serve' >&2; exit 1 ;;
		esac
	EOF
}

# wrap PROGRAM SCRIPT: run the script before that program of ours.
wrap() {
	mv "tree/$1" "tree/$1.real"
	printf '#!/bin/sh\n%s\nexec "$0.real" "$@"\n' "$2" >"tree/$1"
	chmod +x "tree/$1"
}

@test "where the fast engine will not build, the portable one takes over, and that is remembered" {
	unbuildable engine "echo 'def x := Nat.goneSince' | \$(LEAN) --stdin"
	for _ in first remembered; do
		judged_by portable
		assert_equal "$(grep -c 'using the portable engine.*will not build' said)" 1
		assert_equal "$(wc -l <builds)" 1
	done
	assert_equal "$(broker --print-pin)" "$(jq -c .pin verdicts | uniq)"

	run -0 --separate-stderr broker --exam
	assert_line --regexp '^fast +will not build$'
	assert_output --partial Nat.goneSince
	assert_line --regexp '^engine +portable$'
	assert_equal "$(wc -l <builds)" 2
}

@test "a build that met a full disk, a kill or a missing program is tried again" {
	unbuildable engine "sh $PWD/step"
	for step in 'cat /proc/self/status >/dev/full' 'kill -KILL $$' no-such-cc; do
		echo "$step" >step
		assert_equal "$(chosen)" portable
	done
	echo false >step
	chosen && chosen
	assert_equal "$(wc -l <builds)" 4
}

@test "a build that lacked a header, or whose program was killed or could not run, is tried again" {
	no_portable
	unbuildable engine "echo '#include <no/such.h>' | cc -E -"
	run -111 broker --print-pin
	run -111 broker --print-pin
	assert_equal "$(wc -l <builds)" 2
	printf 'all:\n\techo >>%s\n\tmkdir $(OUT)\n\tcp %s $(OUT)/engine\n' \
		"$PWD/builds" "$PWD/program" >tree/prelude/engine.mk
	printf '#!/bin/sh\nkill -KILL $$\n' >program
	run -111 broker --print-pin
	chmod +x program
	run -111 broker --print-pin
	printf '#!/bin/sh\nexit 1\n' >program
	run -111 broker --print-pin
	run -111 broker --print-pin
	assert_equal "$(wc -l <builds)" 5
}

@test "an engine serves only the commit of Lean that it was built for" {
	grep -q "$(lean --githash)" tree/libexec/portable
	no_portable
	unbuildable engine false
	printf '#!/bin/sh\necho another /elsewhere\n' >tree/libexec/engine
	chmod +x tree/libexec/engine
	run -111 broker <plans
	assert_output --partial 'the fast engine will not build'
}

@test "the engine that make built does not serve sources that have changed since" {
	unbuildable engine false
	unbuildable portable false
	cp -p "$STAGE"/libexec/{engine,portable} tree/libexec
	echo '-- a change' >>tree/prelude/Core/Judge/Audit.lean
	run -111 broker <plans
	assert_output --partial 'the fast engine will not build'
	assert_output --partial 'the portable engine will not build'
}

@test "an engine is built though the cache, the installation and Lean have spaces in their paths" {
	mkdir 'a lean' 'a lean/bin'
	ln -s "$LEAN_ROOT"/{lib,include} 'a lean'
	printf '#!/bin/sh\n[ "$1" != --print-prefix ] || exec echo "%s"\nexec "%s" "$@"\n' \
		"$PWD/a lean" "$LEAN_ROOT/bin/lean" >'a lean/bin/lean'
	chmod +x 'a lean/bin/lean'
	rm tree/libexec/engine
	no_portable
	# One module and one file of C stand for the rest.
	printf '%s\n' '.DEFAULT_GOAL := some' \
		'some: $(OUT)/Spelling/Map.fast.o $(OUT)/shim/main.o' \
		$'\tcp $^ '"$PWD; false" >>tree/prelude/engine.mk
	mv tree 'a tree'
	PATH="$PWD/a lean/bin:$PATH" XDG_CACHE_HOME="$PWD/a cache" run -111 'a tree/libexec/toolchain'
	assert [ -s Map.fast.o ]
	grep -q "$PWD/a lean" main.o
}

@test "with a check removed from the judge, the exam stops the run and no job is scored" {
	build() {
		MAKEFLAGS='' make -s -f tree/prelude/engine.mk LEAN_ROOT="$LEAN_ROOT" \
			OUT=out LIB=tree/libexec/lib.a "$@"
	}
	sed -i '/must (metaScan/d' tree/prelude/Core/Judge/Audit.lean
	run ! cmp {tree,"$STAGE"}/prelude/Core/Judge/Audit.lean
	# Compile that module alone: what imports it would come out the same.
	cp -R "$TOP/build/engine" out
	rm out/engine out/Core/Judge/Audit.*
	all_as_new() { touch now && find out -type f -exec touch -r now {} +; }
	all_as_new
	build out/Core/Judge/Audit.c
	all_as_new
	build
	cp out/engine tree/libexec/
	tree/libexec/toolchain --sources >tree/libexec/engine.sources
	unbuildable portable false
	for _ in first remembered; do
		run -111 --separate-stderr broker <plans
		assert_output ''
		assert_regex "$stderr" $'the fast engine fails its exam[^\n]*\nFAILED '
	done
}

@test "an engine that fails its exam, or dies in it, gives way and does not sit it again" {
	for script in 'echo FAILED kind: accepted; echo passed; exit 111' \
		'echo ok kind' 'kill -SEGV $$'; do
		rm -f exams
		fast_stand_in "$script"
		assert_equal "$(chosen)" portable
		run -0 broker </dev/null
		assert_output --partial 'the fast one fails its exam'
		assert_regex "$(<exams)" '^--exam --lacks=[0-9,]*$'
	done
	fast_stand_in 'kill -KILL $$'
	chosen && chosen
	assert_equal "$(wc -l <exams)" 3
}

@test "an engine that passes its exam must work in the jail too" {
	fast_stand_in 'echo ok kind; echo passed'
	wrap bin/lexgate "echo >>$PWD/trips"
	assert_equal "$(chosen)" portable
	cp trips before
	judged_by portable
	grep -q 'the fast one fails in the jail' said
	cmp trips before
}

@test "an engine that accepts the cheat in the jail may not judge" {
	fast_stand_in 'echo ok kind; echo passed'
	unbuildable portable false
	wrap libexec/toolchain "case \$* in *--engine=*) exec \"\$0.real\" --engine $STAGE/t/scripted ;; esac"
	run -111 --separate-stderr broker <plans
	assert_output ''
	assert_regex "$stderr" 'expected bridge_failed: \{"id":"cheat","verdict":"accept"'
}

@test "a host on which no jail or no engine starts chooses nothing, for now or for later" {
	echo >>tree/prelude/engine.mk
	wrap bin/supervisor "[ ! -e $PWD/broken ] || { echo no namespaces >&2; exit 125; }"
	touch broken
	run -111 --separate-stderr broker <plans
	assert_output ''
	assert_regex "$stderr" 'jail \(--jail=namespaces\) will not start: no namespaces'
	assert_equal "$(chosen)" fast
	rm broken
	assert_equal "$(chosen --portable)" portable
	TMPDIR=/nonexistent run -111 broker <plans
	judged_by fast
}

@test "of several first starts, one examines and the rest wait" {
	echo >>tree/prelude/engine.mk
	wrap bin/lexgate "echo >>$PWD/trips; until [ -e $PWD/go ]; do sleep 0.02; done"
	for n in 1 2 3; do
		broker --print-pin >pin$n 2>said$n 3>&- &
		pids+=($!)
	done
	waiting() { [ "$(cat said? | grep -c 'waiting for')" -eq 2 ]; }
	eventually waiting || true
	touch go
	wait "${pids[@]}"
	assert_equal "$(wc -l <trips) $(jq -r .engine pin? | xargs)" '1 fast fast fast'
}

@test "--portable is a key too, and the pin names the engine" {
	fast=$(broker --print-pin)
	echo 'portable yes' >>tree/conf/broker.conf
	judged_by portable
	run ! grep 'using the portable' said
	assert_not_equal "$(jq -r .pin.hash verdicts | uniq)" "$(jq -r .hash <<<"$fast")"
	run -111 broker --pin "$(jq -r .hash <<<"$fast")" <plans
	assert_equal "$(chosen --engine /bin/true)" fast
	echo 'portable no' >conf
	assert_equal "$(chosen --conf conf) $(chosen --conf conf --portable)" 'fast portable'
	echo 'portable perhaps' >conf
	run -100 broker --conf conf
}

@test "--exam reports on the toolchain, the host and both engines, for an ordinary user" {
	run -0 --separate-stderr as_user env XDG_CACHE_HOME="$PWD/mine" broker --exam -t 7 <&-
	assert_line --regexp "^toolchain +Lean .*$(lean --githash).* in $LEAN_ROOT$"
	assert_line --regexp '^limits .* time 7,'
	assert_line --regexp '^advisories '
	assert_line --regexp '^jail +the jail works'
	assert_line --regexp '^fast +passed$'
	assert_line --regexp '^portable +passed$'
	assert_line --regexp '^engine +fast$'
	assert_equal "$(grep -cE '^ +ok (its exam, of [0-9]{2,} |.*the jail)' <<<"$output")" 4
}
