"""Average linkage within one block of wordings.

No one threshold suits both a rule typed in the same words and one hinted at in many. So the tree is cut
at several heights, every group that appears is rated, and the best groups that do not overlap are kept.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from consolidate.mining import dendrogram
from consolidate.mining.ranking import Wordings, chance
from consolidate.mining.similarity import OPPOSED
from consolidate.mining.twins import same_subject
from consolidate.records.candidates import RECURRING_SESSIONS, count_sessions

THRESHOLD = 0.38
LEVELS = (0.2, 0.24, 0.28, 0.33, THRESHOLD, 0.45, 0.55)
RESTATES = 0.45

_STRAY = 0.35
_REQUESTED = 0.9


@dataclass
class Group:
    rows: list[int]
    signals: dict[str, float]
    chance: float = 0.0
    trace: list[str] = field(default_factory=list)
    headline: int = 0
    """The row of the wording that is shown. It is chosen once the group is complete."""
    echo: bool = False
    """It may say what a better group says."""


@dataclass
class Block:
    wordings: Wordings
    levels: Sequence[float]
    trace: Sequence[str] = ()
    """A line for each assist that shaped all the similarities."""

    def describe(self, groups: Sequence[list[int]]) -> list[Group]:
        return [
            Group(rows, found, chance(found, self.wordings.miner))
            for rows, found in zip(groups, self.wordings.signals(groups), strict=True)
        ]

    def cut(self, level: float) -> list[list[int]]:
        return dendrogram.cut(self._tree, len(self.wordings.texts), 1 - level + 1e-6)

    def proposals(self) -> list[Group]:
        """Return each group of enough sessions that some level gives."""
        highest = {tuple(rows): level for level in sorted(self.levels) for rows in self.cut(level)}
        groups = self.describe([list(rows) for rows, level in highest.items() if self._recurs(rows, level)])
        for group in groups if len(self.levels) > 1 else ():
            group.trace.append(f"levels: holds together at {highest[tuple(group.rows)]:.2f}")
        return groups

    def _recurs(self, rows: Sequence[int], level: float) -> bool:
        if len(members := self.wordings.members(rows)) < RECURRING_SESSIONS:
            return False
        # No doubt can hold back a moment log's moments later, so they get no benefit of the doubt here.
        loose = level < min(THRESHOLD, max(self.levels)) and any(m.turn_key is None for m in members)
        return count_sessions(members) >= RECURRING_SESSIONS and not loose

    @cached_property
    def _tree(self) -> list[dendrogram.Merge]:
        return dendrogram.average_linkage(np.maximum(1 - self.wordings.pairs, 0))


def choose_groups(block: Block, level: float) -> list[Group]:
    """Partition the block. What no rated group takes is cut at `level`."""
    chosen = list(_around_requests(block, max(level, RESTATES)))
    taken = {row for group in chosen for row in group.rows}
    for group in sorted(block.proposals(), key=lambda group: -group.chance):
        if taken.isdisjoint(group.rows):
            taken.update(group.rows)
            chosen.append(group)
    if block.wordings.miner.uses("strays"):
        taken |= _gather_strays(block, chosen, taken)
    several = []
    for rows in block.cut(level):
        left = [row for row in rows if row not in taken]
        if len(block.wordings.members(left)) == 1:
            chosen.append(Group(left, {}))
        elif left:
            several.append(left)
    return chosen + block.describe(several)


def _around_requests(block: Block, level: float) -> Iterator[Group]:
    """Give each outright request only the wordings that restate it, so that no looser group hides it."""
    wordings = block.wordings
    free = np.ones(len(wordings.texts), dtype=bool)
    for row, same in enumerate(wordings.moments):
        if free[row] and any(moment.outright for moment in same):
            near = np.flatnonzero(free & (wordings.pairs[row] >= level)).tolist()
            rows = [
                other
                for other in near
                if other == row or same_subject(wordings.texts[row], wordings.texts[other])
            ]
            free[rows] = False
            [group] = block.describe([rows])
            group.chance = max(group.chance, _REQUESTED)
            group.trace.append("outright: you asked to have it remembered")
            yield group


def _gather_strays(block: Block, groups: Sequence[Group], taken: set[int]) -> set[int]:
    """Give each wording that was left over to the group that it is near, if any."""
    pairs = block.wordings.pairs
    free = [row for row in range(len(pairs)) if row not in taken]
    if not groups or not free:
        return set()
    nearness = np.array([pairs[group.rows].mean(axis=0)[free] for group in groups])
    gathered = set()
    for column in np.flatnonzero(nearness.max(axis=0) >= _STRAY):
        group, row = groups[int(nearness[:, column].argmax())], free[column]
        if pairs[row, group.rows].min() > OPPOSED:
            group.rows.append(row)
            group.trace.append(f"strays: took in a wording at {nearness[:, column].max():.2f}")
            gathered.add(row)
    return gathered
