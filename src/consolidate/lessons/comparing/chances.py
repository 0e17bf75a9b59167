"""How likely two lines are a duplicate, and a conflict. training/audit_weights.py fits the weights."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from consolidate.lessons.comparing.measures import Measures


class Weights(NamedTuple):
    """A classifier with one hidden layer, since a denial or a number tells only if the subject is the same."""

    inner: NDArray[np.float32]
    inner_bias: NDArray[np.float32]
    outer: NDArray[np.float32]
    outer_bias: NDArray[np.float32]
    """For neither, duplicate and conflict."""


def chances(measures: Measures) -> tuple[float, float]:
    weights = _shipped()
    hidden = np.maximum(np.array(measures, dtype=float) @ weights.inner + weights.inner_bias, 0)
    scores = hidden @ weights.outer + weights.outer_bias
    odds = np.exp(scores - scores.max())
    return float(odds[1] / odds.sum()), float(odds[2] / odds.sum())


@cache
def _shipped() -> Weights:
    with files(__package__).joinpath("weights.npz").open("rb") as file, np.load(file) as arrays:
        return Weights(**arrays)
