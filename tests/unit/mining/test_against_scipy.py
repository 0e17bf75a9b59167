"""The linkage and the spelling measure, checked against scipy."""

from array import array

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from consolidate.mining import dendrogram
from consolidate.mining.scorer import FEATURES, spelling
from consolidate.mining.similarity import OPPOSED, spelling_cosines, unit_rows


@pytest.mark.parametrize("size", [2, 3, 40, 300])
@pytest.mark.parametrize("decimals", [1, 7], ids=["many ties", "no ties"])
def test_every_cut_gives_scipys_groups(size, decimals):
    random = np.random.default_rng(size)
    unit = unit_rows(random.normal(size=(size, 6)).astype(np.float32))
    pairs = (unit @ unit.T).round(decimals)
    pairs[random.random(pairs.shape) < 0.01] = OPPOSED
    distances = np.maximum(1 - pairs, 0)
    merges, tree = (
        dendrogram.average_linkage(distances),
        linkage(squareform(distances, checks=False), "average"),
    )
    for height in (0.001, 0.201, 0.451, 0.761, 2.0):
        labels = fcluster(tree, height, "distance")
        expected = sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))
        assert dendrogram.cut(merges, size, height) == expected


def test_one_row_is_one_group():
    assert dendrogram.cut(dendrogram.average_linkage(np.zeros((1, 1), dtype=np.float32)), 1, 0.5) == [[0]]


@pytest.mark.parametrize("size", [0, 1, 5, 200])
def test_spelling_is_the_cosine_of_runs_weighed_by_rarity(size):
    random = np.random.default_rng(size)
    vocabulary = ["use", "the", "pnpm", "测试", *(f"name{n}" for n in range(60))]
    texts = ["", *(" ".join(random.choice(vocabulary, 4)) for _ in range(size))]
    holds = sparse.lil_array((len(texts), FEATURES))
    for row, text in enumerate(texts):
        holds[row, sorted(set(array("H", spelling(text.split()))))] = 1
    weighted = holds.tocsr().multiply(1 + np.log((len(texts) + 50) / (1 + holds.sum(axis=0))))
    products = (weighted @ weighted.T).toarray()
    lengths = np.maximum(np.sqrt(products.diagonal()), 1e-12)
    assert spelling_cosines(texts) == pytest.approx(products / np.outer(lengths, lengths), abs=1e-5)
