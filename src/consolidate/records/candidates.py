"""Candidates, and the evidence behind candidates and lessons."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from consolidate.records.base import Record
from consolidate.records.moments import Kind, Moment, Outcome

RECURRING_SESSIONS = 3
"""From so many sessions, a thing is one that the person repeats."""

_AGREEMENT = {Outcome.ACCEPT: 1.0, Outcome.MODIFY: 0.5, Outcome.OVERRIDE: 0.0}


def count_sessions(moments: Iterable[Moment]) -> int:
    return len({moment.session for moment in moments})


def agreement(moments: Sequence[Moment]) -> float:
    """How far the rulings point one way, from 0 to 1."""
    scores = [_AGREEMENT.get(m.outcome, 1.0) if m.kind is Kind.MEMO_REPLY else 1.0 for m in moments]
    return sum(scores) / len(scores) if scores else 0.0


class Evidence(Record):
    moment: Moment
    quote: str
    """The moment as it was typed."""


class CandidateStatus(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class WrittenRule(Record):
    """A sentence of an instruction file."""

    path: str
    text: str


class Contradiction(Record):
    lesson: str
    text: str
    replaces: bool
    """True if the lesson has stopped recurring. Otherwise the candidate is an exception to it."""


class Standing(Record):
    """How a candidate relates to what else the project has."""

    opposites: tuple[str, ...] = ()
    """Ids of the candidates that say the reverse."""
    contradicts: Contradiction | None = None
    written: WrittenRule | None = None
    doubt: float = 0.0
    """The share of its rank that it loses for resembling a rejected candidate."""
    asked: bool = True
    """False for an unlikely guess, which waits behind "more guesses"."""


class Candidate(Record):
    """A cluster that passed the gate and waits for a yes or no."""

    id: str
    project: str
    headline: str
    rank: float
    status: CandidateStatus = CandidateStatus.OPEN
    created_at: str
    evidence: tuple[Evidence, ...]
    standing: Standing = Standing()
    trace: tuple[str, ...] = ()

    @property
    def asked(self) -> bool:
        return self.standing.asked

    @property
    def outright(self) -> bool:
        return any(moment.outright for moment in self.moments)

    @property
    def precedence(self) -> tuple[bool, bool, float, str, str]:
        """The order of asking. A rule that is written and still repeated is the surest sign of trouble."""
        rank = self.rank * (1 - self.standing.doubt)
        return (not self.asked, self.standing.written is None, -rank, self.id, self.project)

    @property
    def rule(self) -> str:
        """The words that a plain yes makes a lesson of."""
        if written := self.standing.written:
            return written.text
        if (old := self.standing.contradicts) and not old.replaces:
            return f'Exception to "{old.text}": {self.headline}'
        return self.headline

    @property
    def moments(self) -> list[Moment]:
        return [entry.moment for entry in self.evidence]

    @property
    def sessions(self) -> int:
        return count_sessions(self.moments)

    @property
    def question(self) -> str:
        sessions = "1 session" if self.sessions == 1 else f"{self.sessions} sessions"
        asks = "Is this a rule?"
        if old := self.standing.contradicts:
            asks = (
                f'Does it replace "{old.text}"?' if old.replaces else f'Is it an exception to "{old.text}"?'
            )
        if self.outright and self.sessions < RECURRING_SESSIONS:
            return f'You asked to have this remembered: "{self.headline}". {asks} (y/n)'
        return f'In {sessions} you ruled on "{self.headline}". {asks} (y/n)'

    def summary(self) -> dict[str, object]:
        """Return this candidate's row in the mirror file."""
        return {
            "id": self.id,
            "question": self.question,
            "moment_ids": sorted(moment.id for moment in self.moments),
            "sessions": self.sessions,
            "agreement": round(agreement(self.moments), 4),
            "moments": len(self.evidence),
            "status": self.status.value,
            "created_at": self.created_at,
        }
