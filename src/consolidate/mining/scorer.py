"""How likely a clause is to apply in another task too: a logistic regression on its words and their spelling."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from consolidate.mining.miner import Miner
from consolidate.text.clauses import length_in_words
from consolidate.text.gloss import gloss
from consolidate.text.headline import headline_of
from consolidate.text.patterns import lazy

Indices = NDArray[np.intp]

FEATURES = 2**16
PLAIN_RULE_CONFIDENCE = 0.6

_TOKEN = lazy(r"[^\W\d_]+|\d+|[?`@/#:]")
_STOCK_REPLY = lazy(
    "continue|go on|go ahead|keep going|proceed|yes|y|yep|yup|yeah|no|n|nope|ok|okay|sure|thanks|thank you|done"
    "|do it|next|retry|try again|lgtm|looks good|approved|merged|stop|wait|never mind|nevermind",
    re.IGNORECASE,
)
_PLAIN_RULE = lazy(
    r"(?:(?:we |you )?(?:always|never(?! mind| heard| seen| got| saw)|prefer|avoid)) (?!\w+(?<![esu])(?:ed|s)\b)\w"
    r"|(?:decision|rule|convention|policy):"
    r"|.*\b(?:from now on|going forward|in this (?:repo|project|codebase),? we)\b"
    r"|(?:we )?use (?!the |a |an |this |that )[a-z][\w.+-]*,? (?:not|instead of|rather than) [a-z]",
    re.IGNORECASE,
)
_ONE_OFF = {
    "report": lazy(
        r"no (?:\w+ ){1,3}(?:came|got|ran|(?:was|were|is|are) (?!allowed|needed)|(?!needed|allowed|required)\w+ed\b)"
        # "The build fails" names what a rule would name. With a condition or a demand it may be one.
        r"|(?=.* fail)(?!.*\b(?:if|when|whenever|unless|until|before|first|sure|ensure|should|must|always|never"
        r"|don['’]?t|not)\b).+ (?:fails|failed|(?:is|are|still|keeps?) failing)"
        r"(?: (?:again|now|with|in|on|for|because)\b|\W*$)",
        re.IGNORECASE,
    ),
    "this-once": lazy(r".*\b(?:this time|(?:just )?this once|for this one)\b", re.IGNORECASE),
}
_DISCOUNT = 0.1
_BATCH = 256
_MOST_RECENT = 20_000
_REPORTED = lazy(r"\b(?:says|said|saying|prints|printed|shows|reads)\s*:?\s*[\"“'`]", re.IGNORECASE)


class Score(NamedTuple):
    headline: str
    confidence: float
    trace: tuple[str, ...]


def score_clause(clause: str, miner: Miner) -> Score:
    return next(score_clauses([clause], miner))


def score_clauses(clauses: Sequence[str], miner: Miner) -> Iterator[Score]:
    """Score each clause by itself. Many go together only because a call to numpy costs more than its work."""
    recent = _recent_scores(miner)
    for first in range(0, len(clauses), _BATCH):
        batch = clauses[first : first + _BATCH]
        scores = {clause: score for clause in batch if (score := recent.get(clause))}
        if new := [clause for clause in dict.fromkeys(batch) if clause not in scores]:
            scores.update(zip(new, _score_afresh(new, miner), strict=True))
        if len(recent) > _MOST_RECENT:
            recent.clear()
        recent.update(scores)
        yield from (scores[clause] for clause in batch)


@lru_cache(maxsize=1)
def _recent_scores(_: Miner) -> dict[str, Score]:
    """In real histories, one clause in five has been typed before."""
    return {}


def _score_afresh(clauses: Sequence[str], miner: Miner) -> Iterator[Score]:
    weights, headlines = miner.weights.scorer, list(map(headline_of, clauses))
    rows, columns, values = features(clauses, headlines, glossed=miner.uses("gloss"))
    odds = np.bincount(rows, weights[columns] * values, len(clauses)) + weights[-1]
    for clause, headline, each in zip(clauses, headlines, odds.tolist(), strict=True):
        yield _adjusted(clause, headline, round(logistic(each), 4), miner)


def _adjusted(clause: str, headline: str, confidence: float, miner: Miner) -> Score:
    if miner.uses("stock-reply") and _STOCK_REPLY.fullmatch(headline):
        return Score(headline, 0.0, ("stock-reply: not scored",))
    if _REPORTED.search(clause) and not _PLAIN_RULE.match(headline):
        return Score(headline, 0.0, ("own-words: quotes what something else said",))
    trace = [f"scorer: {confidence:.2f}"]
    english = gloss(headline)[0] if miner.uses("gloss") else headline
    if english != headline:
        trace.insert(0, f"gloss: {english}")
    if miner.uses("plain-rule") and confidence < PLAIN_RULE_CONFIDENCE and _PLAIN_RULE.match(english):
        # In a gloss, "always returns null" and "always return null" look alike, so the scorer has a say.
        confidence = min(1 if english == headline else 2 * confidence, PLAIN_RULE_CONFIDENCE)
        trace.append(f"plain-rule: raised to {confidence:.2f}")
    for assist, pattern in _ONE_OFF.items():
        if miner.uses(assist) and pattern.match(english):
            confidence = round(confidence * _DISCOUNT, 4)
            trace.append(f"{assist}: lowered to {confidence:.2f}")
    return Score(headline, confidence, tuple(trace))


def features(
    clauses: Sequence[str], headlines: Sequence[str], *, glossed: bool = True
) -> tuple[Indices, Indices, NDArray[np.float64]]:
    """Return the rows, columns and values of a sparse matrix with a row for each clause.

    A row is the sum of two vectors of length 1: one for words and pairs, and one for spelling.
    """
    pairs = zip(clauses, headlines, strict=True)
    parts, columns = distinct([part for pair in pairs for part in _wording_and_spelling(*pair, glossed)])
    return parts // 2, columns, 1 / np.sqrt(np.bincount(parts)[parts])


def _wording_and_spelling(clause: str, headline: str, glossed: bool) -> tuple[bytes, bytes]:
    english, unknown = gloss(clause) if glossed else (clause, "")
    tokens = _tokens(english)
    opening = _tokens(headline if english == clause else headline_of(english), 2)
    length = length_in_words(clause)
    wording = {*tokens, *map(" ".join, pairwise([*tokens, "$"])), f"length {min(length // 4, 8)}"}
    wording.update(f"^{' '.join(opening[:count])}" for count in (1, 2))
    if english != clause:
        wording.add(f"glossed {min(4 * len(tokens) // max(length, 1), 3)}")
    spelled = _TOKEN.findall(f"{english} {unknown}".lower())
    return _hashed(wording), spelling(spelled)


def spelling(words: Iterable[str]) -> bytes:
    """Return the packed columns of the runs of characters in these words."""
    return b"".join(map(_runs, words))


def distinct(packed: Sequence[bytes]) -> tuple[Indices, Indices]:
    """Unpack rows of columns. Return the row and the column of each entry, once."""
    sizes = [len(row) // 2 for row in packed]
    starts = np.arange(len(packed), dtype=np.min_scalar_type(len(packed) * FEATURES)) * FEATURES
    cells = np.repeat(starts, sizes) + np.frombuffer(b"".join(packed), np.uint16)
    cells.sort()
    once = np.concatenate([cells[:1], cells[1:][cells[1:] != cells[:-1]]]).astype(np.intp)
    return once // FEATURES, once & (FEATURES - 1)


def logistic(odds: float) -> float:
    return 1 / (1 + math.exp(-max(odds, -50)))


def _tokens(text: str, most: int | None = None) -> list[str]:
    text = text.lower().replace("'", "").replace("’", "")
    found = [match[0] for match in islice(_TOKEN.finditer(text), most)] if most else _TOKEN.findall(text)
    return ["0" if token.isdigit() else token[:6] for token in found]


@lru_cache(maxsize=50_000)
def _runs(word: str) -> bytes:
    padded = f"<{word[:24]}>"
    sizes = (1, 2) if word >= "\u3040" else (3, 4, 5)
    return _hashed(["~" + padded[i : i + n] for n in sizes for i in range(len(padded) - n + 1)])


def _hashed(names: Iterable[str]) -> bytes:
    """Return the names' columns, packed: joining bytes is several times faster than uniting sets."""
    return array("H", [crc32(name.encode()) % FEATURES for name in names]).tobytes()
