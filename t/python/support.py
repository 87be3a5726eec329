"""What the Python package's tests share."""

import contextlib
import json
import logging
import os
import subprocess
import time
from pathlib import Path
from unittest import mock

from proofgate import Verifier, _verifier

logging.getLogger("proofgate").addHandler(logging.NullHandler())

CLAIM = "theorem t : 1 + 1 = 2 := by"
STATEMENT = CLAIM + " sorry"
INVALID = "theorem t : no_such_thing := by sorry"
SCRIPTED = ["--engine", os.environ["STAGE"] + "/t/scripted",
            "--memory-floor", "0"]


def fenced(code):
    return f"Let me think.\n```lean4\n{code}\n```"


GOOD = fenced(CLAIM + " rfl")
WRONG = fenced(CLAIM + " exact True.intro")


def script(words="", note=""):
    """A completion that tells the scripted engine what to do."""
    return fenced(f"{CLAIM}\n  rfl -- {note}\n-- script: {words}")


def scripted(*options, **settings):
    return Verifier(**{"workers": 2, "memory": 256, **settings},
                    options=[*SCRIPTED, *options])


@contextlib.contextmanager
def verl_settings(**more):
    """reward_kwargs for the scripted engine, whose pipeline ends with them."""
    settings = dict(workers=1, memory=256, options=SCRIPTED, **more)
    with mock.patch.dict(_verifier._shared), _verifier.shared(**settings):
        yield settings


def processes():
    """The name and parent of each live process, by its id."""
    table = {}
    for path in Path("/proc").glob("[0-9]*"):
        try:
            head, _, tail = (path / "stat").read_text().rpartition(") ")
        except OSError:
            continue
        if tail[0] not in "ZX":
            table[int(path.name)] = (
                head.partition("(")[2], int(tail.split()[1]))
    return table


def descendants(root=None):
    """The name of each process below this one, or that, by its id."""
    table = processes()
    found, parents = {}, {root or os.getpid()}
    while parents:
        parents = {pid for pid in table if table[pid][1] in parents}
        found.update((pid, table[pid][0]) for pid in parents)
    return found


def child(name):
    (pid,) = [pid for pid, entry in processes().items()
              if entry == (name, os.getpid())]
    return pid


def status(socket):
    """That of the broker that listens there, or an empty one."""
    return json.loads(subprocess.run(
        ["broker", "--connect", socket, "--status"],
        capture_output=True).stdout or "{}")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def all_end(pids):
    assert pids
    eventually(lambda: not set(pids) & set(processes()))
