"""Reads Prolog text into clauses. Whatever lies outside the subset is refused, with file and line."""

# ruff: noqa: SIM905  (word lists read best as text)

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from consolidate.rewrite.prolog.solver import BUILT_IN
from consolidate.rewrite.prolog.terms import CONS, INFIX, MAX_DEPTH, MAX_INTEGER, RuleError, predicate
from consolidate.text.patterns import lazy

if TYPE_CHECKING:
    from consolidate.rewrite.prolog.terms import Clause, Term

_DECLARATIONS = ("dynamic", "discontiguous", "multifile")
_PREFIX = {":-": (1200, 1199), "\\+": (900, 900), "-": (200, 200)} | dict.fromkeys(
    _DECLARATIONS, (1150, 1149)
)
"""An operator's priority, and the highest that its operand may have."""

# Other Prologs refuse a file that defines one of these.
_RESERVED = frozenset(
    "atom/1 atomic/1 call/1 catch/3 clause/2 close/1 compare/3 compound/1 findall/3 float/1 ground/1 halt/0 "
    "integer/1 length/2 nl/0 number/1 once/1 open/3 read/1 repeat/0 sort/2 throw/1 var/1 write/1".split()
)
_TOKEN = lazy(
    r"""(?P<space>\s+|%[^\n]*|/\*.*?\*/)
      | (?P<end>\.(?=\s|%|\Z))
      | (?P<number>[0-9]+(?:\.[0-9]+)?)
      | (?P<word>\w+)
      | (?P<quoted>'(?:[^'\\\n]|''|\\x[0-9a-fA-F]+\\|\\.)*+')
      | (?P<mark>[()\[\],|])
      | (?P<symbol>(?!/\*)[-+*/\\^<>=~:.?@\#&$]+|;)
      | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = lazy(r"''|\\x([0-9a-fA-F]+)\\|\\(.)", re.DOTALL)
_ESCAPED = {"\\": "\\", "'": "'", '"': '"', "`": "`", "n": "\n", "t": "\t", "r": "\r", "\n": ""}
_HINTS = {
    "'": "a quote is not closed on its line; write an apostrophe inside text as \\'",
    "/": "a /* comment is never closed",
    "!": "the cut is not supported; use \\+ to exclude a case",
    **dict.fromkeys('"`‘’“”', "text goes in plain single quotes, 'like this'"),
}


class Source(NamedTuple):
    clauses: list[Clause]
    dynamic: set[str]
    """Predicates that may be called although they have no clause."""


class _Token(NamedTuple):
    kind: str
    text: str
    line: int
    opens: bool = False
    """Whether a bracket follows at once, which makes a name a functor."""


def read(text: str, file: str) -> Source:
    """Read a whole file. Raises `RuleError` at the first fault."""
    parser = _Parser(text, file)
    source = Source([], set())
    while parser.next.kind != "eof":
        origin = f"{file}:{parser.next.line}"
        term, variables = parser.sentence()
        if predicate(term) == ":-/1":
            source.dynamic.update(_declared(term[1], origin))
            continue
        head, body = term[1:] if predicate(term) == ":-/2" else (term, "true")
        for goal in (head, *goals(body)):
            if type(goal) not in (str, tuple) or predicate(goal) == f"{CONS}/2":
                raise RuleError(f"{origin}: a head or goal must start with a lower-case name")
        if (name := predicate(head)) in BUILT_IN or name in _RESERVED:
            raise RuleError(f"{origin}: {name} is built into Prolog and cannot be defined")
        source.clauses.append((head, body, variables, origin))
    return source


def goals(body: Term, *, negated: bool = True) -> Iterator[Term]:
    """Yield every goal that a body can call, with or without the negated ones."""
    if type(body) is tuple and predicate(body) in (",/2", ";/2", "\\+/1"):
        for part in body[1:] if negated or body[0] != "\\+" else ():
            yield from goals(part, negated=negated)
    else:
        yield body


def _declared(directive: Term, origin: str) -> list[str]:
    if type(directive) is not tuple or len(directive) != 2 or directive[0] not in _DECLARATIONS:
        raise RuleError(f"{origin}: the only directives are {', '.join(_DECLARATIONS)}")
    names = []
    for item in goals(directive[1]):
        if predicate(item) != "//2" or type(item[1]) is not str or type(item[2]) is not int:
            raise RuleError(f"{origin}: {directive[0]} takes name/arity, such as owns/2")
        names.append(f"{item[1]}/{item[2]}")
    return names if directive[0] == "dynamic" else []


def _depth(term: Term) -> int:
    level, depth = [term], 0
    while level := [part for item in level if type(item) is tuple for part in item[1:]]:
        depth += 1
    return depth


class _Parser:
    def __init__(self, text: str, file: str) -> None:
        self._file = file
        self._tokens = self._scan(text)
        self._variables: dict[str, int] = {}
        self.next = next(self._tokens)

    def sentence(self) -> tuple[Term, int]:
        self._variables = {}
        line = self.next.line
        term = self._term(1200, 0)
        if _depth(term) > MAX_DEPTH:
            raise self._too_deep(line)
        if self.next.kind != "end":
            raise self._unexpected("an operator or the full stop that ends a clause")
        self._take()
        return term, len(self._variables)

    def _scan(self, text: str) -> Iterator[_Token]:
        line = last = 1
        for match in _TOKEN.finditer(text):
            kind, found = str(match.lastgroup), match[0]
            if kind == "quoted" and text[match.end() : match.end() + 1].isalpha():
                kind, found = "other", "'"
            if kind == "other":
                raise self._error(line, _HINTS.get(found, f"{found!r} has no meaning here"))
            if kind != "space":
                last = line
                yield _Token(kind, found, line, text.startswith("(", match.end()))
            line += found.count("\n")
        while True:
            yield _Token("eof", "", last)

    def _take(self) -> _Token:
        token, self.next = self.next, next(self._tokens)
        return token

    def _accept(self, mark: str) -> bool:
        found = self.next.text == mark
        if found:
            self._take()
        return found

    def _expect(self, mark: str) -> None:
        if not self._accept(mark):
            raise self._unexpected(repr(mark))

    def _term(self, limit: int, depth: int) -> Term:
        if depth > MAX_DEPTH:
            raise self._too_deep(self.next.line)
        left, priority = self._operand(limit, depth)
        while self.next.text in INFIX:
            level, shape = INFIX[self.next.text]
            if level > limit or priority > (level if shape == "yfx" else level - 1):
                break
            name = self._take().text
            left, priority = (
                (name, left, self._term(level if shape == "xfy" else level - 1, depth + 1)),
                level,
            )
        return left

    def _operand(self, limit: int, depth: int) -> tuple[Term, int]:
        if self._accept("("):
            term = self._term(1200, depth + 1)
            self._expect(")")
            return term, 0
        if self._accept("["):
            return self._list(depth), 0
        if self.next.kind in ("mark", "end", "eof"):
            raise self._unexpected("a term")
        token = self._take()
        if token.kind == "number":
            return self._integer(token), 0
        if token.kind == "word" and (token.text[0] == "_" or token.text[0].isupper()):
            name = token.text if token.text != "_" else str(len(self._variables))
            return [self._variables.setdefault(name, len(self._variables))], 0
        name = self._unquote(token) if token.kind == "quoted" else token.text
        if token.opens:
            self._take()
            arguments = self._arguments(depth)
            self._expect(")")
            return (name, *arguments), 0
        if token.text == "-" and self.next.kind == "number":
            return -self._integer(self._take()), 0
        if token.text in _PREFIX and self.next.kind != "end" and self.next.text not in (")", "]", ",", "|"):
            priority, operand = _PREFIX[name]
            if priority > limit:
                raise self._error(token.line, f"put brackets around {name} and what follows it")
            return (name, self._term(operand, depth + 1)), priority
        return name, 0

    def _arguments(self, depth: int) -> list[Term]:
        items = [self._term(999, depth + 1)]
        while self._accept(","):
            items.append(self._term(999, depth + 1))
        return items

    def _list(self, depth: int) -> Term:
        if self._accept("]"):
            return None
        items = self._arguments(depth)
        tail = self._term(999, depth + 1) if self._accept("|") else None
        self._expect("]")
        for item in reversed(items):
            tail = (CONS, item, tail)
        return tail

    def _integer(self, token: _Token) -> int:
        if "." in token.text or len(token.text) > 19 or int(token.text) > MAX_INTEGER:
            raise self._error(token.line, "numbers are whole and fit in 64 bits; put other values in quotes")
        return int(token.text)

    def _unquote(self, token: _Token) -> str:
        def character(match: re.Match[str]) -> str:
            if match[0] == "''":
                return "'"
            if match[1] and (code := int(match[1], 16)) <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
                return chr(code)
            if match[2] in _ESCAPED:
                return _ESCAPED[match[2]]
            raise self._error(token.line, f"{match[0]} is not an escape; write a backslash as \\\\")

        return _ESCAPE.sub(character, token.text[1:-1])

    def _unexpected(self, wanted: str) -> RuleError:
        if self.next.text == "->":
            return self._error(
                self.next.line, "if-then-else is not supported; write one clause for each case"
            )
        found = repr(self.next.text[:30]) if self.next.text else "the end of the file"
        return self._error(self.next.line, f"expected {wanted}, but found {found}")

    def _too_deep(self, line: int) -> RuleError:
        return self._error(
            line, f"a clause nests more than {MAX_DEPTH} levels, list items included; split it"
        )

    def _error(self, line: int, message: str) -> RuleError:
        return RuleError(f"{self._file}:{line}: {message}")
