"""Reward functions for verl.

    custom_reward_function.path=pkg://proofgate.verl
    custom_reward_function.name=compute_score
    +custom_reward_function.reward_kwargs.project=/data/mathlib4

reward_kwargs are statement_column and the arguments of Verifier.  verl may
load this file by its path, and more than once, so it keeps no state itself.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from typing import Any, Union

from proofgate import _jobs
from proofgate._verdict import Verdict
from proofgate._verifier import Verifier, shared

Score = dict[str, Union[float, str]]

_SETTINGS = frozenset(inspect.signature(Verifier).parameters)


def _verifier(kwargs: Mapping[str, Any]) -> Verifier:
    """Managers add keywords of their own, which are not for us."""
    return shared(**{k: v for k, v in kwargs.items() if k in _SETTINGS})


def _problem(ground_truth: Any, extra_info: Mapping[str, Any] | None,
             kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """The ground truth is the statement if none is elsewhere, else the answer.

    A dataset of bare answers must raise, not score 0 as all invalid.
    """
    chosen = kwargs.get("statement_column")
    row = {**(ground_truth if isinstance(ground_truth, Mapping) else
              {"ground_truth": ground_truth}), **(extra_info or {})}
    truth = row.get("ground_truth")
    states = isinstance(truth, str) and ":=" in truth
    name = _jobs.statement_column(row, chosen)
    if chosen is None and states and (name is None or row[name] is None):
        name = "ground_truth"
    if name is None:
        raise _jobs.no_statement(row, chosen)
    answer = row.get("answer")
    if answer is None and not states:
        answer = truth
    return {"statement": row[name], "header": row.get("header"),
            "answer": answer}


def _score(verdict: Verdict) -> Score:
    """verl averages every key that is not a string, so none may be None."""
    reward = float(verdict.accepted)
    return {"score": reward, "acc": reward, "invalid": float(verdict.invalid),
            "verdict": verdict.verdict, "reasons": " ".join(verdict.reasons)}


def compute_score(data_source: object, solution_str: str, ground_truth: Any,
                  extra_info: Mapping[str, Any] | None = None,
                  **kwargs: Any) -> Score:
    """Score one item.  An invalid problem scores 0, with "invalid" 1."""
    problem = _problem(ground_truth, extra_info, kwargs)
    return _score(_verifier(kwargs).verify(completion=solution_str, **problem))


async def compute_score_async(
    data_source: object, solution_str: str, ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None, **kwargs: Any,
) -> Score:
    """As compute_score(), for the reward loop, without a thread an item."""
    problem = _problem(ground_truth, extra_info, kwargs)
    return _score(await _verifier(kwargs).verify_async(
        completion=solution_str, **problem))


def compute_score_batch(
    data_sources: object, solution_strs: Iterable[str],
    ground_truths: Iterable[Any],
    extra_infos: Iterable[Mapping[str, Any] | None] | None = None,
    **kwargs: Any,
) -> list[Score]:
    """As compute_score(), for the batch manager."""
    truths = list(ground_truths)
    infos = [None] * len(truths) if extra_infos is None else extra_infos
    problems = [_problem(*pair, kwargs) for pair in zip(truths, infos)]
    verdicts = _verifier(kwargs).verify_batch(
        [problem["statement"] for problem in problems], solution_strs,
        headers=[problem["header"] for problem in problems],
        answers=[problem["answer"] for problem in problems])
    return [_score(verdict) for verdict in verdicts]
