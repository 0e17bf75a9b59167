"""Moments, and the clusters that they form."""

from enum import StrEnum
from typing import Any, NamedTuple

from consolidate.records.base import Record
from consolidate.records.turns import Turn


class Kind(StrEnum):
    CORRECTION = "correction"
    DIRECTION = "direction"
    QUESTION_ANSWER = "question_answer"
    MEMO_REPLY = "memo_reply"
    """A reply to the agent's proposal."""
    OVER_ESCALATION = "over_escalation"
    """The agent asked what it should have decided."""
    NONE = "none"


class Outcome(StrEnum):
    """What a memo reply did with the proposal."""

    ACCEPT = "accept"
    MODIFY = "modify"
    OVERRIDE = "override"
    NONE = "none"


class Moment(Record, omit_defaults=True):
    """The part of a turn that may be a ruling."""

    id: str
    project: str
    session: str
    kind: Kind
    outcome: Outcome = Outcome.NONE
    headline: str
    ts: str | None = None
    turn_key: str | None = None
    """None for a moment from a moment log, which has no turn."""
    turn: int | None = None
    start: int = 0
    end: int = 0
    confidence: float = 1.0
    """How likely the clause is to apply in another task too."""
    clauses_before: int = 0
    clauses_after: int = 0
    """How much else the turn says. A rule tends to come as an afterthought to a task."""
    outright: bool = False
    """The person asked for it to be written down or remembered."""
    matched: bool = False
    """As a lesson's evidence: it was found by its wording alone, and each run finds it afresh."""
    struck: bool = False
    """As a lesson's evidence: the person said that it is no repeat."""

    @classmethod
    def in_turn(cls, turn: Turn, start: int, end: int, **fields: Any) -> "Moment":
        """Make the moment that spans `turn.text[start:end]`."""
        return cls(
            id=f"{turn.key}:{start}-{end}",
            project=turn.project,
            session=turn.session,
            ts=turn.ts,
            turn_key=turn.key,
            turn=turn.turn,
            start=start,
            end=end,
            **fields,
        )

    @property
    def is_ruling(self) -> bool:
        if self.kind is Kind.MEMO_REPLY:
            return self.outcome is not Outcome.NONE
        return self.kind in (Kind.CORRECTION, Kind.DIRECTION, Kind.QUESTION_ANSWER)

    @property
    def order(self) -> tuple[str, str, int, int, str]:
        """Time, session, turn and span: an order that does not depend on which file was read first."""
        return (self.ts or "", self.session, self.turn or 0, self.start, self.id)


class Match(NamedTuple):
    """The lesson that a moment restates."""

    lesson: str
    score: float
    sure: bool
    """It has the lesson's subject too, and is not merely near."""


class Cluster(Record, omit_defaults=True):
    """Moments that state the same rule."""

    headline: str
    moment_ids: tuple[str, ...]
    rank: float
    """Higher is asked first. Comparable only among the clusters of one project."""
    trace: tuple[str, ...] = ()
    """One line for each heuristic that shaped or ranked the cluster."""
    likely: bool = True
    """Likely enough to be a rule that it is asked about, and not only listed."""
    twin_ids: tuple[str, ...] = ()
    """Moments of other groups that seem to say the same. They are not shown, but the answer holds for them too."""
