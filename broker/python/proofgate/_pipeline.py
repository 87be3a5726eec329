"""One running "lexgate | broker", and the thread that talks to it.

Callers queue batches and wait on futures.  The thread alone reads and writes,
and never blocks on either, so no batch is too large for the pipes.
"""

from __future__ import annotations

import atexit
import collections
import contextlib
import json
import logging
import os
import select
import signal
import threading
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from typing import Any

from proofgate._jobs import Job
from proofgate._processes import CHUNK, FIRST, LAST, LOCK, Processes
from proofgate._verdict import (Verdict, VerifierError, blames_verifier,
                                import_failed, reached_lean, said)

_log = logging.getLogger("proofgate")
_running: set[Pipeline] = set()


class Gone(Exception):
    """The FIRST or the LAST program has let go of its pipe."""


class Batch:
    """The jobs of one call.  Once its future is done, no more are sent."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.future: Future[list[Verdict]] = Future()
        self.unsent = collections.deque(enumerate(jobs))
        self.ids = [job.id for job in jobs]
        self.size = len(jobs)
        self.verdicts: dict[int, Verdict] = {}

    def finish(self) -> None:
        with contextlib.suppress(InvalidStateError):
            self.future.set_result(
                [self.verdicts[index] for index in range(self.size)])

    def fail(self, why: str) -> None:
        with contextlib.suppress(InvalidStateError):
            self.future.set_exception(VerifierError(why))


class Pipeline:
    """Create one, and submit to it while it is taking work, under LOCK.

    At its first failure it retires: it takes no more, and ends once the
    batches in hand are done.  So a retry never meets the same trouble.

    A caller's ids need not be unique, so broker --framed says which line each
    verdict is for.  relay cannot: it is given the line's number as the id.
    """

    def __init__(self, first: Sequence[str], last: Sequence[str]) -> None:
        self._processes = Processes(first, last)
        self._framed = self._greeting_due = "--framed" in last
        self._woken, self._wake = self._processes.pipe()
        os.set_blocking(self._wake, False)
        self.taking_work = True
        self._alive = True
        self._queue: collections.deque[Batch] = collections.deque()
        self._sent: dict[int, tuple[Batch, int]] = {}
        self._serial = 0
        self._unwritten = memoryview(b"")
        self._partial = bytearray()  # of a verdict
        self._stderr = b""  # its tail
        self._loaded = False  # some import set has
        self._doubtful: list[tuple[Batch, Verdict]] = []
        self._thread = threading.Thread(
            target=self._run, name="proofgate", daemon=True)
        self._thread.start()
        _running.add(self)

    @property
    def running(self) -> bool:
        return self in _running

    def submit(self, jobs: Sequence[Job]) -> Future[list[Verdict]]:
        batch = Batch(jobs)
        batch.future.add_done_callback(self._batch_done)
        self._queue.append(batch)
        self._rouse()
        return batch.future

    def stop(self) -> None:
        """Have it end soon.  The garbage collector may call this anywhere."""
        with LOCK:
            if self._alive:
                self._alive = self.taking_work = False
                self._rouse()

    def close(self) -> None:
        self.stop()
        if self.running and self._thread is not threading.current_thread():
            self._thread.join()

    def disown(self) -> None:
        self._alive = self.taking_work = False
        self._processes.disown()

    def _batch_done(self, _: object) -> None:
        """A retired pipeline may have been waiting for this one alone."""
        with LOCK:
            if self._alive and not self.taking_work:
                self._rouse()

    def _rouse(self) -> None:
        with contextlib.suppress(BlockingIOError):
            os.write(self._wake, b"!")

    def _run(self) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])
        why = "the verifier was closed"
        try:
            while self._alive and (self.taking_work or self._awaited()):
                self._turn()
        except Gone as gone:
            self._retire()
            self._processes.await_end(*gone.args)
            why = ""
        except Exception as error:
            why = f"cannot talk to proofgate: {error!r}"
        finally:
            self._end(why)

    def _batches(self) -> list[Batch]:
        return [*self._queue, *(batch for batch, _ in self._sent.values()),
                *(batch for batch, _ in self._doubtful)]

    def _awaited(self) -> bool:
        return any(not batch.future.done() for batch in self._batches())

    def _retire(self) -> None:
        with LOCK:
            self.taking_work = False

    def _fail(self, batch: Batch, why: str) -> None:
        self._retire()
        batch.fail(why)

    def _turn(self) -> None:
        ends = self._processes
        self._refill()
        self._settle_doubts()
        poll = select.poll()
        for fd in self._woken, ends.errors, ends.output:
            poll.register(fd, select.POLLIN)
        poll.register(ends.input, select.POLLOUT if self._unwritten else 0)
        for fd, events in poll.poll():
            if fd == ends.input and events & select.POLLERR:
                raise Gone(FIRST)
            elif fd == ends.input:
                self._write()
            elif fd == ends.output:
                self._read()
            elif fd == ends.errors:
                self._hear()
            else:
                os.read(fd, CHUNK)

    def _refill(self) -> None:
        if self._unwritten:
            return
        lines = bytearray()
        while self._queue and len(lines) < CHUNK:
            batch = self._queue[0]
            if batch.future.done() or not batch.unsent:
                self._queue.popleft()
                continue
            index, job = batch.unsent.popleft()
            self._serial += 1
            self._sent[self._serial] = batch, index
            lines += job.line(
                job.id if self._framed and job.id is not None
                else self._serial)
        self._unwritten = memoryview(lines)

    def _write(self) -> None:
        with contextlib.suppress(BlockingIOError, BrokenPipeError):
            written = os.write(self._processes.input, self._unwritten)
            self._unwritten = self._unwritten[written:]

    def _read(self) -> None:
        data = os.read(self._processes.output, CHUNK)
        if not data:
            raise Gone(LAST)
        *ends, rest = data.split(b"\n")
        for end in ends:
            self._parse(self._partial + end)
            self._partial.clear()
        self._partial += rest

    def _parse(self, line: bytearray) -> None:
        if self._greeting_due:
            self._greeting_due = False
        elif self._framed:
            number, _, text = line.split(b" ", 2)
            self._take(int(number), json.loads(text))
        else:
            members = json.loads(line)
            self._take(members["id"], members)

    def _hear(self) -> None:
        with contextlib.suppress(BlockingIOError):
            while data := os.read(self._processes.errors, CHUNK):
                self._stderr = (self._stderr + data)[-4096:]
                if text := data.decode(errors="replace").strip():
                    _log.warning("%s", text)

    def _take(self, number: int, members: dict[str, Any]) -> None:
        batch, index = self._sent.pop(number)
        if batch.ids[index] is not None:
            members["id"] = batch.ids[index]
        verdict = Verdict.from_json(members)
        if blames_verifier(verdict):
            self._hear()
            self._fail(
                batch, self._explain(f"the verifier failed: {said(verdict)}"))
            return
        self._loaded = self._loaded or reached_lean(verdict)
        batch.verdicts[index] = verdict
        if len(batch.verdicts) < batch.size:
            return
        failed = next(filter(import_failed, batch.verdicts.values()), None)
        if failed is None:
            batch.finish()
        else:
            self._doubtful.append((batch, failed))

    def _settle_doubts(self) -> None:
        """A bad import is its problem's fault only if some import is good.

        Broker would say so at the end of its input, which never comes.  We
        decide when no job is left that could still show a good one.
        """
        if not self._loaded and self._sent:
            return
        for batch, verdict in self._doubtful:
            if self._loaded:
                batch.finish()
            else:
                self._fail(
                    batch, "no problem's imports have loaded; is project= the"
                    f" Lake project that has them?\n{said(verdict)}")
        self._doubtful.clear()

    def _explain(self, why: str) -> str:
        return f"{why}\n{self._stderr.decode(errors='replace')}".rstrip()

    def _end(self, why: str) -> None:
        ends = self._processes
        with LOCK:
            self._alive = self.taking_work = False
        fates = ends.stop()
        self._hear()
        why = why or self._explain(f"proofgate has stopped: {fates}")
        for batch in self._batches():
            batch.fail(why)
        with LOCK:
            ends.close_all()
            _running.discard(self)


@atexit.register
def _close_all() -> None:
    for pipeline in list(_running):
        pipeline.close()


def _after_fork_in_child() -> None:
    """A pipe that stayed open here would keep the parent's pipeline alive."""
    for pipeline in _running:
        pipeline.disown()
    _running.clear()
    LOCK.release()


os.register_at_fork(before=LOCK.acquire, after_in_parent=LOCK.release,
                    after_in_child=_after_fork_in_child)
