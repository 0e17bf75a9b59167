"""Moving one project's rows into another, and taking that back. Call these inside a transaction.

Rows move as they are. One that the other project already has is dropped, or replaces a lesser copy.
`merged_rows` records each step.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from consolidate.store import memories, memory_index, projects, tables
from consolidate.store.database import Store
from consolidate.store.tables import Table

Row = dict[str, Any]

_DERIVED = ("clusters", "progress", "revisions", "turn_numbers")
_JSON_COLUMNS = frozenset({"record", "moment"})
# Rows that would be duplicates although their keys differ. They are compared with the project :into.
_DUPLICATES = {
    "memories": "kind != 'note' AND source IN (SELECT path FROM documents WHERE project = :into)",
    "rule_history": "EXISTS (SELECT 1 FROM rulebooks WHERE project = :into)",
}


def absorb(store: Store, source: str, into: str, entry: int | None) -> None:
    """Give `into` all that `source` has, and remove `source`. With a journal entry, it can be undone."""
    store.execute("PRAGMA defer_foreign_keys = ON")
    merge = _Merge(store, source, into, entry)
    moved = [table for table in tables.of_projects(store) if table.name not in _DERIVED]
    # Looked for first, because moving changes the answer.
    duplicates = [merge.duplicates(table) for table in moved]
    for table, keys in zip(moved, duplicates, strict=True):
        merge.move(table, keys)
    left = [(table, merge.rows_left(table)) for table in moved]
    merge.move_issues()
    [own] = store.rows("SELECT * FROM projects WHERE name = ?", (source,))
    merge.record("projects", "dropped", [own])
    store.execute(
        """UPDATE projects SET miner = min(coalesce(miner, :miner), coalesce(:miner, miner)) WHERE name = :into;
        INSERT INTO revisions SELECT :into, topic, revision FROM revisions WHERE project = :name
        ON CONFLICT DO UPDATE SET revision = revision + excluded.revision;
        DELETE FROM projects WHERE name = :name""",
        own | {"into": into},
    )
    # Evidence goes last, since which copy stays depends on the verdicts.
    for table, rows in sorted(left, key=lambda pair: pair[0].name == "evidence"):
        for row in rows:
            merge.reconcile(table, row)


def restore(store: Store, into: str, entry: int) -> list[str]:
    """Take back the merges of a journal entry, and return the projects that exist again."""
    store.execute("PRAGMA defer_foreign_keys = ON")
    steps = store.rows("SELECT * FROM merged_rows WHERE entry = ? ORDER BY id DESC", (entry,))
    described = {name: tables.describe(store, name) for name in {step["table_name"] for step in steps}}
    sources = [step["name"] for step in steps if step["table_name"] == "projects"]
    for step in steps:
        table, source, row = described[step["table_name"]], step["name"], _decode(step["row"])
        if table.name == "issues":
            _give_issues(store, source, "id = ?2", row["id"])
        elif step["action"] == "moved":
            sql = f'UPDATE OR IGNORE "{table.name}" SET project = :_source WHERE {_same_key(table)}'
            store.execute(sql, row | {"project": into, "_source": source})
        elif step["action"] == "added":
            store.execute(f'DELETE FROM "{table.name}" WHERE {_same_key(table)}', row | {"project": into})
        elif step["action"] == "replaced":
            _overwrite(store, table, row | {"project": into})
        else:
            _insert(store, table, row)
    store.execute("DELETE FROM merged_rows WHERE entry = ?", (entry,))
    for project in (into, *sources):
        tables.delete_orphans(store, project)
    return sources


def refresh(store: Store, project: str) -> None:
    """Make a project's rows agree with its name, and have the agents derive the rest again."""
    for table in tables.of_projects(store):
        for column in _JSON_COLUMNS.intersection(table.columns):
            store.execute(
                f"""UPDATE "{table.name}"
                SET {column} = json_replace({column}, '$.project', ?1, '$.rewrite.project', ?1)
                WHERE project = ?1 AND coalesce({column} ->> 'project', {column} ->> '$.rewrite.project') != ?1""",
                (project,),
            )
    unindexed = "project = ? AND NOT EXISTS (SELECT 1 FROM memory_index WHERE rowid = number)"
    memory_index.add(store, [(each.number, each) for each in memories.select(store, unindexed, (project,))])
    store.execute("DELETE FROM progress WHERE project = ?", (project,))
    projects.derive_again(store, project)


