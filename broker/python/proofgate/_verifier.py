"""The Verifier: a pipeline's command lines, and the calls that use it."""

from __future__ import annotations

import asyncio
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Literal, Union

from proofgate import _jobs, _task
from proofgate._batch import CLOSED, Channel
from proofgate._http import Endpoint, Remote
from proofgate._jobs import Completion
from proofgate._processes import LOCK
from proofgate._route import CLIENT_OPTIONS, Commands, kind_of
from proofgate._verdict import Verdict, VerifierError

FORMS = ("completion", "continuation", "proof")

PathName = Union[str, "os.PathLike[str]"]
Label = Union[str, int, None]


def _absolute(path: PathName | None) -> str | None:
    return None if path is None else os.path.abspath(path)


def _word(value: object) -> str:
    """An argument for a program, whose numbers are whole: 60.0 is 60."""
    whole = isinstance(value, float) and value.is_integer()
    return f"{value:.0f}" if whole else str(value)


def _amount(value: Any) -> object:
    """A number, rounded up.  Anything else is for broker to rule on."""
    try:
        return math.ceil(float(value))
    except (TypeError, ValueError, OverflowError):
        return value


def _flags(**values: object) -> list[str]:
    return [f"--{name}={value}" for name, value in values.items()
            if value is not None]


def _lean_arguments(lean_options: Mapping[str, object] | None,
                    project_options: bool, portable: bool) -> list[str]:
    """Broker's arguments for these.  Lean spells True in lower case."""
    words = []
    for name, value in (lean_options or {}).items():
        text = str(value).lower() if isinstance(value, bool) else _word(value)
        words.append(f"--define={name}={text}")
    if not project_options:
        words.append("--no-project-options")
    if portable:
        words.append("--portable")
    return words


