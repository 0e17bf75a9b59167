"""The miner's learned weights and its assists, which measuring and training can replace or switch off."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from consolidate.text.gloss import in_english

_HEURISTICS = """joints gloss stock-reply plain-rule report this-once centring spelling opposites levels strays
    long-shot catchphrase no-subject template twins"""
REMOVED_ASSISTS = ("spread", "variety", "length")
"""They earned nothing. `eval --ablate --json` keeps their keys, for programs that read them."""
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


def assists() -> list[str]:
    """Return the ids of the hand-written heuristics and of the ranker's signals. docs/mining.md describes each."""
    ranker = shipped_weights().ranker
    return [*_HEURISTICS.split(), *(name for name in ranker if f"typical {name}" in ranker)]


@dataclass(frozen=True)
class Miner:
    weights: Weights = field(default_factory=shipped_weights)
    off: frozenset[str] = frozenset()
    """The ids of assists that are switched off."""

    def uses(self, assist: str) -> bool:
        return assist not in self.off

    def readable(self, text: str) -> str:
        """Return a headline as the embedder gets it."""
        return in_english(text) if self.uses("gloss") else text
