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


def samples(jobs):
    """Eight distinct samples a problem, made from its one proof.

    Two are valid.  Six have a step that fails, at even distances from the
    proof's start to its end.
    """
    made = []
    for job, stem, steps in stepwise(jobs):
        def sample(at, step):
            return {**job, "proof": "".join(
                [stem, *steps[:at], f"\n  {step}", *steps[at:]])}

        wrong = [sample(len(steps) * n // 5, f"rw [no_such_lemma_{n}]")
                 for n in range(6)]
        made += [*wrong[:2], job, *wrong[2:5],
                 sample(0, "have _fine : True := trivial"), wrong[5]]
    return made


def growing(jobs, first, rounds):
    """One file with "first" lemmas, and then with one more in each round."""
    imports = jobs[0]["proof"].split("\n")[0]
    lemmas = [f"\nsection{job['proof'].removeprefix(imports)}\nend\n"
              for job in jobs[::max(1, len(jobs) // (first + rounds))]]
    head = "\ntheorem all_done : True := by"
    return [{"statement": f"{imports}{head} sorry",
             "proof": "".join([imports, *lemmas[:first + n], head, " simp"])}
            for n in range(rounds + 1)]


def by_aesop(jobs):
    """Each statement with no proof but that tactic, which often fails."""
    made = []
    for job, stem, _ in stepwise(jobs):
        made.append({"statement": f"import Aesop\n{job['statement']}",
                     "proof": f"import Aesop\n{stem} aesop"})
    return made


def deep(number):
    """A short proof that cites a theorem with much of Std beneath it."""
    head = (f"import Std\n\ntheorem deep{number} (a b : Nat) "
            f"(h : a + {number} < b) : a % b + a / b = a := by")
    return {"statement": f"{head} sorry", "proof": f"""{head}
  have := @Std.Tactic.BVDecide.Reflect.unsat_of_verifyBVExpr_eq_true
  have : a < b := by grind
  simp [Nat.mod_eq_of_lt this, Nat.div_eq_of_lt this]"""}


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


def hog(kind, number, imports="import Lean"):
    """A job that meets that end."""
    job = trivial(imports, number)
    job["proof"] = job["proof"].removesuffix("rfl") + {
        "timeout": "\n  sleep 100000",
        "crash": "\n  run_tac (IO.Process.exit 3 : IO Unit)",
        "memory": "\n  run_tac discard (IO.mkRef (Array.replicate "
                  "(200000000 + (← IO.monoMsNow) % 2) 1))",
    }[kind]
    return job
