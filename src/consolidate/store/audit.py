"""What the audit keeps: the findings that the person dismissed, and a model's pairs. All are digests."""

import json
from collections.abc import Sequence

from consolidate.records.turns import Project
from consolidate.store import projects
from consolidate.store.database import Change, Store

StoredPair = tuple[str, str, str]
"""Its kind, and the digests of its lines."""


def dismissed(store: Store, project: str) -> set[str]:
    return set(store.column("SELECT id FROM dismissed_findings WHERE project = ?", (project,)))


def dismiss(store: Store, project: str, finding: str) -> None:
    store.execute("INSERT OR IGNORE INTO dismissed_findings VALUES (?, ?)", (project, finding))


def reopen(store: Store, project: str, finding: str) -> None:
    store.execute("DELETE FROM dismissed_findings WHERE project = ? AND id = ?", (project, finding))


def replies(store: Store, project: str) -> dict[str, list[StoredPair]]:
    rows = store.execute("SELECT prompt, pairs FROM audit_replies WHERE project = ?", (project,))
    return {prompt: json.loads(pairs) for prompt, pairs in rows}


class SaveReply(Change):
    project: Project
    prompt: str
    pairs: Sequence[StoredPair]

    def apply(self, store: Store) -> None:
        row = (projects.register(store, self.project), self.prompt, json.dumps(self.pairs))
        store.execute("INSERT OR REPLACE INTO audit_replies VALUES (?, ?, ?)", row)


def close_round(store: Store, project: str, asked: Sequence[str], whole: Sequence[str]) -> None:
    """Drop the replies about earlier versions of the files, and note the sets of lines that were seen in parts."""
    with store.transaction():
        sql = "DELETE FROM audit_replies WHERE project = ? AND prompt NOT IN (SELECT value FROM json_each(?))"
        store.execute(sql, (project, json.dumps(asked)))
        sql = "INSERT OR IGNORE INTO audit_replies SELECT name, ?, '[]' FROM projects WHERE name = ?"
        store.execute_many(sql, [(key, project) for key in whole])


def turns_mentioning(store: Store, project: str, name: str) -> list[tuple[str, str | None, str]]:
    """Return the session, time and text of each typed turn that has a word, in any case."""
    sql = "SELECT session, ts, text FROM typed_turns WHERE project = ? AND instr(lower(text), lower(?)) ORDER BY ts"
    return store.execute(sql, (project, name))


def has_actions(store: Store, project: str) -> bool:
    return bool(store.value("SELECT 1 FROM actions WHERE project = ? LIMIT 1", (project,)))
