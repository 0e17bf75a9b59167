"""Deleting old closed issues, so that the queue does not grow without end."""

from consolidate.store.database import Store

KEPT_DAYS = 30

# The person's issues stay: they keep a question from being asked again, and `undo` reopens them.
# So does the newest issue, because SQLite would give its id out again.
_EXPIRED = """agent != 'person' AND status = 'closed' AND id < (SELECT max(id) FROM issues) AND created_at < ?1
    AND ('[' || replace(history, char(10), ',') || ']') ->> '$[#-1][0]' < ?1"""


def prune(store: Store, now: float) -> None:
    """Delete the agents' issues that were closed more than `KEPT_DAYS` ago."""
    before = (now - KEPT_DAYS * 24 * 3600,)
    # Looking first spares most runs the write lock.
    if store.value(f"SELECT 1 FROM issues WHERE {_EXPIRED} LIMIT 1", before):
        with store.transaction():
            store.execute(f"DELETE FROM issues WHERE {_EXPIRED}", before)
            store.execute(
                "DELETE FROM dependencies WHERE issue NOT IN (SELECT id FROM issues) "
                "OR needs NOT IN (SELECT id FROM issues)"
            )


def was_pruned(store: Store, issue_id: int) -> bool:
    """Ids are given in order and nothing else deletes an issue, so a gap is a pruned one."""
    newest = store.value("SELECT coalesce(max(id), 0) FROM issues")
    return 0 < issue_id < newest and not store.value("SELECT 1 FROM issues WHERE id = ?", (issue_id,))
