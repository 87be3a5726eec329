"""What a verifier answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


class VerifierError(RuntimeError):
    """The verifier is broken, so there is no reward to give, not even 0."""


@dataclass(frozen=True)
class Verdict:
    """One line of proofgate-verdict(5).  It is true if it is an accept."""

    verdict: str
    """One of "accept", "reject", "undecided", and "error"."""
    reward: int | None
    """1 for an accept, None for an invalid problem, otherwise 0."""
    reasons: list[str]
    messages: list[dict[str, Any]] = field(repr=False)
    axioms: list[str] = field(repr=False)
    raw: dict[str, Any] = field(repr=False)
    """The whole line: "pin", "ms", "code" and the rest."""

    @classmethod
    def from_json(cls, line: dict[str, Any]) -> Verdict:
        return cls(line["verdict"], line["reward"], line["reasons"],
                   line.get("messages", []), line.get("axioms", []), line)

    @property
    def accepted(self) -> bool:
        return self.verdict == "accept"

    @property
    def invalid(self) -> bool:
        """The problem is at fault, whatever the completion."""
        return self.verdict == "error"

    def __bool__(self) -> bool:
        return self.accepted


def said(verdict: Verdict) -> str:
    return "\n".join(message["data"] for message in verdict.messages)


def blames_verifier(verdict: Verdict) -> bool:
    """Is it an error that the job has done nothing to earn?"""
    return "infrastructure" in verdict.reasons or (
        verdict.raw.get("fault") == "line")


def import_failed(verdict: Verdict) -> bool:
    return verdict.invalid and (
        verdict.raw.get("fault") in ("imports", "loading"))


def import_killed(verdict: Verdict) -> bool:
    """Lean did not refuse the imports: it died, or ran out of time."""
    return verdict.raw.get("fault") == "loading"


def reached_lean(verdict: Verdict) -> bool:
    return verdict.accepted or not import_failed(verdict) and any(
        message["source"] != "gate" for message in verdict.messages)
