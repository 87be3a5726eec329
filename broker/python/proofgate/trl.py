"""Reward functions for TRL's GRPOTrainer.

    GRPOTrainer(model, reward_funcs=ProofReward(project="mathlib4"), ...)
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from proofgate import _jobs, _task
from proofgate._jobs import Completion
from proofgate._verdict import Verdict
from proofgate._verifier import Verifier, rows


def _nested(table: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The members of columns of dictionaries, as columns named by a path."""
    paths = {(name, key) for name, column in table.items()
             if isinstance(column, (list, tuple))
             for cell in column if isinstance(cell, Mapping) for key in cell}
    return {f"{name}.{key}": [
        cell.get(key) if isinstance(cell, Mapping) else None
        for cell in table[name]] for name, key in paths}


class ProofReward:
    """1.0 for a proof, 0.0 for anything else, None for an invalid problem.

    It takes a Verifier, or else the arguments for one; and task options with
    either.  The statement is in the dataset's column "statement_column".
    Columns "header", "answer" and "proofgate", a row's own task options, are
    used if they exist.  For an async reward function, give the trainer the
    method score_async.

    Unless share=False, a host's ranks share one pool of workers.
    """

    def __init__(self, verifier: Verifier | None = None, *,
                 statement_column: str | None = None, **settings: Any) -> None:
        if verifier is not None and not set(settings) <= set(_task.KEYS):
            raise TypeError("give a verifier or its settings, not both")
        self._task = {} if verifier is None else _task.keywords(settings)
        self.__name__ = "proofgate"  # in the trainer's logs
        settings.setdefault("share", True)
        settings.setdefault("fresh", True)
        self.verifier = verifier or Verifier(**settings)
        self.statement_column = statement_column
        self.last_verdicts: list[Verdict] = []

    def __call__(self, prompts: Sequence[Any] | None = None,
                 completions: Sequence[Completion] = (),
                 **columns: Any) -> list[float | None]:
        return self._report(columns, self.verifier.verify_batch(
            **self._batch(prompts, completions, columns)))

    async def score_async(self, prompts: Sequence[Any] | None = None,
                          completions: Sequence[Completion] = (),
                          **columns: Any) -> list[float | None]:
        return self._report(columns, await self.verifier.verify_batch_async(
            **self._batch(prompts, completions, columns)))

    def _batch(self, prompts: Sequence[Any] | None,
               completions: Sequence[Completion],
               columns: Mapping[str, Any]) -> dict[str, Any]:
        table = {**columns, "prompt": prompts}  # TRL renames that column
        table = {**_nested(table), **table}
        names = _jobs.statement_columns(table, self.statement_column)
        if not names:
            raise _jobs.no_statement(table, self.statement_column)
        statements = [_jobs.statement(dict(zip(names, cells)))
                      for cells in rows(**{n: table[n] for n in names})]
        own = {"tasks": table["proofgate"]} if "proofgate" in table else {}
        return {"statements": statements, "completions": completions,
                "headers": table.get("header"), "answers": table.get("answer"),
                **own, **self._task}

    def _report(self, columns: Mapping[str, Any],
                verdicts: list[Verdict]) -> list[float | None]:
        self.last_verdicts = verdicts
        if "log_extra" in columns:
            columns["log_extra"]("proofgate", [
                " ".join([v.verdict, *v.reasons]) for v in verdicts])
        if "log_metric" in columns and verdicts:
            for kind in "undecided", "error":
                count = sum(v.verdict == kind for v in verdicts)
                columns["log_metric"](
                    f"proofgate/{kind}", count / len(verdicts))
        return [None if v.reward is None else float(v.reward)
                for v in verdicts]
