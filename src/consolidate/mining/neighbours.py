"""Cutting a large project into blocks of neighbours, each small enough to compare all its pairs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

BLOCK = 2000
"""The most wordings that are linked together. Their matrix of pairs takes 16 MB."""

_LEAF = 1000
_TREES = 3
_NEIGHBOURS = 3

Rows = NDArray[np.intp]


def blocks(unit: NDArray[np.float32], size: int = BLOCK) -> list[Rows]:
    """Partition the rows, cutting only the weakest edges of a sparse graph of near neighbours."""
    if len(unit) <= size:
        return [np.arange(len(unit))]
    parent, weight = list(range(len(unit))), [1] * len(unit)

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    for one, other in _edges(unit, min(size, _LEAF)):
        a, b = root(one), root(other)
        if a != b and weight[a] + weight[b] <= size:
            parent[b] = a
            weight[a] += weight[b]
    roots = np.array([root(row) for row in range(len(unit))])
    order = np.argsort(roots, kind="stable")
    packed: list[Rows] = []
    for part in sorted(np.split(order, np.flatnonzero(np.diff(roots[order])) + 1), key=len):
        if packed and len(packed[-1]) + len(part) <= size:
            packed[-1] = np.concatenate([packed[-1], part])
        else:
            packed.append(part)
    return [np.sort(rows) for rows in packed]


def _edges(unit: NDArray[np.float32], leaf: int) -> Iterator[tuple[int, int]]:
    """Yield pairs of near neighbours, the nearest first. Each tree finds most of them, and several nearly all."""
    random = np.random.default_rng(0)
    sources, targets, cosines = [], [], []
    for _ in range(_TREES):
        for rows in _leaves(unit, np.arange(len(unit)), leaf, random):
            pairs = unit[rows] @ unit[rows].T
            np.fill_diagonal(pairs, -1)
            for _ in range(_NEIGHBOURS):
                nearest = (np.arange(len(rows)), pairs.argmax(axis=1))
                sources.append(rows)
                targets.append(rows[nearest[1]])
                cosines.append(pairs[nearest])
                pairs[nearest] = -1
    order = np.argsort(-np.concatenate(cosines), kind="stable")
    return zip(np.concatenate(sources)[order].tolist(), np.concatenate(targets)[order].tolist(), strict=True)


def _leaves(unit: NDArray[np.float32], rows: Rows, leaf: int, random: np.random.Generator) -> Iterator[Rows]:
    if len(rows) <= leaf:
        yield rows
        return
    # The direction in which a sample varies most separates topics better than a random one does.
    sample = unit[random.choice(rows, 256)]
    sample = sample - sample.mean(axis=0)
    direction = sample[0]
    for _ in range(3):
        direction = sample.T @ (sample @ direction)
        direction /= max(float(np.linalg.norm(direction)), 1e-12)
    heights = np.concatenate([unit[part] @ direction for part in np.array_split(rows, len(rows) // 8192 + 1)])
    for half in np.array_split(rows[np.argsort(heights, kind="stable")], 2):
        yield from _leaves(unit, half, leaf, random)
