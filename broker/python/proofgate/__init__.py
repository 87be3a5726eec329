"""Rewards for Lean 4 provers, from one long-running proofgate pipeline.

    with Verifier(project="mathlib4") as verifier:
        verdicts = verifier.verify_batch(statements, completions)

proofgate.trl and proofgate.verl hold reward functions for those trainers.
The manual is proofgate-python(3).
"""

from proofgate import trl, verl
from proofgate._verdict import (Declaration, Position, Sorry, Verdict,
                                VerifierError)
from proofgate._verifier import Verifier

__all__ = ["Declaration", "Position", "Sorry", "Verdict", "Verifier",
           "VerifierError", "trl", "verl"]
