"""Deciding what each cluster is: a new question, an old one that has grown, or one already answered."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from consolidate.mining.gate import passes_gate
from consolidate.records.moments import Cluster, Match, Moment
from consolidate.settings import GateSettings
from consolidate.text.digests import digest

_MOST_PROPOSALS = 200
"""Far more than are ever open, and a bound on the work. The clusters of a moment log face only the gate."""
_PLAIN = 0.6


@dataclass(frozen=True)
class Proposal:
    """A cluster that is to be an open candidate."""

    id: str
    cluster: Cluster
    moments: list[Moment]


@dataclass
class Promotion:
    proposals: list[Proposal] = field(default_factory=list)
    attached: dict[str, list[Moment]] = field(default_factory=lambda: defaultdict(list))
    """New restatements of each lesson or rejected candidate."""


def candidate_id(moments: Sequence[Moment]) -> str:
    return digest(*sorted(moment.id for moment in moments))


def promote(
    clusters: Sequence[Cluster],
    moments: Mapping[str, Moment],
    *,
    asked: Mapping[str, Sequence[Moment]],
    answered: Mapping[str, Sequence[Moment]],
    matches: Mapping[str, Match],
    gate: GateSettings,
) -> Promotion:
    """Match clusters, best first, with open candidates (`asked`) and with lessons and rejections (`answered`).

    A moment that has been answered keeps its owner for good, whatever a later clustering does with it.
    """
    answered_by, asked_by = _Owners(answered), _Owners(asked)
    promotion = Promotion()
    eligible: list[tuple[Cluster, list[Moment]]] = []
    restating = _restating(clusters, moments, matches, gate)
    for key, lesson in restating.items():
        if answered_by.owner(moments[key]) is None:
            promotion.attached[lesson].append(moments[key])

    def unclaimed(keys: Sequence[str]) -> list[Moment]:
        found = (moments[key] for key in keys if key in moments and key not in restating)
        return [moment for moment in found if answered_by.owner(moment) is None]

    for cluster in clusters:
        members = [moments[key] for key in cluster.moment_ids if key in moments]
        free = unclaimed(cluster.moment_ids)
        if owner := _answered_as(members, answered_by, answered):
            promotion.attached[owner] += [*free, *unclaimed(cluster.twin_ids)]
        elif (
            # Where most of a cluster restates lessons, the rest would only ask about them again.
            2 * sum(moment.id in restating for moment in members) < len(members)
            and passes_gate(free, gate)
            and (len(eligible) < _MOST_PROPOSALS or free[0].turn_key is None or any(m.outright for m in free))
        ):
            eligible.append((cluster, free))
    inherited = _inherit_ids([free for _, free in eligible], asked_by)
    used = {*answered, *inherited.values()}
    for index, (cluster, free) in enumerate(eligible):
        promotion.proposals.append(Proposal(inherited.get(index) or unused_id(free, used), cluster, free))
    return promotion


def _restating(
    clusters: Sequence[Cluster],
    moments: Mapping[str, Moment],
    matches: Mapping[str, Match],
    gate: GateSettings,
) -> dict[str, str]:
    """Return each matched moment's lesson. What joins one is never asked, so a rule in its own right must be sure."""
    unsure: set[str] = set()
    for cluster in clusters:
        members = [moments[key] for key in cluster.moment_ids if key in moments]
        if cluster.likely and passes_gate(members, gate) and fmean(m.confidence for m in members) >= _PLAIN:
            found = [matches[moment.id] for moment in members if moment.id in matches]
            if 2 * sum(match.sure for match in found) < len(found):
                unsure.update(cluster.moment_ids)
    return {key: match.lesson for key, match in matches.items() if key in moments and key not in unsure}


class _Owners:
    """Finds a moment's owner by id, or by span where a newer miner has cut the turn differently."""

    def __init__(self, owned: Mapping[str, Sequence[Moment]]) -> None:
        self._by_id = {moment.id: owner for owner, moments in owned.items() for moment in moments}
        self._by_turn = defaultdict(list)
        for owner, moments in owned.items():
            for moment in moments:
                self._by_turn[moment.turn_key].append((moment, owner))

    def owner(self, moment: Moment) -> str | None:
        if moment.id in self._by_id or moment.turn_key is None:
            return self._by_id.get(moment.id)
        for other, owner in self._by_turn.get(moment.turn_key, ()):
            if other.start < moment.end and moment.start < other.end:
                return owner
        return None

    def tally(self, moments: Sequence[Moment]) -> Counter[str]:
        return Counter(filter(None, map(self.owner, moments)))


def _answered_as(
    members: Sequence[Moment], owners: _Owners, answered: Mapping[str, Sequence[Moment]]
) -> str | None:
    """Return the lesson or rejected candidate that the cluster restates. A stray member does not make it so."""
    for owner, shared in owners.tally(members).most_common():
        if 2 * shared >= min(len(members), len(answered[owner])):
            return owner
    return None


def _inherit_ids(groups: Sequence[Sequence[Moment]], owners: _Owners) -> dict[int, str]:
    """Give each open candidate's id to the one group that holds most of its moments."""
    overlaps = sorted(
        (-shared, index, owner)
        for index, group in enumerate(groups)
        for owner, shared in owners.tally(group).items()
    )
    inherited: dict[int, str] = {}
    given = set()
    for _, index, owner in overlaps:
        if index not in inherited and owner not in given:
            inherited[index] = owner
            given.add(owner)
    return inherited


def unused_id(moments: Sequence[Moment], used: Collection[str]) -> str:
    # A candidate that has drifted away from its first moments still has the id that they would get.
    key = candidate_id(moments)
    while key in used:
        key = digest(key)
    return key
