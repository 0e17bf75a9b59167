"""Finding the moments in turns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from consolidate.hook_files.answers import task_start
from consolidate.mining.miner import Miner
from consolidate.mining.outright import Request, requests_in
from consolidate.mining.replies import objects, reply_kind
from consolidate.mining.scorer import PLAIN_RULE_CONFIDENCE, Score, score_clause, score_clauses
from consolidate.records.moments import Kind, Moment, Outcome
from consolidate.records.turns import Turn
from consolidate.text.clauses import split_clauses
from consolidate.text.spans import Span

MINER_VERSION = 13
"""Raise this with any change that gives other moments for the same turn: stored ones are then rebuilt."""
LEAST_CONFIDENCE = 0.06
"""Low, because a hint that is weak alone can be strong in company. Ranking judges the company."""
LONGEST_CLAUSE = 300
CLAUSES_AT_EACH_END = 500
"""Only so many of a prompt are scored. Nobody types more, and what they add to a paste is before or after it."""

_LONGEST_WITH_REQUESTS = 3000
_LIKELY_RULE = 0.3


class _Clause(NamedTuple):
    turn: Turn
    start: int
    text: str
    before: int
    after: int
    request: Request | None = None


def find_moments(turns: Sequence[Turn], miner: Miner | None = None) -> list[Moment]:
    """Return the moments of each turn. What a turn gives does not depend on the other turns."""
    miner = miner or Miner()
    clauses = [clause for turn in turns for clause in _clauses(turn, miner)]
    scores = score_clauses(
        [clause.request.rule if clause.request else clause.text for clause in clauses], miner
    )
    found = (_moment(clause, score) for clause, score in zip(clauses, scores, strict=True))
    return [moment for moment in found if moment]


def may_be_rule(moment: Moment) -> bool:
    """Tell whether a moment is worth clustering. A bare "yes" is a ruling, but it names no rule."""
    return moment.is_ruling and (moment.turn_key is None or moment.confidence >= LEAST_CONFIDENCE)


def clauses_of(turn: Turn, *, joints: bool = True) -> list[Span]:
    """Untyped parts have clauses too, which count from the moment that the person owns them."""
    return [
        (first + start, first + end)
        for first, last in turn.pieces()
        for start, end in split_clauses(turn.text[first:last], joints=joints)
    ]


def _clauses(turn: Turn, miner: Miner) -> Iterator[_Clause]:
    first = task_start(turn.text)
    spans = [span for span in clauses_of(turn, joints=miner.uses("joints")) if span[0] >= first]
    requests = _requests(turn, first, miner)
    spans = sorted({*requests, *(s for s in spans if not any(a <= s[0] < b for a, b in requests))})
    for index, (start, end) in enumerate(spans):
        request, after = requests.get((start, end)), len(spans) - index - 1
        if (request or end - start <= LONGEST_CLAUSE) and min(index, after) < CLAUSES_AT_EACH_END:
            yield _Clause(turn, start, turn.text[start:end], index, after, request)


def _requests(turn: Turn, first: int, miner: Miner) -> dict[Span, Request]:
    """Find the outright requests. A long prompt is a brief or a paste, whose "from now on" is about one task."""
    return {
        (offset + request.start, offset + request.end): request
        for offset, last in turn.pieces()
        if last - offset <= _LONGEST_WITH_REQUESTS
        for request in requests_in(turn.text[offset:last])
        if request.rule
        and offset + request.start >= first
        and (request.certain or score_clause(request.rule, miner).confidence >= _LIKELY_RULE)
    }


def _moment(clause: _Clause, score: Score) -> Moment | None:
    kind, outcome = Kind.NONE, Outcome.NONE
    confidence = max(score.confidence, PLAIN_RULE_CONFIDENCE) if clause.request else score.confidence
    if confidence >= LEAST_CONFIDENCE:
        kind = Kind.CORRECTION if objects(clause.turn) else Kind.DIRECTION
    elif not clause.before:
        kind, outcome = reply_kind(clause.turn, clause.text)
    if kind is Kind.NONE:
        return None
    return Moment.in_turn(
        clause.turn,
        clause.start,
        clause.start + len(clause.text),
        kind=kind,
        outcome=outcome,
        headline=score.headline,
        confidence=confidence,
        outright=clause.request is not None,
        clauses_before=clause.before,
        clauses_after=clause.after,
    )
