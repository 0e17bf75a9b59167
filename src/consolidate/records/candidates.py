"""Candidates, and the evidence behind candidates and lessons."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from statistics import fmean

from consolidate.records.base import Record
from consolidate.records.moments import Kind, Moment, Outcome

_AGREEMENT = {Outcome.ACCEPT: 1.0, Outcome.MODIFY: 0.5, Outcome.OVERRIDE: 0.0}


def count_sessions(moments: Iterable[Moment]) -> int:
    return len({moment.session for moment in moments})


def agreement(moments: Sequence[Moment]) -> float:
    """How far the rulings point one way, from 0 to 1."""
    scores = [_AGREEMENT.get(m.outcome, 1.0) if m.kind is Kind.MEMO_REPLY else 1.0 for m in moments]
    return fmean(scores) if scores else 0.0


class Evidence(Record):
    moment: Moment
    quote: str
    """The moment as it was typed."""


class CandidateStatus(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class Candidate(Record):
    """A cluster that passed the gate and waits for a yes or no."""

    id: str
    project: str
    headline: str
    rank: float
    status: CandidateStatus = CandidateStatus.OPEN
    created_at: str
    evidence: tuple[Evidence, ...]

    @property
    def moments(self) -> list[Moment]:
        return [entry.moment for entry in self.evidence]

    @property
    def sessions(self) -> int:
        return count_sessions(self.moments)

    @property
    def question(self) -> str:
        sessions = "1 session" if self.sessions == 1 else f"{self.sessions} sessions"
        return f'In {sessions} you ruled on "{self.headline}". Is this a rule? (y/n)'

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
