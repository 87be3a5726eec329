"""The one "broker --listen" that a user's processes on this host share.

It belongs to none of them: whoever finds none starts it, and it ends by itself
when it has no client.  So it does not matter which of them is killed, or when.
"""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import logging
import os
import select
import socket
import stat
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from proofgate._processes import Descriptors

IDLE_SECONDS = 2
PATIENCE = 60.0  # seconds for a server to listen, which it does first of all
PAUSE = 0.005
SOCKET_PATH_MAX = 107

# What chooses the Lean that broker finds.  Slurm kills all that a job has
# started when that job ends, so no other job may rely on it.
ENVIRONMENT = ("PATH", "HOME", "ELAN_", "LEAN_", "LAKE_", "PROOFGATE_JAIL",
               "SLURM_JOB_ID")

# Trainers end a rank by killing its descendants, so the server is not one.
ORPHAN = ["/bin/sh", "-c", '"$@" &', "proofgate-pool"]

_log = logging.getLogger("proofgate")


def _is_private(folder: Path) -> bool:
    """Is it ours alone, in a folder where nobody else can replace it?"""
    own, parent = folder.lstat(), folder.parent.stat()
    return (stat.S_ISDIR(own.st_mode) and own.st_uid == os.geteuid()
            and not own.st_mode & 0o077 and parent.st_uid in (0, own.st_uid)
            and bool(parent.st_mode & stat.S_ISVTX
                     or not parent.st_mode & 0o022))


def _socket_path(name: str) -> Path:
    bases = os.environ.get("XDG_RUNTIME_DIR"), tempfile.gettempdir()
    folders = [Path(base).absolute() / f"proofgate-pools-{os.geteuid()}"
               for base in bases if base]
    for folder in folders:
        with contextlib.suppress(OSError):
            if len(bytes(folder / name)) <= SOCKET_PATH_MAX:
                folder.mkdir(0o700, exist_ok=True)
                if _is_private(folder):
                    return folder / name
    raise OSError(f"{' or '.join(map(str, folders))} must be a folder that"
                  " only this user can reach, with a short name")


def _listens(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(str(path))
        except (FileNotFoundError, ConnectionRefusedError):
            return False
        except BlockingIOError:
            pass
    return True


def _tries(what: str) -> Iterator[None]:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        yield
        time.sleep(PAUSE)
    raise TimeoutError(f"waited in vain for {what}")


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Of racing starters broker lets one win, but the rest would complain."""
    with open(path, "ab") as lock:
        for _ in _tries(f"a lock on {path}"):
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
        yield


@contextlib.contextmanager
def _on_every_core() -> Iterator[None]:
    """Unbind this thread, and so its children, within its control group."""
    own = os.sched_getaffinity(0)
    every = own.union(range(os.sysconf("SC_NPROCESSORS_CONF")))
    with contextlib.suppress(OSError):
        os.sched_setaffinity(0, every)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, own)


class Pool:
    """Those with the same program, arguments and surroundings are one.

    "local" says that the working folder is among the surroundings.
    """

    def __init__(self, broker: Path, arguments: Sequence[str],
                 local: bool) -> None:
        self._broker = broker
        self._arguments = list(arguments)
        self._local = local
        self.client_arguments = self._arguments
        """For the broker that is started after join()."""

    def join(self, fds: Descriptors) -> int | None:
        """Under LOCK, see that a server listens.  Opens its standard error.

        If none can, the client is to be a whole broker instead, which either
        works or says why not.
        """
        try:
            path = _socket_path(f"{self._key()}.sock")
            with _locked(path.with_name("lock")):
                if not _listens(path):
                    with _on_every_core():  # it works for all the ranks
                        self._start(path)
                self.client_arguments = [f"--connect={path}"]
                with contextlib.suppress(FileNotFoundError):
                    return fds.open(path.with_suffix(".log"))
        except OSError as error:
            _log.warning("this process shares no pool: %s", error)
            self.client_arguments = self._arguments
        return None

    def _key(self) -> str:
        surroundings = sorted(item for item in os.environ.items()
                              if item[0].startswith(ENVIRONMENT))
        identity = (str(self._broker), self._broker.stat().st_mtime_ns,
                    self._arguments, surroundings, os.uname().nodename,
                    self._local and os.getcwd())
        return hashlib.sha256(ascii(identity).encode()).hexdigest()[:16]

    def _start(self, path: Path) -> None:
        for old in path.parent.glob("*.log"):
            if not _listens(old.with_suffix(".sock")):
                old.unlink()
                old.with_suffix(".sock").unlink(missing_ok=True)
        argv = [*ORPHAN, str(self._broker), f"--listen={path}",
                f"--idle-exit={IDLE_SECONDS}", *self._arguments]
        with open(path.with_suffix(".log"), "ab") as log, subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                stderr=log, start_new_session=True) as shell:
            # It writes nothing there, so that pipe only tells of its end.
            assert shell.stdout is not None
            end = select.poll()
            end.register(shell.stdout, select.POLLIN)
            for _ in _tries("broker --listen"):
                ended = end.poll(0)
                if _listens(path):
                    return
                if ended:
                    said = Path(log.name).read_text(errors="replace").strip()
                    raise OSError(f"broker --listen ended: {said}")