def has_merges(store: Store, project: str) -> bool:
    return bool(store.value("SELECT 1 FROM merged_rows WHERE project = ? LIMIT 1", (project,)))


def make_final(store: Store, source: str) -> None:
    """Give up undoing the merge of a project, because its name is about to be used again."""
    store.execute("DELETE FROM journal WHERE id IN (SELECT entry FROM merged_rows WHERE name = ?)", (source,))


class _Merge:
    def __init__(self, store: Store, source: str, into: str, entry: int | None) -> None:
        self._store, self._source, self._into, self._entry = store, source, into, entry
        self._twins: dict[str, str] = dict(
            store.execute(
                """SELECT ours.key, min(theirs.key) FROM turn_aliases AS ours JOIN turn_aliases AS theirs USING (alias)
                WHERE ours.project = ? AND theirs.project = ? GROUP BY ours.key""",
                (source, into),
            )
        )
        """For each turn that both projects have, its key in the one that stays."""

    def duplicates(self, table: Table) -> list[str]:
        """Return the keys of the rows that the other project has under another key."""
        column = _turn_column(table)
        of_twin = f"{column} IN (SELECT value FROM json_each(:rekeyed))" if column else "0"
        rekeyed = json.dumps([key for key, twin in self._twins.items() if key != twin])
        return self._store.column(
            f"""SELECT {_key_of(table)} FROM "{table.name}"
            WHERE project = :source AND {_DUPLICATES.get(table.name, of_twin)}""",
            {"source": self._source, "into": self._into, "rekeyed": rekeyed},
        )

    def move(self, table: Table, duplicates: list[str]) -> None:
        keys = self._store.execute(
            f"""UPDATE OR IGNORE "{table.name}" SET project = ?2
            WHERE project = ?1 AND {_key_of(table)} NOT IN (SELECT value FROM json_each(?3))
            RETURNING {_key_of(table)}, {_session_of(table)}, NULL""",
            (self._source, self._into, json.dumps(duplicates)),
        )
        self._log(table.name, "moved", keys)

    def rows_left(self, table: Table) -> list[Row]:
        return self._store.rows(f'SELECT * FROM "{table.name}" WHERE project = ?', (self._source,))

    def move_issues(self) -> None:
        owned = "?2 IN (item, payload ->> 'project', project)"
        # Scans file these again under the new name: the agents' work, and questions whose item names the project.
        self._store.execute(
            f"""UPDATE issues SET status = 'closed', lease = lease + 1, lease_until = NULL, worker = NULL
            WHERE status != 'closed' AND {owned}
                AND (agent != ?1 OR instr(item, ?2) AND payload ->> 'worktree' IS NULL)""",
            ("person", self._source),
        )
        moved = _give_issues(self._store, self._into, owned, self._source)
        self._log("issues", "moved", [(json.dumps({"id": issue}), None, None) for issue in moved])

    def reconcile(self, table: Table, row: Row) -> None:
        """Deal with a row that could not move as it is."""
        self.record(table.name, "dropped", [row])
        new = self._translated(table, row)
        found = self._store.rows(f'SELECT * FROM "{table.name}" WHERE {_same_key(table)}', new)
        if found and self._is_better(table.name, new, found[0]):
            self.record(table.name, "replaced", found)
            _overwrite(self._store, table, new)
        elif not found and self._is_worth_adding(table.name, new) and _insert(self._store, table, new):
            self.record(table.name, "added", [{column: new[column] for column in table.key}])

    def record(self, table: str, action: str, rows: Iterable[Row]) -> None:
        steps = []
        for row in rows:
            key: Any = row["key"] if table == "turns" else row.get("turn_key")
            nested = (json.loads(row[column]).get("session") for column in _JSON_COLUMNS if column in row)
            steps.append((_encode(row), row.get("session") or next(nested, None), self._twins.get(key, key)))
        self._log(table, action, steps)

    def _log(self, table: str, action: str, steps: Iterable[tuple[Any, ...]]) -> None:
        if self._entry is not None:
            self._store.execute_many(
                "INSERT INTO merged_rows VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(self._into, self._entry, self._source, table, action, *step) for step in steps],
            )

    def _translated(self, table: Table, row: Row) -> Row:
        new = row | {"project": self._into}
        if (key := row.get(_turn_column(table) or "")) in self._twins:
            # A moment's id begins with its turn's key.
            texts = (column for column, value in row.items() if isinstance(value, str) and column != "alias")
            new |= {column: new[column].replace(key, self._twins[key]) for column in texts}
        elif table.name == "memories":
            # Imported notes bring their own ids, so two different ones can share one.
            new["id"] = f"{row['id']}-{row['number']}"
        return new

    def _is_worth_adding(self, table: str, row: Row) -> bool:
        if table == "memories":
            sql = "SELECT 1 FROM memories WHERE project = :project AND content = :content"
            return row["kind"] == "note" and not self._store.value(sql, row)
        return table not in _DUPLICATES

    def _is_better(self, table: str, ours: Row, theirs: Row) -> bool:
        """Whether our row replaces theirs: a turn nearer to the tool's own record, or an answered over an open one."""
        rank: Callable[[Row], Any] | None = {
            "turns": lambda row: (row["distance"], row["session"], row["turn"]),
            "candidates": lambda row: row["status"] == "open",
            "lessons": lambda row: row["status"] == "undone",
            "evidence": lambda row: not self._is_answered(row["owner"]),
        }.get(table)
        return rank is not None and bool(rank(ours) < rank(theirs))

    def _is_answered(self, owner: str) -> bool:
        sql = """SELECT 1 FROM candidates WHERE project = ?1 AND id = ?2 AND status != 'open'
            UNION SELECT 1 FROM lessons WHERE project = ?1 AND id = ?2 AND status != 'undone'"""
        return bool(self._store.value(sql, (self._into, owner)))


