"""Telling a rule from its opposite, which embeddings cannot: "always mock" is very close to "never mock"."""

import re
from functools import lru_cache
from typing import NamedTuple

from consolidate.text.gloss import gloss
from consolidate.text.rivals import RIVALS
from consolidate.text.stems import generic_stems, is_content, name_tools, stem, word_set

_TOKEN = re.compile(r"[^\W_]+(?:\.\d+)*|[,;:(]|\s[-–—]+\s")
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"['’]", ""),
        # Two negations that make a demand.
        (r"\b(?:dont|do not|never|stop) (?:forget\w*|remember|skip\w*|fail|omit\w*|miss)\b", ""),
        (r"\b(?:why (?:not|dont|didnt|arent|havent)|not (?:only|just)|no matter)\b", ""),
        # A question in the negative asks for the thing: "shouldn't we squash?"
        (r"^(?:(?:shouldnt|didnt) (?:we|you|i)|dont we)\b", ""),
        # A complaint about what the agent did rules that out.
        (
            r"^(?:why (?:did|are|do) you(?! not| forget)|you (?!need|miss|skip|omit|fail|ignor)(?=\w+ed\b))",
            "not ",
        ),
        (r"\b(?:instead of|rather than|in place of|no need (?:to|for)|no longer|no more)\b", ", not "),
        (r"\b(?:stay away from|get rid of|leave out|hold off on)\b", "not"),
        (r"\b(?:switch|move|migrate)\w* from (.+?) to\b", r"not \1,"),
        (r"^(?:no|never|dont|do not) (.+?) outside\b", r"\1"),
        (r"\breplace (.+?) with\b", r"not \1,"),
        (r"\b((?:prefer|favou?r|choose|pick)\b.+?) (?:over|to)\b", r"\1, not"),
        (
            r"^(.+?) (?:is|are) (?:not (?:allowed|needed|ok|required)|forbidden|banned|unnecessary)\b",
            r"not \1",
        ),
        (r"^(.+?) (?:should|must|shall)(?: not|nt| never)\b", r"not \1"),
    )
)
_BANS = word_set("not no never dont avoid stop quit skip shouldnt mustnt cannot disable omit drop")
_REMOVES = word_set("remove delete strip")
_LIMITS = word_set("unless until except because since")
# Each line lists choices that exclude each other. A slash joins words for the same choice.
_CHOICES = f"""{RIVALS}
single double
rebase merge squash
before/first after/last/afterwards
short/brief/concise/terse long/detailed/verbose
small/atomic large/big
british/uk american
snake/snakecase camel/camelcase kebab pascal/pascalcase
absolute relative
sync/synchronous async/asynchronous
mock/stub/fake real
main/master feature/branch
local utc
client/frontend server/backend
lowercase uppercase
light dark
draft ready
public private
named default
allow/enable forbid/block
parallel sequential/serially
manually/manual automatically/automatic
include exclude
"""
_CHOICE = {
    stem(word): (line, option)
    for line, options in enumerate(_CHOICES.splitlines())
    for option, spellings in enumerate(options.split())
    for word in spellings.split("/")
}
_GENERIC = generic_stems()


class _Polarity(NamedTuple):
    wanted: frozenset[str]
    banned: frozenset[str]
    choices: frozenset[int]
    """The lines of `_CHOICES` from which it wants something."""


@lru_cache(maxsize=20_000)
def _polarity(text: str) -> _Polarity:
    """Sort a clause's content words into what it asks for and what it rules out."""
    english, unknown = gloss(text)
    plain = name_tools(f"{english} {unknown}".lower()[:600].strip(" .!"))
    for pattern, replacement in _REWRITES:
        plain = pattern.sub(replacement, plain)
    wanted: set[str] = set()
    banned: set[str] = set()
    banning = False
    tokens = _TOKEN.findall(plain)
    for index, token in enumerate(tokens):
        if not token[0].isalnum() or token == "but":
            banning = False
        elif token in _LIMITS:
            break
        elif token in _BANS and not (banning and token == "drop"):
            banning = True
        elif token == "without":
            # "Never push without testing" demands the testing. "Push without testing" rules it out.
            wanted, banned, banning = wanted | banned, set(), not banning
        elif token in _REMOVES and index <= 1 + banning and "without" not in tokens:
            banning = not banning
        elif is_content(token):
            (banned if banning else wanted).add(stem(token))
    # In "use tabs for code, not spaces for code", the code is not what is ruled out.
    return _Polarity(
        frozenset(wanted), frozenset(banned - wanted), frozenset(_choice(word)[0] for word in wanted) - {-1}
    )


def opposed(one: str, other: str) -> bool:
    """Tell whether two clauses are about the same thing and cannot both be followed."""
    a, b = _polarity(one), _polarity(other)
    return (
        (not a.banned.isdisjoint(b.wanted) and _forbids(a, b))
        or (not b.banned.isdisjoint(a.wanted) and _forbids(b, a))
        or (not a.choices.isdisjoint(b.choices) and _chooses_otherwise(a, b))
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
    chosen = {
        word for x in a.wanted - b.wanted for y in b.wanted - a.wanted if _exclusive(x, y) for word in (x, y)
    }
    # "Pytest for the API" and "unittest for scripts" choose differently, but for different things.
    apart = (a.wanted ^ b.wanted) - chosen - _GENERIC
    return bool(chosen) and (len(apart) <= len(a.wanted & b.wanted) or apart <= a.wanted or apart <= b.wanted)


def _exclusive(x: str, y: str) -> bool:
    ours, theirs = _choice(x), _choice(y)
    return ours[0] == theirs[0] != -1 and ours != theirs


def _choice(word: str) -> tuple[int, object]:
    """Return the word's line in `_CHOICES` and its option there. Numbers make up the empty first line."""
    return (0, word) if word[0].isdigit() else _CHOICE.get(word, (-1, word))


def _specific(stems: frozenset[str]) -> frozenset[str]:
    return stems - _GENERIC or stems
