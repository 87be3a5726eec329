"""Reward functions for verl.

    reward.custom_reward_function.path=pkg://proofgate.verl
    reward.custom_reward_function.name=compute_score_async
    +reward.custom_reward_function.reward_kwargs.project=/data/mathlib4
    reward.num_workers=1

A verl whose configuration has no section "reward" takes the first three
without that prefix; verl 0.9 silently ignores them so spelt.

reward_kwargs are statement_column and the arguments of Verifier.  verl may
load this file by its path, and more than once, so it keeps no state itself.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from typing import Any, Union

from proofgate import _jobs
from proofgate._verdict import Verdict, VerifierError, import_killed, said
from proofgate._verifier import Verifier, rows, shared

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
    names = _jobs.statement_columns(row, chosen)
    statement = _jobs.statement({name: row[name] for name in names})
    if chosen is None and states and statement is None:
        statement = truth
    elif not names:
        raise _jobs.no_statement(row, chosen)
    answer = row.get("answer")
    if answer is None and not states:
        answer = truth
    return {"statement": statement, "header": row.get("header"),
            "answer": answer}


def _score(verdict: Verdict) -> Score:
    """verl averages every key that is not a string, so none may be None.

    An invalid problem therefore scores 0, which a dying Lean must not.
    """
    if import_killed(verdict):
        raise VerifierError(said(verdict))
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
    problems = [_problem(truth, info, kwargs) for truth, info in rows(
        ground_truths=ground_truths, extra_infos=extra_infos)]
    verdicts = _verifier(kwargs).verify_batch(
        [problem["statement"] for problem in problems], solution_strs,
        headers=[problem["header"] for problem in problems],
        answers=[problem["answer"] for problem in problems])
    return [_score(verdict) for verdict in verdicts]
