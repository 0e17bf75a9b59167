"""Recent answers, the votes on them, and corrections that wait for approval."""

import json
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import asdict

from consolidate.records.memories import Memory
from consolidate.store.database import Change, Store

ANSWER_DAYS = 7


class SavedAnswer(Change):
    id: str
    project: str | None
    question: str
    shown: list[int]
    offered: list[int]
    """The memories given as the answer. A rating applies to these unless it names others."""
    at: float

    def apply(self, store: Store) -> None:
        store.execute("DELETE FROM answers WHERE at < ?", (self.at - ANSWER_DAYS * 86400,))
        store.execute(
            """INSERT OR REPLACE INTO answers
            VALUES (:id, (SELECT name FROM projects WHERE name = :project), :question, :shown, :offered, :at)""",
            asdict(self) | {"shown": json.dumps(self.shown), "offered": json.dumps(self.offered)},
        )


def answer(store: Store, answer_id: str) -> SavedAnswer | None:
    if not (rows := store.rows("SELECT * FROM answers WHERE id = ?", (answer_id,))):
        return None
    return SavedAnswer(**rows[0] | {name: json.loads(rows[0][name]) for name in ("shown", "offered")})


def vote(store: Store, memory: Memory, rated: SavedAnswer, value: int) -> None:
    """Record a vote, in place of an earlier one on the same memory in the same answer."""
    store.execute(
        "INSERT OR REPLACE INTO votes VALUES (?, ?, ?, ?, ?)",
        (memory.project, memory.id, rated.id, rated.question, value),
    )


def votes(store: Store, project: str, ids: Iterable[str]) -> dict[str, list[tuple[str, int]]]:
    """Return each memory's votes with their questions. A merged memory has its sources' votes too."""
    found = defaultdict(list)
    for memory_id, question, value in store.execute(
        """WITH RECURSIVE family(head, id) AS (
            SELECT value, value FROM json_each(?2)
            UNION SELECT head, memories.id FROM family CROSS JOIN memories INDEXED BY memories_by_successor
            ON project = ?1 AND successor = family.id AND reason = 'merged')
        SELECT head, question, vote FROM family CROSS JOIN votes ON project = ?1 AND memory_id = family.id""",
        (project, json.dumps(list(ids))),
    ):
        found[memory_id].append((question, value))
    return dict(found)


class ProposedCorrection(Change):
    project: str
    id: str
    question: str
    text: str
    module: str | None

    def apply(self, store: Store) -> None:
        store.execute(
            "INSERT OR REPLACE INTO proposed_corrections VALUES (:project, :id, :question, :text, :module)",
            asdict(self),
        )


def proposed_correction(store: Store, project: str, correction_id: str) -> ProposedCorrection | None:
    rows = store.rows(
        "SELECT * FROM proposed_corrections WHERE project = ? AND id = ?", (project, correction_id)
    )
    return ProposedCorrection(**rows[0]) if rows else None
