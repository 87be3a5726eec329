#!/usr/bin/env bats
# broker -C, on a Lake project with options, a Git dependency, and tactics.

load ../helper

write_dependency() {
	cat >lakefile.lean <<-'EOF'
		import Lake
		open Lake DSL
		package hints where buildDir := "out"
		lean_lib Hints
	EOF
	cat >Hints.lean <<-'EOF'
		module
		public meta import Lean.Elab.Tactic.Basic
		open Lean Elab Tactic
		public meta section
		initialize hints : TagAttribute ← registerTagAttribute `hint "for hinted"
		register_option hints.enabled : Bool := { defValue := false }
		elab "hinted " name:ident : tactic => do
		  unless hints.enabled.get (← getOptions) do throwError "hints are off"
		  unless hints.hasTag (← getEnv) name.getId do throwError "not a hint"
		  closeMainGoal `hinted (mkConst name.getId)
	EOF
}

# Of these modules, only Own may be compiled: see broker/toolchain/modules.c.
write_root() {
	cat >lakefile.toml <<-EOF
		name = "own"
		defaultTargets = ["Own"]
		leanOptions = { autoImplicit = false, weak.unheard.of = 1 }
		require = [{ name = "hints", git = "file://$1" }]
		[[lean_lib]]
		name = "Own"
		roots = ["Own", "Unfinished", "Left", "Right", "Data"]
		leanOptions = { weak.hints.enabled = true }
	EOF
	cat >Own.lean <<-'EOF'
		import Hints
		def double (n : Nat) := n + n
		@[hint] theorem double_two : double 2 = 4 := rfl
		theorem double_three : double 3 = 6 := rfl
		macro "unfold_double" : tactic => `(tactic| (unfold double; omega))
	EOF
	local trivial='Lean.Elab.Tactic.closeMainGoal .anonymous (.const ``trivial [])'
	cat >Unfinished.lean <<-EOF
		import Lean.Elab.Tactic.Basic
		def unfinished : Nat := sorry
		elab "finish" : tactic => $trivial
	EOF
	cat >Left.lean <<-EOF
		import Lean.Elab.Tactic.Basic
		@[noinline] def willing (n : Nat) : Bool := n == 1
		elab "left_one" : tactic => do if willing 1 then $trivial
	EOF
	cat >Right.lean <<-'EOF'
		@[noinline] def willing (n : Nat) : Bool := n == 2
		macro "right_two" : tactic =>
		  if willing 2 then `(tactic| trivial) else `(tactic| fail)
	EOF
	echo 'def datum := 1' >Data.lean
}

write_jobs() {
	proof() {
		job "$1" "$2"$'\n'"theorem t $3 := by sorry" \
			"$2"$'\n'"theorem t $3 := by $4"
	}
	proof macro 'import Own' '(n : Nat) : double n = 2 * n' unfold_double
	proof hint 'import Own' ': double 2 = 4' 'hinted double_two'
	proof no-hint 'import Own' ': double 3 = 6' 'hinted double_three'
	proof implicit 'import Own' ': double n = double n' rfl
	proof unfinished 'import Unfinished' ': True' finish
	proof right 'import Right' ': True' right_two
}

setup_file() {
	HERE=$(open_dir)
	export HERE
	cd "$HERE" || return
	mkdir hints own
	(cd hints && write_dependency && git init -q . && git add . &&
		git -c user.name=t -c user.email=t@localhost commit -qm hints)
	(cd own && write_root "$HERE/hints" && lake build -q) >lake.log 2>&1 ||
		{ cat lake.log && false; }
	rm -rf hints
	write_jobs | lexgate >plans
	chmod -R a+rX .
}

setup() {
	cd "$HERE" || return
	TOOLCHAIN=$STAGE/libexec/toolchain
}

EXPECTED="macro accept
hint accept
no-hint reject compile_error
implicit error reference_invalid
unfinished accept
right accept"

# judged COMMAND...: one problem is invalid, so the status is 1.
judged() {
	local status=0
	"$@" -k <plans >verdicts 2>log || status=$?
	[ $status -eq 1 ] || fail "status $status: $(<log)"
	assert_equal "$(outcomes <verdicts)" "$EXPECTED"
}

everything() {
	find "$1" -printf '%p %s %C@\n' | sort
}

# copy: go to a new folder, with a copy of the project to change.
copy() {
	cd "$(open_dir)" && cp -a "$HERE/own" .
}

@test "a project's imports, tactics and options work, and it is left untouched" {
	before=$(everything own)
	run -0 broker --prepare -C own
	assert_output --partial "compiling its tactics, once (modules: 1)"
	judged broker -C own
	assert_equal "$(jq -r .tactics verdicts | uniq)" compiled
	assert_equal "$(grep -c 'predates soundness' log)" \
		"$("$TOOLCHAIN" 2>&1 | grep -c 'predates soundness')"
	assert_equal "$(everything own)" "$before"
}

@test "interpreted tactics give the same verdicts" {
	judged broker -C own --no-native
	run -0 --separate-stderr "$TOOLCHAIN" -C own --no-native
	assert_equal "$(jq -c .native <<<"$output")" "[]"
}

@test "the portable engine gives the same verdicts, with no compiled tactics" {
	judged broker -C own --portable
	assert_equal "$(jq -r .pin.engine verdicts | uniq)" portable
	run -0 --separate-stderr "$TOOLCHAIN" -C own --portable
	assert_equal "$(jq -c .native <<<"$output")" "[]"
}

@test "where our reader of lakefiles will not compile, Lake's commands give the same" {
	described() {
		as_user "$1" -C own --no-native --engine /bin/true | jq -c '[.pin.libraries, .env, .args]'
	}
	copy
	mkdir other
	cp -R "$STAGE"/{libexec,prelude,conf} other
	echo 'import Lake.Gone' >other/prelude/lake/Describe.lean
	chmod -R a+rwX own
	before=$(everything own)
	expected=$(described "$TOOLCHAIN")
	assert_regex "$expected" 'autoImplicit=false.*hints.enabled=true'
	assert_equal "$(described other/libexec/toolchain)" "$expected"
	assert_equal "$(everything own)" "$before"

	cat >own/lakefile.lean <<-'EOF'
		import Lake
		open Lake DSL
		def strict : Array LeanOption := #[⟨`autoImplicit, false⟩]
		package own where
		  leanOptions := strict.push ⟨`weak.unheard.of, .ofNat 1⟩
		require hints from git "file:///nowhere"
		@[default_target] lean_lib Own where
		  moreLeanArgs := #["-D", "weak.hints.enabled=true"]
		lean_lib Data where
		  leanOptions := #[⟨`autoImplicit, true⟩]
	EOF
	assert_equal "$(described other/libexec/toolchain)" "$expected"
}

