#!/usr/bin/env bats
# What each role gives up, with no jail around it.
# shellcheck disable=SC2016,SC2317

load jail

ROLES=(gate broker server client worker prover judge ledger tally front scribe relay httpgate)

# only "ROLE..." ACTION...: it works unconfined and for those roles alone.
only() {
	local role allowed=()
	for role in "${ROLES[@]}"; do # without bats' run, which is slow
		if "${AS[@]}" "$PROBE" as "$role" "$DIR/shown" "${@:2}"; then
			allowed+=("$role")
		else
			[ $? -eq 1 ]
		fi
	done
	assert_equal "${allowed[*]}" "$1"
	"${AS[@]}" "$PROBE" "${@:2}"
}

@test "no role can start a program or a process" {
	in_tiers none only "" exec "$PROBE" say ran
	in_tiers none only "" fork
}

@test "only the relay can open a socket, and none can reach a local one" {
	check() {
		start_neighbour "@$DIR" 0
		only relay call "$PORT"
		only "" call "@$DIR"
		only "" datagrams
	}
	in_tiers none check
}

@test "a role can signal itself, and touch no other process" {
	check() {
		start_neighbour
		only "${ROLES[*]}" raise
		for action in kill tgkill sigqueue pidfd sigio trace renice limit; do
			only "" "$action" "$NEIGHBOUR"
		done
	}
	in_tiers none check
}

@test "where Landlock is too old to hold signals in, the jail's filter does" {
	check() {
		local jailed=("${AS[@]}" "$PROBE" as "unscoped jail" -)
		start_neighbour
		run -0 "${jailed[@]}" raise
		for action in kill tgkill sigqueue pidfd sigio; do
			run -1 "${jailed[@]}" "$action" "$NEIGHBOUR"
		done
	}
	in_tiers none check
}

@test "no role can look into another process, even one of the same role" {
	check() {
		start_neighbour
		only "" read "/proc/$NEIGHBOUR/environ"
		only "" read "/proc/$NEIGHBOUR/fd/2"
		read -r _ prover < <(exec "${AS[@]}" bash -c \
			'exec "$0" as prover - say "up $$" linger' "$PROBE" 2>/dev/null 3>&-)
		STARTED+=("$prover")
		only "" read "/proc/$prover/environ"
	}
	in_tiers none check
}

@test "a role reads only what it was given" {
	check() {
		only "gate prover judge ledger relay" read "$DIR/shown/file"
		only "prover judge" read "$DIR/secret"
	}
	in_tiers none check
}

@test "only the ledger and the scribe write, and only where they were told" {
	check() {
		only "ledger scribe" write "$DIR/shown/new"
		only ledger empty "$DIR/shown/file"
		for action in write empty truncate chmod remove; do
			only "" "$action" "$DIR/secret"
		done
		only "" write /proc/self/comm
	}
	in_tiers none check
}

@test "no role can hold memory that the watchdog would miss" {
	for action in memfd sysv share; do
		in_tiers none only "" "$action"
	done
}

@test "threads are for provers, judges and the relay" {
	in_tiers none only "prover judge relay" threads 1
}

@test "a process that has threads already is not taken for confined" {
	run -125 "$PROBE" threads 1 as prover - say ran
	assert_output --partial "it has started threads"
}

@test "without Landlock a prover refuses, unless the user has opted out" {
	local old=("$PROBE" without landlock_create_ruleset "$PROBE" as prover -)
	run -125 "${old[@]}" say ran
	assert_output --partial PROOFGATE_JAIL=none
	PROOFGATE_JAIL=none run -0 "${old[@]}" say ran
	PROOFGATE_JAIL=none run -1 "${old[@]}" fork
}
