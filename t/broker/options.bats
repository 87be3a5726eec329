#!/usr/bin/env bats
# Broker's settings, the pin, and how it shares the host.
# shellcheck disable=SC2016 # quoted for jq, or for another shell

load ../helper
load broker

@test "a bad option or value is 100, and says what would do" {
	run -100 broker -j 0
	assert_output --partial 'from 1 to 1024, or auto'
	run -100 broker -t 1.5
	assert_output --partial 'whole number'
	run -100 broker --jail chroot
	assert_output --partial 'namespaces, landlock or none'
	run -100 broker --frobnicate
	assert_output --partial 'usage: broker'
	run -100 broker plans.jsonl
	assert_output --partial 'standard input'
	run -100 broker --no-reuse
	run -100 broker -C "$WORK/nowhere"
	assert_output --partial "$WORK/nowhere"
}

limits() {
	broker "${SCRIPTED[@]}" --print-settings "$@" | jq -c '[.jail, .limits[]]'
}

@test "options override --conf, which overrides conf/broker.conf" {
	assert_equal "$(limits)" '["namespaces",180,540,4096,16,256,64]'
	printf '%s\n' '# mine' 'time 10' 'memory 500' 'jail landlock' >"$WORK/conf"
	assert_equal "$(limits -m 700 --conf "$WORK/conf")" \
		'["landlock",10,30,700,16,256,64]'
	echo 'ledger /tmp/x' >"$WORK/conf"
	run -100 broker --conf "$WORK/conf"
	assert_output --partial "$WORK/conf:1: ledger: no such key"
}

# command_lines [OPTION]...: how workers and supervisors are started.
command_lines() {
	local pid
	rm -f "$WORK/fifo"
	start_broker -j 1 "$@"
	send 'plan("a")'
	eventually has_verdict a
	for pid in $(named worker) $(named supervisor | head -1); do
		tr '\0' ' ' <"/proc/$pid/cmdline"
	done >"$WORK/lines"
	end_broker
}

@test "every limit reaches the program that enforces it" {
	command_lines -t 11 --wall 12 -m 513 --messages 14 --certificate 15 \
		--threads 16 --requests 17 --growth 18 --all-errors --nice 19 \
		--engine-memory 520 --file-size 21 --processes 220 --malloc-arenas 3 --heartbeats 23
	run cat "$WORK/lines"
	assert_output --partial '/worker --time=11 --wall=12 --memory=513 --heartbeats=23 --threads=16 --messages=14 --certificate=15 --requests=17 --growth=18 --import-time=900 --engine-memory=520 --all-errors '
	assert_output --partial ' --memory=520 --file-size=21 --processes=220 --nice=19 '
	assert_output --partial ' --env=MALLOC_ARENA_MAX=3 '
}

@test "every key of conf/broker.conf is in --help and in the manual" {
	run -0 broker --help
	keys=$(awk '/^[a-z]/ { print $1 }' "$STAGE/conf/broker.conf")
	assert [ "$(wc -w <<<"$keys")" -gt 20 ]
	for key in $keys; do
		assert_output --partial -- "--$key"
		assert grep -q "^\.It .*Fl -$key " "$TOP/man/broker.1"
	done
}

@test "the caller's environment neither lifts confinement nor reaches a worker" {
	PROOFGATE_JAIL=none SECRET=1 start_broker -j 1
	send 'plan("a")'
	eventually has_verdict a
	assert_equal "$(tr '\0' ' ' <"/proc/$(named worker)/environ")" ''
}

@test "--pin refuses any pin but the one that --print-pin prints" {
	pin=$(broker "${SCRIPTED[@]}" --print-pin)
	judge 'plan("a")' --pin "$(jq -r .hash <<<"$pin")"
	assert_every ".pin == $pin"
	judge 'plan("a"), refusal("b")' --pin "$(jq -r '.hash[:-1]' <<<"$pin")"
	assert_status 111
	assert_said "the pin here is"
	assert [ ! -s "$OUT" ]
}

