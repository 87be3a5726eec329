"""The Verifier: a pipeline's command lines, and the calls that use it."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from typing import Any, Literal, Union

from proofgate import _jobs
from proofgate._jobs import Completion
from proofgate._pipeline import Pipeline
from proofgate._processes import LOCK, find_programs
from proofgate._verdict import Verdict, VerifierError

FORMS = ("completion", "continuation", "proof")

PathName = Union[str, "os.PathLike[str]"]


def _absolute(path: PathName | None) -> str | None:
    return None if path is None else os.path.abspath(path)


def _rows(**columns: Iterable[Any] | None) -> list[tuple[Any, ...]]:
    """Columns of one length side by side; None is a column of None."""
    given = {}
    for name, column in columns.items():
        if isinstance(column, (str, bytes)):
            raise TypeError(f"{name} must be a list, not one string")
        if column is not None:
            given[name] = list(column)
    sizes = {name: len(column) for name, column in given.items()}
    if len(set(sizes.values())) != 1:
        raise ValueError(f"the lists differ in length: {sizes}")
    blank = [None] * max(sizes.values())
    return list(zip(*(given.get(name, blank) for name in columns)))


class Verifier:
    """Judges proofs through one pipeline, for any thread or event loop.

    The pipeline starts when first needed, and again after it has died.  A
    copy made by pickle or fork starts one of its own.

    policy   "strict", "relaxed", "open", or a policy file
    form     what the model writes: "completion", "continuation" or "proof"
    project, workers, timeout, memory, ledger
             broker's -C, -j, -t (CPU seconds), -m (MiB) and -l
    pin      the hash of the only pin to judge under
    server   a NATS URL: judge with "relay submit" in place of broker
    options  more arguments for broker or relay, such as ["--code"]
    bin_dir  where lexgate is, if not on PATH
    """

    _pipeline: Pipeline | None = None
    _closed = False

    def __init__(
        self, *, policy: PathName = "strict",
        form: Literal["completion", "continuation", "proof"] = "completion",
        project: PathName | None = None, workers: int | None = None,
        timeout: int | None = None, memory: int | None = None,
        ledger: PathName | None = None, pin: str | None = None,
        server: str | None = None, options: Sequence[str] = (),
        bin_dir: PathName | None = None,
    ) -> None:
        if form not in FORMS:
            raise ValueError(f"form must be one of {FORMS}, not {form!r}")
        if isinstance(options, str):
            raise TypeError("options must be a list, not one string")
        if not isinstance(policy, str) or "/" in policy:
            policy = os.path.abspath(policy)
        local: dict[str, object] = {
            "project": _absolute(project), "workers": workers,
            "time": timeout, "memory": memory, "ledger": _absolute(ledger)}
        if server is not None and any(v is not None for v in local.values()):
            raise ValueError("with a server, project, workers, limits and"
                             ' ledger are for "relay serve" to choose')
        flags = dict(local, pin=pin, server=server)
        self._form = form
        self._bin_dir = _absolute(bin_dir)
        self._gate = ["lexgate", f"--policy={policy}"]
        self._judge = ["broker"] if server is None else ["relay", "submit"]
        self._judge += [f"--{name}={value}" for name, value in flags.items()
                        if value is not None]
        self._judge += map(str, options)

    def verify(self, statement: str | None, completion: Completion, *,
               header: str | None = None, answer: object = None) -> Verdict:
        """Judge one completion; raise VerifierError if that cannot be done."""
        return self.verify_batch([statement], [completion], headers=[header],
                                 answers=[answer])[0]

    def verify_batch(
        self, statements: Iterable[str | None],
        completions: Iterable[Completion], *,
        headers: Iterable[str | None] | None = None,
        answers: Iterable[object] | None = None,
    ) -> list[Verdict]:
        """Judge each completion against its statement, and keep the order."""
        future = self._submit(statements, completions, headers, answers)
        try:
            return future.result()
        finally:
            future.cancel()  # after an interrupt, send no more of it

    async def verify_async(
        self, statement: str | None, completion: Completion, *,
        header: str | None = None, answer: object = None,
    ) -> Verdict:
        """As verify(), while the event loop goes on."""
        return (await self.verify_batch_async(
            [statement], [completion], headers=[header], answers=[answer]))[0]

    async def verify_batch_async(
        self, statements: Iterable[str | None],
        completions: Iterable[Completion], *,
        headers: Iterable[str | None] | None = None,
        answers: Iterable[object] | None = None,
    ) -> list[Verdict]:
        """As verify_batch().  Cancelling it drops the jobs not yet sent."""
        return await asyncio.wrap_future(
            self._submit(statements, completions, headers, answers))

    def close(self) -> None:
        """End the pipeline for good.  Calls still waiting on it raise."""
        with LOCK:
            self._closed = True
        if self._pipeline is not None:
            self._pipeline.close()

    def _submit(
        self, statements: Iterable[str | None],
        completions: Iterable[Completion],
        headers: Iterable[str | None] | None, answers: Iterable[object] | None,
    ) -> Future[list[Verdict]]:
        jobs = [_jobs.encode(self._form, *row) for row in _rows(
            statements=statements, completions=completions, headers=headers,
            answers=answers)]
        if not jobs:
            nothing: Future[list[Verdict]] = Future()
            nothing.set_result([])
            return nothing
        with LOCK:
            return self._start().submit(jobs)

    def _start(self) -> Pipeline:
        with LOCK:
            if self._closed:
                raise VerifierError("the verifier was closed")
            if self._pipeline is None or not self._pipeline.alive:
                folder = find_programs(self._bin_dir)
                self._pipeline = Pipeline(*(
                    [str(folder / program), *arguments]
                    for program, *arguments in (self._gate, self._judge)))
            return self._pipeline

    def __enter__(self) -> Verifier:
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Verifier:
        return self.__enter__()

    async def __aexit__(self, *exception: object) -> None:
        await asyncio.to_thread(self.close)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_pipeline": None, "_closed": False}

    def __del__(self) -> None:
        if self._pipeline is not None:
            self._pipeline.stop()


_shared: dict[str, Verifier] = {}


def shared(**settings: Any) -> Verifier:
    """This process's one Verifier with these settings."""
    key = repr(sorted(settings.items()))
    with LOCK:
        if key not in _shared:
            _shared[key] = Verifier(**settings)
        return _shared[key]
