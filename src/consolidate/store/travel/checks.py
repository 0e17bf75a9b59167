"""Checks. One of a user-level lesson names the lesson's line, since each store has its own copies of the lesson."""

import json

from consolidate.records.checks import Check
from consolidate.store import lessons
from consolidate.store.database import Store
from consolidate.store.travel import records
from consolidate.store.travel.kind import Key, Kind, Row


class Checks(Kind):
    def read(self, store: Store, project: str, key: Key) -> Row | None:
        row = super().read(store, project, key)
        sql = "SELECT coalesce(user_line, id) FROM lessons WHERE project = ? AND id = ?"
        return row and row | {"lesson": store.value(sql, (project, row["lesson"]))}

    def join(self, ours: Row, theirs: Row) -> Row:
        """A changed check is a new one. No file can put another definition under the yes that this one has."""
        return super().join(ours, theirs) | {"definition": ours["definition"]}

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


def disarm(source: Store, kind: Kind) -> set[str]:
    """Set a file's checks to `watch`, and return the ids of those that would have stopped an agent.

    Their modes count as never set, so that this overrides no yes here, nor through a sync on another machine.
    """
    armed = source.execute("SELECT project, id, status FROM checks WHERE mode != 'watch'")
    for project, key, _ in armed:
        source.execute("UPDATE checks SET mode = 'watch' WHERE project = ? AND id = ?", (project, key))
        records.unset(source, kind, project, (key,), ("mode",))
    return {key for _, key, status in armed if status == "active"}
