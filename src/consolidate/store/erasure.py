"""Erasing a session, a project or a phrase from every table of the database."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from consolidate.errors import StoreError
from consolidate.records.candidates import count_sessions
from consolidate.store import candidates, memories, projects, prose, tables
from consolidate.store.database import Store
from consolidate.text.vocabulary import word_set

Predicate = Callable[[str], bool]

_OWN_TABLES = word_set(
    "issues migrations progress project_marks record_versions tombstones transcripts turn_numbers unsent vectors"
)
_MEMORY_TEXTS = {
    "relations": "reasoning || ' ' || metadata",
    "proposed_corrections": "concat_ws(' ', question, text, module)",
    "vault_notes": "substr(path, length(vault) + 1)",
}


def sessions(store: Store) -> list[str]:
    return store.column(
        "SELECT session FROM turns UNION SELECT session FROM actions UNION SELECT record ->> 'session' FROM moments"
    )


def turn_aliases(store: Store, session: str) -> list[str]:
    sql = "SELECT alias FROM turn_aliases JOIN turns USING (project, key) WHERE session = ?"
    return store.column(sql, (session,))


def search_ids(store: Store, project: str) -> set[str]:
    """Return the ids of a project's searches."""
    sql = "SELECT id FROM answers WHERE project = ?1 UNION SELECT answer_id FROM votes WHERE project = ?1"
    return set(store.column(sql, (project,)))


def vault_paths(store: Store) -> list[str]:
    return store.column("SELECT DISTINCT path FROM vault_notes ORDER BY path")


def erase_session(store: Store, session: str) -> None:
    for table in tables.every(store, without=_OWN_TABLES):
        if "session" in table.columns:
            store.execute(f'DELETE FROM "{table.name}" WHERE session = ?', (session,))
    store.execute("DELETE FROM moments WHERE record ->> 'session' = ?", (session,))
    store.execute("DELETE FROM evidence WHERE moment ->> 'session' = ?", (session,))


def copies(store: Store, is_forgotten: Predicate) -> list[str]:
    """Return the keys of turns and actions that were forgotten in another session, of which theirs is a fork."""
    named = store.each("SELECT alias, key FROM turn_aliases UNION ALL SELECT key, key FROM actions")
    return [row["key"] for row in named if is_forgotten(row["alias"])]


def erase_copies(store: Store, keys: list[str]) -> None:
    for table in ("turns", "actions"):
        store.execute(
            f"DELETE FROM {table} WHERE key IN (SELECT value FROM json_each(?))", (json.dumps(keys),)
        )


def erase_project(store: Store, project: str) -> None:
    # A question whether it is part of another project belongs to that one, but names it.
    questions = """SELECT DISTINCT issues.id FROM issues, json_each(payload, '$.sources') WHERE agent = 'person'
        AND value ->> 'name' IN (SELECT alias FROM project_aliases WHERE project = ?)"""
    _blank_issues(store, store.column(questions, (project,)))
    store.execute("DELETE FROM projects WHERE name = ?", (project,))
    _blank_issues(
        store,
        store.column("SELECT id FROM issues WHERE ?1 IN (item, project, payload ->> 'project')", (project,)),
    )


def is_in(row: dict[str, Any], holds: Predicate) -> bool:
    """Only prose is searched, or a phrase that is also a folder's name or a status would erase every row."""
    return bool(prose.edited("", row, blanking(holds)) != row)


def blanking(holds: Predicate) -> prose.Edit:
    return lambda text: "" if holds(text) else text


def erase_phrase(store: Store, holds: Predicate) -> None:
    _erase_from_memories(store, holds)
    # The person's turn stays if only the agent said it.
    said = store.each("SELECT rowid, agent_said FROM turns WHERE agent_said != ''")
    store.execute_many(
        "UPDATE turns SET agent_said = '' WHERE rowid = ?",
        [(row["rowid"],) for row in said if holds(row["agent_said"])],
    )
    for table in tables.every(store, without=_OWN_TABLES):
        key, rows = tables.keyed_rows(store, table.name)
        store.execute_many(
            f'DELETE FROM "{table.name}" WHERE ' + " AND ".join(f'"{column}" = ?' for column in key),
            [[row[column] for column in key] for row in rows if is_in(row | {"agent_said": None}, holds)],
        )
    issues = store.rows("SELECT id, payload, result, error, history FROM issues")
    _blank_issues(store, [row["id"] for row in issues if is_in(row, holds)])


def _erase_from_memories(store: Store, holds: Predicate) -> None:
    """Delete every memory and relation that holds it. Triggers remove the index entries."""
    blank = blanking(holds)
    store.apply(
        memories.DropMemories([m for m in memories.each(store) if prose.edited_memory(m, blank) != m])
    )
    for table, text in _MEMORY_TEXTS.items():
        found = store.execute(f"SELECT rowid, {text} FROM {table}")
        store.execute_many(
            f"DELETE FROM {table} WHERE rowid = ?", [(row,) for row, text in found if holds(text)]
        )
    # A merged memory goes whole, so its sources without the phrase come back, and their decay is recomputed.
    store.execute(
        """UPDATE memories SET status = 'active', reason = NULL, successor = NULL, check_at = last_used
        WHERE reason = 'merged' AND NOT EXISTS (
            SELECT 1 FROM memories AS heir WHERE heir.id = memories.successor AND heir.project = memories.project)"""
    )


