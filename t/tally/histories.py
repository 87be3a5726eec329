"""histories.py SEED BROKER...: the same samples count alike, in any history.

Each history leaves one or more ledgers.  Their report must be that of one
plain run, and pass@1 what the samples were made to give.
"""

import json
import random
import signal
import subprocess
import sys
from statistics import mean

rng = random.Random(int(sys.argv[1]))
BROKER = sys.argv[2:]
PROBLEMS, PARTS = 5, 3
ENDINGS = ["trivial", "trivial -- 2", "trivial\n  -- script: error", "sorry"]


def sample(problem, ending, **more):
    return {"problem_id": f"p{problem}", "continuation": ending, **more,
            "statement": f"theorem p{problem} : True := by sorry"}


# Most are equal to some other.  Each part of a split gets one of OWN.
OWN = [sample(0, f"trivial -- part {n}") for n in range(PARTS)]
REST = [sample(rng.randrange(PROBLEMS), rng.choice(ENDINGS),
               **({"id": f"s{n}"} if n % 8 == 0 else {})) for n in range(40)]
ALL = OWN + REST


def plans(samples, *options):
    lines = [json.dumps(s) for s in rng.sample(samples, len(samples))]
    return subprocess.check_output(
        ["lexgate", *options], input="\n".join(lines).encode(),
        stderr=subprocess.DEVNULL).splitlines(keepends=True)


def start(ledger, lines, wanted):
    """A broker that has written so many verdicts, and awaits more input."""
    broker = subprocess.Popen([*BROKER, "-l", ledger], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    broker.stdin.write(b"".join(lines))
    broker.stdin.flush()
    for _ in range(wanted):
        assert broker.stdout.readline()
    return broker


def finish(broker):
    _, said = broker.communicate()
    assert broker.returncode == 0, said


def judge(ledger, samples, *options):
    """To the end, though perhaps only at the second or third attempt."""
    while rng.random() < 0.4 and (lines := plans(samples, *options)):
        given = rng.randint(1, len(lines))
        broker = start(ledger, lines[:given], rng.randint(1, given))
        broker.send_signal(rng.choice([signal.SIGKILL, signal.SIGINT]))
        broker.wait()
        broker.communicate()  # until its helpers have gone too
    finish(start(ledger, plans(samples, *options), 0))
    return ledger


def split(own=OWN, rest=REST):
    parts = [[s] for s in own]
    for s in rest:
        rng.choice(parts).append(s)
    return parts


def repeated(ledger):
    judge(ledger, ALL)
    return [judge(ledger, ALL)]


def grown(ledger):
    judge(ledger, rng.sample(ALL, len(ALL) // 2))
    judge(ledger, ALL)
    return [judge(ledger, rng.sample(ALL, len(ALL) // 2))]


def sharded_twice(ledger):
    for k, n in (0, 2), (1, 2), (0, 3), (1, 3), (2, 3):
        judge(ledger, ALL, f"--shard={k}/{n}")
    return [ledger]


def in_turn(ledger):
    parts = split()
    for part in *parts, rng.choice(parts), ALL:
        judge(ledger, part)
    return [ledger]


def judged_anew(ledger):
    parts = split()
    for policy in "relaxed", "strict":
        for part in parts:
            judge(ledger, part, f"--policy={policy}")
    return ["--policy=strict", ledger]


def named(ledger):
    for n, part in enumerate(split(REST[:PARTS], OWN + REST[PARTS:])):
        judge(ledger, part, f"--run={n}")
    return [ledger]


def at_once(ledger):
    parts = split(REST[:PARTS], OWN + REST[PARTS:])
    for broker in [start(ledger, plans(part), 1) for part in parts]:
        finish(broker)
    return [ledger]


def apart(ledger):
    return ["--pool", *(judge(f"{ledger}{n}", part)
                        for n, part in enumerate(split()))]


def report(files):
    figures = json.loads(subprocess.check_output(
        ["tally", "--json", *files], stderr=subprocess.DEVNULL))
    for member in "cached", "latency_ms", "time_limits", "runs":
        del figures[member]
    figures["warnings"] = [w for w in figures["warnings"]
                           if not w.startswith("equal samples")]
    return figures


def main():
    with open("plain", "wb") as verdicts:
        subprocess.run(BROKER, input=b"".join(plans(ALL)), stdout=verdicts,
                       check=True)
    expected = report(["plain"])
    assert expected["jobs"] == len(ALL)
    assert abs(expected["pass_at_k"][0]["all"] - mean(
        mean(s["continuation"] not in ENDINGS[2:]
             for s in ALL if s["problem_id"] == problem)
        for problem in {s["problem_id"] for s in ALL})) < 1e-9
    for history in (repeated, grown, sharded_twice, in_turn, judged_anew,
                    named, at_once, apart):
        got = report(history(history.__name__))
        assert got == expected, (history.__name__, {
            key: (got[key], expected[key])
            for key in got if got[key] != expected[key]})


main()