@test "the reader of lakefiles is compiled, and the script stands in for one that is stale or fails" {
	described() {
		rm -f cache/proofgate/project-* ran
		XDG_CACHE_HOME=$PWD/cache other/libexec/toolchain -C own --no-native \
			--engine /bin/true | jq -c '[.pin.libraries, .env, .args]'
	}
	# compiled COMMAND: take the compiled reader's place, and note its status.
	# shellcheck disable=SC2016 # for another shell
	compiled() {
		printf '#!/bin/sh\n%s "$@"; s=$?; echo $s >%s/ran; exit $s\n' "$1" "$PWD" \
			>other/libexec/describe
	}
	copy
	mkdir other
	cp -R "$STAGE"/{libexec,prelude,conf} other
	seed_cache cache
	compiled "$STAGE/libexec/describe"
	expected=$(described)
	assert_regex "$expected" 'autoImplicit=false.*hints.enabled=true'
	assert_equal "$(cat ran)" 0
	compiled false
	assert_equal "$(described)" "$expected"
	assert_equal "$(cat ran)" 1
	sed -i '1s/.*/another commit/' other/libexec/describe.source
	assert_equal "$(described)" "$expected"
	assert [ ! -e ran ]
}

@test "an ordinary user can use a project that is not theirs" {
	before=$(everything own)
	judged as_user broker -C own
	assert_equal "$(jq -r .pin.hash verdicts | uniq)" \
		"$(broker -C own --print-pin | jq -r .hash)"
	assert_equal "$(everything own)" "$before"
}

