"""Which groups are asked about, only listed, or held back. Few questions matter as much as right ones."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from consolidate.mining.linkage import RESTATES, Group
from consolidate.mining.ranking import ROUTINE, Wordings, shared_stems
from consolidate.records.moments import Moment
from consolidate.text.stems import GENERIC, content_stems, is_content, subject_stems, words

LEAST_CHANCE, LIKELY_CHANCE = 0.15, 0.7

_SURE, _PROBABLE, _LIKELY, _POSSIBLE = 0.7, 0.6, 0.3, 0.26
_FAINT = 0.15
_CLOSE, _SAME_WORDS = 0.45, 0.5
_ROUTINE_CHANCE = 0.5
_TWINS, _RELATED, _SAME_TURNS, _KEYED = 0.28, 0.18, 0.3, 0.2


def is_likely(wordings: Wordings, group: Group) -> bool:
    return bool(group.signals) and (group.chance >= LIKELY_CHANCE or _is_plain(wordings, group))


def doubt_about(wordings: Wordings, group: Group) -> str | None:
    """Return the id of the assist that holds the group back, if any does."""
    members, texts = wordings.members(group.rows), [wordings.texts[row] for row in group.rows]
    if any(map(_faces_only_the_gate, members)):
        return None
    confidence = fmean(moment.confidence for moment in members)
    possible = confidence >= (_LIKELY if group.signals["cohesion"] >= _CLOSE else _PROBABLE)
    least = _ROUTINE_CHANCE if group.signals["routine"] == 1 else LEAST_CHANCE
    doubts = {
        "long-shot": confidence < _FAINT or (group.chance < least and not possible),
        "catchphrase": confidence < _POSSIBLE and len(texts) == 1,
        "no-subject": not _share_a_subject(texts),
        "template": confidence < _SURE and _is_template(texts),
    }
    return next((assist for assist, holds in doubts.items() if holds and wordings.miner.uses(assist)), None)


def is_twin(wordings: Wordings, group: Group, better: Group) -> bool:
    """Tell whether a group would only ask again what a better one asks. The less likely it is, the less that takes."""
    members = wordings.members(group.rows)
    nearness = wordings.nearness(group.rows, better.rows)
    if nearness < 0 or not wordings.miner.uses("twins") or any(map(_faces_only_the_gate, members)):
        return False
    ours, theirs = (shared_stems([wordings.texts[row] for row in each.rows]) for each in (group, better))
    keys = ours & theirs - ROUTINE - GENERIC
    keyed = bool(keys)
    if _is_plain(wordings, group):
        # Two words that outlast every rewording are the rule. In one fixed sentence they may be its topic.
        reworded = len(group.rows) > 2 or ours <= theirs or theirs <= ours
        return keyed and nearness >= (_RELATED if reworded and len(keys) > 1 else RESTATES)
    if group.chance >= LIKELY_CHANCE:
        return nearness + _KEYED * keyed >= _TWINS
    turns = {moment.turn_key for moment in wordings.members(better.rows)}
    beside = fmean(moment.turn_key in turns for moment in members)
    return nearness + _KEYED * keyed + _SAME_TURNS * beside >= _RELATED


def _is_plain(wordings: Wordings, group: Group) -> bool:
    """Tell whether it is stated as a rule, in much the same words each time."""
    members = wordings.members(group.rows)
    stated = fmean(moment.confidence for moment in members) >= _PROBABLE
    return (stated and group.signals["cohesion"] >= _SAME_WORDS) or any(map(_faces_only_the_gate, members))


def _faces_only_the_gate(moment: Moment) -> bool:
    return moment.turn_key is None or moment.outright


def _share_a_subject(texts: Sequence[str]) -> bool:
    """Tell "always write tests" and "always write docs", which share only their frame, from one rule."""
    counts = Counter(stem for text in texts for stem in subject_stems(text))
    return max(counts.values(), default=0) >= min(2, len(texts))


def _is_template(texts: Sequence[str]) -> bool:
    """Tell whether the wordings are one sentence with other things filled in, as one-off requests are."""
    frames = Counter(tuple("_" if is_content(word) else word for word in words(text)) for text in texts)
    filled = len(set(map(content_stems, texts)))
    return filled >= 3 and max(frames.values()) >= max(3, 0.75 * len(texts))
