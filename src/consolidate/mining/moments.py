"""Finding the moments in turns."""

from collections.abc import Iterator, Sequence

from consolidate.hook_files.answers import task_start
from consolidate.mining.miner import Miner
from consolidate.mining.replies import objects, reply_kind
from consolidate.mining.scorer import score_clause
from consolidate.records.moments import Kind, Moment, Outcome
from consolidate.records.turns import Turn
from consolidate.text.clauses import split_clauses
from consolidate.text.headline import headline_of
from consolidate.text.spans import Span

MINER_VERSION = 8
"""Raise this with any change that gives other moments for the same turn: stored ones are then rebuilt."""
LEAST_CONFIDENCE = 0.06
"""Low, because a hint that is weak alone can be strong in company. Ranking judges the company."""
LONGEST_CLAUSE = 300
CLAUSES_AT_EACH_END = 500
"""Only so many of a prompt are scored. Nobody types more, and what they add to a paste is before or after it."""


def find_moments(turns: Sequence[Turn], miner: Miner | None = None) -> list[Moment]:
    """Return the moments of each turn. What a turn gives does not depend on the other turns."""
    miner = miner or Miner()
    return [moment for turn in turns for moment in _moments(turn, miner)]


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


def _moments(turn: Turn, miner: Miner) -> Iterator[Moment]:
    first = task_start(turn.text)
    spans = [span for span in clauses_of(turn, joints=miner.uses("joints")) if span[0] >= first]
    for index, (start, end) in enumerate(spans):
        if end - start > LONGEST_CLAUSE or CLAUSES_AT_EACH_END <= index < len(spans) - CLAUSES_AT_EACH_END:
            continue
        clause = turn.text[start:end]
        confidence = score_clause(clause, miner).confidence
        kind, outcome = Kind.NONE, Outcome.NONE
        if confidence >= LEAST_CONFIDENCE:
            kind = Kind.CORRECTION if objects(turn) else Kind.DIRECTION
        elif index == 0:
            kind, outcome = reply_kind(turn, clause)
        if kind is not Kind.NONE:
            yield Moment.in_turn(
                turn,
                start,
                end,
                kind=kind,
                outcome=outcome,
                headline=headline_of(clause),
                confidence=confidence,
                clauses_before=index,
                clauses_after=len(spans) - index - 1,
            )
