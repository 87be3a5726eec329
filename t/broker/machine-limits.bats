#!/usr/bin/env bats
# What broker inherits from the host: resource limits, and the kernel's Landlock.
# shellcheck disable=SC2016 # quoted for another shell

load ../helper
load broker

# under 'ULIMIT-OPTIONS' [OPTION]...: judge $WORK/in, through $AS if it is set.
under() {
	status=0
	${AS:-} bash -c "ulimit $1"' && exec broker "$@"' - "${@:2}" \
		<"$WORK/in" >"$OUT" 2>"$ERR" || status=$?
}

@test "a hard limit that a job could meet is 111 by name, and nothing is scored" {
	plans 'plan("a")' >"$WORK/in"
	for AS in '' as_user; do
		for limit in 't 1' 'v 5000000' 'd 5000000' 's 512' 'f 100' 'n 40' 'u 60' 'i 2'; do
			under "-$limit" "${SCRIPTED[@]}"
			assert_status 111
			assert_said "ulimit -${limit% *} allows ${limit#* } "
			assert_outcomes
		done
	done
}

@test "soft limits are raised, for Lean and for a long proof" {
	job a 'theorem t (a b : Nat) : a + b = b + a := by sorry' \
		'theorem t (a b : Nat) : a + b = b + a := by rw?' | lexgate >"$WORK/in"
	under '-S -t 1 -v 5000000 -d 3000000 -s 512 -f 100 -n 30' -j1
	assert_status 0
	assert_outcomes 'a accept'
	plans 'plan("a"; "spin=1200 threads=40")' >"$WORK/in"
	AS=as_user under '-S -t 1 -u 20 -i 1' -j1 "${SCRIPTED[@]}"
	assert_outcomes 'a accept'
}

@test "hard limits that are enough are taken" {
	plans 'range(8) | plan(.)' >"$WORK/in"
	AS=as_user under '-t 172800 -u 4096 -n 1024 -s 8192 -f 1000000 -v 134217728' \
		-j4 "${SCRIPTED[@]}"
	assert_status 0
	assert_counts '8 accept'
}

@test "a hard limit that is short of the caps lowers them, and the verdict says so" {
	job a 'theorem t (a b : Nat) : a + b = b + a := by sorry' \
		'theorem t (a b : Nat) : a + b = b + a := by grind' | lexgate >"$WORK/in"
	under "-v $((12 << 20))" -j1
	assert_outcomes 'a accept'
	assert_every '.limits == {cpu: 180, memory: 1600, threads: 8}'

	plans 'plan("a"; "threads=20"), plan("b"; "threads=30")' >"$WORK/in"
	for AS in '' as_user; do
		under "-v $((32 << 20))" -kj1 "${SCRIPTED[@]}"
		assert_outcomes 'a accept' 'b undecided memory'
		assert_every '.limits == {cpu: 180, memory: 4096, threads: 24}'
		counts 1 grep 'using --threads 24 and -m 4096, to fit ulimit -v' "$ERR"
	done
	under "-v $((32 << 20))" --print-settings
	assert_equal "$(jq .limits.threads "$OUT")" 24
	under '-u 4096' -kj8 --threads 1000 "${SCRIPTED[@]}"
	assert_counts '2 accept'
	assert_every '.limits.threads < 512'
}

@test "without -j, there are no more workers than the limits allow" {
	plans 'plan("a")' >"$WORK/in"
	under '-n 72' -v -m64 "${SCRIPTED[@]}"
	assert_outcomes 'a accept'
	assert_said ' 1 workers'
}

@test "a kernel that offers Landlock's scopes and refuses them still judges, in every tier" {
	local unscoped=("$STAGE/t/probe" without scopes)
	for AS in '' as_user; do
		job a 'theorem t : True := by sorry' 'theorem t : True := trivial' |
			$AS "${unscoped[@]}" lexgate >"$WORK/in"
		for tier in namespaces landlock none; do
			$AS "${unscoped[@]}" broker "${SCRIPTED[@]}" -j1 --jail "$tier" \
				-l "$(open_dir)/ledger" <"$WORK/in" >"$OUT"
			assert_outcomes 'a accept'
		done
	done
}

@test "on such a kernel the jail's filter holds signals in" {
	local probe=$STAGE/t/probe
	start_broker
	run -0 "$probe" kill "$BROKER"
	run -1 "$probe" without scopes supervisor --jail=landlock -r "$probe" \
		"$probe" kill "$BROKER"
}
