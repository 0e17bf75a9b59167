"""Average linkage within one block of wordings.

No one threshold suits both a rule typed in the same words and one hinted at in many. So the tree is cut
at several heights, every group that appears is rated, and the best groups that do not overlap are kept.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from consolidate.mining import dendrogram
from consolidate.mining.miner import Miner
from consolidate.mining.ranking import chance, signals
from consolidate.mining.similarity import OPPOSED, Matrix
from consolidate.records.candidates import count_sessions
from consolidate.records.lessons import ANCHOR_PREFIX
from consolidate.records.moments import Moment

Wording = Sequence[Moment]
"""The moments that have the same headline."""

THRESHOLD = 0.38
LEVELS = (0.24, 0.28, 0.33, THRESHOLD, 0.45, 0.55)
RATED_SESSIONS = 3
RESTATES = 0.45

_STRAY = 0.35
_VERBATIM_COHESION = 0.6


@dataclass
class Group:
    rows: list[int]
    signals: dict[str, float]
    chance: float = 0.0
    trace: list[str] = field(default_factory=list)


@dataclass
class Block:
    wordings: Sequence[Wording]
    pairs: Matrix
    levels: Sequence[float]
    miner: Miner
    trace: Sequence[str] = ()
    """A line for each assist that shaped all of `pairs`."""

    def members(self, rows: Sequence[int]) -> list[Moment]:
        return [moment for row in rows for moment in self.wordings[row]]

    def describe(self, rows: Sequence[int]) -> Group:
        count = len(rows)
        total = float(self.pairs[np.ix_(rows, rows)].sum())
        cohesion = (total - count) / (count * count - count) if count > 1 else 1
        found = signals(self.members(rows), min(cohesion, _VERBATIM_COHESION), self.miner)
        return Group(list(rows), found, chance(found, self.miner))

    def cut(self, level: float) -> list[list[int]]:
        return dendrogram.cut(self._tree, len(self.wordings), 1 - level + 1e-6)

    def proposals(self) -> Iterator[Group]:
        """Yield each group of enough sessions that some level gives."""
        highest = {tuple(rows): level for level in sorted(self.levels) for rows in self.cut(level)}
        for rows, level in highest.items():
            if len(members := self.members(rows)) < RATED_SESSIONS:
                continue
            # No doubt can hold back a moment log's moments later, so they get no benefit of the doubt here.
            loose = level < min(THRESHOLD, max(self.levels)) and any(m.turn_key is None for m in members)
            if count_sessions(members) >= RATED_SESSIONS and not loose:
                group = self.describe(list(rows))
                if len(self.levels) > 1:
                    group.trace.append(f"levels: holds together at {level:.2f}")
                yield group

    @cached_property
    def _tree(self) -> list[dendrogram.Merge]:
        return dendrogram.average_linkage(np.maximum(1 - self.pairs, 0))


def choose_groups(block: Block, miner: Miner, level: float) -> list[Group]:
    """Partition the block. What no rated group takes is cut at `level`."""
    chosen: list[Group] = []
    taken: set[int] = set()
    for group in sorted(block.proposals(), key=lambda group: -group.chance):
        if taken.isdisjoint(group.rows):
            taken.update(group.rows)
            chosen.append(group)
    if miner.uses("strays"):
        taken |= _gather_strays(block, chosen, taken)
    for rows in block.cut(level):
        left = [row for row in rows if row not in taken]
        if len(block.members(left)) == 1:
            chosen.append(Group(left, {}))
        elif left:
            chosen.append(block.describe(left))
    return _around_lessons(block, chosen)


def _around_lessons(block: Block, groups: Sequence[Group]) -> list[Group]:
    """Give each lesson the groups that restate it, and take it out of those that only resemble it.

    What joins a lesson is never asked about, so this takes more than joining a group does.
    """
    anchors = [row for row, wording in enumerate(block.wordings) if any(map(is_anchor, wording))]
    if not anchors:
        return list(groups)
    around = {row: Group([row], {}) for row in anchors}
    apart = []
    for group in groups:
        if rows := [row for row in group.rows if row not in around]:
            nearness = block.pairs[np.ix_(anchors, rows)].mean(axis=1)
            nearest = anchors[int(nearness.argmax())]
            # Where the lesson's own words were typed, they are evidence of the group like any other.
            typed = nearest in group.rows and len(block.wordings[nearest]) > 1
            if typed or nearness.max() >= (block.levels[0] if len(block.levels) == 1 else RESTATES):
                around[nearest].rows += rows
            else:
                group.rows = rows
                apart.append(group)
    return [*around.values(), *apart]


def is_anchor(moment: Moment) -> bool:
    return moment.id.startswith(ANCHOR_PREFIX)


def _gather_strays(block: Block, groups: Sequence[Group], taken: set[int]) -> set[int]:
    """Give each wording that was left over to the group that it is near, if any."""
    free = [row for row in range(len(block.wordings)) if row not in taken]
    if not groups or not free:
        return set()
    nearness = np.array([block.pairs[group.rows].mean(axis=0)[free] for group in groups])
    gathered = set()
    for column in np.flatnonzero(nearness.max(axis=0) >= _STRAY):
        group, row = groups[int(nearness[:, column].argmax())], free[column]
        if block.pairs[row, group.rows].min() > OPPOSED:
            group.rows.append(row)
            group.trace.append(f"strays: took in a wording at {nearness[:, column].max():.2f}")
            gathered.add(row)
    return gathered
