"""The log of changes that `undo` walks back through."""

import json

from consolidate.records.journal import Entry
from consolidate.store.database import Change, Store


class Log(Change):
    entry: Entry
    answer: str | None = None

    def apply(self, store: Store) -> None:
        store.execute(
            """INSERT INTO journal (project, action, subject, detail, at, answer)
            VALUES (:project, :action, :subject, :detail, :at, :answer)""",
            self.entry.to_dict() | {"detail": json.dumps(self.entry.detail), "answer": self.answer},
        )


def last_id(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) FROM journal"))


def latest_after(store: Store, entry: int) -> tuple[int, str] | None:
    """Return the id and project of the latest change that still stands, if it came after this one."""
    sql = "SELECT id, project FROM journal WHERE id > ? AND NOT undone ORDER BY id DESC LIMIT 1"
    return next(iter(store.execute(sql, (entry,))), None)


def pop(store: Store, project: str | None) -> list[Entry]:
    """Mark the changes of the latest answer that still stands as undone, and return them, the first one first."""
    rows = store.rows(
        """WITH kept AS (SELECT id, answer FROM journal WHERE NOT undone AND (?1 IS NULL OR project = ?1)),
            latest AS (SELECT * FROM kept ORDER BY id DESC LIMIT 1)
        UPDATE journal SET undone = 1
        WHERE id IN (
            SELECT kept.id FROM kept JOIN latest ON kept.id = latest.id OR kept.answer = latest.answer)
        RETURNING id, project, action, subject, detail, at""",
        (project,),
    )
    rows.sort(key=lambda row: row.pop("id"))
    return [Entry.from_dict(row | {"detail": json.loads(row["detail"])}) for row in rows]
