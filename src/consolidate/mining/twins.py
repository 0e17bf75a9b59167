"""Telling that two questions are one, by their words alone."""

from collections.abc import Iterable
from functools import lru_cache

from consolidate.records.candidates import Candidate
from consolidate.text.gloss import in_english
from consolidate.text.polarity import opposed
from consolidate.text.stems import subject_stems

_SAME = 0.75


def twins_of(candidate: Candidate, wording: str, others: Iterable[Candidate]) -> list[Candidate]:
    """Return the open candidates that a yes to this one, in this wording, answers too."""
    ours = [subject(candidate.headline), subject(wording)]
    return [
        other
        for other in others
        if other.id not in (candidate.id, *candidate.standing.opposites)
        and any(_is_reworded(each, subject(other.headline)) for each in ours)
        and not opposed(wording, other.headline)
    ]


def _is_reworded(one: frozenset[str], other: frozenset[str]) -> bool:
    """If each has a word that the other lacks, that word may be the one that matters."""
    return (one <= other or other <= one) and overlap(one, other) >= _SAME


@lru_cache(maxsize=10_000)
def subject(text: str) -> frozenset[str]:
    return subject_stems(in_english(text))


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def same_subject(one: str, other: str) -> bool:
    """Tell "run the linter first" from "run the migrations first", which embeddings put close together."""
    ours, theirs = subject(one), subject(other)
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))
