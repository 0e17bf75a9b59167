"""Telling a rule from its opposite, which embeddings cannot: "always mock" is very close to "never mock"."""

import re
from functools import lru_cache
from typing import NamedTuple

from consolidate.text.gloss import gloss
from consolidate.text.negation import Reader
from consolidate.text.stems import generic_stems, is_content, name_tools, stem
from consolidate.text.vocabulary import OPPOSITES, RIVALS, Choices

# What these forms rule out is plain in a correction, but not in a task or a note.
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # A complaint about what the agent did rules that out.
        (
            r"^(?:why (?:did|are|do) you(?! not| forget)|you (?!need|miss|skip|omit|fail|ignor|neglect)(?=\w+ed\b))",
            "not ",
        ),
        (r"\b(?:switch|move|migrate)\w* from (.+?) to\b", r"not \1,"),
        (r"^(?:no|never|don['’]?t|do not) (.+?) outside\b", r"\1"),
        (r"\breplace (.+?) with\b", r"not \1,"),
        (r"\b((?:prefer|favou?r|choose|pick)\b.+?) (?:over|to)\b", r"\1, not"),
        # An exception or a reason is no part of the rule.
        (r"\b(?:unless|until|except|because|since)\b.*", ""),
    )
)
_READER = Reader(refusals="remove delete strip drop disable stop quit")
_CHOICES = Choices(
    stem,
    RIVALS,
    OPPOSITES,
    """merge rebase squash, mock/stub/fake real, main/master feature/branch, local utc,
    client/frontend server/backend, draft ready, named default""",
)
_GENERIC = generic_stems()


class _Polarity(NamedTuple):
    wanted: frozenset[str]
    banned: frozenset[str]
    numbers: frozenset[str]
    options: frozenset[str]
    """The wanted words that have an alternative."""


@lru_cache(maxsize=20_000)
def _polarity(text: str) -> _Polarity:
    """Sort a clause's content words into what it asks for and what it rules out."""
    english, unknown = gloss(text)
    plain = name_tools(f"{english} {unknown}".lower()[:600].strip(" .!"))
    for pattern, replacement in _REWRITES:
        plain = pattern.sub(replacement, plain)
    wanted, refused = _READER.sides(plain, lambda word: stem(word) if is_content(word) else "")
    # In "use tabs for code, not spaces for code", the code is not what is ruled out.
    banned = frozenset().union(*refused) - wanted
    numbers = frozenset(word for word in wanted if word[0].isdigit())
    return _Polarity(frozenset(wanted), banned, numbers, frozenset(_CHOICES.among(wanted)))


def opposed(one: str, other: str) -> bool:
    """Tell whether two clauses are about the same thing and cannot both be followed."""
    a, b = _polarity(one), _polarity(other)
    return (
        (not a.banned.isdisjoint(b.wanted) and _forbids(a, b))
        or (not b.banned.isdisjoint(a.wanted) and _forbids(b, a))
        or (bool((a.options and b.options) or (a.numbers and b.numbers)) and _chooses_otherwise(a, b))
    )


def _forbids(a: _Polarity, b: _Polarity) -> bool:
    banned, asked = _specific(a.banned), _specific(b.wanted)
    clash = banned & asked
    if not clash or banned & b.banned:
        return False
    if a.wanted & b.banned:
        return True
    context = a.wanted & asked
    return 3 * len(clash) >= 2 * len(banned) and 2 * len(clash | context) >= len(asked)


def _chooses_otherwise(a: _Polarity, b: _Polarity) -> bool:
    chosen = _CHOICES.clashing(a.options - b.options, b.options - a.options)
    if a.numbers - b.numbers and b.numbers - a.numbers:
        chosen |= a.numbers ^ b.numbers
    # "Pytest for the API" and "unittest for scripts" choose differently, but for different things.
    apart = (a.wanted ^ b.wanted) - chosen - _GENERIC
    return bool(chosen) and (len(apart) <= len(a.wanted & b.wanted) or apart <= a.wanted or apart <= b.wanted)


def _specific(stems: frozenset[str]) -> frozenset[str]:
    return stems - _GENERIC or stems
