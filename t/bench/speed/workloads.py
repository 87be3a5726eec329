"""The jobs of make bench."""

import json
import re


def read(path):
    """Jobs with a statement, and a proof or a fenced completion."""
    jobs = []
    for line in open(path, encoding="utf-8"):
        job = json.loads(line)
        proof = job.get("proof") or re.findall(
            r"```lean4?\r?\n(.*?)```", job["completion"], re.S)[-1]
        jobs.append({"statement": job["statement"], "proof": proof})
    return jobs


def trivial(imports, number):
    head = f"{imports}\n\ntheorem warm{number} : {number} = {number} := by"
    return {"statement": f"{head} sorry", "proof": f"{head} rfl"}


def stepwise(jobs):
    """The tactic proofs, each as its job, its start and its steps."""
    usable = []
    for job in jobs:
        stem = job["statement"].rstrip().removesuffix("sorry").rstrip()
        body = job["proof"].removeprefix(stem)
        if body.startswith("\n  "):
            usable.append((job, stem, re.split(r"(?=\n  [^ |])", body)[1:]))
    return usable


def sketches(jobs, rounds):
    """Proofs as they grow: each has a fact and its last step left as sorry,
    and the last of a problem's rounds has every other step."""
    made = []
    for job, stem, steps in stepwise(jobs):
        for n in range(1, rounds + 1):
            done = steps[:(len(steps) - 1) * n // rounds]
            fact = f"\n  have _open : 0 ≤ {n} := sorry"
            made.append({**job, "proofgate": {"report": True},
                         "proof": "".join([stem, fact, *done, "\n  sorry"])})
    return made


def training(jobs, problems):
    """Eight samples a problem, made from its one proof.

    Two are valid and differ, two repeat them, three fail in Lean (at the
    start, in the middle and at the end), and one has a sorry.
    """
    usable, samples = stepwise(jobs), []
    for job, stem, steps in usable[::max(1, len(usable) // problems)]:
        def sample(*parts):
            return {**job, "proof": stem + "".join(parts)}

        half, wrong = len(steps) // 2, "\n  have : (1 : Nat) = 2 := by rfl"
        other = sample("\n  have _fine : True := trivial", *steps)
        samples += [
            job, sample(wrong, *steps), other,
            sample(*steps[:half], "\n  rw [no_such_lemma]", *steps[half:]),
            job, sample(*steps[:-1], "\n  sorry"),
            sample(*steps, "\n  exact no_such_lemma"), other]
    return samples[:problems * 8]


def long_failures(count, steps=60):
    """Proofs of many steps, of which only the first is wrong."""
    jobs = []
    for n in range(count):
        head = (f"import Std\n\ntheorem long{n} (a b : Nat) (h : a + {n} < b) "
                ": a < b := by")
        body = "\n  have wrong : a + 1 = b := by omega\n  clear wrong"
        for k in range(1, steps):
            tactic = "grind" if k % 5 == 0 else "omega"
            body += (f"\n  have h{k} : {k} * a + 1 < {k} * b + {k + 1} := by "
                     f"{tactic}\n  clear h{k}")
        jobs.append({"statement": f"{head} sorry",
                     "proof": f"{head}{body}\n  omega"})
    return jobs


def hog(kind, number):
    """A job that meets that end, under import Lean."""
    job = trivial("import Lean", number)
    job["proof"] = job["proof"].removesuffix("rfl") + {
        "timeout": "\n  sleep 100000",
        "crash": "\n  run_tac (IO.Process.exit 3 : IO Unit)",
        "memory": "\n  run_tac discard (IO.mkRef (Array.replicate "
                  "(200000000 + (← IO.monoMsNow) % 2) 1))",
    }[kind]
    return job
