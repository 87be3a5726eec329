"""From a trainer's rows to the jobs of proofgate-job(5).

What a row means is for lexgate to say: which fields can hold the statement,
which of them wins, whether the header goes before it, and what a chat's text
is.  So fields go to it under their own names, and chats go as they are.
"""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Union

from proofgate._processes import LOCK
from proofgate._verdict import VerifierError

Completion = Union[str, Sequence[Mapping[str, Any]], None]

# The fields of a job, less its candidate.
Problem = Mapping[str, Union[str, None]]

_states: dict[tuple[Path, str], bool] = {}


def is_blank(cell: object) -> bool:
    """An empty cell of a table may be None or NaN."""
    return cell is None or bool(cell != cell)


def problem(statements: Mapping[str, object], header: object,
            answer: object) -> Problem:
    """The problem with these fields, of which one is to be its statement."""
    fields = {name: cell for name, cell in statements.items()
              if not is_blank(cell)}
    for cell in fields.values():
        if not isinstance(cell, str):
            raise TypeError(f"a statement is a string, not {cell!r:.80}")
    fields.update(header=header, answer=answer)
    return {name: None if is_blank(cell) else str(cell)
            for name, cell in fields.items()}


def _candidate(completion: Completion) -> object:
    """Messages with no role would be read as several samples."""
    if completion is None or isinstance(completion, str):
        return completion
    messages = list(completion)
    if not all(isinstance(message, Mapping) for message in messages):
        raise TypeError("a completion is a string or a list of chat messages,"
                        f" not {completion!r:.80}")
    return [{"role": "assistant", **message} for message in messages]


def _plain(value: object) -> object:
    """What JSON can say of an object in a chat; of an image, nothing."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else None


def encode(form: str, problem: Problem, completion: Completion) -> bytes:
    """A job's members and its closing brace; the pipeline adds the id."""
    line = json.dumps({**problem, form: _candidate(completion)},
                      ensure_ascii=False, skipkeys=True, default=_plain)
    # A lone surrogate becomes its JSON escape, for lexgate to rule on.
    return line[1:].encode("utf-8", "backslashreplace")


def _ask(lexgate: Path, names: Sequence[str]) -> list[bool]:
    """Offer a statement under each name: a "problem" shows that it is read."""
    jobs = "".join(
        json.dumps({name: "example : True := sorry", "completion": ""}) + "\n"
        for name in names)
    try:
        run = subprocess.run(
            [lexgate, "--field=completion=completion"], input=jobs.encode(),
            capture_output=True, start_new_session=True)
        read = ["problem" in json.loads(line)
                for line in run.stdout.splitlines()]
    except (OSError, ValueError, TypeError) as error:
        raise VerifierError(f"cannot talk to lexgate: {error!r}") from error
    if run.returncode not in (0, 1) or len(read) != len(names):
        raise VerifierError(f"lexgate failed with status {run.returncode}\n"
                            + run.stderr.decode(errors="replace"))
    return read


def statement_fields(lexgate: Path, names: Iterable[object]) -> list[str]:
    """Those of the names under which this lexgate looks for a statement."""
    texts = [name for name in names if isinstance(name, str)]
    with LOCK:
        if new := [name for name in texts if (lexgate, name) not in _states]:
            for name, read in zip(new, _ask(lexgate, new)):
                _states[lexgate, name] = read
        return [name for name in texts if _states[lexgate, name]]


def no_statement(row: Iterable[object], chosen: str | None) -> KeyError:
    wanted = chosen or "that proofgate-job(5) takes for a statement"
    return KeyError(f"no column {wanted} among {sorted(map(str, row))}; name"
                    " the statement's with statement_column=")
