"""The learned weights that ship with the package. `training/train.py` makes them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_FILE = "weights.npz"


@dataclass(frozen=True, eq=False)
class Weights:
    scorer: NDArray[np.float32]
    """One weight for each hashed feature of a clause, then the intercept."""
    ranker: Mapping[str, float]
    """One weight for each signal of a cluster, and the `intercept`."""

    def save(self, folder: Path) -> None:
        np.savez_compressed(
            folder / _FILE,
            scorer=self.scorer.astype(np.float16),
            signals=list(self.ranker),
            ranker=np.round(list(self.ranker.values()), 4),
        )


@cache
def shipped_weights() -> Weights:
    with files(__package__).joinpath(_FILE).open("rb") as file, np.load(file) as arrays:
        ranker = dict(zip(arrays["signals"].tolist(), arrays["ranker"].tolist(), strict=True))
        return Weights(arrays["scorer"].astype(np.float32), ranker)