@test "a later engine is not started once the pin has changed" {
	cp "$STAGE/t/scripted" "$WORK/engine"
	start_broker --engine "$WORK/engine"
	send 'plan("a")'
	eventually has_verdict a
	{ cat "$WORK/engine" && echo; } >"$WORK/new"
	chmod +x "$WORK/new" && mv "$WORK/new" "$WORK/engine"
	send 'plan("b") | importing("Other")'
	end_broker
	assert_status 111
	assert_said 'changed during the run'
	assert_outcomes 'a accept' 'b error infrastructure'
}

workers() {
	on_host "$@" "${SCRIPTED[@]}" --framed | jq .workers
}

@test "the default number of workers follows the cores and the quota, and not the memory" {
	fake proc/meminfo "MemAvailable: $((2000 << 10)) kB"
	assert_equal "$(workers broker)" "$(nproc)"
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	assert_equal "$(workers taskset -c "$cpu" broker)" 1
	fake cgroup/cpu.max '50000 100000'
	assert_equal "$(workers broker)" 1
}

@test "under --preflight it is what the memory allows at worst" {
	local planned=(broker -m 1000 --preflight --max-load 1000000 --max-disk-queue 1000000)

	# The floor, an engine, and one prover and judge short of two workers.
	fake proc/meminfo "MemAvailable: $(((1024 + 4096 + 4 * 1000 - 1) << 10)) kB"
	assert_equal "$(workers "${planned[@]}")" 1
	assert_equal "$(workers "${planned[@]}" --memory-floor 1023)" \
		$(($(nproc) > 1 ? 2 : 1))
	assert_equal "$(workers "${planned[@]}" -j 5)" 5

	fake proc/meminfo "MemAvailable: $((1 << 40)) kB"
	fake cgroup/memory.max $((8 << 30))
	fake cgroup/memory/memory.limit_in_bytes $((8 << 30))
	assert_equal "$(workers "${planned[@]}")" 1
}

@test "-m is lowered to what the host could ever grant" {
	limit() {
		on_host broker "$@" "${SCRIPTED[@]}" --framed 2>"$ERR" | jq .limits.memory
	}
	fake proc/meminfo "MemTotal: $((3000 << 10)) kB MemAvailable: 1 kB SwapTotal: 1024 kB"
	assert_equal "$(limit)" 1977
	assert_said 'm 4096: using 1977, since this host has 3001 MiB'
	assert_equal "$(limit -m 1500)" 1500
	assert_equal "$(limit --memory-floor 1)" 3000
	fake cgroup/memory.max $((1 << 30))
	fake cgroup/memory/memory.limit_in_bytes $((1 << 30))
	assert_equal "$(limit)" 512
}

@test "--preflight names each thing that makes the host unfit" {
	fake proc/meminfo 'MemAvailable: 99000000 kB'
	fake proc/loadavg '0.10 9.00 9.00 1/100 1'
	fake proc/diskstats '   8  0 sda 99 99 99 99 99 99 99 99 2 99 99'
	run -0 on_host broker "${SCRIPTED[@]}" --preflight
	fake proc/meminfo 'MemAvailable: 4096000 kB'
	fake proc/loadavg '9999.00 0.00 0.00 1/100 1'
	fake proc/diskstats '   8  0 sda 0 0 0 0 0 0 0 0 77 0 0'
	run -111 on_host broker "${SCRIPTED[@]}" --preflight
	assert_line --partial '4000 MiB of memory is available'
	assert_line --partial 'load average is 9999.00'
	assert_line --partial 'disk sda has 77 requests'
	run -0 on_host broker "${SCRIPTED[@]}"
}

@test "--lock waits for the lock, and holds it for the whole run" {
	exec {lock}>"$WORK/lock"
	flock "$lock"
	start_broker --lock "$WORK/lock"
	send 'plan("a")'
	eventually said 'waiting for the lock'
	refute has_verdict a
	flock -u "$lock"
	eventually has_verdict a
	refute flock -n "$lock"
	end_broker
	assert flock -n "$lock"
}

@test "256 workers run under the usual soft limit on open files" {
	ulimit -Sn 1024
	start_broker -j 256
	send 'range(600) | plan(.)'
	eventually grep -q '"id":599,' "$OUT"
	eventually counts 256 pgrep -x -P "$(pgrep -P "$BROKER")" worker
	end_broker
	assert_counts '600 accept'
	run -111 bash -c 'ulimit -n 200; broker -j 256 </dev/null'
	assert_output --partial 'ulimit'
}
