"""From a Verifier's settings to the channel that its jobs take."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from proofgate._pipeline import Pipeline
from proofgate._pool import Pool
from proofgate._processes import find_programs

# Of broker's options, those that a server leaves to each client.
CLIENT_OPTIONS = ("-k", "--keep-order", "--code", "--file")


def kind_of(server: str | os.PathLike[str]) -> Literal["http", "nats", "unix"]:
    """relay takes a bare HOST:PORT too, so a socket must look like one."""
    if not isinstance(server, str):
        return "unix"
    if server.lower().startswith(("http://", "https://")):
        return "http"
    if "://" not in server and (
            "/" in server or server.endswith(".sock")
            or Path(server).is_socket()):
        return "unix"
    return "nats"


class Commands(NamedTuple):
    """The command lines of a pipeline."""

    bin_dir: str | None
    gate: Sequence[str]
    judge: Sequence[str]
    pool: Sequence[str] | None = None
    """The arguments of a shared broker, of which "judge" is then a client."""
    local: bool = True
    """Whether they can depend on the working folder."""

    def start(self) -> Pipeline:
        folder = find_programs(self.bin_dir)
        gate, judge = ([str(folder / program), *arguments]
                       for program, *arguments in (self.gate, self.judge))
        return Pipeline(gate, judge, None if self.pool is None else Pool(
            folder / "broker", self.pool, self.local))
