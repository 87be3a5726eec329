"""The task options of proofgate-task(7), as a job's object "proofgate"."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping
from typing import Any, Literal

Holes = Literal["given", "find", "free"]
Goal = Literal["prove", "disprove", "either", "statement"]

KEYS = ("targets", "assume", "holes", "goal", "report", "time", "memory",
        "heartbeats")
CHOICES = {"holes": ("given", "find", "free"),
           "goal": ("prove", "disprove", "either", "statement")}
LEAST = {"time": 0.001, "memory": 1, "heartbeats": 1}
MOST = 1e12


def _names(key: str, value: object) -> list[str]:
    if isinstance(value, str):
        value = value.split(",")
    if isinstance(value, Iterable):
        names = list(value)
        if (names or key == "assume") and all(
                isinstance(name, str) and name for name in names):
            return names
    raise ValueError(f"{key} must be a list of full names, not {value!r:.80}")


def _limit(key: str, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = 0
    if isinstance(value, bool) or not LEAST[key] <= number <= MOST:
        raise ValueError(
            f"{key} must be a number from {LEAST[key]}, not {value!r:.80}")
    return int(number) if number.is_integer() else number


def _checked(key: str, value: object) -> object:
    if key in LEAST:
        return _limit(key, value)
    if key in CHOICES and value not in CHOICES[key]:
        raise ValueError(
            f"{key} must be one of {CHOICES[key]}, not {value!r:.80}")
    if key == "report" and not isinstance(value, bool):
        raise ValueError(f"report must be True or False, not {value!r:.80}")
    return _names(key, value) if key in ("targets", "assume") else value


def keywords(given: Mapping[str, object]) -> dict[str, object]:
    """Those that are not None.

    A mistake raises here.  lexgate would call every job an invalid problem,
    which verl scores 0.
    """
    for key in given:
        if key not in KEYS:
            raise TypeError(f"unexpected keyword argument {key!r}; the task"
                            f" options are {', '.join(KEYS)}")
    return {key: _checked(key, value) for key, value in given.items()
            if value is not None}


def _is_gap(cell: object) -> bool:
    return cell is None or isinstance(cell, numbers.Real) and cell != cell


def merge(defaults: Mapping[str, object], own: object) -> object:
    """A row's options over the defaults.  lexgate rules on the row's."""
    if _is_gap(own):
        return defaults or None
    if not isinstance(own, Mapping):
        return own
    return {**defaults, **{k: v for k, v in own.items() if not _is_gap(v)}}
