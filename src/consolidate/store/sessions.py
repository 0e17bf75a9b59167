"""A project's sessions, and what was said around a turn."""

from consolidate.records.effect import Session
from consolidate.store.database import Store


def of_project(store: Store, project: str) -> list[Session]:
    """Return the sessions, oldest first. Those of a moment log are known only by their moments."""
    rows = store.rows(
        """SELECT session AS id, coalesce(min(ts), '') AS first, coalesce(max(ts), '') AS last FROM (
            SELECT session, ts FROM typed_turns WHERE project = ?1
            UNION ALL
            SELECT record ->> 'session', record ->> 'ts' FROM moments WHERE project = ?1 AND turn_key IS NULL)
        GROUP BY session ORDER BY first, id""",
        (project,),
    )
    return [Session.from_dict(row) for row in rows]


def exchange(store: Store, project: str, turn_key: str | None) -> tuple[str, str] | None:
    """Return what the agent said before a turn, and the whole turn."""
    found = store.execute(
        "SELECT agent_said, text FROM turns WHERE project = ? AND key = ?", (project, turn_key)
    )
    return found[0] if found else None


def share_read_since(store: Store, project: str, since: str) -> float:
    """Return the share of the turns typed after a time that a model has read."""
    sql = """SELECT coalesce(avg(key IN (SELECT turn_key FROM drafted_turns WHERE project = ?1)), 0)
        FROM typed_turns WHERE project = ?1 AND ts > ?2"""
    return float(store.value(sql, (project, since)))
