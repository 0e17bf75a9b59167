"""Average linkage by the nearest-neighbour chain, which gives scipy's tree without its 136 MB."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Merge(NamedTuple):
    """Two groups became one. Each is named by its last row."""

    lower: int
    upper: int
    distance: float


def average_linkage(distances: NDArray[np.float32]) -> list[Merge]:
    """Return the merges, each after those that made its two groups. Only the upper triangle is read."""
    apart = np.triu(distances, 1)
    apart = (apart + apart.T).astype(np.float64)
    np.fill_diagonal(apart, np.inf)
    sizes = np.ones(len(apart))
    merges: list[Merge] = []
    chain: list[int] = []
    while len(merges) < len(apart) - 1:
        chain = chain or [int((sizes > 0).argmax())]
        row = apart[chain[-1]]
        nearest = int(row.argmin())
        # A tie goes to the previous group, or the chain could run in a circle.
        if len(chain) == 1 or row[nearest] < row[chain[-2]]:
            chain.append(nearest)
            continue
        lower, upper = sorted((chain.pop(), chain.pop()))
        merges.append(Merge(lower, upper, float(apart[lower, upper])))
        size = sizes[lower] + sizes[upper]
        apart[upper] = apart[:, upper] = (sizes[lower] * apart[lower] + sizes[upper] * apart[upper]) / size
        apart[:, lower] = np.inf
        sizes[lower], sizes[upper] = 0, size
    return merges


def cut(merges: Iterable[Merge], rows: int, distance: float) -> list[list[int]]:
    """Return the groups that the merges up to `distance` make, in the order of their first rows."""
    groups = {row: [row] for row in range(rows)}
    for merge in merges:
        if merge.distance <= distance:
            groups[merge.upper] += groups.pop(merge.lower)
    return sorted(map(sorted, groups.values()))