def erase_mentions(store: Store, mentions: Predicate) -> None:
    """Take a session's or a project's name out of the cursors, and out of the agents' records of their work."""
    cursors = store.execute("SELECT file, scope, cursor FROM transcripts WHERE cursor IS NOT NULL")
    store.execute_many(
        "UPDATE transcripts SET cursor = NULL WHERE file = ? AND scope = ?",
        [(file, scope) for file, scope, cursor in cursors if mentions(cursor)],
    )
    issues = store.execute(
        "SELECT id, concat_ws(' ', item, payload, result, history) FROM issues WHERE agent != 'person'"
    )
    _blank_issues(store, [issue for issue, text in issues if mentions(text)])


def erase_records_of(store: Store, agent: str) -> None:
    """Blank what an agent's closed issues say, and keep their count."""
    sql = "SELECT id FROM issues WHERE agent = ? AND status = 'closed' AND item != 'forgotten'"
    _blank_issues(store, store.column(sql, (agent,)))


def sizes(store: Store) -> dict[str, tuple[int, ...]]:
    """Count each project's rows in every table, so that comparing shows which projects were touched."""
    counts = [
        dict(store.execute(f'SELECT project, count(*) FROM "{table.name}" GROUP BY project'))
        for table in tables.every(store, without=_OWN_TABLES)
        if "project" in table.columns
    ]
    return {name: tuple(count.get(name, 0) for count in counts) for name in projects.names(store)}


def mend(store: Store, project: str, before: Mapping[tuple[str, str], int], min_sessions: int) -> None:
    """Drop what was derived from the erased rows, and have the agents derive it again.

    `before` is how much evidence each candidate had, by project and id.
    """
    for candidate in store.rows("SELECT id, headline, status FROM candidates WHERE project = ?", (project,)):
        moments = [entry.moment for entry in candidates.evidence_of(store, project, candidate["id"])]
        if len(moments) == before[project, candidate["id"]]:
            continue
        headlines = [moment.headline for moment in moments]
        if count_sessions(moments) < (min_sessions if candidate["status"] == "open" else 1):
            store.execute("DELETE FROM candidates WHERE project = ? AND id = ?", (project, candidate["id"]))
        elif candidate["headline"] not in headlines:
            sql = "UPDATE candidates SET headline = ? WHERE project = ? AND id = ?"
            store.execute(sql, (headlines[0], project, candidate["id"]))
    store.execute(
        """DELETE FROM evidence WHERE project = ?1 AND owner NOT IN (
            SELECT id FROM candidates WHERE project = ?1 UNION SELECT id FROM lessons WHERE project = ?1)""",
        (project,),
    )
    projects.derive_again(store, project)


def drop_history_of(store: Store, subjects: set[tuple[str, str]]) -> None:
    """`undo` must not reach for a candidate or a lesson that is gone. Each is a project and an id."""
    store.execute_many("DELETE FROM journal WHERE project = ? AND subject = ?", list(subjects))


def drop_traces(store: Store) -> None:
    """Drop the caches that keep a trace of any text, and stop running workers from writing it back."""
    store.execute("DELETE FROM vectors")
    # The next sync compares the whole store with the folder, and writes this machine's files afresh.
    store.execute("DELETE FROM unsent; UPDATE sync_state SET policy = NULL")
    for name, sql in store.execute("SELECT name, sql FROM sqlite_schema WHERE sql LIKE '%USING fts5%'"):
        # A search index keeps deleted words until it is written afresh.
        command = "optimize" if "content=''" in sql.replace(" ", "") else "rebuild"
        store.execute(f'INSERT INTO "{name}" ("{name}") VALUES (?)', (command,))
    # The syncer may be the one that erases, and it reads the tombstones again in each of its transactions.
    store.execute(
        "UPDATE issues SET status = 'open', lease = lease + 1, lease_until = NULL, worker = NULL "
        "WHERE status = 'in_progress' AND agent != 'syncer'"
    )


def purge(store: Store) -> None:
    """Rewrite the file and empty its log, because deleted rows linger in both."""
    store.execute("VACUUM")
    if store.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise StoreError(
            f"The rows are erased, but another process is using the store in {store.folder}, so old copies "
            "remain in its file. Stop that process, and run the same command again."
        )


def _blank_issues(store: Store, issues: list[int]) -> None:
    """The rows stay, so that no id is given out twice. An agent's scan files any unfinished work again."""
    store.execute_many(
        """UPDATE issues SET item = 'forgotten', payload = '{}', project = NULL, result = NULL, error = NULL,
            history = json_array(created_at, 'forgotten', NULL), status = 'closed',
            lease = lease + 1, lease_until = NULL WHERE id = ?""",
        [(issue,) for issue in issues],
    )
