"""The chance that a group of moments is a rule: a logistic regression on a few signals of the whole group."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import fmean

import numpy as np

from consolidate.mining.miner import Miner
from consolidate.mining.scorer import logistic, score_clause
from consolidate.mining.similarity import Matrix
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
_VERBATIM_COHESION = 0.6
_NEAR = 0.3
_NEIGHBOURS = 8
_USUAL_ODDS = -1.0


class Wordings:
    """Part of a project's moments, as distinct wordings with the similarity of every pair."""

    def __init__(self, moments: Sequence[Sequence[Moment]], pairs: Matrix, miner: Miner) -> None:
        self.moments, self.pairs, self.miner = moments, pairs, miner
        self.texts = [miner.readable(same[0].headline.lower()) for same in moments]
        self.stems = list(map(content_stems, self.texts))
        self._odds = np.array([_log_odds(same[0].confidence) for same in moments])

    def members(self, rows: Sequence[int]) -> list[Moment]:
        return [moment for row in rows for moment in self.moments[row]]

    def around(self, rows: Sequence[int]) -> Matrix:
        """Return each wording's mean similarity to these. Opposites count as the least alike that two can be."""
        return np.asarray(np.maximum(self.pairs[rows], -1).mean(axis=0))

    def signals(self, rows: Sequence[int]) -> dict[str, float]:
        """Describe the group that these wordings make. docs/mining.md says what each signal stands for."""
        members, texts, count = self.members(rows), [self.texts[row] for row in rows], len(rows)
        best: dict[str, float] = {}
        for moment in members:
            best[moment.session] = max(best.get(moment.session, 0), moment.confidence)
        shared = shared_stems(texts)
        said = Counter(word for text in texts for word in dict.fromkeys(words(text)))
        core = " ".join(word for word, times in said.items() if 2 * times >= count)
        stems = Counter(stem for row in rows for stem in self.stems[row])
        cohesion = (float(self.around(rows)[rows].sum()) - 1) / (count - 1) if count > 1 else 1
        around = self.pairs[rows].mean(axis=0)
        around[rows] = -1
        nearest = np.argsort(-around, kind="stable")[:_NEIGHBOURS]
        pull = np.maximum(around[nearest], 0)
        return {
            "confidence": fmean([_log_odds(moment.confidence) for moment in members]),
            "best-wordings": fmean([_log_odds(each) for each in sorted(best.values())[-3:]]),
            "core": _log_odds(score_clause(core, self.miner).confidence),
            "routine": fmean([not _CONDITION.search(text) for text in texts]) if shared <= ROUTINE else 0.0,
            "sessions": math.log(len(best)),
            "cohesion": min(cohesion, _VERBATIM_COHESION),
            "shared-words": min(len(shared), 3),
            "afterthought": fmean([m.clauses_before > 0 and m.clauses_after == 0 for m in members]),
            "fragments": fmean([is_fragment(moment.headline) for moment in members]),
            "terse": fmean([length_in_words(moment.headline) < 3 for moment in members]),
            "own-word": max(
                (times**2 / count / self._holders[stem] for stem, times in stems.items()), default=0
            ),
            "neighbours": float((pull @ self._odds[nearest] + _NEAR * _USUAL_ODDS) / (pull.sum() + _NEAR)),
        }

    @cached_property
    def _holders(self) -> Counter[str]:
        return Counter(stem for stems in self.stems for stem in stems)


def shared_stems(texts: Sequence[str]) -> frozenset[str]:
    """Return the content words that most of the wordings have."""
    counts = Counter(stem for text in texts for stem in content_stems(text))
    return frozenset(stem for stem, count in counts.items() if count >= 0.6 * len(texts))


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
