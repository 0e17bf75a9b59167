"""How likely a clause is to apply in another task too: a logistic regression on its words and their spelling."""

import math
import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from consolidate.mining.miner import Miner
from consolidate.text.clauses import length_in_words
from consolidate.text.gloss import gloss
from consolidate.text.headline import headline_of

FEATURES = 2**16
PLAIN_RULE_CONFIDENCE = 0.6

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[?`@/#:]")
_STOCK_REPLY = re.compile(
    "continue|go on|go ahead|keep going|proceed|yes|y|yep|yup|yeah|no|n|nope|ok|okay|sure|thanks|thank you|done"
    "|do it|next|retry|try again|lgtm|looks good|approved|merged|stop|wait|never mind|nevermind",
    re.IGNORECASE,
)
_PLAIN_RULE = re.compile(
    r"(?:(?:we |you )?(?:always|never(?! mind| heard| seen| got| saw)|prefer|avoid)) (?!\w+(?<![esu])(?:ed|s)\b)\w"
    r"|(?:decision|rule|convention|policy):"
    r"|.*\b(?:from now on|going forward|in this (?:repo|project|codebase),? we)\b"
    r"|(?:we )?use (?!the |a |an |this |that )[a-z][\w.+-]*,? (?:not|instead of|rather than) [a-z]",
    re.IGNORECASE,
)
_NOT_STANDING = {
    "report": re.compile(
        r"no (?:\w+ ){1,3}(?:came|got|ran|(?:was|were|is|are) (?!allowed|needed)|(?!needed|allowed|required)\w+ed\b)",
        re.IGNORECASE,
    ),
    "this-once": re.compile(r".*\b(?:this time|(?:just )?this once|for this one)\b", re.IGNORECASE),
}
_DISCOUNT = 0.1
_REPORTED = re.compile(r"\b(?:says|said|saying|prints|printed|shows|reads)\s*:?\s*[\"“'`]", re.IGNORECASE)


class Score(NamedTuple):
    confidence: float
    trace: tuple[str, ...]


def score_clause(clause: str, miner: Miner) -> Score:
    headline = headline_of(clause)
    if miner.uses("stock-reply") and _STOCK_REPLY.fullmatch(headline):
        return Score(0.0, ("stock-reply: not scored",))
    if _REPORTED.search(clause) and not _PLAIN_RULE.match(headline):
        return Score(0.0, ("own-words: quotes what something else said",))
    weights = miner.weights.scorer_list
    odds = weights[-1]
    for columns in features(clause, headline, glossed=miner.uses("gloss")):
        odds += sum(map(weights.__getitem__, columns)) / math.sqrt(len(columns) or 1)
    confidence = round(logistic(odds), 4)
    trace = [f"scorer: {confidence:.2f}"]
    english = gloss(headline)[0] if miner.uses("gloss") else headline
    if english != headline:
        trace.insert(0, f"gloss: {english}")
    if miner.uses("plain-rule") and confidence < PLAIN_RULE_CONFIDENCE and _PLAIN_RULE.match(english):
        # In a gloss, "always returns null" and "always return null" look alike, so the scorer has a say.
        confidence = min(1 if english == headline else 2 * confidence, PLAIN_RULE_CONFIDENCE)
        trace.append(f"plain-rule: raised to {confidence:.2f}")
    for assist, pattern in _NOT_STANDING.items():
        if miner.uses(assist) and pattern.match(english):
            confidence = round(confidence * _DISCOUNT, 4)
            trace.append(f"{assist}: lowered to {confidence:.2f}")
    return Score(confidence, tuple(trace))


def features(clause: str, headline: str, *, glossed: bool = True) -> tuple[set[int], set[int]]:
    """Return the columns of a clause's hashed features: words and pairs, then spelling.

    Each set counts as a vector of length 1.
    """
    english, unknown = gloss(clause) if glossed else (clause, "")
    tokens = _tokens(english)
    trimmed = _tokens(headline if english == clause else headline_of(english))
    length = length_in_words(clause)
    wording = {*tokens, *map(" ".join, pairwise([*tokens, "$"])), f"length {min(length // 4, 8)}"}
    wording.update(f"^{' '.join(trimmed[:count])}" for count in (1, 2))
    if english != clause:
        wording.add(f"glossed {min(4 * len(tokens) // max(length, 1), 3)}")
    spelled = _TOKEN.findall(f"{english} {unknown}".lower())
    return set(map(_column, wording)), set().union(*map(spelling, spelled))


@lru_cache(maxsize=50_000)
def spelling(word: str) -> tuple[int, ...]:
    """Return the columns of a word's runs of characters."""
    padded = f"<{word[:24]}>"
    sizes = (1, 2) if word >= "\u3040" else (3, 4, 5)
    return tuple({_column("~" + padded[i : i + n]) for n in sizes for i in range(len(padded) - n + 1)})


def logistic(odds: float) -> float:
    return 1 / (1 + math.exp(-max(odds, -50)))


def _tokens(text: str) -> list[str]:
    found = _TOKEN.findall(text.lower().replace("'", "").replace("’", ""))
    return ["0" if token.isdigit() else token[:6] for token in found]


def _column(name: str) -> int:
    return crc32(name.encode(errors="replace")) % FEATURES
