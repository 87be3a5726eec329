#!/usr/bin/env bats
# reverify --export: its files, with the scripted engine.

load ../helper
load exports

setup() {
	cd "$(open_dir)" || return
}

# placed: print each job of the index, and its file, if that holds it.
placed() {
	jq -r '"\(.id) \(.file) \(.prefix)"' out.index | while read -r id file prefix; do
		grep -q "^$prefix -- judge: $id " "$file" && echo "$id:$file"
	done | xargs
}

@test "accepts share one export, each under its own prefix" {
	{ proofs a b && scripted bad error; } | judge -j1 -l db >/dev/null
	run -0 again --export out
	assert_output ''
	assert_equal "$(placed)" 'a:out b:out'
	assert_equal "$(jq .prefix out.index | sort -u | wc -l)" 2
	assert_equal "$(wc -l <out)" 3
	assert_equal "$(head -n 1 out | jq -r '.meta | "\(.format.version) \(.lean.githash)"')" \
		"3.1.0 $(lean --githash)"
}

@test "an export is bounded in size, and has one import set" {
	{ proof a bulky && proof x '' Other && proof b bulky && proof c bulky; } | judge -j1 -l db >/dev/null
	run -0 again --export out --export-size 1
	assert_output 'reverify: exported 4 of 4 in 3 files; see out.index'
	assert_equal "$(placed)" 'a:out b:out c:out.2 x:out.3'
}

@test "a proof that cannot be exported is named, and the rest are written" {
	proofs a unexportable b | judge -j1 -l db >/dev/null
	run -111 again --export out
	assert_line '  job unexportable'
	assert_line --partial 'exported 2 of 3'
	assert_equal "$(jq -r .id out.index | xargs)" 'a b'
}

@test "with no accept, nothing of an earlier export is left in its place" {
	scripted bad error | judge -l db >/dev/null
	echo old | tee out >out.index
	run -0 again --export out
	assert_output 'reverify: db: no accept to export'
	assert_equal "$(cat out out.index)" ''
}

@test "it overwrites no ledger, and finds a bad name before any work" {
	proof a | judge -l db >/dev/null
	cp db before
	ln db link.index
	for name in db link . absent/out; do
		run -100 again --export "$name"
	done
	cmp db before
}

@test "it fails if another run keeps it from writing" {
	proof slow | judge -l db >/dev/null
	checker check
	reverify -j1 --engine "$STAGE/t/scripted" --kernel ./check db 3>&- &
	judged() { [ "$(rows db verdict)" = 2 ]; }
	eventually judged
	run again --export out --budget 0.2
	kill $! && wait $! || true
	assert_failure 111
	assert_output --partial 'out: not written'
}
