"""Matching the words of two lines by their meaning."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from consolidate.inference.static import StaticEmbedder
from consolidate.lessons.comparing.lines import Lines
from consolidate.lessons.comparing.terms import LONGEST, Terms
from consolidate.lessons.files.statements import Statement
from consolidate.text.patterns import lazy

_UNKNOWN_SCRIPT = lazy(r"[\u0370-\u03ff\u0530-\u1dff\uac00-\ud7af]{2}")
"""Such as Greek, Arabic, Hindi and Korean. The embedder has only their letters, so all words seem alike."""
_UNRELATED, _SYNONYMOUS = 0.2, 0.7
"""Cosines of two words."""
_NOTHING_LEFT = 0.4
"""Stands for the likeness of what remains of two lines, if nothing remains of one. It is that of a paraphrase."""


@dataclass(frozen=True)
class Side:
    """One line of a pair."""

    index: int
    statement: Statement
    whole: Terms
    sentences: tuple[Terms, ...]
    weights: dict[str, float]
    matches: dict[str, list[tuple[float, str]]]
    """For each stem, those of the other line that are like it: best first, each with a credit of up to 1."""

    @property
    def text(self) -> str:
        return self.statement.text[:LONGEST]

    def credit(self, key: str) -> float:
        return self.matches[key][0][0] if self.matches[key] else 0

    def unmatched(self) -> float:
        """Return the weight of what the other line lacks."""
        return sum(self.weights[key] * (1 - self.credit(key)) for key in self.whole.forms)

    def covered(self, keys: Collection[str], by: Collection[str]) -> float:
        """Return the share of some of its stems that some of the other line's match."""
        found = sum(
            self.weights[key] * next((credit for credit, match in self.matches[key] if match in by), 0)
            for key in sorted(keys)
        )
        return found / self.weight(keys) if found else 0

    def weight(self, keys: Collection[str]) -> float:
        return sum(self.weights[key] for key in sorted(keys))

    def parts(self) -> tuple[Terms, ...]:
        return (*self.sentences, self.whole) if len(self.sentences) > 1 else self.sentences

    def rest(self, part: Terms) -> NDArray[np.float32] | None:
        """Return the meaning of those words of a part for which the other line has no synonym."""
        left = [key for key in part.forms if self.credit(key) < 1]
        if not left:
            return None
        total = np.array([self.weights[key] for key in left]) @ [vector(part.forms[key]) for key in left]
        return np.asarray(total / max(float(np.linalg.norm(total)), 1e-9), dtype=np.float32)


class Alignment:
    """Two lines, and the sentence of each that comes closest to the other's. That may be the whole line."""

    def __init__(self, lines: Lines, one: int, other: int) -> None:
        self.lines = lines
        order = sorted((one, other), key=lines.sizes.__getitem__)
        ours, theirs = (lines.whole[at].forms for at in order)
        cosines = np.array([*map(vector, ours.values())]) @ np.array([*map(vector, theirs.values())]).T
        credits = ((cosines - _UNRELATED) / (_SYNONYMOUS - _UNRELATED)).clip(0, 1)
        self.is_understood = not any(_UNKNOWN_SCRIPT.search(lines.statements[at].text) for at in order)
        """If not, only the same words match."""
        credits *= self.is_understood
        self.short, self.long = (
            Side(at, lines.statements[at], lines.whole[at], lines.sentences[at], lines.weights, matches)
            for at, matches in zip(
                order, (_matches(ours, theirs, credits), _matches(theirs, ours, credits.T)), strict=True
            )
        )
        self.short_part, self.long_part = max(product(self.short.parts(), self.long.parts()), key=self._fit)
        ours, theirs = self.short_part.forms, self.long_part.forms
        self.shares = self.short.covered(ours, theirs), self.long.covered(theirs, ours)
        """How much of each of those sentences the other has too."""

    def likeness_of_rest(self) -> float:
        ours, theirs = self.short.rest(self.short.whole), self.long.rest(self.long_part)
        return _NOTHING_LEFT if ours is None or theirs is None else float(ours @ theirs)

    def _fit(self, parts: tuple[Terms, Terms]) -> float:
        ours, theirs = (each.forms for each in parts)
        return (
            self.short.covered(ours, theirs) ** 2 * self.long.covered(theirs, ours) * self.short.weight(ours)
        )


@lru_cache(maxsize=20_000)
def vector(text: str) -> NDArray[np.float32]:
    return np.asarray(StaticEmbedder().embed([text])[0])


def _matches(
    ours: Collection[str], theirs: Collection[str], credits: NDArray[np.float32]
) -> dict[str, list[tuple[float, str]]]:
    found = {key: [(1.0, key)] if key in theirs else [] for key in ours}
    keys, others = list(ours), list(theirs)
    for row, column in np.argwhere(credits).tolist():
        found[keys[row]].append((float(credits[row, column]), others[column]))
    return {key: sorted(each, reverse=True) for key, each in found.items()}
