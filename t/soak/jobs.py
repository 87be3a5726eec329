"""A seeded stream of cheap jobs in the shape of training, hogs among them."""

import random

SAMPLES = 8

# Cheap for Lean, so that the run is about everything else.
PROOFS = {
    "accept": ["exact Nat.le_add_right _ _", "apply Nat.le_add_right",
               "exact Nat.le.intro rfl", "omega"],
    "reject": ["rfl", "exact Nat.le_add_left _ _", "exact nonsense", "sorry"],
}

HOGS = [
    (": (List.range 64).foldl (fun a k => a + (1 <<< (4000000000 + k))) {k}"
     " = 0", "decide +kernel"),
    ("(n : Nat) : n = {k}", "repeat (first | done | skip)"),
]


def job(header, claim, proof):
    start = f"{header}theorem t {claim} := by"
    return {"statement": f"{start} sorry", "proof": f"{start}\n  {proof}\n"}


def problem(rng, k):
    """The samples of one problem, each with the verdict it must have."""
    header = rng.choices(
        ["", "import Init.Data.Nat.Basic\n", "module\n", "import No.Such\n",
         "def broken : Nat := true\n"], [80, 10, 6, 2, 2])[0]
    for _ in range(SAMPLES):
        verdict = rng.choice(list(PROOFS))
        proof = rng.choice(PROOFS[verdict])
        if ("Such" in header or "broken" in header) and proof != "sorry":
            verdict = "error"
        proof += f" -- {rng.randrange(3)}"
        yield job(header, f"(n : Nat) : n ≤ n + {k}", proof), verdict


def stream(count, hog_every):
    """So many pairs of a job and its verdict; a job's id is its place."""
    rng, pairs, k = random.Random(1), [], 0
    hogs = 0
    while len(pairs) < count:
        k += 1
        pairs.extend(problem(rng, k))
        if len(pairs) > (hogs + 0.5) * hog_every:
            claim, proof = HOGS[hogs % len(HOGS)]
            header = "set_option maxHeartbeats 0\n"
            pairs.append((job(header, claim.format(k=k), proof), "undecided"))
            hogs += 1
    return [(dict(j, id=i), v) for i, (j, v) in enumerate(pairs[:count])]
