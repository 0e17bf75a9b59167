"""The log of changes that `undo` walks back through."""

import json
from dataclasses import dataclass

from consolidate.records.journal import Entry
from consolidate.store.database import Store


@dataclass(frozen=True)
class Log:
    entry: Entry

    def apply(self, store: Store) -> None:
        store.execute(
            """INSERT INTO journal (project, action, subject, detail, at)
            VALUES (:project, :action, :subject, :detail, :at)""",
            self.entry.model_dump() | {"detail": json.dumps(self.entry.detail)},
        )


def last_id(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) FROM journal"))


def pop(store: Store, project: str | None) -> Entry | None:
    """Mark the latest change that still stands as undone, and return it."""
    rows = store.rows(
        """UPDATE journal SET undone = 1
        WHERE id = (SELECT max(id) FROM journal WHERE NOT undone AND (?1 IS NULL OR project = ?1))
        RETURNING project, action, subject, detail, at""",
        (project,),
    )
    return Entry.model_validate(rows[0] | {"detail": json.loads(rows[0]["detail"])}) if rows else None
