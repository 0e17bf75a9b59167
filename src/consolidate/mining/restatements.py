"""Finding what restates a lesson. Each wording is judged by itself, whichever cluster it fell into."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from consolidate.mining.linkage import RESTATES
from consolidate.mining.ranking import ROUTINE
from consolidate.mining.similarity import (
    MOST_GAIN,
    Embed,
    Matrix,
    Spellings,
    centre_of,
    unit_rows,
    with_spelling,
)
from consolidate.mining.twins import same_subject, subject
from consolidate.records.moments import Match
from consolidate.text.gloss import in_english
from consolidate.text.polarity import opposed

MATCHES = 0.355

_QUOTE_DISCOUNT = 0.3
_USUAL_CONFIDENCE, _CONFIDENCE_WEIGHT = 0.3, 0.1
_ONLY_ROUTINE, _SHARED_WORD = -0.12, 0.02
_MOST_BONUS = _CONFIDENCE_WEIGHT + _SHARED_WORD
_LIKE_STRUCK = 0.6
_CHUNK = 2048
_SAMPLE = 4000


class Known(NamedTuple):
    """What is known of how the person says a lesson."""

    texts: Sequence[str]
    """Its present wording, and then any earlier ones."""
    quotes: Sequence[str] = ()
    """The evidence that the person gave it with a yes. What was only matched would lead further astray."""
    struck: Sequence[str] = ()


def restatements(
    lessons: Mapping[str, Known], wordings: Mapping[str, float], embed: Embed, threshold: float | None = None
) -> dict[str, Match]:
    """Return the lesson that each wording restates, if any. `wordings` holds the scorer's confidence in each.

    A `threshold` is a plain cosine between the embedder's vectors, as it is in clustering.
    """
    best: dict[str, Match] = {}
    for lesson, text, nearness in _near(lessons, sorted(wordings), embed, threshold):
        known = lessons[lesson]
        score = nearness if threshold else nearness + _bonus(known, text, wordings[text])
        least = best[text].score if text in best else threshold or MATCHES
        if score >= least and not opposed(text, known.texts[0]):
            about = any(same_subject(text, each) for each in (*known.texts, *known.quotes))
            close = nearness >= RESTATES and not subject(text).isdisjoint(subject(known.texts[0]))
            best[text] = Match(lesson, score, sure=about or close or bool(threshold))
    return best


def _near(
    lessons: Mapping[str, Known], wordings: Sequence[str], embed: Embed, threshold: float | None
) -> Iterator[tuple[str, str, float]]:
    """Yield each lesson and wording that may be near enough, by the measure that clusters, in linear time."""
    sample = [*wordings[:: len(wordings) // _SAMPLE + 1], *(known.texts[0] for known in lessons.values())]
    centre = 0 if threshold else centre_of(unit_rows(embed(sample).copy()))
    spellings = Spellings(list(map(in_english, sample)))
    least = threshold or MATCHES - _MOST_BONUS

    def unit(texts: Sequence[str]) -> Matrix:
        return unit_rows(unit_rows(embed(texts).copy()) - centre)

    own = {key: [*known.texts, *known.quotes, *known.struck] for key, known in lessons.items()}
    vectors = {key: unit(texts) for key, texts in own.items()}
    for first in range(0, len(wordings), _CHUNK):
        chunk = wordings[first : first + _CHUNK]
        theirs = unit(chunk)
        for key, known in lessons.items():
            pairs = vectors[key] @ theirs.T
            # Spelling is the dearer measure, and seldom adds all that it may.
            close = np.flatnonzero(_nearness(known, pairs) + MOST_GAIN / 2 >= least)
            pairs, texts = pairs[:, close], [chunk[column] for column in close.tolist()]
            if texts and not threshold:
                alike = spellings.cosines(list(map(in_english, own[key])), list(map(in_english, texts)))
                pairs = with_spelling(pairs, alike)
            nearness = _nearness(known, pairs)
            if known.struck:
                nearness[pairs[-len(known.struck) :].max(axis=0) >= np.maximum(nearness, _LIKE_STRUCK)] = -1
            yield from (
                (key, texts[at], float(nearness[at])) for at in np.flatnonzero(nearness >= least).tolist()
            )


def _nearness(known: Known, pairs: Matrix) -> Matrix:
    """A quote may be beside the point, so one alone counts for less than the lesson's text or all of them together."""
    stated, said = pairs[: len(known.texts)].max(axis=0), pairs[: len(known.texts) + len(known.quotes)]
    together = (stated + said.mean(axis=0)) / 2 if known.quotes else stated
    return np.asarray(np.maximum(together, said.max(axis=0) - _QUOTE_DISCOUNT))


def _bonus(known: Known, text: str, confidence: float) -> float:
    """A plain "commit this" is near to every rule about commits, and restates none."""
    about = subject(text) - ROUTINE
    by_words = _ONLY_ROUTINE if not about else _SHARED_WORD * bool(about & subject(known.texts[0]))
    return by_words + _CONFIDENCE_WEIGHT * (confidence - _USUAL_CONFIDENCE)
