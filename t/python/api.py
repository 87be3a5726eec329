"""Describe the package's public names, or compare them with a description.

usage: api.py [DESCRIPTION]

With a file, print each thing in it that a caller can no longer rely on.
"""

import dataclasses
import inspect
import json
import sys

import proofgate

PROTOCOLS = ("__init__", "__call__", "__bool__", "__enter__", "__exit__",
             "__aenter__", "__aexit__")


def function(thing):
    """Its kind, and each parameter's name, kind and default."""
    return {
        "is": "async" if inspect.iscoroutinefunction(thing) else "function",
        "takes": [[p.name, p.kind.name,
                   "required" if p.default is p.empty else repr(p.default)]
                  for p in inspect.signature(thing).parameters.values()]}


def describe(name, thing):
    """Yield a record for the thing, and for each public name in it."""
    if inspect.isroutine(thing):
        yield {"name": name, **function(thing)}
    elif inspect.isclass(thing):
        yield {"name": name, "is": "class of " + thing.__base__.__name__}
        if dataclasses.is_dataclass(thing):
            for field in dataclasses.fields(thing):
                yield {"name": f"{name}.{field.name}", "is": "attribute"}
        for key in sorted(vars(thing)):
            if key in PROTOCOLS or not key.startswith("_"):
                yield from describe(f"{name}.{key}", getattr(thing, key))
    elif inspect.ismodule(thing):
        for key, value in sorted(vars(thing).items()):
            own = getattr(value, "__module__", None) == thing.__name__
            if key in getattr(thing, "__all__", ()) or own and key[0] != "_":
                yield from describe(f"{name}.{key}", value)
    else:
        yield {"name": name, "is": "attribute"}


def by_position(takes):
    return [p for p in takes if p[1].startswith("POSITIONAL")]


def serves(new, old):
    """Does every call that fitted the old thing mean the same to the new?"""
    had, has = old.get("takes", []), new.get("takes", [])
    return (new["is"] == old["is"]
            and all(p in has for p in had)
            and by_position(has)[:len(by_position(had))] == by_position(had)
            and all(p in had or p[2] != "required" or p[1].startswith("VAR")
                    for p in has))


def main():
    today = {r["name"]: r for r in describe("proofgate", proofgate)}
    if len(sys.argv) == 1:
        for record in today.values():
            print(json.dumps(record, separators=(",", ":")))
        return
    with open(sys.argv[1], encoding="utf-8") as lines:
        for old in map(json.loads, lines):
            if old["name"] not in today:
                print(old["name"], "is gone")
            elif not serves(today[old["name"]], old):
                print(old["name"], "has changed")


main()
