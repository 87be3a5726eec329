#!/usr/bin/env bats
# A project's tactics are compiled behind a run, or by broker --prepare.
# shellcheck disable=SC2016 # Lean's backticks, and words for another shell

load ../helper
load ../broker/broker

BRISK=(-j1 --nice 0) # so that the compiler gets on, beside other tests

# Large's C includes the file "gate", so a FIFO there holds its compiler up.
setup_file() {
	HERE=$(open_dir)
	export HERE
	mkdir "$HERE/p" && cd "$HERE/p" || return
	printf '%s\n' 'name = "p"' '[[lean_lib]]' 'name = "Large"' \
		'roots = ["Small", "Large"]' >lakefile.toml
	echo 'def small := ``trivial' >Small.lean
	printf '%s\n' 'import Small' 'import Lean.Elab.Tactic.Basic' \
		'elab "large" : tactic => Lean.Elab.Tactic.closeMainGoal `large (.const small [])' >Large.lean
	lake build -q Large
	echo "#include \"$HERE/gate\"" >>.lake/build/ir/Large.c
	seed_cache "$HERE/seed"
	XDG_CACHE_HOME=$HERE/seed broker -C . --print-pin >/dev/null
	chmod -R a+rX "$HERE"
}

# begin: with a cache that knows the project, and with the gate shut.
begin() {
	cd "$WORK" || return
	export XDG_CACHE_HOME=$WORK/cache
	cp -R "$HERE/seed" cache
	rm -f "$HERE/gate"
	mkfifo "$HERE/gate"
}

# open_gate [TEXT]: for any compiler that starts from now on.
open_gate() {
	rm "$HERE/gate"
	echo "${1:-}" >"$HERE/gate"
}

cached() {
	find "$XDG_CACHE_HOME/proofgate" -maxdepth 1 -name "$1-*" ! -name '*-lock'
}

# held_up: $BROKER's compiler has kept one module, and has begun the other.
held_up() {
	counts 1 cached object && [ -n "$(named cc1)" ]
}

@test "no run waits for the compiler, and each goes on where the last one ended" {
	begin
	start_broker "${BRISK[@]}" -C "$HERE/p"
	send 'plan("a")'
	eventually has_verdict a
	eventually held_up
	assert_equal "$(ps -o ni= -p "$(named cc1)" | xargs)" "$(nice -n 5 nice)"
	mapfile -t family < <(descendants "$BROKER")
	end_broker
	assert_status 0
	assert_said 'tactics are interpreted until compiled \(0 of 2 modules\)'
	is_gone "${family[@]}"
	counts 0 cached tmp
	assert_every '.tactics == "interpreted"'
	first=$(jq .pin "$OUT")

	open_gate
	rm fifo
	start_broker "${BRISK[@]}" -C "$HERE/p"
	send 'plan("a")'
	eventually counts 1 cached tactics
	send 'plan("b") | importing("Other")'
	end_broker
	assert_said '1 of 2 modules'
	assert_every '.verdict == "accept" and .tactics == "interpreted"'

	judge 'plan("a"), (plan("b") | .plan.module = true)' -k -C "$HERE/p" \
		--pin "$(jq -r .hash <<<"$first")"
	assert_equal "$(jq -r .tactics "$OUT" | xargs)" 'compiled interpreted'
	refute said interpreted
	judge 'plan("a")' -C "$HERE/p" --no-project-options
	assert_every '.tactics == "compiled"'
	judge 'plan("a")' -C "$HERE/p" --no-native
	assert_every '.tactics == "interpreted"'
}

@test "of two brokers one compiles; killed, it holds no pipe, and the other takes over" {
	begin
	mkfifo feed words
	broker "${SCRIPTED[@]}" "${BRISK[@]}" -C "$HERE/p" <feed >words 2>&1 3>&- &
	first=$!
	cat words >/dev/null 3>&- &
	reader=$!
	exec {feed}>feed
	plans 'plan("a")' >&$feed
	BROKER=$first eventually held_up

	start_broker "${BRISK[@]}" -C "$HERE/p"
	send 'plan("b")'
	eventually has_verdict b
	waits() { grep -q -- "-> FLOCK .* $(named toolchain) " /proc/locks; }
	eventually waits
	counts 0 named cc1
	open_gate
	mapfile -t family < <(descendants "$first")
	kill -KILL "$first"
	eventually is_gone "$reader" "${family[@]}"
	eventually counts 1 cached tactics
	end_broker
	assert_status 0
}

@test "a compiler holds up no other project, and keeps no module that changes under it" {
	begin
	start_on /dev/null --prepare -C "$HERE/p"
	eventually held_up
	cp -a "$HERE/p" other
	sed -i '$d' other/.lake/build/ir/Large.c
	echo >>other/.lake/build/lib/lean/Small.olean
	run -0 timeout 60 broker --prepare --no-project-options -C other
	assert_output --partial 'compiled tactics'

	kept=$(cached object)
	echo >>"$HERE/p/.lake/build/ir/Large.c"
	: >"$HERE/gate"
	await_broker
	assert_status 111
	assert_said 'Large.c has changed meanwhile'
	assert_equal "$(cached object)" "$kept"
}

@test "--prepare compiles in the foreground, with progress, and fails if that does" {
	begin
	open_gate '#error no'
	run -111 broker --prepare -C "$HERE/p"
	assert_line --partial '1 of 2 modules compiled'
	assert_output --regexp 'compiling them failed.*#error no'
	refute_output --partial prepared

	open_gate
	mkdir cache/proofgate/tmp-killed
	touch -d '2 days ago' cache/proofgate/tmp-killed
	run -0 broker --prepare -C "$HERE/p"
	assert_line --partial '(modules: 1)'
	assert_line --partial '2 of 2 modules compiled'
	assert_line --regexp '^prepared in .*fast engine, compiled tactics$'
	counts 0 cached tmp
	run -0 broker --prepare -C "$HERE/p"
	refute_output --partial modules
	run -100 broker --prepare --print-pin
}

@test "an ordinary user prepares where no jail starts, and judges from that cache read-only" {
	begin
	open_gate
	mkdir -m 777 image home
	as_user cp -R "$HERE/seed/proofgate" image/
	as_user mkdir home/me
	user() { as_user env XDG_CACHE_HOME="$WORK/image" HOME="$WORK/home/me" "$@"; }
	run -0 user "$STAGE/t/probe" without landlock_create_ruleset \
		broker --prepare --jail landlock -C "$HERE/p"
	assert_line --partial 'will not start here'

	chmod -R a-w image/proofgate
	job a $'import Large\ntheorem t : True := by sorry' \
		$'import Large\ntheorem t : True := by large' | lexgate >in
	user broker -j1 -C "$HERE/p" <in >"$OUT" 2>"$ERR" || true
	chmod -R u+w image
	assert_every '.verdict == "accept" and .tactics == "compiled"'
	assert [ -z "$(find home -name 'object-*' -o -name 'project-*' -type f)" ]
}
