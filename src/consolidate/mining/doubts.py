"""Reasons not to ask about a group at all. Few questions matter as much as right ones."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from consolidate.mining.linkage import Group
from consolidate.mining.miner import Miner
from consolidate.records.moments import Moment
from consolidate.text.clauses import length_in_words
from consolidate.text.gloss import is_english
from consolidate.text.stems import content_stems, is_content, subject_stems, words

LEAST_CHANCE = 0.08

_SURE, _PROBABLE, _LIKELY, _POSSIBLE = 0.7, 0.55, 0.25, 0.2
_CLOSE = 0.45
_SHORT = 6


def doubt_about(members: Sequence[Moment], group: Group, miner: Miner) -> str | None:
    """Return the id of the assist that holds the group back, if any does."""
    if any(moment.turn_key is None for moment in members):
        return None  # Moments from a moment log face only the gate.
    confidence = fmean(moment.confidence for moment in members)
    texts = [miner.readable(text) for text in dict.fromkeys(moment.headline.lower() for moment in members)]
    plain = confidence >= (_LIKELY if group.signals["cohesion"] >= _CLOSE else _PROBABLE)
    doubts = {
        "long-shot": group.chance < LEAST_CHANCE and not plain,
        "catchphrase": confidence < _POSSIBLE and len(texts) == 1 and _is_short(members[0].headline),
        "no-subject": not _share_a_subject(texts),
        "template": confidence < _SURE and _is_template(texts),
    }
    return next((assist for assist, holds in doubts.items() if holds and miner.uses(assist)), None)


def _is_short(text: str) -> bool:
    # The scorer sees less of a glossed clause, so its doubt counts for less there.
    return length_in_words(text) <= (_SHORT if is_english(text) else _SHORT // 2)


def _share_a_subject(texts: Sequence[str]) -> bool:
    """Tell "always write tests" and "always write docs", which share only their frame, from one rule."""
    counts = Counter(stem for text in texts for stem in subject_stems(text))
    return max(counts.values(), default=0) >= min(2, len(texts))


def _is_template(texts: Sequence[str]) -> bool:
    """Tell whether the wordings are one sentence with other things filled in, as one-off requests are."""
    frames = Counter(tuple("_" if is_content(word) else word for word in words(text)) for text in texts)
    filled = len(set(map(content_stems, texts)))
    return filled >= 3 and max(frames.values()) >= max(3, 0.75 * len(texts))
