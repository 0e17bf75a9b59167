"""The answers that the person typed to the hook's question, and what came of each."""

from enum import StrEnum
from typing import NamedTuple

from consolidate.store.database import Store


class AnswerOutcome(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    HELD = "held"
    """The yes needs a closer look, in `review`."""
    LATE = "late"
    """The candidate was answered in another way first, or has dissolved."""
    REPLACED = "replaced"
    """A later turn of the session answered again."""


class HookAnswer(NamedTuple):
    project: str
    turn_key: str
    candidate: str
    outcome: AnswerOutcome
    at: float

    def apply(self, store: Store) -> None:
        store.execute(
            """INSERT OR IGNORE INTO hook_answers
            SELECT project, key, ?3, ?4, ?5 FROM turns WHERE project = ?1 AND key = ?2""",
            self,
        )


def answers(store: Store, project: str) -> list[HookAnswer]:
    """Return a project's answers, oldest first."""
    rows = store.execute("SELECT * FROM hook_answers WHERE project = ? ORDER BY at, turn_key", (project,))
    return [
        HookAnswer(project, key, candidate, AnswerOutcome(outcome), at)
        for _, key, candidate, outcome, at in rows
    ]


def possible_answers(store: Store, project: str, session: str, since: str | None) -> list[tuple[str, str]]:
    """Return the key and text of a session's turns that may be an answer not yet acted on, in order."""
    return store.execute(
        """SELECT key, text FROM turns WHERE project = ?1 AND session = ?2 AND (?3 IS NULL OR ts >= ?3)
            AND substr(text, 1, 20) LIKE '%rule%' AND key NOT IN (SELECT turn_key FROM hook_answers WHERE project = ?1)
        ORDER BY turn, ts""",
        (project, session, since),
    )
