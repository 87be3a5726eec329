#!/usr/bin/python3
"""usage: run.py PROOFS.jsonl [PART]...

proofgate beside the REPL that $REPL names, or else beside plain lean.  They
have one allocator, and take turns on each slice of the work, so a change of
load falls on all.  The parts are distinct, resubmitted, failing, sketches,
timeout, recovery and memory.  Three more run only when named:

  context  has the problems in the file $CONTEXT, which have definitions
  tactic   has Aesop try the statements, in the built Lake project $AESOP
  change   has proofgate beside the one that is built in the checkout $BEFORE
"""

import itertools
import os
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

import workloads
from contenders import IMPORTS, TOP, Lean, Pipeline, Repl, memory

Peer = Repl if os.environ.get("REPL") else Lean
WORKERS = 2
SLICE = 120


def row(name, ours, theirs):
    print(f"  {name:<26}{ours:10.2f}{theirs:10.2f}"
          f"{ours / theirs if theirs else float('nan'):8.2f}",
          flush=True)


def title(text, peer=Peer.__name__.lower()):
    print(f"\n{text}\n{'proofgate':>38}{peer:>10}   ratio")


def feed(contender, jobs, window):
    """Seconds for all the jobs, seconds for each, and which were paid."""
    began, sent, took, paid = time.monotonic(), [], [], {}
    while len(paid) < len(jobs):
        while len(sent) < len(jobs) and len(sent) - len(paid) < window:
            contender.submit({**jobs[len(sent)], "id": len(sent)})
            sent.append(time.monotonic())
        number, paid[number], _ = contender.take()
        took.append(time.monotonic() - sent[number])
    return time.monotonic() - began, took, [paid[n] for n in sorted(paid)]


def warm(contender, jobs, workers):
    """Load the first job's imports, and give the seconds that it took."""
    imports = IMPORTS.match(jobs[0]["proof"])[0]
    warming = [workloads.trivial(imports, n) for n in range(workers)]
    return feed(contender, warming, workers)[0]


def take_turns(sides, jobs, window, between=lambda side: None):
    """Each side's seconds and latencies.  They must pay for the same jobs."""
    total, took, paid = ([0] * len(sides), [[] for _ in sides],
                         [[] for _ in sides])
    for turn, at in enumerate(range(0, len(jobs), SLICE)):
        for place in range(len(sides)):
            side = (turn + place) % len(sides)
            seconds, each, which = feed(
                sides[side], jobs[at:at + SLICE], window)
            total[side] += seconds
            took[side].extend(each)
            paid[side].extend(which)
            between(side)
    for side in sides:
        side.close()
    if differing := [str(n) for n, each in enumerate(zip(*paid))
                     if len(set(each)) > 1]:
        raise SystemExit("they disagree on jobs " + " ".join(differing))
    print(f"  (all pay for the same {sum(paid[0])} of {len(jobs)})")
    return total, took


def race(jobs, window, project=None, sides=None):
    sides = sides or (Pipeline(WORKERS, project, "strict"),
                      Peer(WORKERS, project))
    for side in sides:
        warm(side, jobs, WORKERS)
    total, _ = take_turns(sides, jobs, window)
    row("proofs/s", len(jobs) / total[0], len(jobs) / total[1])


def distinct(jobs):
    """Both engines, with their memory after each slice."""
    sides, starts, held = [], [], ([], [], [])
    for make in (lambda: Pipeline(WORKERS),
                 lambda: Pipeline(WORKERS, options=["--portable"]),
                 lambda: Peer(WORKERS)):
        sides.append(make())
        starts.append(warm(sides[-1], jobs, WORKERS))
    total, took = take_turns(
        sides, jobs, WORKERS,
        lambda side: held[side].append(memory(sides[side])[1] / WORKERS))
    cuts = [statistics.quantiles(each, n=100) for each in took]
    for side, engine in enumerate(["fast", "portable"]):
        title(f"Distinct valid proofs, {WORKERS} in flight, {engine} engine")
        row("proofs/s", len(jobs) / total[side], len(jobs) / total[2])
        for p in 50, 90, 99:
            row(f"latency p{p}, ms", cuts[side][p - 1] * 1000,
                cuts[2][p - 1] * 1000)
        row("start-up, s", starts[side], starts[2])
        row("private MiB a worker, mean", statistics.mean(held[side]),
            statistics.mean(held[2]))
        row("private MiB a worker, most", max(held[side]), max(held[2]))


def context(_):
    jobs = workloads.read(os.environ["CONTEXT"])
    title("Problems with definitions of their own, one proof each")
    race(jobs, WORKERS, sides=(Pipeline(WORKERS), Peer(WORKERS)))
    title("The same, eight distinct samples each")
    race(workloads.samples(jobs), SLICE,
         sides=(Pipeline(WORKERS), Peer(WORKERS)))


def resubmitted(jobs):
    title("A file of 50 lemmas, sent ten times more with one more each time")
    first, *rest = workloads.growing(jobs, 50, 10)
    sides = Pipeline(1), Peer(1)
    for side in sides:
        feed(side, [first], 1)
    total, _ = take_turns(sides, rest, 1)
    row("files/s", len(rest) / total[0], len(rest) / total[1])


