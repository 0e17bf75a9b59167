"""Finding the part of a large project that new moments can change."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from consolidate.mining.similarity import Embed, Matrix, centre_of, unit_rows

_CHUNK = 8192
_NEIGHBOURS = 20
_NEAR = 0.35


@dataclass(frozen=True)
class Part:
    moment_ids: set[str]
    clusters: set[int]
    centre: Matrix | None
    """That of the whole project."""


def part_to_redo(headlines: Mapping[str, str], placed: Mapping[str, int], embed: Embed) -> Part:
    """Return the new moments, with the clusters that they could join.

    `headlines` holds every moment's, and `placed` the cluster of each moment that is not new.
    """
    new = {key for key in headlines if key not in placed}
    known = sorted({headlines[key] for key in placed})
    rows, centre = _nearest(sorted({headlines[key] for key in new}), known, embed) if new else ((), None)
    near = {known[row] for row in rows}
    clusters = {number for key, number in placed.items() if headlines[key] in near}
    return Part(new | {key for key, number in placed.items() if number in clusters}, clusters, centre)


def _nearest(new: Sequence[str], known: Sequence[str], embed: Embed) -> tuple[Iterable[int], Matrix | None]:
    """Find the rows of `known` that are nearest to each new text, holding only a chunk of vectors at a time."""
    queries = unit_rows(embed(new).copy())
    best = np.full((len(new), _NEIGHBOURS), -1, dtype=np.float32)
    rows = np.zeros(best.shape, dtype=np.intp)
    centre = np.zeros(queries.shape[1], dtype=np.float32)
    for first in range(0, len(known), _CHUNK):
        unit = unit_rows(embed(known[first : first + _CHUNK]).copy())
        centre = centre + centre_of(unit) * np.float32(len(unit) / len(known))
        cosines = np.hstack([best, queries @ unit.T])
        places = np.hstack(
            [rows, np.broadcast_to(np.arange(first, first + len(unit)), (len(new), len(unit)))]
        )
        top = np.argpartition(-cosines, _NEIGHBOURS - 1, axis=1)[:, :_NEIGHBOURS]
        best, rows = np.take_along_axis(cosines, top, 1), np.take_along_axis(places, top, 1)
    return rows[best >= _NEAR].tolist(), centre
