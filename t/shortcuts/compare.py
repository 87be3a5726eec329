#!/usr/bin/python3
"""Build Lean files at random, and see the pipeline agree with plain lean.

usage: compare.py SEED COUNT [BROKER-OPTIONS]...

A file is made of scopes, options, variables, definitions, helpers and several
targets, some of whose proofs fail.  Its problem is the same file without the
helpers and with every target's proof replaced by sorry.  Each further
argument is the options of one run of broker.
"""

import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

# A signature, proofs of it, and proofs that fail.
CLAIMS = [
    ("(a b : Nat) (h : a < b) : a + 1 ≤ b",
     ["h", "by omega", "by\n  have k : a ≠ b := by omega\n  omega",
      "by\n  first\n  | (have k : b < a := by omega\n     done)\n  | omega",
      "by\n  cases a with\n  | zero => omega\n  | succ a => omega",
      "by grind"],
     ["by\n  have k : b < a := by omega\n  omega", "by\n  skip", "by omega)",
      "by\n  cases a with\n  | zero => exact h.elim\n  | succ a => omega"]),
    (": 1 = 2 ∨ 2 = 2",
     ["by decide", "by\n  right\n  decide +kernel", ".inr rfl",
      "by first | (left; decide +kernel) | (right; decide +kernel)"],
     ["by\n  left\n  decide +kernel", ".inl rfl",
      "by\n  right\n  rfl\n  rfl"]),
    ("(p q : Prop) (h : p ∧ q) : q ∧ p",
     ["⟨h.2, h.1⟩", "by\n  constructor\n  · exact h.2\n  · exact h.1",
      "by\n  refine ⟨?a, ?b⟩\n  case b => exact h.1\n  next => exact h.2",
      "by\n  try exact h\n  simp [h]"],
     ["by\n  constructor\n  · exact h.1\n  · exact h.1", "h",
      "by\n  constructor\n  · exact h.2"]),
    ("(xs : List Nat) : (xs ++ []).length = xs.length",
     ["by simp", "by\n  induction xs with\n  | nil => rfl\n  | cons => simp"],
     ["by\n  induction xs with\n  | nil => rfl", "by decide"]),
]
OPTIONS = ["maxRecDepth 700", "maxHeartbeats 300000", "autoImplicit false",
           "linter.unusedVariables false", "Elab.async false",
           "Elab.async true", "pp.all true"]


class File:
    def __init__(self, rng):
        self.rng, self.count, self.targets = rng, 0, 0
        self.problem, self.code = [], []
        self.scopes = [{"end": None, "claims": []}]
        self.namespace, self.claims = [], []
        self.failure_rate = rng.choice([0, 0, 0.3])
        self.module = rng.random() < 0.3
        if self.module:
            self.both("module")
            self.both(rng.choice(["", "@[expose] public section"]))

    def both(self, text):
        self.problem.append(text)
        self.code.append(text)

    def fresh(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def full(self, name):
        return ".".join(["_root_", *self.namespace, name])

    def begin(self):
        name = self.fresh("S")
        kind = self.rng.choice(["namespace", "namespace", "section", ""])
        self.both(f"{kind} {name}" if kind else "noncomputable section")
        self.scopes.append({"end": f"end {name}" if kind else "end",
                            "named": kind == "namespace", "claims": []})
        if kind == "namespace":
            self.namespace.append(name)

    def end(self):
        if len(self.scopes) > 1:
            scope = self.scopes.pop()
            self.both(scope["end"])
            if scope["named"]:
                self.namespace.pop()

    def setting(self):
        return self.rng.choice(["open Nat", "open List Function", *(
            "set_option " + option for option in OPTIONS)])

    def scoped_setting(self):
        self.both(self.setting())

    def variable(self):
        v, h = self.fresh("v"), self.fresh("h")
        self.both(f"variable ({v} : Nat) ({h} : 3 < {v})\ninclude {h}")
        self.scopes[-1]["claims"].append(
            (f": {v} ≠ 0", ["by omega", f"by\n  have := {h}\n  omega"],
             [f"by\n  clear {h}\n  omega"]))

    def definition(self):
        name = self.fresh("f")
        self.both(f"def {name} : Nat → Nat\n  | 0 => 0\n"
                  f"  | n + 1 => {name} n + 2")
        f = self.full(name)
        self.claims.append((
            f"(n : Nat) : {f} n = 2 * n",
            [f"by\n  induction n with\n  | zero => rfl\n  | succ n ih =>\n"
             f"    simp only [{f}]\n    omega",
             f"by fun_induction {f} n <;> omega"], ["by omega", "rfl"]))

    def claim(self):
        scoped = [c for scope in self.scopes for c in scope["claims"]]
        signature, good, bad = self.rng.choice(
            CLAIMS + self.claims * 2 + scoped * 2)
        fails = self.rng.random() < self.failure_rate
        return signature, self.rng.choice(bad if fails else good)

    def target(self):
        signature, proof = self.claim()
        head = self.rng.choice(["theorem", "theorem", "@[simp] theorem", ""])
        head = f"{head} {self.fresh('t')}" if head else "example"
        if self.rng.random() < 0.2:
            head = f"{self.setting()} in\n{head}"
        self.problem.append(f"{head} {signature} := by sorry")
        self.code.append(f"{head} {signature} := {proof}")
        self.targets += 1

    def helper(self):
        signature, proof = self.claim()
        text = f"theorem {self.fresh('k')} {signature} := {proof}"
        if self.rng.random() < 0.3:
            text = f"section\n{self.setting()}\n{text}\nend"
        self.code.append(text)

    def build(self):
        steps = [self.begin] * 3 + [self.end] * 3 + [self.target] * 4 + [
            self.scoped_setting, self.variable, self.definition, self.helper]
        for _ in range(self.rng.randrange(4, 14)):
            self.rng.choice(steps)()
        self.target()
        while len(self.scopes) > 1 and self.rng.random() < 0.8:
            self.end()
        return {"statement": "\n".join(self.problem) + "\n",
                "proof": "\n".join(self.code) + "\n"}


def run(command, text):
    return subprocess.run(command, input=text, capture_output=True, text=True)


def oracle(job):
    status = run(["lean", "--stdin"], job["proof"]).returncode
    return {0: "accept", 1: "reject"}[status]


def main(seed, count, *runs):
    jobs = [{"id": i, **File(random.Random(f"{seed} {i}")).build()}
            for i in range(int(count))]
    with ThreadPoolExecutor(2) as pool:
        wanted = list(pool.map(oracle, jobs))
    lines = "".join(json.dumps(job) + "\n" for job in jobs)
    plans = run(["lexgate", "-p", "open"], lines).stdout
    wrong = 0
    for options in runs:
        done = run(["broker", "-k", *options.split()], plans)
        verdicts = [json.loads(line) for line in done.stdout.splitlines()]
        if len(verdicts) != len(jobs):
            sys.exit(f"broker {options}: {done.stderr}")
        engine = "portable" if "--portable" in options else "fast"
        if any(got["pin"]["engine"] != engine for got in verdicts):
            sys.exit(f"broker {options}: not the {engine} engine")
        for job, want, got in zip(jobs, wanted, verdicts):
            if got["verdict"] != want:
                wrong += 1
                print(f"broker {options}: file {job['id']}: lean says {want},"
                      f" not {got['verdict']} {got['reasons']}\n"
                      f"{got['messages']}\n{job['proof']}")
    print(f"{wanted.count('accept')} compile, {wanted.count('reject')} fail, "
          f"{wrong} disagreements")
    return wrong > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