def _give_issues(store: Store, project: str, condition: str, value: object) -> list[int]:
    return store.column(
        f"""UPDATE issues SET payload = json_replace(payload, '$.project', ?1, '$.work.payload.project', ?1),
            project = ?1 WHERE {condition} RETURNING id""",
        (project, value),
    )


def _turn_column(table: Table) -> str | None:
    column = "key" if table.name in ("turns", "turn_aliases") else "turn_key"
    return column if column in table.columns else None


def _key_of(table: Table) -> str:
    # Joined to an empty text, so that SQLite compares it as text and not as JSON.
    return "(json_object(" + ", ".join(f"'{column}', \"{column}\"" for column in table.key) + ") || '')"


def _session_of(table: Table) -> str:
    nested = (f"{column} ->> 'session'" for column in _JSON_COLUMNS.intersection(table.columns))
    return "session" if "session" in table.columns else next(nested, "NULL")


def _same_key(table: Table) -> str:
    return " AND ".join(f'"{column}" IS :{column}' for column in ("project", *table.key))


def _insert(store: Store, table: Table, row: Mapping[str, Any]) -> bool:
    columns, values = ", ".join(f'"{column}"' for column in row), ", ".join(f":{column}" for column in row)
    sql = f'INSERT OR IGNORE INTO "{table.name}" ({columns}) VALUES ({values}) RETURNING 1'
    return bool(store.execute(sql, row))


def _overwrite(store: Store, table: Table, row: Mapping[str, Any]) -> None:
    values = ", ".join(f'"{column}" = :{column}' for column in row)
    store.execute(f'UPDATE "{table.name}" SET {values} WHERE {_same_key(table)}', row)


def _encode(row: Row) -> str:
    return json.dumps(row, ensure_ascii=False, default=lambda blob: {"blob": blob.hex()})


def _decode(text: str) -> Row:
    row = json.loads(text)
    return {name: bytes.fromhex(v["blob"]) if isinstance(v, dict) else v for name, v in row.items()}
