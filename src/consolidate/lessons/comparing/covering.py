"""Whether one line's words say all that another's do, and what the same words can hide."""

from consolidate.lessons.comparing.alignment import Alignment, Side
from consolidate.text.patterns import lazy
from consolidate.text.stems import content_stems

MOSTLY, COVERS = 0.5, 0.8
SHORT_LINE = 8
"""In words that carry meaning."""
_LIMITS = lazy(r"\b(?:before|after|when|whenever|while|until|if|unless|except|only|first|for|in|on|under)\b")
_DIRECTION = lazy(r" (?:into|onto|from|before|after|over|than|instead of) ")


def covers(one: Side, other: Side) -> bool:
    full, part = one.whole, other.whole
    agrees = part.denied.isdisjoint(full.wanted) and part.wanted.isdisjoint(full.denied)
    has_all = (
        part.names <= full.names and part.numbers <= full.numbers and bool(part.denied) <= bool(full.denied)
    )
    return agrees and has_all and other.covered(part.forms, full.forms) >= COVERS


def replaces(one: Side, other: Side) -> bool:
    """Tell whether nothing is lost if the other goes. One word may be all that it adds to a list."""
    return covers(one, other) and all(other.credit(key) >= MOSTLY for key in other.whole.forms)


def narrows(pair: Alignment, one: Side, other: Side) -> bool:
    """ "Never push to main" has every word of "never push", and forbids less."""
    sentence = pair.short_part if one is pair.short else pair.long_part
    more = {key for key in sentence.forms if one.covered([key], other.whole.forms) < MOSTLY}
    if other.whole.denied and more & sentence.denied:
        return True
    ours, theirs = (set(_LIMITS.findall(side.statement.text.lower())) for side in (one, other))
    return bool(more and ours - theirs)


def is_case_of_ban(pair: Alignment) -> bool:
    """The encoder asks whether the shorter line follows from the longer. With two bans it is the other way round."""
    wide, narrow = pair.short.whole, pair.long.whole
    only_ban = not (wide.wanted or narrow.wanted)
    return only_ban and wide.denied < narrow.denied and len(narrow.forms) <= SHORT_LINE


def swaps_order(one: str, other: str) -> bool:
    first, second = (text.lower().rstrip(".").split() for text in (one, other))
    return len(first) == len(second) and {
        frozenset(pair) for pair in zip(first, second, strict=True) if pair[0] != pair[1]
    } == {frozenset(("before", "after"))}


def swaps_roles(one: Side, other: Side) -> bool:
    """ "Merge main into the branch" has the words of "merge the branch into main"."""
    for word in set(_DIRECTION.findall(one.text)).intersection(_DIRECTION.findall(other.text)):
        (left, right), (their_left, their_right) = (_only_beside(word, side) for side in (one, other))
        if left & their_right and right & their_left:
            return True
    return False


def _only_beside(word: str, side: Side) -> tuple[frozenset[str], frozenset[str]]:
    left, right = map(content_stems, side.text.split(word, 1))
    return left - right, right - left
