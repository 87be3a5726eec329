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
GATE, JUDGE = 0, 1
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


class Descriptors:
    """Those that the child of a fork must close."""

    def __init__(self) -> None:
        self._fds: set[int] = set()

    def pipe(self) -> tuple[int, int]:
        with LOCK:
            ends = os.pipe()
            self._fds.update(ends)
        return ends

    def open(self, path: Path) -> int:
        with LOCK:
            fd = os.open(path, os.O_RDONLY)
            self._fds.add(fd)
        return fd

    def close(self, fd: int) -> None:
        with LOCK:
            if fd in self._fds:
                self._fds.remove(fd)
                os.close(fd)

    def close_all(self) -> None:
        for fd in list(self._fds):
            self.close(fd)


class Processes:
    """The GATE and the JUDGE, which end when this process does."""

    def __init__(self, gate: Sequence[str], judge: Sequence[str]) -> None:
        self.fds = Descriptors()
        self.inputs: list[int] = []
        self.outputs: list[int] = []
        self._children: list[subprocess.Popen[bytes]] = []
        self._names = [Path(gate[0]).name, Path(judge[0]).name]
        self._connected = False
        try:
            self._connect(gate, judge)
        except OSError as error:
            self.stop()
            self.fds.close_all()
            raise VerifierError(f"cannot start proofgate: {error}") from error

    def _connect(self, *commands: Sequence[str]) -> None:
        self.errors, errors = self.fds.pipe()
        lifeline, _ = self.fds.pipe()
        theirs = [errors, lifeline]
        for argv in commands:
            stdin, to_it = self.fds.pipe()
            from_it, stdout = self.fds.pipe()
            self.inputs.append(to_it)
            self.outputs.append(from_it)
            theirs += stdin, stdout
            self._start(argv, stdin, stdout, errors)
        self._start(GUARD + [str(child.pid) for child in self._children],
                    lifeline, subprocess.DEVNULL, subprocess.DEVNULL)
        for fd in theirs:
            self.fds.close(fd)
        for fd in *self.inputs, *self.outputs, self.errors:
            os.set_blocking(fd, False)
        self._connected = True

    def _start(self, argv: Sequence[str], *fds: int) -> None:
        # In a session of its own, Ctrl-C interrupts a call and not the rest.
        self._children.append(subprocess.Popen(
            argv, stdin=fds[0], stdout=fds[1], stderr=fds[2],
            start_new_session=True))

    def await_end(self, program: int) -> None:
        """Give the GATE or the JUDGE time to end by itself."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._children[program].wait(PATIENCE)

    def _discard_output(self, deadline: float) -> None:
        """The JUDGE does not end while it has verdicts to write."""
        output = self.outputs[JUDGE]
        poll = select.poll()
        poll.register(output, select.POLLIN)
        while ((left := deadline - time.monotonic()) > 0
               and poll.poll(1000 * left) and os.read(output, CHUNK)):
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
        self.fds.close_all()
        for child in self._children:
            child.returncode = 0
