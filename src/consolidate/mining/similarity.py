"""How alike two wordings are: in meaning, by the embedder, and in spelling, which catches names and typos."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from consolidate.mining.miner import Miner
from consolidate.mining.scorer import distinct, spelling
from consolidate.text.polarity import opposed
from consolidate.text.stems import words

Matrix = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Matrix]

OPPOSED = -1e7
"""So low that no average over a block can make up for it, which keeps opposites in separate clusters."""

_PRIOR_WORDINGS = 50
_MOST_GAIN, _MOST_LOSS = 0.15, 0.4
_RARE = 16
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
    pairs = unit @ unit.T
    if miner.uses("spelling"):
        alike = spelling_cosines(list(map(miner.readable, texts)))
        # Spelling may add to what the embedder sees or take from it, but cannot overrule it.
        pairs += np.clip((alike - pairs) / 2, -_MOST_LOSS, _MOST_GAIN)
    np.fill_diagonal(pairs, 1)
    return pairs


def separate_opposites(texts: Sequence[str], pairs: Matrix) -> None:
    """Set the similarity of opposite wordings to `OPPOSED`."""
    for one, text in enumerate(texts):
        for other in np.flatnonzero(pairs[one, :one] >= _MAY_OPPOSE).tolist():
            if opposed(text, texts[other]):
                pairs[one, other] = pairs[other, one] = OPPOSED


def spelling_cosines(texts: Sequence[str]) -> Matrix:
    """Compare texts by their runs of characters. Rare runs, such as those of a command's name, weigh more."""
    size = len(texts)
    rows, columns = distinct([spelling(words(text)) for text in texts])
    order = np.argsort(columns.astype(np.uint16), kind="stable")
    rows, columns = rows[order], columns[order]
    counts = np.bincount(columns)[columns]
    rarity = (1 + np.log((size + _PRIOR_WORDINGS) / (1 + np.arange(size + 1)))).astype(np.float32)
    # The few common runs fit a dense matrix. The many rare ones would not, but each joins only a few pairs.
    common = counts > _RARE
    kept, places = np.unique(columns[common], return_inverse=True)
    dense = np.zeros((size, len(kept)), dtype=np.float32)
    dense[rows[common], places] = rarity[counts[common]]
    shared: Matrix = dense @ dense.T
    for count in range(1, min(_RARE, size) + 1):
        holders = rows[counts == count].reshape(-1, count)
        cells = holders[:, :, None] * size + holders[:, None, :]
        np.add.at(shared.reshape(-1), cells.ravel(), rarity[count] ** 2)
    lengths = np.maximum(np.sqrt(shared.diagonal()), 1e-12)
    shared /= np.outer(lengths, lengths)
    return shared
