"""A verdict's errors as text, for a model to repair its proof by."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

WIDTH = 200  # characters that are quoted of one line


def _has_place(message: Mapping[str, Any]) -> bool:
    """A message about the whole job is at the start, and has no end."""
    return (message["source"] == "lean" or message.get("endPos") is not None
            or message["pos"] != {"line": 1, "column": 0})


def _quote(line: str, start: int, end: int) -> str:
    """The line, or its part around the error, and a mark under the error."""
    left = max(0, min(start - WIDTH // 2, len(line) - WIDTH))
    before = "..." if left else ""
    after = "..." if left + WIDTH < len(line) else ""
    mark = "^" * max(1, min(end, len(line), left + WIDTH) - start)
    return (f"    {before}{line[left:left + WIDTH]}{after}\n"
            f"    {' ' * (len(before) + start - left)}{mark}")


def _describe(message: Mapping[str, Any], lines: Sequence[str]) -> str:
    start, text = message["pos"], message["data"].rstrip()
    if not _has_place(message) or not 1 <= start["line"] <= len(lines):
        return f"Error: {text}"
    line, end = lines[start["line"] - 1], message.get("endPos") or start
    last = end["column"] if end["line"] == start["line"] else len(line)
    quote = _quote(line, min(start["column"], len(line)), last)
    return f"Error in line {start['line']}:\n{quote}\n{text}"


def describe(messages: Sequence[Mapping[str, Any]], code: str | None) -> str:
    """A paragraph for each error.  Only a line feed ends a line of Lean."""
    lines = [] if code is None else code.split("\n")
    return "\n\n".join(_describe(message, lines) for message in messages
                       if message["severity"] == "error")
