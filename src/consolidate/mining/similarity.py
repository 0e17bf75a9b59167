"""How alike two wordings are: in meaning, by the embedder, and in spelling, which catches names and typos."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from consolidate.mining.miner import Miner
from consolidate.mining.scorer import FEATURES, Indices, distinct, spelling
from consolidate.records.moments import Moment
from consolidate.text.polarity import opposed
from consolidate.text.stems import words

Matrix = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Matrix]

OPPOSED = -1e7
"""So low that no average over a block can make up for it, which keeps opposites in separate clusters."""

_PRIOR_WORDINGS = 50
_PRIOR_LENGTH = 0.5
MOST_GAIN, _MOST_LOSS = 0.15, 0.4
_RARE = 16
_MAY_OPPOSE = 0.3
_STATED = 0.3


def unit_rows(vectors: Matrix) -> Matrix:
    """Scale each row to length 1, in place."""
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)[:, None]
    return vectors


def centre_of(unit: Matrix) -> Matrix:
    """Return what a project's wordings share. It shrinks in a small project, where that may be the rule itself."""
    return np.asarray(unit.sum(axis=0) / (len(unit) + _PRIOR_WORDINGS), dtype=np.float32)


def nearness_to_sessions(wordings: Sequence[Sequence[Moment]], unit: Matrix) -> Matrix:
    """Return how near each wording is to the rest of its sessions. A task is their topic, and a rule is an aside."""
    sessions: dict[str, list[int]] = {}
    for row, same in enumerate(wordings):
        for session in dict.fromkeys(moment.session for moment in same):
            sessions.setdefault(session, []).append(row)
    total, times = np.zeros((2, len(unit)), dtype=np.float32)
    for rows in sessions.values():
        own = unit[rows]
        rest = own.sum(axis=0) - own
        total[rows] += np.einsum("ij,ij->i", own, rest) / (np.linalg.norm(rest, axis=1) + _PRIOR_LENGTH)
        times[rows] += 1
    return np.asarray(total / times)


def similarities(texts: Sequence[str], unit: Matrix, miner: Miner) -> Matrix:
    """Return the similarity of every pair of wordings. `unit` holds their centred vectors."""
    pairs = unit @ unit.T
    if miner.uses("spelling"):
        pairs = with_spelling(pairs, spelling_cosines(list(map(miner.readable, texts))))
    np.fill_diagonal(pairs, 1)
    return pairs


def with_spelling(cosines: Matrix, alike: Matrix) -> Matrix:
    """Spelling may add to what the embedder sees or take from it, but cannot overrule it."""
    pairs = alike - cosines
    pairs /= 2
    pairs.clip(-_MOST_LOSS, MOST_GAIN, out=pairs)
    pairs += cosines
    return pairs


def separate_opposites(texts: Sequence[str], confidences: Sequence[float], pairs: Matrix) -> None:
    """Set the similarity of opposite wordings to `OPPOSED`. The check is dear, so two faint ones go without it."""
    stated = np.array(confidences) >= _STATED
    ones, others = np.nonzero(pairs >= _MAY_OPPOSE)
    checked = (others < ones) & (stated[ones] | stated[others])
    for one, other in zip(ones[checked].tolist(), others[checked].tolist(), strict=True):
        if opposed(texts[one], texts[other]):
            pairs[one, other] = pairs[other, one] = OPPOSED


def spelling_cosines(texts: Sequence[str]) -> Matrix:
    """Compare texts by their runs of characters. Rare runs, such as those of a command's name, weigh more."""
    size = len(texts)
    rows, columns = _runs(texts)
    order = np.argsort(columns.astype(np.uint16), kind="stable")
    rows, columns = rows[order], columns[order]
    counts = np.bincount(columns)[columns]
    rarity = _rarity(np.arange(size + 1), size)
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
    shared /= lengths
    shared /= lengths[:, None]
    return shared


class Spellings:
    """The same comparison between a few texts and many, with the rarity of runs taken from a sample."""

    def __init__(self, sample: Sequence[str]) -> None:
        self._rarity = _rarity(np.bincount(_runs(sample)[1], minlength=FEATURES), len(sample))

    def cosines(self, few: Sequence[str], many: Sequence[str]) -> Matrix:
        kept = np.unique(_runs(few)[1])
        return self._unit(few, kept) @ self._unit(many, kept).T

    def _unit(self, texts: Sequence[str], kept: Indices) -> Matrix:
        """Return the `kept` columns of each text's vector of length 1."""
        rows, columns = _runs(texts)
        lengths = np.sqrt(np.bincount(rows, self._rarity[columns] ** 2, len(texts)))
        shared = np.isin(columns, kept)
        rows, columns = rows[shared], columns[shared]
        dense = np.zeros((len(texts), len(kept)), dtype=np.float32)
        dense[rows, np.searchsorted(kept, columns)] = self._rarity[columns] / lengths[rows]
        return dense


def _runs(texts: Sequence[str]) -> tuple[Indices, Indices]:
    return distinct([spelling(words(text)) for text in texts])


def _rarity(holders: Indices, texts: int) -> Matrix:
    return np.asarray(1 + np.log((texts + _PRIOR_WORDINGS) / (1 + holders)), dtype=np.float32)
