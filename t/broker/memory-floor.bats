#!/usr/bin/env bats
# Keeping the memory floor free as a run goes, on a host that the test makes up.
# shellcheck disable=SC2034 # broker.bash reads $BROKER

load ../helper
load broker

available() {
	fake proc/meminfo "MemTotal: $((64 << 20)) kB MemAvailable: $(($1 << 10)) kB"
}

# serve [OPTION]...: start a server.  Its workers note each job that they begin,
# and accept it once $WORK/go exists.
serve() {
	replace bin/worker <<-'EOF'
		while read -r plan; do
			jq -r .id <<<"$plan" >>"$WORK/begun"
			echo '{"prepared":true}'
			until [ -e "$WORK/go" ]; do sleep 0.05; done
			echo '{"verdict":"accept","reasons":[]}'
		done
	EOF
	touch "$WORK/begun"
	"${ON_HOST[@]}" "$WORK" broker "${SCRIPTED[@]}" --jail none --tries 1 \
		--listen "$WORK/pool" "$@" 2>"$ERR" 3>&- &
	BROKER=$!
	eventually state_is .ready
}

state_is() {
	broker --connect "$WORK/pool" --status 2>/dev/null | jq -e "$1" >/dev/null &&
		[ "${PIPESTATUS[0]}" -eq 0 ]
}

# submit N: send that many jobs, each of a problem of its own.
submit() {
	plans "range($1) as \$i | plan(\$i) | .plan.header = \"-- \(\$i)\"" >"$WORK/in"
	broker --connect "$WORK/pool" -k <"$WORK/in" >"$OUT" 3>&- &
	CLIENT=$!
}

# all_accepted N: let the jobs end.
all_accepted() {
	touch "$WORK/go"
	wait "$CLIENT"
	assert_counts "$1 accept"
}

@test "near the floor jobs are held back, and go on when there is room" {
	available $((1024 + 127))
	serve -j4
	submit 4
	eventually state_is '.busy + .queued == 4 and .busy > 0'
	state_is '.busy == 1'
	available 20000
	eventually state_is '.busy == 4 and .retries == 0'
	all_accepted 4
	counts 1 grep 'memory is short' "$ERR"
}

@test "below the floor the last jobs to begin are stopped, and lose nothing by it" {
	available 20000
	serve -j4
	submit 4
	for round in 1 2; do
		eventually counts $((1 + 3 * round)) cat "$WORK/begun"
		available 1000
		eventually state_is ".busy == 1 and .retries == 3 * $round"
		available 20000
	done
	all_accepted 4
	counts 1 grep -x 0 "$WORK/begun"
}

@test "one job runs, however little is free" {
	available 0
	serve -j4
	submit 3
	all_accepted 3
	state_is '.retries == 0'
}

@test "a floor of 0 holds no job back" {
	available 0
	serve -j4 --memory-floor 0
	submit 3
	eventually state_is '.busy == 3'
	all_accepted 3
}

@test "a control group's limit counts, with its files in memory but not its cache" {
	# used ANONYMOUS IN-MEMORY-FILES, of 8 GiB; the cache has all the rest.
	used() {
		fake cgroup/memory.stat "$(printf '%s %d\n' anon $(($1 << 20)) \
			file $(((8192 - $1) << 20)) shmem $(($2 << 20)))"
		fake cgroup/memory/memory.stat "$(printf '%s %d\n' rss 0 shmem 0 \
			total_cache $(((8192 - $1) << 20)) total_rss $(($1 << 20)) \
			total_shmem $(($2 << 20)))"
	}
	available 60000
	fake cgroup/memory.high $((8 << 30))
	fake cgroup/memory/memory.limit_in_bytes $((8 << 30))
	used 4000 0
	serve -j3
	submit 3
	eventually state_is '.busy == 3'
	used 4000 4000
	eventually state_is '.busy == 1 and .retries == 2'
	all_accepted 3
}

@test "below the floor, idle provers and the compiler of tactics are ended" {
	replace libexec/toolchain <<-'EOF'
		[[ $* != *--behind* ]] || exec sleep 600
		"$0.real" "$@" | jq -c '.uncompiled = true'
	EOF
	available 20000
	"${ON_HOST[@]}" "$WORK" broker "${SCRIPTED[@]}" --jail none -j2 \
		--listen "$WORK/pool" 2>"$ERR" 3>&- &
	BROKER=$!
	eventually state_is .ready
	plans 'plan("long"; "sleep")' | broker --connect "$WORK/pool" 3>&- &
	eventually state_is '.busy == 1'
	plans 'plan("short")' | broker --connect "$WORK/pool" >"$OUT"
	eventually counts 1 named sleep
	eventually counts 5 named scripted # an engine, and two forks for each
	available 1000
	eventually counts 0 named sleep
	eventually counts 3 named scripted
	state_is '.busy == 1 and .retries == 0'
}