def rows(**columns: Iterable[Any] | None) -> list[tuple[Any, ...]]:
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

    The pipeline starts when first needed, and anew after a VerifierError.  A
    copy made by pickle or fork starts one of its own.

    policy   "strict", "relaxed", "open", or a policy file
    form     what the model writes: "completion", "continuation" or "proof"
    project, workers, timeout, memory, ledger
             broker's -C, -j, -t (CPU seconds), -m (MiB) and -l
    run      for a ledger: these samples are apart from any other run's
    fresh    for a ledger: every job is a new sample, as a rollout is
    lean_options, project_options, portable
             broker's -D (a dict), --no-project-options (False), --portable
    targets, assume, holes, goal, report, time, heartbeats
             task options, for each call that does not give its own
    self_stated  judge a file whose statement is None by its own theorems
    file     put the whole Lean file in each verdict
    pin      the hash of the only pin to judge under
    server   the socket of a "broker --listen", or httpgate's or NATS's URL
    key      httpgate's, if not $PROOFGATE_KEY
    share    use one broker for all of this user's processes on this host that
             have the same settings for it
    options  more arguments for broker or relay, such as ["--all-errors"]
    bin_dir  where lexgate is, if not on PATH
    """

    _pipeline: Channel | None = None
    _retired: Sequence[Channel] = ()  # still finishing other callers' jobs
    _closed = False

    def __init__(
        self, *, policy: PathName = "strict",
        form: Literal["completion", "continuation", "proof"] = "completion",
        project: PathName | None = None, workers: int | None = None,
        timeout: float | None = None, memory: float | None = None,
        ledger: PathName | None = None, pin: str | None = None,
        server: PathName | None = None, options: Sequence[str] = (),
        bin_dir: PathName | None = None,
        lean_options: Mapping[str, object] | None = None,
        project_options: bool = True, portable: bool = False,
        targets: Iterable[str] | None = None,
        assume: Iterable[str] | None = None, holes: _task.Holes | None = None,
        goal: _task.Goal | None = None, report: bool | None = None,
        time: float | None = None, heartbeats: int | None = None,
        self_stated: bool = False, file: bool = False, share: bool = False,
        key: str | None = None, run: str | None = None, fresh: bool = False,
    ) -> None:
        if form not in FORMS:
            raise ValueError(f"form must be one of {FORMS}, not {form!r}")
        if isinstance(options, str):
            raise TypeError("options must be a list, not one string")
        if not isinstance(policy, str) or "/" in policy:
            policy = os.path.abspath(policy)
        if run is not None and not 0 < len(str(run).encode()) <= 512:
            raise ValueError("run must have from 1 to 512 bytes")
        self._form = form
        self._sample = {"run": None if run is None else str(run),
                        "fresh": bool(fresh)}
        self._task = _task.keywords({
            "targets": targets, "assume": assume, "holes": holes, "goal": goal,
            "report": report, "time": time, "heartbeats": heartbeats})
        kind = None if server is None else kind_of(server)
        pool = _flags(project=_absolute(project), workers=_amount(workers),
                      ledger=_absolute(ledger))
        pool += _lean_arguments(lean_options, project_options, portable)
        limits = {"time": _amount(timeout), "memory": _amount(memory)}
        words = list(map(_word, options))
        if kind is not None and pool:
            raise ValueError("project, Lean's options, engine, workers and"
                             " ledger are for the server to choose")
        if kind in ("http", "nats"):  # these take limits only from a job
            self._task = {**_task.keywords(limits), **self._task}
        # httpgate may take a job with no statement as self-stated, unasked.
        self._no_statement = "" if kind == "http" and not self_stated else None
        self._route: Commands | Endpoint
        if kind == "http":
            if words or "/" in policy:
                raise ValueError("over HTTP there are no options, and a policy"
                                 " is the name of httpgate's")
            key = (key or os.environ.get("PROOFGATE_KEY") or "").strip()
            self._route = Endpoint(str(server), key, file, policy, pin)
            self._route.check()
            return
        if key is not None:
            raise ValueError("key is for a server over HTTP")
        gate = ["lexgate", f"--policy={policy}"]
        gate += ["--self-stated"] if self_stated else []
        judge = (["relay", "submit", f"--server={server}"] if kind == "nats"
                 else ["broker", "--framed"])
        judge += ["--code", *(["--file"] if file else []), *_flags(pin=pin)]
        if kind != "nats":
            pool += _flags(connect=_absolute(server), **limits)
        if share and kind is None:
            judge += [word for word in words if word in CLIENT_OPTIONS]
            pool += [word for word in words if word not in CLIENT_OPTIONS]
            self._route = Commands(_absolute(bin_dir), gate, judge, pool,
                                   local=project is None or bool(words))
        else:
            self._route = Commands(
                _absolute(bin_dir), gate, [*judge, *pool, *words])

    def verify(
        self, statement: str | None, completion: Completion, *,
        header: str | None = None, answer: object = None,
        id: Label = None, problem_id: Label = None, meta: object = None,
        **task: Any,
    ) -> Verdict:
        """Judge one completion; raise VerifierError if that cannot be done.

        The other keywords are task options, over the Verifier's own.
        """
        return self.verify_batch(
            [statement], [completion], headers=[header], answers=[answer],
            ids=[id], problem_ids=[problem_id], metas=[meta], **task)[0]

    def verify_batch(
        self, statements: Iterable[str | None],
        completions: Iterable[Completion], *,
        headers: Iterable[str | None] | None = None,
        answers: Iterable[object] | None = None,
        ids: Iterable[Label] | None = None,
        problem_ids: Iterable[Label] | None = None,
        metas: Iterable[object] | None = None,
        tasks: Iterable[Mapping[str, Any] | None] | None = None, **task: Any,
    ) -> list[Verdict]:
        """Judge each completion against its statement, and keep the order.

        Task options as keywords are for every job.  "tasks" has each job's
        own, which win.
        """
        future = self._submit(
            task, statements=statements, completions=completions,
            headers=headers, answers=answers, ids=ids, problem_ids=problem_ids,
            metas=metas, tasks=tasks)
        try:
            return future.result()
        finally:
            future.cancel()  # after an interrupt, drop its jobs

    async def verify_async(
        self, statement: str | None, completion: Completion, *,
        header: str | None = None, answer: object = None,
        id: Label = None, problem_id: Label = None, meta: object = None,
        **task: Any,
    ) -> Verdict:
        """As verify(), while the event loop goes on."""
        return (await self.verify_batch_async(
            [statement], [completion], headers=[header], answers=[answer],
            ids=[id], problem_ids=[problem_id], metas=[meta], **task))[0]

    async def verify_batch_async(
        self, statements: Iterable[str | None],
        completions: Iterable[Completion], *,
        headers: Iterable[str | None] | None = None,
        answers: Iterable[object] | None = None,
        ids: Iterable[Label] | None = None,
        problem_ids: Iterable[Label] | None = None,
        metas: Iterable[object] | None = None,
        tasks: Iterable[Mapping[str, Any] | None] | None = None, **task: Any,
    ) -> list[Verdict]:
        """As verify_batch().  Cancelling it drops its jobs."""
        return await asyncio.wrap_future(self._submit(
            task, statements=statements, completions=completions,
            headers=headers, answers=answers, ids=ids, problem_ids=problem_ids,
            metas=metas, tasks=tasks))

    def close(self) -> None:
        """End the pipeline for good.  Calls still waiting on it raise."""
        with LOCK:
            self._closed = True
        for pipeline in self._pipelines():
            pipeline.close()

    def _submit(self, task: Mapping[str, object],
                **columns: Iterable[Any] | None) -> Future[list[Verdict]]:
        """The columns are in the order of encode()'s arguments."""
        defaults = {**self._task, **_task.keywords(task)}
        jobs = []
        for (statement, completion, header, answer, id, problem_id, meta,
             own) in rows(**columns):
            if not isinstance(statement, str) and _jobs.is_blank(statement):
                statement = self._no_statement
            jobs.append(_jobs.encode(
                self._form, statement, completion, header, answer, id,
                problem_id, meta, _task.merge(defaults, own), self._sample))
        if not jobs:
            nothing: Future[list[Verdict]] = Future()
            nothing.set_result([])
            return nothing
        with LOCK:
            return self._start().submit(jobs)

    def _start(self) -> Channel:
        with LOCK:
            if self._closed:
                raise VerifierError(CLOSED)
            if self._pipeline is None or not self._pipeline.taking_work:
                self._retired = [p for p in self._pipelines() if p.running]
                self._pipeline = (
                    Remote(self._route) if isinstance(self._route, Endpoint)
                    else self._route.start())
            return self._pipeline

    def _pipelines(self) -> list[Channel]:
        current = [] if self._pipeline is None else [self._pipeline]
        return [*self._retired, *current]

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
        return {**self.__dict__, "_pipeline": None, "_retired": (),
                "_closed": False}

    def __del__(self) -> None:
        for pipeline in self._pipelines():
            pipeline.stop()


_shared: dict[str, Verifier] = {}


def shared(**settings: Any) -> Verifier:
    """This process's one Verifier with these settings, for a trainer."""
    settings = {"share": True, "fresh": True, **settings}
    key = repr(sorted(settings.items()))
    with LOCK:
        if key not in _shared:
            _shared[key] = Verifier(**settings)
        return _shared[key]
