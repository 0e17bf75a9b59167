"""Grouping the moments that state the same rule."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Literal

import numpy as np

from consolidate.mining.doubts import doubt_about
from consolidate.mining.linkage import LEVELS, THRESHOLD, Block, Group, choose_groups
from consolidate.mining.miner import Miner
from consolidate.mining.moments import may_be_rule
from consolidate.mining.neighbours import blocks
from consolidate.mining.ranking import effects
from consolidate.mining.similarity import (
    OPPOSED,
    Matrix,
    centre_of,
    separate_opposites,
    similarities,
    unit_rows,
)
from consolidate.records.candidates import count_sessions
from consolidate.records.moments import Cluster, Moment
from consolidate.text.headline import readability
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
            for group in choose_groups(block, miner, threshold or THRESHOLD)
            for cluster in _clusters(block, group, miner)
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
    for rows in blocks(unit):
        some = [texts[row] for row in rows]
        pairs = unit[rows] @ unit[rows].T if threshold else similarities(some, unit[rows], miner)
        np.fill_diagonal(pairs, 1)
        if miner.uses("opposites"):
            separate_opposites(some, pairs)
        yield Block([wordings[row] for row in rows], pairs, levels, miner, trace)


def _clusters(block: Block, group: Group, miner: Miner) -> Iterator[Cluster]:
    members = sorted(block.members(group.rows), key=lambda moment: moment.order)
    if len(members) == 1 or not group.signals:
        yield Cluster(headline=members[0].headline, moment_ids=tuple(m.id for m in members), rank=0)
    elif doubt := doubt_about(members, group, miner):
        trace = (f"{doubt}: held back its group",)
        yield from (Cluster(headline=m.headline, moment_ids=(m.id,), rank=0, trace=trace) for m in members)
    else:
        if opposites := int((block.pairs[group.rows] <= OPPOSED).any(axis=0).sum()):
            group.trace.append(f"opposites: kept apart from {counted(opposites, 'wording')}")
        lines = [
            f"{name}: {group.signals[name]:.2f} adds {effect:+.2f}"
            for name, effect in sorted(effects(group.signals, miner).items(), key=lambda item: -abs(item[1]))
        ]
        yield Cluster(
            headline=_headline(block, group.rows),
            moment_ids=tuple(moment.id for moment in members),
            rank=round(group.chance, 4),
            trace=(*block.trace, *group.trace, *lines),
        )


def _headline(block: Block, rows: Sequence[int]) -> str:
    """Pick the wording that is typical of the group, sounds like a rule and reads well alone."""
    counts = np.sqrt([len(block.wordings[row]) for row in rows])
    typical = block.pairs[np.ix_(rows, rows)] @ counts / counts.sum()

    def merit(index: int) -> float:
        moment = block.wordings[rows[index]][0]
        value = typical[index] * moment.confidence**0.5 * readability(moment.headline)
        return round(float(value), 4)

    return block.wordings[rows[max(range(len(rows)), key=merit)]][0].headline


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
        yield Cluster(headline=members[0].headline, moment_ids=tuple(m.id for m in members), rank=rank)
