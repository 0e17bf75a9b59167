"""What the mining functions can be given in place of their defaults, for measuring and training."""

from dataclasses import dataclass, field

from consolidate.mining.weights import Weights, shipped_weights
from consolidate.text.gloss import in_english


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
