"""From a trainer's rows to the jobs of proofgate-job(5)."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, Union

Completion = Union[str, Sequence[Mapping[str, Any]], None]

STATEMENT_COLUMNS = (
    "statement", "lean4_code", "formal_statement", "lean4_statement")


def text_of(completion: Completion) -> str:
    """The completion itself or, of a chat, the model's last message."""
    if completion is None or isinstance(completion, str):
        return completion or ""
    messages = list(completion)
    if not all(isinstance(message, Mapping) for message in messages):
        raise TypeError("a completion is a string or a list of chat messages,"
                        f" not {completion!r:.80}")
    for message in reversed(messages):
        if message.get("role", "assistant") != "assistant":
            continue
        content = message.get("content")
        if content is None or isinstance(content, str):
            return content or ""
        return "".join(part.get("text") or "" for part in content)
    return ""


def optional_text(value: object) -> str | None:
    """A cell of a table, where an empty one may be None or NaN."""
    return None if value is None or value != value else str(value)


def encode(form: str, statement: str | None, completion: Completion,
           header: object, answer: object) -> bytes:
    """A job's members and its closing brace; the pipeline adds the id."""
    if statement is not None and not isinstance(statement, str):
        raise TypeError(f"a statement is a string, not {statement!r:.80}")
    job = {"statement": statement, "header": optional_text(header),
           "answer": optional_text(answer), form: text_of(completion)}
    # A lone surrogate becomes its JSON escape, for lexgate to rule on.
    line = json.dumps(job, ensure_ascii=False)
    return line[1:].encode("utf-8", "backslashreplace")


def statement_column(row: Mapping[str, Any], chosen: str | None) -> str | None:
    """The column of "row" that holds the statement, if it has one."""
    names = STATEMENT_COLUMNS if chosen is None else (chosen,)
    present = [name for name in names if name in row]
    filled = [name for name in present if row[name] is not None]
    return next(iter(filled + present), None)


def no_statement(row: Mapping[str, Any], chosen: str | None) -> KeyError:
    wanted = " or ".join(STATEMENT_COLUMNS) if chosen is None else chosen
    return KeyError(f"no column {wanted} among {sorted(row)}; name the"
                    " statement's with statement_column=")
