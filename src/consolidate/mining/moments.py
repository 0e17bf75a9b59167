"""Finding the moments in turns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from consolidate.hook_files.answers import task_start
from consolidate.mining.miner import Miner
from consolidate.mining.replies import objects, reply_kind
from consolidate.mining.scorer import Score, score_clauses
from consolidate.records.moments import Kind, Moment, Outcome
from consolidate.records.turns import Turn
from consolidate.text.clauses import split_clauses
from consolidate.text.spans import Span

MINER_VERSION = 8
"""Raise this with any change that gives other moments for the same turn: stored ones are then rebuilt."""
LEAST_CONFIDENCE = 0.06
"""Low, because a hint that is weak alone can be strong in company. Ranking judges the company."""
LONGEST_CLAUSE = 300
CLAUSES_AT_EACH_END = 500
"""Only so many of a prompt are scored. Nobody types more, and what they add to a paste is before or after it."""


class _Clause(NamedTuple):
    turn: Turn
    start: int
    text: str
    before: int
    after: int


def find_moments(turns: Sequence[Turn], miner: Miner | None = None) -> list[Moment]:
    """Return the moments of each turn. What a turn gives does not depend on the other turns."""
    miner = miner or Miner()
    clauses = [clause for turn in turns for clause in _clauses(turn, miner)]
    scores = score_clauses([clause.text for clause in clauses], miner)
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
    for index, (start, end) in enumerate(spans):
        if end - start <= LONGEST_CLAUSE and min(index, len(spans) - index - 1) < CLAUSES_AT_EACH_END:
            yield _Clause(turn, start, turn.text[start:end], index, len(spans) - index - 1)


def _moment(clause: _Clause, score: Score) -> Moment | None:
    kind, outcome = Kind.NONE, Outcome.NONE
    if score.confidence >= LEAST_CONFIDENCE:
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
        confidence=score.confidence,
        clauses_before=clause.before,
        clauses_after=clause.after,
    )
