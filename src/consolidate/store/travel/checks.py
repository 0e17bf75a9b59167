"""Checks. One of a user-level lesson names the lesson's line, since each store has its own copies of the lesson."""

import json

from consolidate.records.checks import Check
from consolidate.store import lessons
from consolidate.store.database import Store
from consolidate.store.travel.kind import Key, Kind, Row


class Checks(Kind):
    def read(self, store: Store, project: str, key: Key) -> Row | None:
        row = super().read(store, project, key)
        sql = "SELECT coalesce(user_line, id) FROM lessons WHERE project = ? AND id = ?"
        return row and row | {"lesson": store.value(sql, (project, row["lesson"]))}

    def save(self, store: Store, project: str, row: Row) -> bool:
        # The hooks act on it, so it must be what `checks add` would have taken.
        Check.from_dict(row | {"project": project, "definition": json.loads(row["definition"])})
        for copy in lessons.missing_copies(store, project):
            if copy.id == row["lesson"]:
                store.apply(lessons.SaveLesson(copy, copy.created_at))
        own = store.value(
            "SELECT id FROM lessons WHERE project = ? AND user_line = ?", (project, row["lesson"])
        )
        return super().save(store, project, row | {"lesson": own or row["lesson"]})
