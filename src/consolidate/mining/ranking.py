"""The chance that a group of moments is a rule: a logistic regression on a few signals of the whole group."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from statistics import fmean
from typing import NamedTuple

import numpy as np

from consolidate.mining.miner import Miner
from consolidate.mining.neighbours import BLOCK
from consolidate.mining.scorer import logistic, score_clauses
from consolidate.mining.similarity import Matrix
from consolidate.records.candidates import RECURRING_SESSIONS
from consolidate.records.moments import Moment
from consolidate.text.clauses import length_in_words
from consolidate.text.headline import is_fragment
from consolidate.text.patterns import lazy
from consolidate.text.stems import content_stems, words

# The round that every task makes. People ask for it more often than for anything, and it is no rule.
ROUTINE = content_stems(
    """address branch build change check ci comment commit conflict continue create current deploy error fail
    failure feedback fix git github help issue latest local log look main master merge new next open pr publish
    pull push release request review see take work"""
)
_CONDITION = lazy(
    r"\b(?:don['’]?t|never|always|no|not|without|avoid|before|first|after|only|instead|until|when|make sure"
    r"|ensure|keep|use|follow|every|each|yet|prefer|stop|any)\b",
    re.IGNORECASE,
)
_NAME = lazy(r"[/`@_]|\.(?<=\w\.)\w")
_VERBATIM_COHESION = 0.6
_NEAR = 0.3
_NEIGHBOURS = 8
_USUAL_ODDS = -1.0
_FEW_WORDINGS = 100


class _Traits(NamedTuple):
    """What is read from a wording once, though it is in a group at every level."""

    words: tuple[str, ...]
    unconditional: bool
    fragment: bool
    terse: bool
    names: bool


class Wordings:
    """Part of a project's moments, as distinct wordings with the similarity of every pair.

    `topics` holds how near each is to the rest of its sessions, where those are known.
    """

    def __init__(
        self, moments: Sequence[Sequence[Moment]], pairs: Matrix, miner: Miner, topics: Matrix | None = None
    ) -> None:
        self.moments, self.pairs, self.miner, self._topics = moments, pairs, miner, topics
        self.texts = [miner.readable(same[0].headline.lower()) for same in moments]
        self.stems = list(map(content_stems, self.texts))
        self._odds = np.array([_log_odds(same[0].confidence) for same in moments])
        self._holders = Counter(chain.from_iterable(self.stems))
        self._read: dict[int, _Traits] = {}

    def members(self, rows: Sequence[int]) -> list[Moment]:
        return [moment for row in rows for moment in self.moments[row]]

    def around(self, rows: Sequence[int]) -> Matrix:
        """Return each wording's mean similarity to these. Opposites count as the least alike that two can be."""
        return np.asarray(np.maximum(self.pairs[rows], -1).sum(axis=0) / len(rows))

    def shared(self, rows: Sequence[int]) -> frozenset[str]:
        return _most_common(Counter(chain.from_iterable(self.stems[row] for row in rows)), len(rows))

    def signals(self, groups: Sequence[Sequence[int]]) -> list[dict[str, float]]:
        """Describe each group of wordings. docs/mining.md says what each signal stands for."""
        cores = score_clauses(list(map(self._core, groups)), self.miner)
        return [self._signals(rows, core.confidence) for rows, core in zip(groups, cores, strict=True)]

    def _core(self, rows: Sequence[int]) -> str:
        said = Counter(chain.from_iterable(self._traits(row).words for row in rows))
        return " ".join(word for word, times in said.items() if 2 * times >= len(rows))

    def _signals(self, rows: Sequence[int], core: float) -> dict[str, float]:
        members, traits, count = self.members(rows), list(map(self._traits, rows)), len(rows)
        times = [len(self.moments[row]) for row in rows]
        best: dict[str, float] = {}
        for moment in members:
            best[moment.session] = max(best.get(moment.session, 0), moment.confidence)
        stems = Counter(chain.from_iterable(self.stems[row] for row in rows))
        shared = _most_common(stems, count)
        around = self.around(rows)
        cohesion = (float(around[rows].sum()) - 1) / (count - 1) if count > 1 else 1
        around[rows] = -1
        nearest = np.argsort(-around)[:_NEIGHBOURS]
        pull = np.maximum(around[nearest], 0)
        found = {
            "confidence": fmean([_log_odds(moment.confidence) for moment in members]),
            "best-wordings": fmean([_log_odds(each) for each in sorted(best.values())[-3:]]),
            "core": _log_odds(core),
            "routine": fmean([each.unconditional for each in traits]) if shared <= ROUTINE else 0.0,
            "sessions": 1 - 1 / max(len(best), RECURRING_SESSIONS),
            "cohesion": min(cohesion, _VERBATIM_COHESION),
            "shared-words": min(len(shared), 3),
            "afterthought": fmean([m.clauses_before > 0 and m.clauses_after == 0 for m in members]),
            "fragments": fmean([each.fragment for each in traits], times),
            "terse": fmean([each.terse for each in traits], times),
            "names": fmean([each.names for each in traits]),
            "own-word": max((n**2 / count / self._holders[stem] for stem, n in stems.items()), default=0),
            "neighbours": float((pull @ self._odds[nearest] + _NEAR * _USUAL_ODDS) / (pull.sum() + _NEAR)),
            # Only a large project is clustered in parts.
            "crowd": math.log(BLOCK if self._topics is None else max(len(self.texts), _FEW_WORDINGS)),
        }
        if self._topics is not None:
            found["topic"] = fmean(self._topics[rows].tolist(), times)
        return found

    def _traits(self, row: int) -> _Traits:
        if row not in self._read:
            text, headline = self.texts[row], self.moments[row][0].headline
            self._read[row] = _Traits(
                words=tuple(dict.fromkeys(words(text))),
                unconditional=not _CONDITION.search(text),
                fragment=is_fragment(headline),
                terse=length_in_words(headline) < 3,
                names=bool(_NAME.search(headline)),
            )
        return self._read[row]


def shared_stems(texts: Sequence[str]) -> frozenset[str]:
    """Return the content words that most of the wordings have."""
    return _most_common(Counter(stem for text in texts for stem in content_stems(text)), len(texts))


def _most_common(stems: Counter[str], wordings: int) -> frozenset[str]:
    return frozenset(stem for stem, count in stems.items() if count >= 0.6 * wordings)


def chance(found: Mapping[str, float], miner: Miner) -> float:
    return logistic(miner.weights.ranker["intercept"] + sum(effects(found, miner).values()))


def effects(found: Mapping[str, float], miner: Miner) -> dict[str, float]:
    """Return what each signal adds to the log-odds, compared with a typical group."""
    ranker = miner.weights.ranker
    return {
        name: ranker[name] * (value - ranker[f"typical {name}"])
        for name, value in found.items()
        if miner.uses(name)
    }


def _log_odds(confidence: float) -> float:
    bounded = min(max(confidence, 0.02), 0.95)
    return math.log(bounded / (1 - bounded))
