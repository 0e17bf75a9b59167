"""How alike two wordings are: in meaning, by the embedder, and in spelling, which catches names and typos."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from consolidate.mining.miner import Miner
from consolidate.mining.scorer import spelling
from consolidate.text.polarity import opposed
from consolidate.text.stems import words

Matrix = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Matrix]

OPPOSED = -1e7
"""So low that no average over a block can make up for it, which keeps opposites in separate clusters."""

_PRIOR_WORDINGS = 50
_MOST_GAIN, _MOST_LOSS = 0.15, 0.4
_STRIP = 256
_MAY_OPPOSE = 0.3


def unit_rows(vectors: Matrix) -> Matrix:
    """Scale each row to length 1, in place."""
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)[:, None]
    return vectors


def centre_of(unit: Matrix) -> Matrix:
    """Return what a project's wordings share. It shrinks in a small project, where that may be the rule itself."""
    return np.asarray(unit.sum(axis=0) / (len(unit) + _PRIOR_WORDINGS), dtype=np.float32)


def similarities(texts: Sequence[str], unit: Matrix, miner: Miner) -> Matrix:
    """Return the similarity of every pair of wordings. `unit` holds their centred vectors."""
    english = list(map(miner.readable, texts))
    pairs = unit @ unit.T
    if miner.uses("spelling"):
        for rows, alike in _products(_weighted(_incidence(_runs(text) for text in english))):
            # Spelling may add to what the embedder sees or take from it, but cannot overrule it.
            pairs[rows] += np.clip((alike - pairs[rows]) / 2, -_MOST_LOSS, _MOST_GAIN)
    np.fill_diagonal(pairs, 1)
    return pairs


def separate_opposites(texts: Sequence[str], pairs: Matrix) -> None:
    """Set the similarity of opposite wordings to `OPPOSED`."""
    for one, text in enumerate(texts):
        for other in np.flatnonzero(pairs[one, :one] >= _MAY_OPPOSE).tolist():
            if opposed(text, texts[other]):
                pairs[one, other] = pairs[other, one] = OPPOSED


def _products(matrix: sparse.csr_matrix) -> Iterator[tuple[slice, Matrix]]:
    """Yield the matrix times its transpose, a strip at a time. The product is dense, and costly as a sparse one."""
    transposed = matrix.T.tocsr()
    for first in range(0, matrix.shape[0], _STRIP):
        yield slice(first, first + _STRIP), (matrix[first : first + _STRIP] @ transposed).toarray()


def _runs(text: str) -> set[int]:
    return {column for word in words(text) for column in spelling(word)}


def _incidence(rows: Iterable[Iterable[object]]) -> sparse.csr_matrix:
    columns: dict[object, int] = {}
    indices, ends = [], [0]
    for row in rows:
        indices += [columns.setdefault(item, len(columns)) for item in row]
        ends.append(len(indices))
    values = np.ones(len(indices), dtype=np.float32)
    return sparse.csr_matrix((values, indices, ends), shape=(len(ends) - 1, max(len(columns), 1)))


def _weighted(incidence: sparse.csr_matrix) -> sparse.csr_matrix:
    """Weigh rare columns up, such as those of a command's name, and scale each row to length 1."""
    counts = np.bincount(incidence.indices, minlength=incidence.shape[1])
    rarity = 1 + np.log((incidence.shape[0] + _PRIOR_WORDINGS) / (1 + counts))
    weighted = incidence @ sparse.diags(rarity.astype(np.float32))
    lengths = np.sqrt(weighted.multiply(weighted).sum(axis=1)).A1
    return sparse.diags((1 / np.maximum(lengths, 1e-12)).astype(np.float32)) @ weighted
