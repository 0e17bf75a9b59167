"""Grouping the moments that state the same rule."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from consolidate.records.moments import Cluster, Moment

GREEDY_THRESHOLD = 0.85
LINKAGE_THRESHOLD = 0.6


def cluster_moments(
    moments: Sequence[Moment],
    vectors: NDArray[np.float32],
    *,
    strategy: Literal["linkage", "greedy"] = "linkage",
    threshold: float | None = None,
) -> list[Cluster]:
    """Cluster one project's rulings, best first. Row i of `vectors` embeds the headline of moment i."""
    if not moments:
        return []
    greedy = strategy == "greedy"
    order = sorted(range(len(moments)), key=lambda i: (moments[i].id,) if greedy else moments[i].order)
    unit = np.asarray(vectors, dtype=np.float32)[order]
    unit /= np.maximum(np.linalg.norm(unit, axis=1, keepdims=True), 1e-12)
    if threshold is None:
        threshold = GREEDY_THRESHOLD if greedy else LINKAGE_THRESHOLD
    clusters = []
    for group in _greedy(unit, threshold):
        members = [moments[order[row]] for row in group]
        confidence = sum(moment.confidence for moment in members) / len(members)
        rank = confidence**2 * math.log(1 + len({moment.session for moment in members}))
        ids = tuple(moment.id for moment in members)
        clusters.append(Cluster(headline=members[0].headline, moment_ids=ids, rank=rank))
    return sorted(clusters, key=lambda cluster: (-cluster.rank, cluster.moment_ids))


def _greedy(unit: NDArray[np.float32], threshold: float) -> list[list[int]]:
    groups: list[list[int]] = []
    leaders = np.empty_like(unit)
    for row, vector in enumerate(unit):
        close = np.flatnonzero(leaders[: len(groups)] @ vector >= threshold - 1e-6)
        if close.size:
            groups[close[0]].append(row)
        else:
            leaders[len(groups)] = vector
            groups.append([row])
    return groups
