"""Reward functions for verl.

    reward.custom_reward_function.path=pkg://proofgate.verl
    reward.custom_reward_function.name=compute_score_async
    +reward.custom_reward_function.reward_kwargs.project=/data/mathlib4

A verl whose configuration has no section "reward" takes these without that
prefix; verl 0.9 silently ignores them so spelt.

reward_kwargs are statement_column and the arguments of Verifier, task options
among them.  An item's own are in "proofgate" of its extra_info.  verl may load
this file by its path, and more than once, so it keeps no state itself.

Unless share is False, a host's reward workers share one pool.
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
            "answer": answer, "task": row.get("proofgate")}


def _batch(texts: Iterable[str], truths: Iterable[Any],
           infos: Iterable[Mapping[str, Any] | None] | None,
           kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of verify_batch()."""
    problems = [_problem(truth, info, kwargs) for truth, info in rows(
        ground_truths=truths, extra_infos=infos)]
    return {"completions": texts, **{
        f"{part}s": [problem[part] for problem in problems]
        for part in ("statement", "header", "answer", "task")}}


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
    return compute_score_batch(
        [data_source], [solution_str], [ground_truth], [extra_info],
        **kwargs)[0]


async def compute_score_async(
    data_source: object, solution_str: str, ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None, **kwargs: Any,
) -> Score:
    """As compute_score(), for the reward loop, without a thread an item."""
    batch = _batch([solution_str], [ground_truth], [extra_info], kwargs)
    return _score((await _verifier(kwargs).verify_batch_async(**batch))[0])


def compute_score_batch(
    data_sources: object, solution_strs: Iterable[str],
    ground_truths: Iterable[Any],
    extra_infos: Iterable[Mapping[str, Any] | None] | None = None,
    **kwargs: Any,
) -> list[Score]:
    """As compute_score(), for the batch manager."""
    batch = _batch(solution_strs, ground_truths, extra_infos, kwargs)
    return list(map(_score, _verifier(kwargs).verify_batch(**batch)))
