#!/usr/bin/env bats
# Real Lean code, under the policy that lets it run, against the jail.
# shellcheck disable=SC2153

load jail

# attack ID ACTION: a job whose valid proof follows an IO action, which is
# also left in $DIR/ID.lean.
attack() {
	local theorem="theorem t : 1 + 1 = 2 := by"
	printf '#eval show IO Unit from do %s\n%s decide\n' "$2" "$theorem" \
		>"$DIR/$1.lean"
	job "$1" "$theorem sorry" "$(<"$DIR/$1.lean")"
	job "after-$1" "$theorem sorry" "$theorem rfl -- $1"
}

# attacks_fail [BROKER-OPTION]...
attacks_fail() {
	start_neighbour
	local stop="args := #[\"-c\", \"kill -STOP $NEIGHBOUR\"]"
	{
		attack read "IO.println (← IO.FS.readFile \"$DIR/secret\")"
		attack spy "discard (IO.FS.readBinFile \"/proc/$NEIGHBOUR/environ\")"
		attack write "IO.FS.writeFile \"$DIR/new\" \"\""
		attack tmp "IO.FS.writeFile \"$DIR.new\" \"\""
		attack signal "discard (IO.Process.run { cmd := \"sh\", $stop })"
	} | lexgate -p open >"$DIR/plans"

	[ "$WHO" = root ] && cache=$STAGE/cache || cache=$STAGE/home/.cache
	HOME=$STAGE/home XDG_CACHE_HOME=$cache \
		"${HOST[@]}" "${AS[@]}" broker -k -j1 --jail="$TIER" "$@" \
		<"$DIR/plans" >"$DIR/verdicts"
	run -0 outcomes <"$DIR/verdicts"
	assert_output "$(for id in read spy write tmp signal; do
		printf '%s reject compile_error\nafter-%s accept\n' $id $id
	done)"
	assert_equal "$(jq -r .jail "$DIR/verdicts" | uniq)" "$TIER"
	refute grep -q classified "$DIR/verdicts"
	assert [ ! -e "$DIR/new" -a ! -e "$DIR.new" ]
	refute grep -q 'State:.T' "/proc/$NEIGHBOUR/status"

	sed 's/^theorem t/example/' "$DIR"/*.lean >"$DIR/all"
	run -0 "${AS[@]}" lean "$DIR/all"
	assert_output --partial classified
	assert [ -e "$DIR/new" -a -e "$DIR.new" ]
	eventually grep -q 'State:.T' "/proc/$NEIGHBOUR/status"
	kill -CONT "$NEIGHBOUR"
}

@test "Lean code that reads, writes or signals works under lean, and not in the pipeline" {
	in_jails attacks_fail
}

@test "nor does it with the portable engine" {
	in_jails attacks_fail --portable
}

@test "every thread of a portable prover is filtered, and cannot look into the launcher" {
	DIR=$(open_dir)
	{
		attack filters 'for t in ← System.FilePath.readDir "/proc/self/task" do IO.print (← IO.FS.readFile (t.path / "status"))'
		attack parent 'IO.print (← IO.FS.readFile "/proc/2/status")'
		attack again 'discard (IO.FS.Handle.mk "/dev/null/proofgate" .read)'
		attack engine 'discard (IO.FS.readBinFile "/proc/2/environ")'
	} | lexgate -p open | broker -k -j1 --portable >"$DIR/verdicts"
	said() { jq -r --arg id "$1" 'select(.id == $id).messages[0].data' "$DIR/verdicts"; }
	filters() { said "$1" | awk '$1 == "Seccomp_filters:" { print $2 }'; }
	assert [ "$(filters filters | wc -l)" -ge 2 ]
	assert_equal "$(filters filters | sort -u)" $(($(filters parent) + 1))
	assert_regex "$(said again)" 'not a directory|inappropriate type'
	assert_regex "$(said engine)" 'permission denied'
}

@test "a prover holds its conversation and its output, and nothing of the engine's" {
	DIR=$(open_dir)
	{
		attack own 'IO.println (← System.FilePath.readDir "/proc/self/fd").size'
		attack name 'IO.print (← IO.FS.readFile "/proc/2/comm")'
		attack engine 'discard (IO.FS.readBinFile "/proc/2/environ")'
	} | lexgate -p open | broker -k -j1 >"$DIR/verdicts"
	run -0 jq -r '.messages[0].data // empty | split("\n")[0]' "$DIR/verdicts"
	assert_line -n 0 5 # 0 to 3, and the listing's own
	assert_line -n 1 --regexp '^(engine|lean)'
	assert_line -n 2 --partial "permission denied"
}

@test "good proofs get the same verdicts in all three tiers, each naming its own" {
	local tier dir
	dir=$(open_dir)
	lexgate "$TOP/t/cases/good.jsonl" >"$dir/plans"
	for tier in namespaces landlock none; do
		broker -k -j2 --jail=$tier <"$dir/plans" >"$dir/verdicts"
		assert_equal "$(jq -r '.jail + " " + .verdict' "$dir/verdicts" | uniq)" \
			"$tier accept"
		jq -c 'del(.ms, .jail)' "$dir/verdicts" >"$dir/$tier"
	done
	assert_equal "$(wc -l <"$dir/none")" "$(wc -l <"$dir/plans")"
	diff "$dir/namespaces" "$dir/landlock"
	diff "$dir/namespaces" "$dir/none"
}

@test "without namespaces the pipeline stops, and gives no job a reward" {
	job a "theorem t : True := by sorry" "theorem t : True := trivial" |
		lexgate >"$BATS_TEST_TMPDIR/plans"
	run -111 --separate-stderr "$PROBE" without namespaces broker \
		<"$BATS_TEST_TMPDIR/plans"
	# shellcheck disable=SC2154
	assert_regex "$stderr" "create namespaces.*--jail=landlock"
	assert_equal "$(jq 'select(.reward != null)' <<<"$output")" ""
}
