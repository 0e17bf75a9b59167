"""Grouping the moments that state the same rule."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Literal

import numpy as np

from consolidate.mining.doubts import Leaders, doubt_about, is_likely
from consolidate.mining.linkage import LEVELS, THRESHOLD, Block, Group, choose_groups
from consolidate.mining.miner import Miner
from consolidate.mining.moments import may_be_rule
from consolidate.mining.neighbours import blocks
from consolidate.mining.ranking import Wordings, effects
from consolidate.mining.scorer import PLAIN_RULE_CONFIDENCE
from consolidate.mining.similarity import (
    OPPOSED,
    Matrix,
    centre_of,
    nearness_to_sessions,
    separate_opposites,
    similarities,
    unit_rows,
)
from consolidate.records.candidates import RECURRING_SESSIONS, count_sessions
from consolidate.records.moments import Cluster, Moment
from consolidate.text.headline import as_sentence, readability
from consolidate.text.terminal import counted

GREEDY_THRESHOLD = 0.85
_MEASURES = {
    "centring": "compared without what all of the project's wordings share",
    "spelling": "compared by their runs of characters too",
}


def cluster_moments(
    moments: Sequence[Moment],
    vectors: Matrix,
    *,
    strategy: Literal["linkage", "greedy"] = "linkage",
    threshold: float | None = None,
    miner: Miner | None = None,
    centre: Matrix | None = None,
) -> list[Cluster]:
    """Cluster one project's rulings, best first. Row i of `vectors` embeds the headline of moment i.

    A `threshold` is a plain cosine between those vectors, and replaces linkage's own measure and levels.
    `centre` is that of the whole project, where the moments are only a part of it.
    """
    miner = miner or Miner()
    if strategy == "greedy":
        clusters = list(_greedy(moments, vectors, threshold or GREEDY_THRESHOLD))
    else:
        clusters = [
            cluster
            for block in blocks_of(moments, vectors, miner, threshold, centre)
            for cluster in _clusters(block, choose_groups(block, threshold or THRESHOLD))
        ]
    return sorted(clusters, key=lambda cluster: (-cluster.rank, cluster.moment_ids))


def blocks_of(
    moments: Sequence[Moment],
    vectors: Matrix,
    miner: Miner,
    threshold: float | None = None,
    centre: Matrix | None = None,
) -> Iterator[Block]:
    by_text: dict[str, list[int]] = {}
    for row in sorted(range(len(moments)), key=lambda row: moments[row].order):
        if may_be_rule(moments[row]):
            by_text.setdefault(moments[row].headline.lower(), []).append(row)
    if not by_text:
        return
    texts, wordings = list(by_text), [[moments[row] for row in rows] for rows in by_text.values()]
    unit = unit_rows(np.asarray(vectors, dtype=np.float32)[[rows[0] for rows in by_text.values()]])
    if threshold is None and miner.uses("centring"):
        unit -= centre_of(unit) if centre is None else centre
        unit_rows(unit)
    levels = (threshold,) if threshold else LEVELS if miner.uses("levels") else (THRESHOLD,)
    trace = [
        f"{assist}: {line}" for assist, line in _MEASURES.items() if miner.uses(assist) and not threshold
    ]
    topics = nearness_to_sessions(wordings, unit) if centre is None else None
    for rows in blocks(unit):
        some = [texts[row] for row in rows]
        pairs = unit[rows] @ unit[rows].T if threshold else similarities(some, unit[rows], miner)
        np.fill_diagonal(pairs, 1)
        if miner.uses("opposites"):
            separate_opposites(some, [wordings[row][0].confidence for row in rows], pairs)
        own = Wordings(
            [wordings[row] for row in rows], pairs, miner, None if topics is None else topics[rows]
        )
        yield Block(own, levels, trace)


def _clusters(block: Block, groups: Sequence[Group]) -> Iterator[Cluster]:
    """Go through the groups, best first, and keep each that is neither doubted nor the twin of a better one."""
    wordings = block.wordings
    leaders = Leaders(wordings)
    twins: list[list[int]] = []
    for group in sorted(groups, key=lambda group: (not is_likely(wordings, group), -group.chance)):
        members = wordings.members(group.rows)
        if not group.signals:
            [moment] = members
            plain = moment.confidence >= PLAIN_RULE_CONFIDENCE
            yield Cluster(headline=_shown(moment), moment_ids=(moment.id,), rank=0, likely=plain)
            continue
        if doubt := doubt_about(wordings, group):
            yield from _held_back(members, doubt)
            continue
        group.headline = _headline(wordings, group.rows)
        if count_sessions(members) < RECURRING_SESSIONS:
            yield _cluster(block, group, ())
        elif (found := leaders.resemblance(group)).twin is None:
            group.echo = found.echo
            leaders.add(group)
            twins.append([])
        elif is_likely(wordings, group):
            twins[found.twin] += group.rows
        else:
            yield from _held_back(members, "twins")
    for group, rows in zip(leaders.groups, twins, strict=True):
        yield _cluster(block, group, rows)


def _held_back(members: Sequence[Moment], assist: str) -> Iterator[Cluster]:
    trace = (f"{assist}: held back its group",)
    for moment in members:
        yield Cluster(headline=_shown(moment), moment_ids=(moment.id,), rank=0, trace=trace, likely=False)


def _cluster(block: Block, group: Group, twins: Sequence[int]) -> Cluster:
    wordings = block.wordings
    trace = [*block.trace, *group.trace]
    if opposites := int((wordings.pairs[group.rows] <= OPPOSED).any(axis=0).sum()):
        trace.append(f"opposites: kept apart from {counted(opposites, 'wording')}")
    if twins:
        trace.append(f"twins: a yes or no also answers {counted(len(twins), 'other wording')}")
    if group.echo:
        trace.append("twins: resembles a better group, which halves its chance")
    by_weight = sorted(effects(group.signals, wordings.miner).items(), key=lambda item: -abs(item[1]))
    trace += [f"{name}: {group.signals[name]:.2f} adds {effect:+.2f}" for name, effect in by_weight]
    return Cluster(
        headline=_shown(wordings.moments[group.headline][0]),
        moment_ids=tuple(m.id for m in sorted(wordings.members(group.rows), key=lambda m: m.order)),
        rank=round(group.chance / 2 if group.echo else group.chance, 4),
        trace=tuple(trace),
        likely=is_likely(wordings, group),
        twin_ids=tuple(moment.id for moment in wordings.members(twins)),
    )


def _headline(wordings: Wordings, rows: Sequence[int]) -> int:
    """Pick the wording that was asked for outright, or else is typical, sounds like a rule and reads well alone."""
    counts = np.sqrt([len(wordings.moments[row]) for row in rows])
    typical = np.maximum(wordings.pairs[np.ix_(rows, rows)], 0) @ counts / counts.sum()

    def merit(index: int) -> tuple[bool, float]:
        same = wordings.moments[rows[index]]
        value = typical[index] * same[0].confidence ** 0.5 * readability(_shown(same[0]))
        return any(moment.outright for moment in same), round(float(value), 4)

    return rows[max(range(len(rows)), key=merit)]


def _shown(moment: Moment) -> str:
    return moment.headline if moment.turn_key is None else as_sentence(moment.headline)


def _greedy(moments: Sequence[Moment], vectors: Matrix, threshold: float) -> Iterator[Cluster]:
    order = sorted((i for i, m in enumerate(moments) if may_be_rule(m)), key=lambda i: moments[i].id)
    if not order:
        return
    unit = unit_rows(np.asarray(vectors, dtype=np.float32)[order])
    leaders = np.empty_like(unit)
    groups: list[list[Moment]] = []
    for row, vector in zip(order, unit, strict=True):
        close = np.flatnonzero(leaders[: len(groups)] @ vector >= threshold - 1e-6)
        if close.size:
            groups[close[0]].append(moments[row])
        else:
            leaders[len(groups)] = vector
            groups.append([moments[row]])
    for members in groups:
        sessions = count_sessions(members)
        rank = fmean(moment.confidence for moment in members) ** 2 * sessions / (sessions + 3)
        yield Cluster(headline=_shown(members[0]), moment_ids=tuple(m.id for m in members), rank=rank)
