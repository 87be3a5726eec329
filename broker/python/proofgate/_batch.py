"""The jobs of one call, and how their verdicts become its result."""

from __future__ import annotations

import atexit
import collections
import contextlib
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from typing import Any

from proofgate._jobs import Job
from proofgate._processes import LOCK
from proofgate._verdict import (Verdict, VerifierError, blames_verifier,
                                import_failed, reached_lean, said)

CLOSED = "the verifier was closed"

_running: set[Channel] = set()


class Batch:
    """The jobs of one call.  Once its future is done, none is wanted."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.future: Future[list[Verdict]] = Future()
        self.unsent = collections.deque(enumerate(jobs))
        self.ids = [job.id for job in jobs]
        self.verdicts: dict[int, Verdict] = {}

    @property
    def wanted(self) -> bool:
        return not self.future.done()

    def finish(self) -> None:
        with contextlib.suppress(InvalidStateError):
            self.future.set_result(
                [self.verdicts[index] for index in range(len(self.ids))])

    def fail(self, why: str) -> None:
        with contextlib.suppress(InvalidStateError):
            self.future.set_exception(VerifierError(why))


class Channel(ABC):
    """A way to a judge.  Create one, and submit to it, under LOCK."""

    def __init__(self) -> None:
        self.taking_work = True
        self._loaded = False  # some import set has
        self._doubtful: list[tuple[Batch, Verdict]] = []

    @abstractmethod
    def submit(self, jobs: Sequence[Job]) -> Future[list[Verdict]]:
        """Cancelling the future drops the jobs."""

    @abstractmethod
    def stop(self) -> None:
        """Have it end soon.  The garbage collector may call this anywhere."""

    @abstractmethod
    def close(self) -> None:
        """Stop it, and wait until its work is dropped."""

    @abstractmethod
    def disown(self) -> None:
        """In the child of a fork: it is the parent's."""

    @property
    def running(self) -> bool:
        return self in _running

    def _began(self) -> None:
        _running.add(self)

    def _ended(self) -> None:
        _running.discard(self)

    def _fail(self, batch: Batch, why: str) -> None:
        batch.fail(why)

    def _take(self, batch: Batch, index: int, members: dict[str, Any]) -> None:
        if batch.ids[index] is not None:
            members["id"] = batch.ids[index]
        verdict = Verdict.from_json(members)
        if blames_verifier(verdict):
            # That is also how a job ends that we have cancelled.
            if batch.wanted:
                self._fail(batch, f"the verifier failed: {said(verdict)}")
            return
        self._loaded = self._loaded or reached_lean(verdict)
        batch.verdicts[index] = verdict
        if len(batch.verdicts) < len(batch.ids):
            return
        failed = next(filter(import_failed, batch.verdicts.values()), None)
        if failed is None:
            batch.finish()
        else:
            self._doubtful.append((batch, failed))

    def _settle_doubts(self, more_to_come: bool) -> None:
        """A bad import is its problem's fault only if some import is good.

        Broker would say so at the end of its input, which never comes.  We
        decide when no job is left that could still show a good one.
        """
        if not self._loaded and more_to_come:
            return
        doubtful, self._doubtful = self._doubtful, []
        for batch, verdict in doubtful:
            if self._loaded:
                batch.finish()
            else:
                self._fail(
                    batch, "no problem's imports have loaded; is project= the"
                    f" Lake project that has them?\n{said(verdict)}")


@atexit.register
def _close_all() -> None:
    for channel in list(_running):
        channel.close()


def _after_fork_in_child() -> None:
    """A descriptor that stayed open here would keep the parent's work on."""
    for channel in _running:
        channel.disown()
    _running.clear()
    LOCK.release()


os.register_at_fork(before=LOCK.acquire, after_in_parent=LOCK.release,
                    after_in_child=_after_fork_in_child)
