"""Telling that two questions are one, by their words alone."""

from collections.abc import Iterable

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
        if other.id != candidate.id
        and max(overlap(each, subject(other.headline)) for each in ours) >= _SAME
        and not opposed(wording, other.headline)
    ]


def subject(text: str) -> frozenset[str]:
    return subject_stems(in_english(text))


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / max(len(one) + len(other), 1)
