"""Telling whether two similar notes say the same, disagree, or speak of different things.

An embedding cannot: "the timeout is 30 seconds" is as near to "the timeout is 60 seconds" as to itself.
"""

from difflib import SequenceMatcher
from enum import Enum, auto

from consolidate.memory.upkeep import vocabulary
from consolidate.memory.upkeep.statements import Statement, stem
from consolidate.text.vocabulary import OPPOSITES, RIVALS, Choices

MIN_OVERLAP = 0.5
_MAX_ALIGNED = 400
_SUBJECTS = Choices(stem, vocabulary.SUBJECTS)
_VALUES = Choices(stem, RIVALS, OPPOSITES, vocabulary.VALUES)
_PARTICLES = Choices(str, vocabulary.PARTICLES)
_REVERSALS = frozenset(map(stem, vocabulary.REVERSALS))


class Likeness(Enum):
    COMPATIBLE = auto()
    """Nothing tells them apart, so their cohesion decides."""
    CONFLICT = auto()
    DISTINCT = auto()


def compare(a: Statement, b: Statement) -> Likeness:
    shared = a.stems & b.stems
    if len(shared) < MIN_OVERLAP * min(len(a.stems), len(b.stems)):
        return Likeness.DISTINCT
    only_a, only_b = a.stems - shared, b.stems - shared
    if _SUBJECTS.clashing(only_a, only_b):
        return Likeness.DISTINCT
    opposed = (
        _VALUES.clashing(only_a, only_b)
        | _PARTICLES.clashing(set(a.words) - set(b.words), set(b.words) - set(a.words))
        | _prefixed(only_a, only_b)
        | ((only_a | only_b) & _REVERSALS)
    )
    only_a, only_b = only_a - opposed, only_b - opposed
    replaced = _replacements(a, b, only_a, only_b) if only_a and only_b else []
    if replaced == [True] and len(shared) >= len(only_a | only_b) - 1:
        return Likeness.CONFLICT
    if replaced or (only_a & a.names and only_b & b.names):
        return Likeness.DISTINCT
    if opposed or _numbers_differ(a, b) or _negation_differs(a, b) or _roles_swapped(a, b):
        return Likeness.CONFLICT if len(shared) >= len(only_a | only_b) else Likeness.DISTINCT
    # A name at the start of a sentence looks like any word, so a name on one side is enough.
    if only_a and only_b and (only_a & a.names or only_b & b.names):
        return Likeness.DISTINCT
    # A filler word matters if it is the only difference: "the us site", "the eu site".
    if (only_a or only_b) and len(a.words) == len(b.words) and sum(map(str.__ne__, a.words, b.words)) == 1:
        return Likeness.DISTINCT
    return Likeness.COMPATIBLE


def share_a_subject(a: Statement, b: Statement) -> bool:
    """Two notes that only end alike, as in "X is deprecated" and "Y is deprecated", are not related."""
    shared = a.stems & b.stems
    return any(
        one.subject and (one.subject[0] in shared or (len(shared) > 2 and one.subject[-1] in shared))
        for one in (a, b)
    )


def _prefixed(only_a: frozenset[str], only_b: frozenset[str]) -> set[str]:
    """Find opposites such as "signed" and "unsigned"."""
    pairs = [(word, prefix + word) for word in only_a | only_b for prefix in vocabulary.NEGATING_PREFIXES]
    return {word for pair in pairs if only_a & set(pair) and only_b & set(pair) for word in pair}


def _numbers_differ(a: Statement, b: Statement) -> bool:
    """A number that only one of them gives is a detail. Two that stand against each other are a difference."""
    ours, theirs = set(a.numbers), set(b.numbers)
    if ours == theirs:
        return a.numbers != b.numbers and a.sequence == b.sequence
    return bool(ours - theirs and theirs - ours) or len(a.numbers) == len(b.numbers)


def _negation_differs(a: Statement, b: Statement) -> bool:
    return any(
        (one.denied - one.affirmed) & (other.affirmed - other.denied) for one, other in ((a, b), (b, a))
    )


def _roles_swapped(a: Statement, b: Statement) -> bool:
    """As in "billing calls orders" and "orders calls billing"."""
    if len(a.sequence) != len(b.sequence):
        return False
    moved = [at for at, word in enumerate(a.sequence) if word != b.sequence[at]]
    if len(moved) != 2:
        return False
    first, last = moved
    between = set(a.sequence[first + 1 : last]) - {"="}
    swapped = (a.sequence[first], a.sequence[last]) == (b.sequence[last], b.sequence[first])
    return swapped and (bool(between) or {a.sequence[first], a.sequence[last]} <= a.names)


def _replacements(a: Statement, b: Statement, only_a: frozenset[str], only_b: frozenset[str]) -> list[bool]:
    """Find where one sentence is the other with words replaced, and tell of each place whether it is a value.

    A rewording reorders the words. The same sentence with one word swapped states another fact.
    """
    ours, theirs = a.sequence, b.sequence
    if max(len(ours), len(theirs)) > _MAX_ALIGNED:
        return [False]
    steps = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    kept = {word for step, start, end, _, _ in steps if step == "equal" for word in ours[start:end]}
    if not kept >= a.stems & b.stems:
        return []
    return [
        start > 0 and (ours[start - 1] == "=" or (start + 1, their_start + 1) == (len(ours), len(theirs)))
        for step, start, end, their_start, their_end in steps
        if step == "replace" and only_a & set(ours[start:end]) and only_b & set(theirs[their_start:their_end])
    ]
