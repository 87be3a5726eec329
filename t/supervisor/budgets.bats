#!/usr/bin/env bats
# Budgets for single processes, on --watch-fd.
# shellcheck disable=SC2030,SC2031,SC2034,SC2317

load jail

# watched SCRIPT [OPTION]... [ACTION]...: see t/probe/watch.py.
watched() {
	run -0 "$STAGE/t/watch" "${SUPERVISOR[@]}" --keep-fd 3 --watch-fd 4 \
		-m "${JAIL_MIB:-4096}" "$PROBE" "${@:2}" serve <<<"$1"
}

@test "a process over its CPU budget is killed alone" {
	in_all_tiers watched '
other, f = Fork().budget(), Fork().budget(cpu=50)
f.begin("spin 60000")
assert f.report() == "cpu" and f.cpu >= 50 and f.ended()
assert other.do("raise") and other.stop() == "usage"'
}

@test "each start is a new budget, and usage is reported" {
	in_tiers namespaces watched '
f = Fork()
for _ in range(4):
    f.start(cpu=200)
    assert f.do("spin 70") and f.stop() == "usage" and f.cpu < 200
f.budget()
assert f.do("fill 20 spin 100") and f.stop() == "usage"
assert f.cpu > 0 and 20 <= f.grown <= 24'
}

@test "work that was done before the supervisor heard of it is charged" {
	in_tiers namespaces watched '
f = Fork()
assert f.do("spin 250")
f.start(cpu=100)
assert f.report() == "cpu"'
}

@test "budgets hold when the kernel's timers do not fire" {
	check() {
		SUPERVISOR=("$PROBE" ignoring timer_settime "${SUPERVISOR[@]}")
		watched '
f = Fork().budget(cpu=50)
f.begin("spin 60000")
assert f.report() == "cpu"'
	}
	in_tiers namespaces check
}

@test "a process that sleeps past its wall clock is killed, unless stopped" {
	in_tiers namespaces watched '
stopped, f = Fork(), Fork()
stopped.start(wall=1000)
assert stopped.stop() == "usage"
f.start(wall=1100)
assert f.report() == "wall" and f.ended()
assert stopped.do("raise")
stopped.begin("spin 60000")
stopped.start(wall=20)
assert stopped.report() == "wall"'
}

@test "time spent waiting for a CPU does not count against the wall clock" {
	become user
	TIER=namespaces
	furnish
	SUPERVISOR=(taskset -c "$(sed -n 's/^Cpus_allowed_list:.\([0-9]*\).*/\1/p' \
		/proc/self/status)" "${SUPERVISOR[@]}")
	watched '
rivals = [Fork() for _ in range(7)]
rivals[0].begin("spin 60000")
f = Fork()
f.begin("yield")
f.start(wall=100)
assert f.report() == "wall"
for rival in rivals[1:]:
    rival.begin("spin 60000")
f = Fork()
f.begin("spin 60000")
f.start(cpu=150, wall=200)
assert f.report() == "cpu"
f = Fork()
f.begin("spin 60000")
f.start(cpu=1000, wall=100)
assert f.report() == "wall"'
}

@test "a process over its cap on memory is killed alone, long before it is done" {
	in_all_tiers watched '
other, f = Fork().budget(), Fork().budget(memory=32)
f.begin("fill 4000")
assert f.report() == "memory" and f.grown < 2000 and f.ended()
assert other.do("fill 48") and other.stop() == "usage"'
}

@test "the cap on memory holds between jobs, and without a main thread" {
	in_jails watched '
f = Fork().budget(memory=32)
assert f.stop() == "usage"
f.begin("behead fill 48 spin 60000")
assert f.report() == "memory" and f.ended()'
}

@test "the heap that a fork shares with its parent is not charged to it" {
	in_jails watched '
f = Fork().budget(memory=16)
assert f.do("fill 8 spin 30") and f.stop() == "usage"
f.begin("fill 16 spin 60000")
assert f.report() == "memory"' fill 64
}

@test "watched processes do not count toward the jail's own cap" {
	JAIL_MIB=32 in_jails watched '
f = Fork().budget()
assert f.do("fill 48 spin 100") and f.stop() == "usage"'
}

@test "a process is killed as it asks for one thread too many, before it has it" {
	check() {
		watched '
other, f = Fork().budget(threads=4), Fork().budget(threads=4)
f.begin("as prover - threads 500")
assert f.report() == "threads" and f.ended()
assert other.do("say | threads 3")'
		assert_output $'...|\n...'
	}
	in_all_tiers check
}

@test "closing the channel, or garbling it, kills the process" {
	in_jails watched '
closed, garbled = Fork(), Fork()
closed.channel.close()
garbled.channel.send(b"nonsense")
assert closed.ended() and garbled.ended()'
}

@test "a process that ends by itself is reported gone" {
	in_jails watched '
f = Fork().budget()
f.orders.close()
assert f.report() == "gone" and f.channel.recv(64) == b""
assert Watch(f.pidfd).report() == "gone"'
}

@test "a process outside the jail, or watched already, is refused and unharmed" {
	check() {
		start_neighbour
		watched "
f = Fork()
for pidfd in os.pidfd_open($NEIGHBOUR), f.pidfd:
    w = Watch(pidfd)
    assert w.report() == 'blind' and w.channel.recv(64) == b''
    assert Fork().do('raise') and not w.ended(0)
assert Watch(os.pipe()[1]).report() == 'blind'
hello.send(b'watch')
hello.send(b'')"
	}
	in_all_tiers check
}

@test "where budgets are kept, the Landlock tier shows no neighbour's command line" {
	check() {
		start_neighbour
		run -0 "${AS[@]}" "$PROBE" read "/proc/$NEIGHBOUR/cmdline"
		watched "assert not Fork().do('read /proc/$NEIGHBOUR/cmdline')"
	}
	in_jails check
}

@test "three hundred processes are watched at once" {
	become user
	TIER=namespaces
	furnish
	watched '
import resource
resource.setrlimit(resource.RLIMIT_NOFILE,
                   resource.getrlimit(resource.RLIMIT_NOFILE)[1:] * 2)
forks = [Fork() for _ in range(300)]
for _ in range(10):
    for f in forks:
        f.start()
    assert all(f.stop() == "usage" for f in forks)
for f in forks:
    f.start(wall=1)
assert all(f.report() == "wall" and f.ended() for f in forks)'
}
