"""From a trainer's rows to the jobs of proofgate-job(5).

What a row means is for lexgate to say: whether the header goes before the
statement, and what a chat's text is.  So a statement goes to it under the name
of its column, and a chat goes as a chat.
"""

from __future__ import annotations

import json
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Union

Completion = Union[str, Sequence[Mapping[str, Any]], None]

# As in lexgate, the first that is filled wins.
STATEMENT_COLUMNS = ("statement", "lean4_code", "formal_statement",
                     "lean4_statement", "extra_info.formal_statement")


class Job(NamedTuple):
    id: str | int | None
    rest: bytes
    """Its other members, and its closing brace."""
    sample: Mapping[str, object]

    def line(self, number: int | None) -> bytes:
        """A number takes the place of its id, and tells no samples apart."""
        sample = dict(self.sample, numbered=number is not None)
        labels = {"id": self.id if number is None else number,
                  "sample": sample}
        return b"%b, %b\n" % (json.dumps(labels)[:-1].encode(), self.rest)


class Statement(str):
    """A string that keeps its column's name through a Verifier's methods."""

    field = "statement"


def is_blank(cell: object) -> bool:
    """An empty cell of a table may be None or NaN."""
    return cell is None or bool(cell != cell)


def statement_columns(row: Mapping[str, Any], chosen: str | None) -> list[str]:
    """Those of the row's columns that can hold the statement, best first."""
    names = STATEMENT_COLUMNS if chosen is None else (chosen,)
    return [name for name in names if name in row]


def statement(cells: Mapping[str, Any]) -> Any:
    """The first of these cells that is filled, or None."""
    for name, cell in cells.items():
        if isinstance(cell, str) and name in STATEMENT_COLUMNS:
            named = Statement(cell)
            named.field = name
            return named
        if not is_blank(cell):
            return cell
    return None


def no_statement(row: Mapping[str, Any], chosen: str | None) -> KeyError:
    wanted = " or ".join(STATEMENT_COLUMNS) if chosen is None else chosen
    return KeyError(f"no column {wanted} among {sorted(map(str, row))}; name"
                    " the statement's with statement_column=")


def _candidate(completion: Completion) -> object:
    """Of a chat, the roles and contents: its tool calls may be of any size."""
    if completion is None or isinstance(completion, str):
        return completion
    messages = list(completion)
    if not all(isinstance(message, Mapping) for message in messages):
        raise TypeError("a completion is a string or a list of chat messages,"
                        f" not {completion!r:.80}")
    return [{"role": message.get("role", "assistant"),
             "content": message.get("content")} for message in messages]


def _plain(value: object) -> object:
    """What JSON can say of an object in a chat; of an image, nothing."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else None


def _text(cell: object) -> str | None:
    return None if is_blank(cell) else str(cell)


def _label(name: str, cell: Any) -> str | int | None:
    """A table with a gap in a column of integers makes floats of the rest."""
    if isinstance(cell, str) or is_blank(cell):
        return _text(cell)
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    try:
        return operator.index(cell)
    except TypeError:
        raise TypeError(
            f"{name} is a string or an integer, not {cell!r:.80}") from None


def encode(form: str, statement: object, completion: Completion,
           header: object, answer: object, id: object, problem_id: object,
           meta: object, task: object, sample: Mapping[str, object]) -> Job:
    if not isinstance(statement, str) and not is_blank(statement):
        raise TypeError(f"a statement is a string, not {statement!r:.80}")
    field = getattr(statement, "field", "statement")
    job = {field: _text(statement), "header": _text(header),
           "answer": _text(answer), form: _candidate(completion)}
    extras = {"problem_id": _label("problem_id", problem_id), "meta": meta,
              "proofgate": task}
    job.update((k, v) for k, v in extras.items() if v is not None)
    line = json.dumps(job, ensure_ascii=False, skipkeys=True, default=_plain)
    # A lone surrogate becomes its JSON escape, for lexgate to rule on.
    return Job(_label("id", id), line[1:].encode("utf-8", "backslashreplace"),
               sample)


def without_candidate(line: bytes) -> bytes:
    """A job's line, with null for its candidate."""
    job = json.loads(line)
    for form in job.keys() & {"completion", "proof", "continuation"}:
        job[form] = None
    text = json.dumps(job, ensure_ascii=False)
    return text.encode("utf-8", "backslashreplace") + b"\n"
