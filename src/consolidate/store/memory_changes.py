"""The log of changes to memories. Making a change through it is what lets it be undone."""

import json
from collections.abc import Sequence
from typing import Any

from consolidate.records.memories import Memory, MemoryChange, Relation
from consolidate.store.database import Change, Store
from consolidate.store.memories import AddMemories, UpdateState
from consolidate.store.relations import SaveRelations


class LoggedChange(Change, kw_only=True):
    project: str
    action: str
    at: str
    added: Sequence[Memory] = ()
    changed: Sequence[tuple[Memory, Memory]] = ()
    relations: Sequence[Relation] = ()

    def apply(self, store: Store) -> None:
        if not (self.added or self.changed or self.relations):
            return
        store.apply(UpdateState(self.changed), AddMemories(self.added), SaveRelations(self.relations))
        store.execute(
            "INSERT INTO memory_changes (project, action, added, before, links, at) VALUES (?, ?, ?, ?, ?, ?)",
            (
                self.project,
                self.action,
                json.dumps([memory.id for memory in self.added]),
                json.dumps({old.id: (old.status, old.reason) for old, _ in self.changed}),
                json.dumps([relation.link for relation in self.relations]),
                self.at,
            ),
        )


def last_id(store: Store) -> int:
    return int(store.value("SELECT max(id) FROM memory_changes") or 0)


def find(
    store: Store, project: str | None, *, after: int = 0, limit: int = -1, actions: Sequence[str] = ()
) -> list[MemoryChange]:
    """Return changes, the latest first."""
    rows = store.rows(
        """SELECT * FROM memory_changes WHERE id > ?1 AND (?2 IS NULL OR project = ?2)
        AND (?4 = '[]' OR action IN (SELECT value FROM json_each(?4))) ORDER BY id DESC LIMIT ?3""",
        (after, project, limit, json.dumps(actions)),
    )
    return [_change(row) for row in rows]


def merge_into(store: Store, project: str, memory_id: str | None) -> MemoryChange | None:
    rows = store.rows(
        "SELECT * FROM memory_changes WHERE project = ? AND action = 'merge' AND added ->> 0 = ? AND NOT undone",
        (project, memory_id),
    )
    return _change(rows[0]) if rows else None


def get(store: Store, change_id: int) -> MemoryChange | None:
    rows = store.rows("SELECT * FROM memory_changes WHERE id = CAST(? AS INTEGER)", (str(change_id),))
    return _change(rows[0]) if rows else None


def mark_undone(store: Store, change_id: int) -> None:
    """Also take off the journal an entry that has no change left to undo."""
    store.execute(
        """UPDATE memory_changes SET undone = 1 WHERE id = :id;
        UPDATE journal SET undone = 1 WHERE NOT undone AND :id IN (SELECT value FROM json_each(detail, '$.changes'))
        AND NOT EXISTS (
            SELECT 1 FROM json_each(detail, '$.changes') AS own CROSS JOIN memory_changes
            ON memory_changes.id = own.value AND NOT memory_changes.undone)""",
        {"id": change_id},
    )


def _change(row: dict[str, Any]) -> MemoryChange:
    return MemoryChange.from_dict(
        row | {name: json.loads(row[name]) for name in ("added", "before", "links")}
    )
