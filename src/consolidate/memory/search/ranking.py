"""Putting search results in order: by words, then meaning, then feedback, within three tiers."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from consolidate.records.memories import Memory, MemoryKind
from consolidate.text import terms

MIN_COSINE = 0.2
"""Below this, a memory that shares no word with the query is not a result."""
WEAK = 0.25
"""A result with less relevance is marked."""
MEANING_WEIGHT = 0.7
WORDS_EXPONENT = 3
"""Holding the whole query is strong evidence, and holding one word of it is next to none."""
EXACT_BONUS = 0.5
CORRECTION_SHARE = 0.5
"""A correction comes first, so it is shown only if it is at least this relevant beside the best result."""
CORRECTION_ENOUGH = 0.25
"""A correction with this score is always shown, so that an exact match on the document cannot hide it."""
_TIER = 10


class Hit(NamedTuple):
    memory: Memory
    score: float


def word_scores(matches: Sequence[Mapping[int, float]], size: int) -> dict[int, float]:
    """Score from 0 to 1 how much of the query each memory holds, given the BM25 scores for each term.

    Rarity is worked out here, from this project alone. FTS5 would count every project, and in a small index
    it gives no weight at all to a word that half of the memories hold.
    """
    weights = [math.log(1 + (size - len(found) + 0.5) / (max(1, len(found)) + 0.5)) for found in matches]
    total = sum(weights)
    scores: dict[int, float] = defaultdict(float)
    for found, weight in zip(matches, weights, strict=True):
        best = max(found.values(), default=1.0)
        for number, value in found.items():
            scores[number] += weight / total * (0.5 + 0.5 * value / best)
    return scores


def fused(by_words: Mapping[int, float], cosines: Mapping[int, float]) -> dict[int, float]:
    found = by_words.keys() | {number for number, cosine in cosines.items() if cosine >= MIN_COSINE}
    return {
        number: (1 - MEANING_WEIGHT) * by_words.get(number, 0.0) ** WORDS_EXPONENT
        + MEANING_WEIGHT * max(0.0, cosines.get(number, 0.0))
        for number in found
    }


def with_exact_bonus(query: str, memory: Memory, relevance: float) -> Hit:
    wanted = query.strip().strip("\"'`?")
    exact = any(terms.contains(text, wanted) for text in (memory.text, memory.key or "", *memory.entities))
    return Hit(memory, relevance + EXACT_BONUS if exact else relevance)


def feedback_shift(query: str, votes: Iterable[tuple[str, int]]) -> float:
    """Votes decide the order for the question that they were given on, and only nudge it for others."""
    asked, total = set(terms.query_terms(query)), 0.0
    for question, vote in votes:
        theirs = set(terms.query_terms(question))
        total += vote * max(0.02, (len(asked & theirs) / max(1, len(asked | theirs))) ** 2)
    return 2 * math.tanh(total)


def ranked(hits: Sequence[Hit], shifts: Mapping[int, float], limit: int) -> list[Hit]:
    """Choose by relevance and feedback, and then put corrections first and archived notes last."""
    floor = min(CORRECTION_ENOUGH, CORRECTION_SHARE * max((hit.score for hit in hits), default=0.0))
    shifted = [
        Hit(memory, score + shifts.get(memory.number, 0.0))
        for memory, score in hits
        if score >= floor or memory.kind is not MemoryKind.CORRECTION
    ]
    shifted.sort(key=lambda hit: (_tier(hit.memory) < 1, -hit.score, -hit.memory.number))
    tiered = [Hit(memory, score + _TIER * _tier(memory)) for memory, score in shifted[:limit]]
    return sorted(tiered, key=lambda hit: -hit.score)


def _tier(memory: Memory) -> int:
    return -1 if not memory.live else int(memory.kind is MemoryKind.CORRECTION)
