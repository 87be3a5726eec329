#!/usr/bin/env bats
# Real Lean against each limit: the offender dies, and its neighbours, on the
# same worker and on another, are judged.

load ../helper

CLAIM='theorem t (n : Nat) : n < n + 1'

honest() {
	job "$1" "$CLAIM := by sorry" "$CLAIM := by omega -- $1"
}

# among_neighbours TEXT REASON MESSAGE [OPTION]...: a proof with TEXT after
# "by" is undecided.  $AS is what to run it through, if anything.
among_neighbours() {
	local verdicts=$BATS_TEST_TMPDIR/verdicts
	{
		honest before
		job hog "$CLAIM := by sorry" "$CLAIM := by $1"
		honest beside
		honest after
	} | ${AS:-} lexgate -p open | ${AS:-} broker -j"${J:-2}" -k "${@:4}" >"$verdicts"
	assert_equal "$(outcomes <"$verdicts")" "before accept
hog undecided $2
beside accept
after accept"
	run jq -r 'select(.id == "hog") | .messages[] | "\(.source): \(.data)"' \
		"$verdicts"
	assert_output --regexp "^limit: $3"
}

@test "an endless computation runs out of CPU time" {
	among_neighbours $'omega\npartial def f (n : Nat) : Nat := f (n + 1)\n#eval f 0' \
		timeout 'the prover .* 1 s of CPU time' -t1 --wall 100
}

@test "a sleeper meets the wall clock, and its worker goes on" {
	J=1 among_neighbours 'sleep 4000000000' \
		timeout 'the prover .* 3 s of wall-clock time' -t1
}

@test "a kernel check without end is charged to the job too" {
	among_neighbours 'omega
def slow (n : Nat) : Nat := Nat.rec 1 (fun _ k => (k + 3) ^ 1000 % 10 ^ 3000) n
theorem h : (List.range 50).all (fun i => (List.range 50).all fun j =>
  (List.range 50).all fun k => 0 < slow (i + j + k) + 1 + (7 ^ 200 + i + j + k) ^ 250) := by decide +kernel' \
		timeout 'the (prover|judge) .* 1 s of CPU time' -t1 --wall 100
}

@test "a memory hog is killed at the cap, for an ordinary user too" {
	for AS in '' as_user; do
		among_neighbours 'omega
#eval (List.range 100000).map (Array.replicate 1000000) |>.length' \
			memory 'the prover .* 400 MiB of memory' -m400
	done
}

@test "a flood on the real stdout is cut off" {
	among_neighbours 'omega
#eval show IO Unit from do
  let job ← IO.asTask (prio := .dedicated) do
    repeat IO.println ("".pushn (Char.ofNat 120) 10000)
  discard (IO.wait job)' output_too_large 'the prover wrote more than 1 MiB' \
		--messages 1
}

@test "messages beyond the cap are not passed on" {
	among_neighbours $'omega\n#eval IO.print ("".pushn (Char.ofNat 120) 2000000)' \
		output_too_large 'the prover wrote more than 1 MiB' --messages 1
}

@test "a prover that breeds threads is stopped, and is not taken for a sick host" {
	among_neighbours 'omega
#eval show IO Unit from do
  let jobs ← (List.range 200).mapM fun _ =>
    IO.asTask (prio := .dedicated) (IO.sleep 100000)
  jobs.forM (discard <| IO.wait ·)' memory 'the prover .* 16 threads' --threads 16
}

@test "a prover that exits 0 early has crashed, and its last words are kept" {
	among_neighbours 'omega
#eval show IO Unit from do
  discard <| IO.wait (← IO.asTask (prio := .dedicated) (IO.eprintln "farewell"))
  IO.Process.exit 0' crash $'the prover exited with status 0:\nfarewell'
}

@test "a problem that sleeps is reference_invalid, and costs no candidate" {
	run -1 --separate-stderr broker -j1 -k --wall 2 < <({
		job slow $'example : True := by\n  sleep 4000000000\n  trivial\n'"$CLAIM := by sorry" \
			"$CLAIM := by omega"
		honest after
	} | lexgate -p open)
	assert_equal "$(outcomes <<<"$output")" \
		$'slow error reference_invalid\nafter accept'
}
