"""How likely two lines are a duplicate, and a conflict. training/audit_weights.py fits the weights."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from consolidate.lessons.comparing import encoder
from consolidate.lessons.comparing.alignment import Alignment
from consolidate.lessons.comparing.encoder import Array
from consolidate.lessons.comparing.excerpts import excerpts
from consolidate.lessons.comparing.measures import Measures

_MOST_READ = 300
"""The encoder takes about a twentieth of a second for a pair."""
_WORTH_READING = 0.2
_BESIDE_ENCODER, _ALONE = 0.4, 2.5
"""The weight of the measures. Alone they are seldom sure, and one set of thresholds serves both."""
_FEW_WORDS, _BRIEF_ODDS = 5, 1.5
"""Two rules of so few words that carry meaning seldom meet by chance, which adds to their log-odds."""


class Weights(NamedTuple):
    """A classifier with one hidden layer, since a denial or a number tells only if the subject is the same."""

    inner: Array
    inner_bias: Array
    outer: Array
    outer_bias: Array
    """For neither, duplicate and conflict."""


class Compared(NamedTuple):
    pair: Alignment
    measures: Measures
    possible: tuple[bool, bool]
    """Whether their form lets them be a duplicate, and a conflict."""


class Chance(NamedTuple):
    overall: float
    by_measures: float

    def reaches(self, least: "Chance") -> bool:
        return self.overall >= least.overall and self.by_measures >= least.by_measures


def chances(pairs: Sequence[Compared]) -> list[list[Chance]]:
    """Return for each pair the chance of a duplicate, and of a conflict.

    The measures rule out most pairs at little cost. The encoder, which knows only English, reads the likeliest.
    """
    guessed = by_measures([each.measures for each in pairs])
    possible = np.array([each.possible for each in pairs], dtype=bool).reshape(-1, 2)
    promise = (guessed[:, 1:] * possible).sum(axis=1)
    likeliest = np.argsort(-promise, kind="stable").tolist()
    read = [at for at in likeliest if promise[at] >= _WORTH_READING and not pairs[at].measures.foreign]
    del read[_MOST_READ:]
    scores = _ALONE * (logs := np.log(guessed + 1e-3))
    scores[read] = _BESIDE_ENCODER * logs[read] + encoder.scores([excerpts(pairs[at].pair) for at in read])
    scores[[*map(_are_brief_rules, pairs)], 1:] += _BRIEF_ODDS
    overall = np.where(possible, encoder.softmax(scores)[:, 1:], 0)
    return [list(map(Chance, *rows)) for rows in zip(overall.tolist(), guessed[:, 1:].tolist(), strict=True)]


def by_measures(measures: Sequence[Measures]) -> Array:
    weights = _shipped()
    rows = np.array(measures, dtype=np.float32).reshape(-1, len(Measures._fields))
    hidden = np.maximum(rows @ weights.inner + weights.inner_bias, 0)
    return encoder.softmax(hidden @ weights.outer + weights.outer_bias)


def _are_brief_rules(compared: Compared) -> bool:
    return bool(compared.measures.shorter_is_sentence) and len(compared.pair.long.whole.forms) <= _FEW_WORDS


@cache
def _shipped() -> Weights:
    with files(__package__).joinpath("weights.npz").open("rb") as file, np.load(file) as arrays:
        return Weights(**arrays)
