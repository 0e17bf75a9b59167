"""Grouping notes, and deciding for each group: merge, link, ignore or ask."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from consolidate.memory.upkeep.comparison import Likeness, compare, share_a_subject
from consolidate.memory.upkeep.merging import comparable, may_merge, parts
from consolidate.memory.upkeep.statements import Statement
from consolidate.records.memories import ClusterAction, Memory, MemoryCluster
from consolidate.text.digests import digest

MAX_SIZE = 10
"""A cluster that is full leaves further notes to form another. Exact duplicates have no limit."""

Pair = tuple[int, int]


@dataclass(frozen=True)
class Findings:
    clusters: list[MemoryCluster]
    links: list[tuple[Memory, Memory, float]]


def confidence(cohesion: float, size: int) -> float:
    """Scale cohesion by cluster size. A perfect pair gets 0.9, just enough for an agent to act unasked."""
    return cohesion * (0.9 if size == 2 else 1.0 if size <= 5 else 0.9 if size <= 8 else 0.7)


@dataclass(frozen=True)
class Clusterer:
    """Works on new notes and their neighbours, all named by their numbers."""

    notes: Mapping[int, Memory]
    vectors: Mapping[int, NDArray[np.float32]]
    """Of unit length."""
    statement: Callable[[str], Statement]
    merge_cohesion: float
    link_cohesion: float

    def find(self, neighbours: Mapping[int, Sequence[int]]) -> Findings:
        copies = self._exact_groups()
        first = {number: group[0] for group in copies for number in group}
        clusters = [
            self._cluster(group, ClusterAction.MERGE, exact=True)
            for group in copies
            if len(group) > 1 and any(number in neighbours for number in group)
        ]
        # From here on the oldest copy stands for all. Two old notes have been compared before.
        pairs = {
            (min(first[new], first[other]), max(first[new], first[other]))
            for new, others in neighbours.items()
            for other in others
            if first[new] != first[other] and (first[new] in neighbours or first[other] in neighbours)
        }
        cosines = {pair: cosine for pair in pairs if (cosine := self._cosine(pair)) >= self.link_cohesion}
        close = sorted(cosines, key=lambda pair: (-cosines[pair], pair))
        likenesses = {pair: self._likeness(pair) for pair in close}

        alike = (
            p for p in close if cosines[p] >= self.merge_cohesion and likenesses[p] is Likeness.COMPATIBLE
        )
        merges = _linkage(alike, self._mergeable)
        clusters += [self._cluster(group, ClusterAction.MERGE) for group in merges]
        head = {number: group[0] for group in merges for number in group}
        across: dict[frozenset[int], Pair] = {}
        for pair in sorted(close, key=lambda pair: likenesses[pair] is not Likeness.CONFLICT):
            if len(ends := frozenset(head.get(number, number) for number in pair)) == 2:
                across.setdefault(ends, pair)

        # One question for each new note is enough: the person is shown its closest rival.
        rivals: dict[int, Pair] = {}
        for pair in across.values():
            if likenesses[pair] is Likeness.CONFLICT:
                rivals.setdefault(pair[1], pair)
        clusters += [self._cluster(pair, ClusterAction.ASK) for pair in rivals.values()]
        edges = [p for p in across.values() if likenesses[p] is not Likeness.CONFLICT and self._related(p)]
        linked: dict[int, int] = {}
        for group in _linkage(edges, lambda ours, theirs: True):
            cohesive = self._cohesion(group) >= self.link_cohesion
            clusters.append(self._cluster(group, ClusterAction.LINK if cohesive else ClusterAction.IGNORE))
            linked |= dict.fromkeys(group if cohesive else (), group[0])
        links = [
            (self.notes[a], self.notes[b], cosines[a, b])
            for a, b in edges
            if a in linked and linked[a] == linked.get(b)
        ]
        return Findings(clusters, links)

    def _exact_groups(self) -> list[list[int]]:
        alike: dict[str, list[list[int]]] = defaultdict(list)
        for number, note in sorted(self.notes.items()):
            groups = alike[comparable(note.content)]
            fitting = (
                g
                for g in groups
                if all(may_merge(note, self.notes[other]) for other in g[-MAX_SIZE:] + g[:1])
            )
            if (group := next(fitting, None)) is None:
                groups.append(group := [])
            group.append(number)
        return [group for groups in alike.values() for group in groups]

    def _cosine(self, pair: Pair) -> float:
        return min(1.0, float(self.vectors[pair[0]] @ self.vectors[pair[1]]))

    def _cohesion(self, group: Sequence[int]) -> float:
        cosines = [self._cosine(pair) for pair in combinations(group, 2)]
        return sum(cosines) / len(cosines)

    def _likeness(self, pair: Pair) -> Likeness:
        a, b = (self.notes[number] for number in pair)
        if a.key and b.key and a.key != b.key:
            return Likeness.DISTINCT
        likenesses = {
            compare(self.statement(one), self.statement(other)) for one in parts(a) for other in parts(b)
        }
        if Likeness.CONFLICT in likenesses:
            return Likeness.CONFLICT
        is_compatible = Likeness.COMPATIBLE in likenesses and may_merge(a, b)
        return Likeness.COMPATIBLE if is_compatible else Likeness.DISTINCT

    def _related(self, pair: Pair) -> bool:
        return share_a_subject(*(self.statement(self.notes[number].content) for number in pair))

    def _mergeable(self, ours: Sequence[int], theirs: Sequence[int]) -> bool:
        """Check every pair, or a vague note would chain two that contradict each other."""
        return self._cohesion([*ours, *theirs]) >= self.merge_cohesion and all(
            self._likeness(pair) is Likeness.COMPATIBLE for pair in product(ours, theirs)
        )

    def _cluster(self, group: Sequence[int], action: ClusterAction, *, exact: bool = False) -> MemoryCluster:
        members = [self.notes[number] for number in group]
        ids = tuple(member.id for member in members)
        cohesion = 1.0 if exact else self._cohesion(group)
        return MemoryCluster(
            id=digest(members[0].project, *sorted(ids)),
            memory_ids=ids,
            cohesion=round(cohesion, 4),
            action=action,
            confidence=1.0 if exact else round(confidence(cohesion, len(group)), 4),
        )


def _linkage(pairs: Iterable[Pair], allowed: Callable[[list[int], list[int]], bool]) -> list[list[int]]:
    """Single linkage over pairs that come closest first, so that each note joins its most cohesive cluster."""
    groups: dict[int, list[int]] = {}
    for a, b in pairs:
        ours, theirs = groups.get(a, [a]), groups.get(b, [b])
        if ours is not theirs and len(ours) + len(theirs) <= MAX_SIZE and allowed(ours, theirs):
            joined = sorted(ours + theirs)
            groups |= dict.fromkeys(joined, joined)
    return [group for number, group in sorted(groups.items()) if number == group[0]]
