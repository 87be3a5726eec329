"""The processes of a pipeline, and the descriptors that lead to them."""

from __future__ import annotations

import contextlib
import os
import select
import shutil
import subprocess
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from proofgate._verdict import VerifierError

# Guards all shared state in this package.  fork() takes it too, so that a
# child never finds anything half done.
LOCK = threading.RLock()

CHUNK = 1 << 16
FIRST, LAST = 0, 1
PATIENCE = 10.0  # seconds for a program to end by itself

# An interpreter that is killed, or leaves by os._exit() as the workers of
# multiprocessing do, runs no clean-up.  Its pipes close all the same.
GUARD = ["/bin/sh", "-c", 'read -r _; kill "$@"', "proofgate-guard"]


def find_programs(bin_dir: str | None) -> Path:
    """The folder of lexgate.  Its siblings' names are too common for PATH."""
    checkout = Path(__file__).resolve().parent / "../../../build/bin"
    search = bin_dir or os.pathsep.join([*os.get_exec_path(), str(checkout)])
    lexgate = shutil.which("lexgate", path=search)
    if lexgate is None:
        raise VerifierError(f"no lexgate in {bin_dir or 'PATH'}; install"
                            " proofgate's programs, or give bin_dir=")
    return Path(lexgate).resolve().parent


class Processes:
    """Two programs joined by a pipe, which end when this process does."""

    def __init__(self, first: Sequence[str], last: Sequence[str]) -> None:
        self._fds: set[int] = set()
        self._children: list[subprocess.Popen[bytes]] = []
        self._names = [Path(first[0]).name, Path(last[0]).name]
        self._connected = False
        try:
            self._connect(first, last)
        except OSError as error:
            self.stop()
            self.close_all()
            raise VerifierError(f"cannot start proofgate: {error}") from error

    def _connect(self, first: Sequence[str], last: Sequence[str]) -> None:
        jobs, self.input = self.pipe()
        plans_in, plans_out = self.pipe()
        self.output, verdicts = self.pipe()
        self.errors, errors = self.pipe()
        lifeline, _ = self.pipe()
        self._start(first, jobs, plans_out, errors)
        self._start(last, plans_in, verdicts, errors)
        self._start(GUARD + [str(child.pid) for child in self._children],
                    lifeline, subprocess.DEVNULL, subprocess.DEVNULL)
        # We keep plans_out.  If the first program dies, the last then sees no
        # end of input, and so gives no verdict on a line that was cut short.
        for fd in jobs, plans_in, verdicts, errors, lifeline:
            self.close(fd)
        for fd in self.input, self.output, self.errors:
            os.set_blocking(fd, False)
        self._connected = True

    def _start(self, argv: Sequence[str], *fds: int) -> None:
        # In a session of its own, Ctrl-C interrupts a call and not the rest.
        self._children.append(subprocess.Popen(
            argv, stdin=fds[0], stdout=fds[1], stderr=fds[2],
            start_new_session=True))

    def pipe(self) -> tuple[int, int]:
        with LOCK:
            ends = os.pipe()
            self._fds.update(ends)
        return ends

    def close(self, fd: int) -> None:
        with LOCK:
            if fd in self._fds:
                self._fds.remove(fd)
                os.close(fd)

    def close_all(self) -> None:
        for fd in list(self._fds):
            self.close(fd)

    def await_end(self, program: int) -> None:
        """Give the FIRST or the LAST program time to end by itself."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._children[program].wait(PATIENCE)

    def _discard_output(self, deadline: float) -> None:
        """The last program does not end while it has verdicts to write."""
        poll = select.poll()
        poll.register(self.output, select.POLLIN)
        while ((left := deadline - time.monotonic()) > 0
               and poll.poll(1000 * left) and os.read(self.output, CHUNK)):
            pass

    def stop(self) -> str:
        """End and reap them all.  Says how those fared that had ended."""
        fates = []
        for name, child in zip(self._names, self._children):
            status = child.poll()
            if status is not None and status < 0:
                fates.append(f"{name} was killed by signal {-status}")
            elif status is not None:
                fates.append(f"{name} exited with status {status}")
        for child in reversed(self._children):
            child.terminate()
        deadline = time.monotonic() + PATIENCE
        if self._connected:
            self._discard_output(deadline)
        for child in self._children:
            try:
                child.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()
        return ", ".join(fates)

    def disown(self) -> None:
        """In the child of a fork: they are the parent's."""
        self.close_all()
        for child in self._children:
            child.returncode = 0
