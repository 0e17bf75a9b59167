"""Terms, held in built-in types so that `marshal` can store them and nothing needs importing.

| Prolog        | Python                                                                     |
|---------------|----------------------------------------------------------------------------|
| atom, integer | `str`, `int`                                                               |
| `f(a, b)`     | `("f", "a", "b")`                                                          |
| `[]`, `[H|T]` | `None`, `("[|]", H, T)`                                                    |
| variable      | in a clause `[number]`; in the solver `[]` while free, `[value]` once bound |
"""

from __future__ import annotations

from consolidate.errors import ConsolidateError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    Term: TypeAlias = Any
    Clause: TypeAlias = tuple[Term, Term, int, str]
    """Head, body, number of variables, and origin as `file:line`."""

CONS = "[|]"
MAX_DEPTH = 200
"""How far a term may nest. Each list item and each goal of a body is one level."""
MAX_INTEGER = 2**63 - 1

INFIX = {
    ":-": (1200, "xfx"),
    ";": (1100, "xfy"),
    ",": (1000, "xfy"),
    **dict.fromkeys(("=", "\\=", "==", "\\==", "<", ">", "=<", ">=", "=:=", "=\\=", "is"), (700, "xfx")),
    **dict.fromkeys(("+", "-"), (500, "yfx")),
    **dict.fromkeys(("*", "/", "//", "mod"), (400, "yfx")),
}
_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\t": "\\t"}


class RuleError(ConsolidateError):
    """A rule file is not valid, or a rule could not be evaluated."""


def predicate(goal: Term) -> str:
    """Return `name/arity` for a goal or a head."""
    return f"{goal[0]}/{len(goal) - 1}" if type(goal) is tuple else f"{goal}/0"


def quote(text: str) -> str:
    """Quote any text as one atom, so that it can never be read as code."""
    if text.isascii() and text.isidentifier() and text[0].islower():
        return text
    return "'" + "".join(map(_escape, text)) + "'"


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if "\ud800" <= character <= "\udfff":  # half a pair is no character, and no Prolog reads it
        return "\ufffd"
    return character if character.isprintable() else f"\\x{ord(character):x}\\"


def format_term(term: Term) -> str:
    """Write a term that holds no bound variable as Prolog text."""
    if term is None:
        return "[]"
    if type(term) is str:
        return quote(term)
    if type(term) is int:
        return str(term)
    if type(term) is list:
        return f"V{term[0] + 1}" if term else "_"
    name, *arguments = term
    if name == CONS and len(arguments) == 2:
        items = []
        while type(term) is tuple and len(term) == 3 and term[0] == CONS:
            items.append(format_term(term[1]))
            term = term[2]
        return "[" + ", ".join(items) + ("]" if term is None else f"|{format_term(term)}]")
    if name == "," and len(arguments) == 2:
        return f"({format_term(arguments[0])}, {format_term(arguments[1])})"
    if name in INFIX and len(arguments) == 2:
        return f"({format_term(arguments[0])} {name} {format_term(arguments[1])})"
    shown = name if name == "\\+" else quote(name)
    return f"{shown}({', '.join(map(format_term, arguments))})"


def format_clause(clause: Clause) -> str:
    head, body, _, _ = clause
    conditions = []
    while predicate(body) == ",/2":
        conditions.append(format_term(body[1]))
        body = body[2]
    conditions.append(format_term(body))
    return format_term(head) + ("." if conditions == ["true"] else f" :- {', '.join(conditions)}.")
