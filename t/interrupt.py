"""interrupt.py RUNS PLANS LEDGER BROKER...: kill so many runs of broker.

Each run gets a longer part of the plans, and no end of input.  After a random
number of verdicts and a random pause, broker, its ledger helper or both get
SIGKILL.  Whatever was printed must then be in the ledger.
"""

import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path


def descendants(pid):
    with suppress(OSError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text()
        for child in children.split():
            yield int(child)
            yield from descendants(child)


def helpers(pid):
    for child in descendants(pid):
        with suppress(OSError):
            if Path(f"/proc/{child}/comm").read_text() == "ledger\n":
                yield child


def feed(pipe, plans):
    with suppress(BrokenPipeError, ValueError):
        pipe.write(b"".join(plans))
        pipe.flush()


def interrupted(command, plans, wanted, rng):
    broker = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL)
    feeder = threading.Thread(target=feed, args=(broker.stdin, plans))
    feeder.start()
    lines = [broker.stdout.readline() for _ in range(wanted)]
    time.sleep(rng.uniform(0, 0.03))
    assert broker.poll() is None, "broker ended by itself"
    helper = list(helpers(broker.pid))
    for pid in rng.choice([helper + [broker.pid], [broker.pid], helper]) or [
            broker.pid]:
        os.kill(pid, signal.SIGKILL)
    lines += broker.stdout.readlines()
    assert broker.wait() in (-signal.SIGKILL, 111), broker.returncode
    feeder.join()
    with suppress(BrokenPipeError):
        broker.stdin.close()
    return [line for line in lines if line.endswith(b"\n")]


def outcomes(lines):
    return {(v["id"], v["verdict"], *v["reasons"])
            for v in map(json.loads, lines)}


def main(runs, plans, ledger, *command):
    rng = random.Random(6)
    plans = Path(plans).read_bytes().splitlines(keepends=True)
    step = len(plans) // int(runs)
    for given in range(step, len(plans) + 1, step):
        wanted = max(0, given - rng.randint(1, 2 * step))
        if given == step or rng.random() < 0.1:
            wanted = 0
        printed = outcomes(interrupted(command, plans[:given], wanted, rng))
        assert len(printed) >= wanted
        if printed:
            kept = outcomes(subprocess.check_output(
                ["tally", "--export", "verdicts", ledger]).splitlines())
            assert printed <= kept, f"printed, not kept: {printed - kept}"


main(*sys.argv[1:])
