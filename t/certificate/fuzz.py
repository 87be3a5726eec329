#!/usr/bin/python3
"""Mutate real certificates and hand them to the judge.

usage: fuzz.py ENGINE SECONDS CASES [SEED]; it stops at either bound.

The engine must answer every one.  It must also never accept one against the
false twin of its problem, which declares the same names.
"""

import json
import random
import re
import select
import subprocess
import sys
import time

TREE = "inductive Tree | leaf | node (kids : List Tree)\n"
SEEDS = [  # helpers, true statement, false twin, proof
    ("", "(a b : Nat) : a + b = b + a", "(a b : Nat) : a + b = b",
     "Nat.add_comm a b"),
    ("", "(n : Nat) (h : 2 < n) : 1 < n", "(n : Nat) (h : 2 < n) : 3 < n",
     "by omega"),
    ("", ".{u} (α : Sort u) (a : α) : a = a",
     ".{u} (α : Sort u) (a b : α) : a = b", "let b := a; Eq.refl b"),
    ('def s := ("é", 7)\nopaque o : Nat\n', ": 7 = 7", ": 7 = 8",
     "(rfl : s.2 = 7)"),
    (TREE, ": ∃ α : Type, Nonempty α", ": ∀ α : Type, Nonempty α",
     "⟨Tree, ⟨.node []⟩⟩"),
]
EDGES = [0, 1, 2, 255, 1023, 0xD800, 499999, 500000, 2**20, 2**32, 2**64]
TAGS = "avscfpljnt.#+miuATODIE"


class Engine:
    def __init__(self, path):
        self.process = subprocess.Popen(
            [path], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(self, **request):
        self.process.stdin.write(json.dumps(request).encode() + b"\n\n")
        self.process.stdin.flush()
        ready, _, _ = select.select([self.process.stdout], [], [], 60)
        line = self.process.stdout.readline() if ready else b""
        if not line:
            self.process.kill()
            sys.exit(f"no answer to {json.dumps(request)}")
        self.process.stdout.readline()
        return json.loads(line)

    def problem(self, statement):
        text = f"theorem t{'' if statement[0] == '.' else ' '}{statement} := "
        piece = {"text": text + "sorry", "role": "target"}
        return text, self.ask(cmd="", prepare=True, statement=[piece])["env"]


def mutate(rng, tokens, donor):
    at = rng.randrange(len(tokens))
    end = at + rng.randrange(1, 8)
    numbers = [i for i, token in enumerate(tokens) if token[0] == " "]
    kind = rng.randrange(10)
    if kind < 5 and numbers:
        # The last records are the declarations, so favour them.
        at = rng.choice(numbers[-30:] if kind < 2 else numbers)
        old = int(tokens[at])
        new = rng.choice([old + 1, old // 2, max(old - 1, 0),
                          rng.randrange(old + 1), rng.choice(EDGES)])
        tokens[at] = f" {new}"
    elif kind == 5:
        tokens[at] = rng.choice(TAGS)
    elif kind == 6:
        tokens[at:end] = ["é"] if len(tokens) < 9 else []
    elif kind == 7:
        tokens[at:at] = tokens[at:end]
    elif kind == 8:
        tokens[at:] = donor[rng.randrange(len(donor)):]
    else:
        tokens[at] = rng.choice("\0\n-\x7f𝔽")


def main(path, seconds, cases, seed="1"):
    engine, rng, corpus = Engine(path), random.Random(int(seed)), []
    for helpers, true, false, proof in SEEDS:
        text, env = engine.problem(true)
        code = helpers + text + proof
        steps = [{"from": 0, "to": len(code.encode())}]
        made = engine.ask(cmd=code, env=env, steps=steps)["certificate"]
        assert engine.ask(env=env, certificate=made)["verdict"] == "accept"
        corpus.append((re.findall(r" \d+|.", made), engine.problem(false)[1]))
    deadline, seen, count = time.monotonic() + float(seconds), {}, 0
    while count < int(cases) and time.monotonic() < deadline:
        tokens, env = rng.choice(corpus)
        tokens = list(tokens)
        for _ in range(rng.choice([1, 1, 2, 4])):
            mutate(rng, tokens, rng.choice(corpus)[0])
        reply = engine.ask(env=env, certificate="".join(tokens),
                           deferred=rng.random() < 0.5, metaScan=True)
        if reply.get("verdict") != "reject":
            sys.exit(f"{reply} for {''.join(tokens)!r}")
        reason = reply["reasons"][0].split(":")[0]
        seen[reason] = seen.get(reason, 0) + 1
        count += 1
    print(f"{count} certificates refused: {dict(sorted(seen.items()))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
