"""Which groups are asked about, only listed, or held back. Few questions matter as much as right ones."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from consolidate.mining.linkage import RESTATES, Group
from consolidate.mining.ranking import ROUTINE, Wordings
from consolidate.records.moments import Moment
from consolidate.text.stems import GENERIC, content_stems, is_content, subject_stems, words

LEAST_CHANCE, LIKELY_CHANCE = 0.15, 0.75

_SURE, _PROBABLE, _LIKELY, _POSSIBLE = 0.7, 0.6, 0.3, 0.26
_FAINT = 0.15
_CLOSE, _SAME_WORDS = 0.45, 0.5
_ROUTINE_CHANCE, _LEAST_ECHO_CHANCE = 0.5, 0.5
# How alike two groups must be, and what shared turns and a shared key word add to that.
_TWINS, _RELATED, _ECHO, _PLAIN_ECHO, _READS_ALIKE = 0.32, 0.18, 0.2, 0.35, 0.5
_SAME_TURNS, _KEYED = 0.7, 0.2


def is_likely(wordings: Wordings, group: Group) -> bool:
    if group.echo or not group.signals:
        return False
    return group.chance >= LIKELY_CHANCE or _is_plain(wordings, group)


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


class Resemblance(NamedTuple):
    twin: int | None = None
    """The place of the first leader that says the same."""
    echo: bool = False
    """It may say what a leader says, but that is too unsure to drop it."""


class Leaders:
    """The groups that are kept so far, best first, for finding the one that a further group would ask again."""

    def __init__(self, wordings: Wordings) -> None:
        self._wordings = wordings
        self.groups: list[Group] = []
        self._traits: list[tuple[frozenset[str], set[str | None]]] = []

    def add(self, group: Group) -> None:
        self.groups.append(group)
        self._traits.append((self._wordings.shared(group.rows), self._turns(group)))

    def resemblance(self, group: Group) -> Resemblance:
        """Compare it with each leader. The less likely the group is, the less it takes to be a twin."""
        wordings = self._wordings
        if not wordings.miner.uses("twins") or any(map(_faces_only_the_gate, wordings.members(group.rows))):
            return Resemblance()
        around, ours = wordings.around(group.rows).tolist(), wordings.shared(group.rows)
        plain, turns, echo = _is_plain(wordings, group), self._turns(group), False
        for place, (leader, (theirs, their_turns)) in enumerate(zip(self.groups, self._traits, strict=True)):
            if (nearness := fmean([around[row] for row in leader.rows])) < 0:
                continue
            keys = ours & theirs - ROUTINE - GENERIC
            likeness = nearness + _SAME_TURNS * len(turns & their_turns) / len(turns)
            reads_alike = bool(wordings.pairs[group.headline, leader.headline] >= _READS_ALIKE)
            if plain:
                # Two words that outlast every rewording are the rule. In one fixed sentence they may be its topic.
                reworded = len(group.rows) > 2 or ours <= theirs or theirs <= ours
                alike = bool(keys) and nearness >= (_RELATED if reworded and len(keys) > 1 else RESTATES)
                # People state several plain rules in one breath, so the same turns tell nothing here.
                near = reads_alike or nearness >= _PLAIN_ECHO
                common = ours & theirs
                echo |= near and len(group.rows) > 1 and (len(common) > 1 or not common <= ROUTINE)
            elif group.chance >= LIKELY_CHANCE:
                # An answer will hold for this twin too, so its words must show it to be one.
                # "Update the changelog" shares one word with "update the docs", but has its own subject.
                own = (ours - ROUTINE - GENERIC).difference(*(wordings.stems[row] for row in leader.rows))
                alike = nearness + _KEYED * (len(keys) > (1 if own else 0)) >= _TWINS
                echo |= reads_alike or likeness >= _TWINS
            else:
                near = reads_alike or likeness >= _ECHO
                alike = likeness >= _TWINS or (near and group.chance < _LEAST_ECHO_CHANCE)
                echo |= near
            if alike:
                return Resemblance(twin=place)
        return Resemblance(echo=echo)

    def _turns(self, group: Group) -> set[str | None]:
        return {moment.turn_key for moment in self._wordings.members(group.rows)}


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
