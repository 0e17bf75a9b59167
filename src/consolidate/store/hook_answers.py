"""The answers that the person typed to the hook's question, and what came of each."""

from enum import StrEnum
from typing import NamedTuple

from msgspec.structs import astuple

from consolidate.store.database import Change, Store


class AnswerOutcome(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    HELD = "held"
    """The yes needs a closer look, in `review`."""
    LATE = "late"
    """The candidate was answered in another way first, or has dissolved."""
    REPLACED = "replaced"
    """A later turn of the session answered again."""


class HookAnswer(Change):
    project: str
    turn_key: str
    candidate: str
    outcome: AnswerOutcome
    at: float

    def apply(self, store: Store) -> None:
        store.execute(
            """INSERT OR IGNORE INTO hook_answers
            SELECT project, key, ?3, ?4, ?5 FROM turns WHERE project = ?1 AND key = ?2""",
            astuple(self),
        )


def answers(store: Store, project: str) -> list[HookAnswer]:
    """Return a project's answers, oldest first."""
    rows = store.execute("SELECT * FROM hook_answers WHERE project = ? ORDER BY at, turn_key", (project,))
    return [
        HookAnswer(project, key, candidate, AnswerOutcome(outcome), at)
        for _, key, candidate, outcome, at in rows
    ]


class PossibleAnswer(NamedTuple):
    key: str
    text: str
    is_first: bool
    is_new: bool


def possible_answers(store: Store, project: str, session: str, since: str | None) -> list[PossibleAnswer]:
    """Return a session's turns that may be an answer, in order. `is_first` counts among all its turns since then."""
    rows = store.execute(
        """SELECT key, text, place = 1, key NOT IN (SELECT turn_key FROM hook_answers WHERE project = ?1) FROM (
            SELECT key, text, row_number() OVER (ORDER BY turn, ts) AS place FROM turns
            WHERE project = ?1 AND session = ?2 AND (?3 IS NULL OR ts >= ?3)
        ) WHERE substr(text, 1, 20) LIKE '%rule%' ORDER BY place""",
        (project, session, since),
    )
    return [PossibleAnswer(*row) for row in rows]
