"""One running lexgate and broker, and the thread that talks to them.

Callers queue batches and wait on futures.  The thread alone reads and writes,
and never blocks on either, so no batch is too large for the pipes.  It hands
lexgate's plans to broker itself, so that it can put a "cancel" between two.
"""

from __future__ import annotations

import collections
import contextlib
import json
import logging
import os
import select
import signal
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from typing import NamedTuple

from proofgate._batch import CLOSED, Batch, Channel
from proofgate._jobs import Job
from proofgate._pool import Pool
from proofgate._processes import (CHUNK, GATE, JUDGE, LOCK, Descriptors,
                                  Processes)
from proofgate._verdict import Verdict, VerifierError

# Within what broker reads ahead, so that it sees a "cancel" at once.
WINDOW_JOBS, WINDOW_PER_WORKER, WINDOW_BYTES = 1000, 16, 32 << 20

JOINS = 3  # a shared pool may be leaving just as we come

_log = logging.getLogger("proofgate")


class Gone(Exception):
    """The GATE or the JUDGE has let go of its pipe."""


class Ticket(NamedTuple):
    """A job that lexgate has been given."""

    batch: Batch
    place: int  # in the batch
    serial: int


class Pipeline(Channel):
    """At its first failure it retires: it takes no more work, and ends once
    the batches in hand are done.  So a retry never meets the same trouble.

    A caller's ids need not be unique, so broker --framed says which line each
    verdict is for.  relay cannot: it is given the job's serial as the id.
    """

    def __init__(self, gate: Sequence[str], judge: Sequence[str],
                 pool: Pool | None = None) -> None:
        super().__init__()
        self._commands = gate, judge
        self._pool = pool
        self._pool_log: int | None = None
        self._framed = "--framed" in judge
        self._alive = True
        self._joins = 0
        self._greeted = not self._framed
        self._window = WINDOW_JOBS  # for broker; relay has its own
        self._queue: collections.deque[Batch] = collections.deque()
        self._serial = 0
        self._gating: collections.deque[Ticket] = collections.deque()
        self._gated: collections.deque[tuple[Ticket, bytearray]] = (
            collections.deque())
        self._sent: dict[int, tuple[Ticket, int]] = {}  # and its plan's size
        self._sent_bytes = self._sent_lines = 0
        self._cancelled: set[int] = set()  # keys of _sent
        self._some_unwanted = False
        self._unwritten = bytearray(), bytearray()  # for GATE and JUDGE
        self._partial = bytearray(), bytearray()  # of a line from each
        self._stderr = b""  # its tail
        self._fds = Descriptors()
        try:
            self._woken, self._wake = self._fds.pipe()
            os.set_blocking(self._wake, False)
            self._processes = self._launch()
        except BaseException:
            self._fds.close_all()
            raise
        self._thread = threading.Thread(
            target=self._run, name="proofgate", daemon=True)
        self._began()
        self._thread.start()

    def _launch(self) -> Processes:
        gate, judge = self._commands
        self._joins += 1
        if self._pool is not None:
            self._pool_log = self._pool.join(self._fds)
            judge = [*judge, *self._pool.client_arguments]
        return Processes(gate, judge)

    def submit(self, jobs: Sequence[Job]) -> Future[list[Verdict]]:
        batch = Batch(jobs)
        batch.future.add_done_callback(self._batch_done)
        self._queue.append(batch)
        self._rouse()
        return batch.future

    def stop(self) -> None:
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
        self._fds.close_all()

    def _batch_done(self, future: Future[list[Verdict]]) -> None:
        """It may leave work to drop, or be a retired pipeline's last."""
        dropped = future.cancelled() or future.exception() is not None
        with LOCK:
            self._some_unwanted |= dropped
            if self._alive and (dropped or not self.taking_work):
                self._rouse()

    def _rouse(self) -> None:
        with contextlib.suppress(BlockingIOError):
            os.write(self._wake, b"!")

    def _run(self) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])
        why = CLOSED
        try:
            while self._alive and (self.taking_work or self._awaited()):
                try:
                    self._turn()
                except Gone as gone:
                    if gone.args[0] != JUDGE or not self._join_again():
                        raise
        except Gone as gone:
            self._retire()
            self._processes.await_end(*gone.args)
            why = ""
        except VerifierError as error:
            why = str(error)
        except Exception as error:
            why = f"cannot talk to proofgate: {error!r}"
        finally:
            self._end(why)

    def _join_again(self) -> bool:
        """Until broker has greeted us, nothing is sent, so nothing is lost."""
        if self._pool is None or self._greeted or self._joins == JOINS:
            return False
        self._processes.stop()
        with LOCK:
            old, self._processes = self._processes, self._launch()
            old.fds.close_all()
        return True

    def _batches(self) -> set[Batch]:
        tickets = [*self._gating, *(ticket for ticket, _ in self._gated),
                   *(ticket for ticket, _ in self._sent.values())]
        with LOCK:
            return {*self._queue, *(ticket.batch for ticket in tickets),
                    *(batch for batch, _ in self._doubtful)}

    def _awaited(self) -> bool:
        return any(batch.wanted for batch in self._batches())

    def _retire(self) -> None:
        with LOCK:
            self.taking_work = False

    def _fail(self, batch: Batch, why: str) -> None:
        self._retire()
        self._hear()
        batch.fail(self._explain(why))

    def _turn(self) -> None:
        self._drop_unwanted()
        if self._greeted:
            self._feed_gate()
            self._feed_judge()
        self._settle_doubts(bool(self._gating or self._gated or self._sent))
        if self.taking_work or self._awaited():
            self._wait()

    def _wait(self) -> None:
        ends = self._processes
        poll = select.poll()
        for fd in self._woken, ends.errors, ends.outputs[JUDGE]:
            poll.register(fd, select.POLLIN)
        poll.register(ends.outputs[GATE], 0 if self._gated else select.POLLIN)
        for fd, unwritten in zip(ends.inputs, self._unwritten):
            if unwritten:
                poll.register(fd, select.POLLOUT)
        for fd, _ in poll.poll():
            if fd in ends.inputs:
                self._write(ends.inputs.index(fd))
            elif fd in ends.outputs:
                self._read(ends.outputs.index(fd))
            elif fd == ends.errors:
                self._hear()
            else:
                os.read(fd, CHUNK)

    def _drop_unwanted(self) -> None:
        with LOCK:
            some, self._some_unwanted = self._some_unwanted, False
        for key, (ticket, _) in self._sent.items() if some else ():
            if ticket.batch.wanted or key in self._cancelled:
                continue
            self._cancelled.add(key)
            if self._framed:
                self._send(b"cancel %d" % key)
            else:
                self._retire()  # relay drops its jobs only by ending

    def _feed_gate(self) -> None:
        while self._queue and len(self._unwritten[GATE]) < CHUNK:
            batch = self._queue[0]
            if not batch.wanted or not batch.unsent:
                self._queue.popleft()
                continue
            place, job = batch.unsent.popleft()
            self._serial += 1
            self._gating.append(Ticket(batch, place, self._serial))
            own = self._framed and job.id is not None
            self._unwritten[GATE].extend(
                job.line(None if own else self._serial))

    def _judge_has_room(self) -> bool:
        if not self._framed:
            return len(self._unwritten[JUDGE]) < CHUNK
        return (len(self._sent) < self._window
                and self._sent_bytes < WINDOW_BYTES)

    def _feed_judge(self) -> None:
        while self._gated and self._judge_has_room():
            ticket, plan = self._gated.popleft()
            if ticket.batch.wanted:
                self._send(plan)
                key = self._sent_lines if self._framed else ticket.serial
                self._sent[key] = ticket, len(plan)
                self._sent_bytes += len(plan)

    def _send(self, line: bytes | bytearray) -> None:
        self._unwritten[JUDGE].extend(line + b"\n")
        self._sent_lines += 1

    def _write(self, program: int) -> None:
        """The end of a program is noticed at its output."""
        unwritten = self._unwritten[program]
        try:
            del unwritten[:os.write(self._processes.inputs[program],
                                    unwritten)]
        except BrokenPipeError:
            unwritten.clear()
        except BlockingIOError:
            pass

    def _read(self, program: int) -> None:
        """A line that a program's death cut short goes no further."""
        data = os.read(self._processes.outputs[program], CHUNK)
        if not data:
            raise Gone(program)
        partial = self._partial[program]
        *ends, rest = data.split(b"\n")
        for end in ends:
            if program == GATE:
                self._gated.append((self._gating.popleft(), partial + end))
            else:
                self._parse(partial + end)
            partial.clear()
        partial.extend(rest)

    def _parse(self, line: bytearray) -> None:
        if not self._greeted:
            self._window += WINDOW_PER_WORKER * json.loads(line)["workers"]
            self._greeted = True
            self._hear()  # the pool's log is a file, which wakes nobody
            return
        label = line.split(b" ", 2) if self._framed else [line]
        members = json.loads(label[-1])
        key = int(label[0]) if self._framed else members["id"]
        ticket, size = self._sent[key]
        self._take(ticket.batch, ticket.place, members)
        del self._sent[key]
        self._sent_bytes -= size
        self._cancelled.discard(key)

    def _hear(self) -> None:
        for fd in self._pool_log, self._processes.errors:
            with contextlib.suppress(BlockingIOError):
                while fd is not None and (data := os.read(fd, CHUNK)):
                    self._stderr = (self._stderr + data)[-4096:]
                    if text := data.decode(errors="replace").strip():
                        _log.warning("%s", text)

    def _explain(self, why: str) -> str:
        return f"{why}\n{self._stderr.decode(errors='replace')}".rstrip()

    def _end(self, why: str) -> None:
        with LOCK:
            self._alive = self.taking_work = False
        fates = self._processes.stop()
        self._hear()
        why = why or self._explain(f"proofgate has stopped: {fates}")
        for batch in self._batches():
            batch.fail(why)
        with LOCK:
            self._processes.fds.close_all()
            self._fds.close_all()
            self._ended()
