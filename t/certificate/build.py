#!/usr/bin/python3
"""Print the certificate for some declarations, honest or not.

Each argument is a call of one of the declaration functions below.  A term is
a constant's name, a bound variable's index, a tuple for an application, or a
call of one of the term functions.
"""

import sys


class Term(int):
    """The index of a term that has been written."""


records = []
counts = {"name": 1, "level": 1, "term": 0}


def emit(table, tag, *fields):
    records.append(" ".join(map(str, (tag, *fields))))
    if table is None:
        return None
    counts[table] += 1
    return counts[table] - 1


def name(text):
    index = 0
    for part in text.split("."):
        index = emit("name", ".", index, len(part), *map(ord, part))
    return index


class Level(int):
    """The index of a level that has been written."""


def doubled(times):
    """Zero, as the max of itself and itself so many times over."""
    u = 0
    for _ in range(times):
        u = emit("level", "m", u, u)
    return Level(u)


def level(u):
    if isinstance(u, Level):
        return u
    if isinstance(u, str):
        return emit("level", "u", name(u))
    return u and emit("level", "+", level(u - 1))


def node(tag, *fields):
    return Term(emit("term", tag, *fields))


def term(t):
    if isinstance(t, Term):
        return t
    if isinstance(t, int):
        return node("v", t)
    if isinstance(t, str):
        return const(t)
    return term(t[0]) if len(t) == 1 else node("a", term(t[:-1]), term(t[-1]))


def const(text, *levels):
    return node("c", name(text), len(levels), *map(level, levels))


def sort(u):
    return node("s", level(u))


def fun(domain, body):
    return node("f", term(domain), term(body))


def pi(domain, body):
    return node("p", term(domain), term(body))


def let(kind, value, body):
    return node("l", term(kind), term(value), term(body), 0)


def nat(n):
    return node("n", n)


def proj(structure, index, value):
    return node("j", name(structure), index, term(value))


def rfl(kind, value):
    return term((const("Eq.refl", 1), kind, value))


def eq(kind, a, b):
    return term((const("Eq", 1), kind, a, b))


def signature(text, kind, levels):
    return (name(text), len(levels), *map(name, levels), term(kind))


def theorem(text, kind, value, levels=()):
    emit(None, "T", *signature(text, kind, levels), term(value))


def definition(text, kind, value, unsafe=0):
    emit(None, "D", *signature(text, kind, ()), term(value), 1, unsafe)


def axiom(text, kind):
    emit(None, "A", *signature(text, kind, ()), 0)


def inductive(text, kind, params=0, nested=0, **constructors):
    fields = []
    for short, ctor in constructors.items():
        fields += [name(f"{text}.{short}"), term(ctor)]
    emit(None, "I", 0, params, nested, 1, name(text), term(kind),
         len(constructors), *fields, 0)


if __name__ == "__main__":
    for declaration in sys.argv[1:]:
        eval(declaration)
    print("".join(records) + "E", end="")
