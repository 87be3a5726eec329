#!/usr/bin/env bats
# The Python package; the cases are in t/python/.

load ../helper
load ../relay/relay

PYTHON=(/usr/bin/python3 -B -X dev -W error)

# cases NAME: run a module or class of t/python/, which must have tests.
cases() {
	PYTHONPATH=$TOP/broker/python:$TOP/t/python XDG_RUNTIME_DIR=$BATS_TEST_TMPDIR \
		run -0 timeout 300 "${PYTHON[@]}" -m unittest --failfast "$1"
	assert_output --regexp 'Ran [1-9][0-9]* test'
	refute_output --partial Warning
}

pip() {
	/usr/bin/python3 -m pip --isolated --disable-pip-version-check -q "$1" \
		--no-cache-dir --no-index --no-build-isolation "${@:2}"
}

# works FOLDER: the package installed there is whole, typed and current.
works() {
	[ -e "$1/proofgate/py.typed" ]
	run -0 env PYTHONPATH="$1" "${PYTHON[@]}" -c '
import importlib.metadata as m, proofgate
assert not m.requires("proofgate")
with proofgate.Verifier(form="continuation") as verifier:
    assert verifier.verify("theorem t : True := by", " trivial").accepted
print(m.version("proofgate"))'
	assert_line "$(lexgate --version | grep -oE '[0-9.]+$')"
}

@test "a Verifier gives real Lean's verdicts, in order, for any text" {
	cases verifier.WithLean
}

@test "task options reach Lean from every call, and a verdict's members are typed" {
	cases tasks
}

@test "a Verifier serves huge batches, threads and event loops" {
	cases verifier.UnderLoad
}

@test "a broken verifier raises" {
	cases verifier.Broken
}

@test "no fault of the verifier is scored, and a retry starts afresh" {
	cases faults
}

@test "rows and settings mean what they mean in the shell" {
	cases rows
}

@test "a ledger counts each rollout once, whatever the ranks, and a repeated script once" {
	cases counting
}

@test "pickling, forking and every kind of exit leave no process behind" {
	cases lifetime
}

@test "the reward functions answer as TRL and verl call them" {
	cases trainers
}

@test "a Verifier with a server is judged by another machine" {
	server 0
	machine one
	URL=$URL cases verifier.Remote
}

@test "cancelling, interrupting or closing drops the work, on a socket and over HTTP" {
	cases serving.Socket
	cases serving.Http
}

@test "no refusal or fault of an HTTP server is scored" {
	cases serving.Mock
}

@test "a host's ranks share one pool, which outlives any of them and ends with the last" {
	cases sharing
}

@test "the package installs from a wheel" {
	cp -R "$TOP/broker/python" source
	pip wheel ./source
	pip install --target site proofgate-*-py3-none-any.whl
	works site
}

@test "the package installs from a Git URL" {
	mkdir -p repository/broker
	cp -R "$TOP/broker/python" repository/broker
	git -C repository init -q
	git -C repository add .
	git -C repository -c user.name=t -c user.email=t@localhost commit -qm t
	pip install --target site \
		"git+file://$PWD/repository#subdirectory=broker/python"
	works site
}