@test "the tactics are compiled once, and no judge loads them" {
	broker --prepare -C own
	library=$("$TOOLCHAIN" -C own 2>log | jq -er '.native[1]')
	run -1 grep compiling log
	mkfifo input
	broker -j1 -C own <input >answer 2>log 3>&- &
	broker=$!
	exec {writer}>input
	sed -n 2p plans >&$writer
	eventually test -s answer
	engines() {
		local child
		for child in $(pgrep -P "$1"); do
			if [[ $(readlink "/proc/$child/exe") == */engine ]]; then
				echo "$(grep -cz '^--private$' "/proc/$child/cmdline")" \
					"$(grep -cm1 "$library" "/proc/$child/maps")"
			fi
			engines "$child"
		done
	}
	found=$(engines $broker | sort -u)
	exec {writer}>&-
	wait $broker
	assert_equal "$found" $'0 1\n1 0'
}

@test "the jail sees a project's libraries, and not its sources" {
	run -0 --separate-stderr "$TOOLCHAIN" -C own
	assert_equal "$(jq -r '.read[]' <<<"$output" | grep "^$HERE")" \
		"$HERE/own/.lake/packages/hints/out/lib/lean
$HERE/own/.lake/build/lib/lean"
}

@test "the pin follows a project's options and libraries, and not its place" {
	pin() { "$TOOLCHAIN" --pin-only -C "$1" | jq -er .pin.hash; }
	copy
	assert_equal "$(pin own)" "$(pin "$HERE/own")"
	sed -i 's/autoImplicit = false/autoImplicit = true/' own/lakefile.toml
	relaxed=$(pin own)
	assert_not_equal "$relaxed" "$(pin "$HERE/own")"
	echo 'def datum := 2' >own/Data.lean
	assert_equal "$(pin own)" "$relaxed"
	lean -R own -o own/.lake/build/lib/lean/Data.olean own/Data.lean
	assert_not_equal "$(pin own)" "$relaxed"
}

@test "tactics that will not compile or start are interpreted, with a warning" {
	copy
	# A new pin, for which nothing is cached.
	rm own/.lake/build/lib/lean/Data.olean
	code=own/.lake/packages/hints/out/ir/Hints.c
	sed -i 's/^_G_initialized = true;/__builtin_trap();/' $code
	cp "$HERE/plans" .
	run -111 broker --prepare -C own
	assert_output --partial 'will be interpreted'
	judged broker -C own
	assert_equal "$(jq -r .tactics verdicts | uniq)" interpreted
	sed -i '1i #error no' $code
	run -111 "$TOOLCHAIN" --behind -C own
	assert_output --partial 'will be interpreted'
	run -0 "$TOOLCHAIN" -C own
	assert_output --partial '"native":[]'
}

@test "a project that is unbuilt, or built by another Lean, is refused" {
	cd "$(open_dir)"
	printf 'name = "p"\n[[lean_lib]]\nname = "Data"\n' >lakefile.toml
	run -100 broker -C . <"$HERE/plans"
	assert_output --partial 'not built; run "lake build"'
	assert_equal "$(ls -A)" lakefile.toml

	install -D -t .lake/build/lib/lean "$HERE/own/.lake/build/lib/lean/Data.olean"
	printf 'not this commit' |
		dd of=.lake/build/lib/lean/Data.olean bs=1 seek=40 conv=notrunc
	run -111 broker -C . <"$HERE/plans"
	assert_output --regexp 'built by Lean .*not this commit'
	refute_output --partial '"verdict"'
}

@test "a missing dependency is reported, not fetched" {
	copy
	rm -rf own/.lake/packages
	run -100 "$TOOLCHAIN" -C own
	assert_output --regexp 'Lake cannot load it.*packages/hints'
	[ ! -e own/.lake/packages ]
}
