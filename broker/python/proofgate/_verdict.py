"""What a verifier answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from proofgate import _feedback


class VerifierError(RuntimeError):
    """The verifier is broken, so there is no reward to give, not even 0."""


class Position(NamedTuple):
    """In a verdict's code.  Lines count from 1, and characters from 0."""

    line: int
    column: int


@dataclass(frozen=True)
class Sorry:
    """A "sorry" in the code, and the goal that it stands for."""

    pos: Position
    end_pos: Position | None
    goal: str


@dataclass(frozen=True)
class Declaration:
    """Where a declaration that the candidate wrote stands."""

    name: str
    pos: Position
    status: Literal["proved", "error", "sorry", "depends"]
    on: list[str]
    """For "depends": what it rests on that is not proved."""


def _position(member: dict[str, int]) -> Position:
    return Position(member["line"], member["column"])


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
    """The whole line: "pin", "ms", "limits" and the rest."""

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

    @property
    def id(self) -> str | int | None:
        """The call's, or else the job's number."""
        return self.raw.get("id")

    @property
    def problem_id(self) -> str | float | None:
        return self.raw.get("problem_id")

    @property
    def meta(self) -> Any:
        return self.raw.get("meta")

    @property
    def code(self) -> str | None:
        """The Lean that was found in the completion, if any was."""
        return self.raw.get("code")

    @property
    def file(self) -> str | None:
        """With Verifier(file=True): the whole file, if Lean was given one."""
        return self.raw.get("file")

    @property
    def policy_hash(self) -> str | None:
        return self.raw.get("policy_hash")

    @property
    def self_stated(self) -> bool:
        """Then an accept says nothing about what the theorems state."""
        return bool(self.raw.get("self_stated"))

    @property
    def holes(self) -> Literal["candidate", "supplied"] | None:
        """Who filled the problem's holes: "supplied" means the key did."""
        return self.raw.get("holes")

    @property
    def assumed(self) -> list[str]:
        """The names from the option "assume" that the proof rests on."""
        return list(self.raw.get("assumed", []))

    @property
    def proved(self) -> Literal["statement", "negation"] | None:
        """For an accept under the goal "disprove" or "either"."""
        return self.raw.get("proved")

    @property
    def tactics(self) -> Literal["compiled", "interpreted"] | None:
        """How a project's tactics were run."""
        return self.raw.get("tactics")

    @property
    def sorries(self) -> list[Sorry]:
        """With the option "report"."""
        return [Sorry(_position(one["pos"]),
                      one["endPos"] and _position(one["endPos"]), one["goal"])
                for one in self.raw.get("sorries", [])]

    @property
    def declarations(self) -> list[Declaration]:
        """With the option "report"."""
        return [Declaration(one["name"], _position(one["pos"]), one["status"],
                            list(one.get("on", [])))
                for one in self.raw.get("declarations", [])]

    @property
    def auto_bound(self) -> list[str]:
        """Under the goal "statement": variables that nothing declares."""
        return list(self.raw.get("auto_bound", []))

    @property
    def feedback(self) -> str:
        """The errors, each quoting its line.  Only an accept has none."""
        if self.accepted:
            return ""
        # An invalid problem's positions are not in the code.
        code = None if self.invalid else self.code
        return (_feedback.describe(self.messages, code)
                or f"Error: {', '.join(self.reasons)}")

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