def failing(_):
    title("Long proofs whose first step fails")
    race(workloads.long_failures(8), SLICE)


def tactic(jobs):
    title("Aesop on each statement")
    project = os.environ["AESOP"]
    subprocess.run([TOP / "build/bin/broker", "--prepare", "-C", project],
                   stdout=subprocess.DEVNULL, check=True)
    race(workloads.by_aesop(jobs), WORKERS, project=project)


def compare_goals(ours, theirs):
    """Positions must agree.  The REPL prints a goal as if nothing had been
    declared or opened in the same request, so texts are only counted."""
    pairs = []
    for proof, found in ours.items():
        if [s[:4] for s in found] != [s[:4] for s in theirs[proof]]:
            raise SystemExit(f"the positions differ in\n{proof}")
        pairs += zip(found, theirs[proof])
    print(f"  ({len(pairs)} sorries at the same positions, "
          f"{sum(a == b for a, b in pairs)} with the same text)")


def sketches(jobs):
    """An agent waits for one round before it writes the next."""
    for rounds, window in (1, WORKERS), (4, 1):
        title(f"Sketches, {rounds} for each problem, {window} in flight")
        sides = Pipeline(window, options=["--code"]), Peer(window)
        race(workloads.sketches(jobs[::rounds], rounds), window, sides=sides)
        if Peer is Repl:
            compare_goals(sides[0].sorries, sides[1].sorries)


def change(jobs):
    title("Distinct valid proofs, beside another checkout", "before")
    race(jobs, WORKERS, sides=(
        Pipeline(WORKERS), Pipeline(WORKERS, top=Path(os.environ["BEFORE"]))))


def timeout(_):
    title("A proof that rests on 10,000 constants, ms", "warm")
    ours = Pipeline(1, options=["--wall", "3"])
    numbers = itertools.count()

    def proof():
        took, _, paid = feed(ours, [workloads.deep(next(numbers))], 1)
        assert all(paid)
        return took * 1000

    feed(ours, [workloads.trivial("import Std", 0)], 1)
    cold, warm, after = proof(), [], []
    for _ in range(7):
        proof()
        warm.append(proof())
        ours.submit({**workloads.hog("timeout", next(numbers), "import Std"),
                     "id": 0})
        assert ours.take()[2]["reasons"] == ["timeout"]
        after.append(proof())
    ours.close()
    row("the first time", cold, statistics.median(warm))
    row("after a timeout", statistics.median(after), statistics.median(warm))


def recovery(_):
    title("From a kill to the next job's verdict under import Lean, ms")
    ours = Pipeline(1, options=["-t", "2", "--wall", "2", "-m", "400"])
    feed(ours, [workloads.trivial("import Lean", 0)], 1)
    for base, kind in enumerate(["timeout", "crash", "memory"], 1):
        waits, imports = [], []
        for n in range(base * 100, base * 100 + 5):
            following = workloads.trivial("import Lean", n)
            began = time.monotonic()
            ours.submit({**workloads.hog(kind, n), "id": 0})
            ours.submit({**following, "id": 1})
            (_, _, killed), (_, paid, _) = ours.take(), ours.take()
            assert killed["reasons"] == [kind] and paid, killed
            waits.append((time.monotonic() - began) * 1000 -
                         killed["ms"]["prove"] - killed["ms"]["judge"])
            fresh = Peer(1)
            imports.append(feed(fresh, [following], 1)[0] * 1000)
            fresh.close()
        row(kind, statistics.median(waits), statistics.median(imports))
    ours.close()


def footprint(contender, jobs):
    """Memory when idle, at its peak, and after the jobs."""
    samples, done = [], threading.Event()

    def sample():
        while not done.wait(2):
            samples.append(memory(contender))

    warm(contender, jobs, 8)
    idle, sampler = memory(contender), threading.Thread(target=sample)
    sampler.start()
    paid = sum(feed(contender, jobs, SLICE)[2])
    print(f"  ({type(contender).__name__}: {paid} of {len(jobs)} paid for)")
    done.set()
    sampler.join()
    after = memory(contender)
    contender.close()
    return idle, tuple(map(max, zip(idle, after, *samples))), after


def memory_of_eight(jobs):
    title("Memory of 8 workers, MiB")
    sides = footprint(Pipeline(8), jobs), footprint(Peer(8), jobs)
    for when, ours, theirs in zip(["idle", "at peak", "after"], *sides):
        row(f"PSS {when}", ours[0], theirs[0])
        row(f"private {when}", ours[1], theirs[1])


PARTS = {"distinct": distinct, "resubmitted": resubmitted, "failing": failing,
         "sketches": sketches, "timeout": timeout, "recovery": recovery,
         "memory": memory_of_eight}
NAMED = {"context": context, "tactic": tactic, "change": change}

if __name__ == "__main__":
    proofs = workloads.read(sys.argv[1])
    if Peer is Lean:
        print("No REPL= was given: the peer is plain lean, started afresh.")
    for part in sys.argv[2:] or PARTS:
        {**PARTS, **NAMED}[part](proofs)
