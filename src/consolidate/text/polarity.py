"""Telling a rule from its opposite, which embeddings cannot: "always mock" is very close to "never mock"."""

import re
from functools import lru_cache
from typing import NamedTuple

from consolidate.text.gloss import gloss
from consolidate.text.negation import Reader
from consolidate.text.patterns import lazy
from consolidate.text.stems import GENERIC, is_content, name_tools, specific
from consolidate.text.vocabulary import OPPOSITES, RIVALS, Choices
from consolidate.text.words import stem

# What these forms rule out is plain in a correction, but not in a task or a note.
_REWRITES = {
    # A complaint about what the agent did rules that out.
    r"^why (?:did|are|do) you(?! not| forget)": "not ",
    r"^you (?!need|miss|skip|omit|fail|ignor|neglect)(?=\w+ed\b)": "not ",
    r"\b(?:switch|move|migrate)\w* from (.+?) to\b": r"not \1,",
    r"^(?:no|never|don['’]?t|do not) (.+?) outside\b": r"\1",
    r"\breplace (.+?) with\b": r"not \1,",
    r"\b((?:prefer|favou?r|choose|pick)\b.+?) (?:over|to)\b": r"\1, not",
    # The number of a ticket is not a choice, as that of a limit or a version is.
    r"(?:#|\b(?:prs?|issues?|tickets?|tasks?|phase|step|item|on)[ -])\d+\b(?!\.\d)|\b\d{4,}\b": "",
    # An exception or a reason is no part of the rule.
    r"\b(?:unless|until|except|because|since)\b.*": "",
}
_COMPILED_REWRITES = [(lazy(pattern), replacement) for pattern, replacement in _REWRITES.items()]
_REMOVES = lazy(r"\b(?:remov|delet|strip|clean|prun|get rid)", re.IGNORECASE)
_REMOVAL = lazy(r"^((?:\S+ |do not )?)(?:remove|delete|strip)\b(?!.* without)")
_READER = Reader(refusals="drop stop quit")
_RIVALS = Choices(stem, RIVALS)
_CHOICES = Choices(
    stem,
    RIVALS,
    OPPOSITES,
    """merge rebase squash, mock/stub/fake real, main/master feature/branch, local utc,
    client/frontend server/backend, draft ready, named default""",
)


class _Polarity(NamedTuple):
    wanted: frozenset[str]
    banned: frozenset[str]
    options: frozenset[str]
    """The wanted words that have an alternative, as every number has."""


@lru_cache(maxsize=20_000)
def _polarity(text: str, *, removal_bans: bool) -> _Polarity:
    """Sort a clause's content words into what it asks for and what it rules out."""
    english, unknown = gloss(text)
    plain = name_tools(f"{english} {unknown}".lower()[:600].strip(" .!"))
    for pattern, replacement in _COMPILED_REWRITES:
        plain = pattern.sub(replacement, plain)
    if removal_bans:
        plain = _REMOVAL.sub(r"\1skip", plain)
    wanted, refused = _READER.sides(plain, lambda word: stem(word) if is_content(word) else "")
    # In "use tabs for code, not spaces for code", the code is not what is ruled out.
    banned = frozenset().union(*refused) - wanted
    options = frozenset(word for word in wanted if word in _CHOICES.places or word[0].isdigit())
    return _Polarity(frozenset(wanted), banned, options)


def opposed(one: str, other: str) -> bool:
    """Tell whether two clauses are about the same thing and cannot both be followed."""
    # "Remove X" rules X out, but beside another wording of removing it is simply what both speak of.
    removal_bans = not (_removes(one) and _removes(other))
    a, b = _polarity(one, removal_bans=removal_bans), _polarity(other, removal_bans=removal_bans)
    return (
        (not a.banned.isdisjoint(b.wanted) and _forbids(a, b))
        or (not b.banned.isdisjoint(a.wanted) and _forbids(b, a))
        or (bool(a.options and b.options) and _chooses_otherwise(a, b))
    )


@lru_cache(maxsize=20_000)
def _removes(text: str) -> bool:
    return bool(_REMOVES.search(text))


def _forbids(a: _Polarity, b: _Polarity) -> bool:
    banned, asked = specific(a.banned), specific(b.wanted)
    clash = banned & asked
    if not clash or banned & b.banned:
        return False
    if a.wanted & b.banned:
        return True
    context = a.wanted & asked
    return 3 * len(clash) >= 2 * len(banned) and 2 * len(clash | context) >= len(asked)


def _chooses_otherwise(a: _Polarity, b: _Polarity) -> bool:
    ours, theirs = a.options - b.options, b.options - a.options
    numbers = {word for word in ours | theirs if word[0].isdigit()}
    chosen = _CHOICES.clashing(ours, theirs) | (numbers if numbers & ours and numbers & theirs else set())
    # "Pytest for the API" and "unittest for scripts" choose differently, but for different things.
    apart = (a.wanted ^ b.wanted) - chosen - GENERIC
    one_sided = (apart <= a.wanted or apart <= b.wanted) and bool(_RIVALS.clashing(ours, theirs))
    return bool(chosen) and (len(apart) <= len(a.wanted & b.wanted) or one_sided)


def gist(text: str) -> str:
    """Reduce a clause to what it asks for and what it rules out, so that close wordings are equal."""
    wanted, banned, _ = _polarity(text, removal_bans=True)
    sides = [" ".join(sorted(specific(side))) for side in (wanted, banned)]
    return " / ".join(sides) if any(sides) else text.casefold()
