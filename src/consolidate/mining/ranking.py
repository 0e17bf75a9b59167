"""The chance that a group of moments is a rule: a logistic regression on a few signals of the whole group."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

from consolidate.mining.miner import Miner
from consolidate.mining.scorer import logistic, score_clause
from consolidate.records.moments import Moment
from consolidate.text.clauses import length_in_words
from consolidate.text.stems import content_stems, words

# The round that every task makes. People ask for it more often than for anything, and it is no rule.
_ROUTINE = content_stems(
    """address branch build change check ci comment commit conflict continue create current deploy error fail
    failure feedback fix git github help issue latest local log look main master merge new next open pr publish
    pull push release request review see take work"""
)
_CONDITION = re.compile(
    r"\b(?:don['’]?t|never|always|no|not|without|avoid|before|first|after|only|instead|until|when|make sure"
    r"|ensure|keep|use|follow|every|each|yet|prefer|stop|any)\b",
    re.IGNORECASE,
)


def signals(members: Sequence[Moment], cohesion: float, miner: Miner) -> dict[str, float]:
    """Describe a group, given the mean similarity of its wordings."""
    best: dict[str, float] = {}
    for moment in members:
        best[moment.session] = max(best.get(moment.session, 0), moment.confidence)
    texts = [miner.readable(text) for text in dict.fromkeys(moment.headline.lower() for moment in members)]
    shared = shared_stems(texts)
    counts = Counter(word for text in texts for word in dict.fromkeys(words(text)))
    core = " ".join(word for word, count in counts.items() if 2 * count >= len(texts))
    return {
        "confidence": fmean([_log_odds(moment.confidence) for moment in members]),
        "best-wordings": fmean([_log_odds(each) for each in sorted(best.values())[-3:]]),
        "core": _log_odds(score_clause(core, miner).confidence),
        "routine": fmean([not _CONDITION.search(text) for text in texts]) if shared <= _ROUTINE else 0.0,
        "sessions": math.log(len(best)),
        "spread": len(best) / len(members),
        "cohesion": cohesion,
        "shared-words": min(len(shared), 3),
        "variety": len(texts) / len(members),
        "length": fmean([math.log(min(length_in_words(m.headline) or 1, 14)) for m in members]),
        "afterthought": fmean([m.clauses_before > 0 and m.clauses_after == 0 for m in members]),
    }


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
