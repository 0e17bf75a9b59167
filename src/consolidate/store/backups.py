"""A backup is a copy of the database with one more table, which holds the store's other files."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

import apsw

from consolidate.store import memories, memory_index, projects, tables
from consolidate.store.database import Store
from consolidate.text.vocabulary import word_set

_TABLE = "backup_files"
# The indexes are made afresh. A restored store sends nothing to a folder or a model until the person says so there.
_NOT_RESTORED = word_set(
    "drafting_consent drafting_spend former_folders migrations sync_files sync_state turn_numbers unsent"
)


class StoredFile(NamedTuple):
    area: Literal["settings", "rules", "corrections"]
    project: str | None
    path: str
    """Within the project's folder of that area, or within the area."""
    content: bytes


def write(store: Store, file: Path, files: Iterable[StoredFile]) -> None:
    store.save_copy(file)
    with closing(apsw.Connection(str(file))) as copy, copy:
        copy.execute(f"CREATE TABLE {_TABLE} (area TEXT, project TEXT, path TEXT, content BLOB) STRICT")
        copy.executemany(f"INSERT INTO {_TABLE} VALUES (?, ?, ?, ?)", files)


def take_files(backup: Store) -> list[StoredFile]:
    """Take the files out of a temporary copy of a backup. A plain copy of a store's database has none."""
    if not backup.value("SELECT 1 FROM sqlite_schema WHERE name = ?", (_TABLE,)):
        return []
    found = [StoredFile(*row) for row in backup.execute(f"SELECT * FROM {_TABLE}")]
    backup.execute(f"DROP TABLE {_TABLE}")
    return found


def is_empty(store: Store) -> bool:
    sql = "SELECT 1 FROM projects UNION ALL SELECT 1 FROM tombstones UNION ALL SELECT 1 FROM record_versions LIMIT 1"
    return not store.value(sql)


def restore(store: Store, source: Store) -> None:
    """Give an empty store every row of another. Call it in a transaction."""
    store.execute("PRAGMA defer_foreign_keys = ON")
    restored = tables.every(store, without=_NOT_RESTORED)
    for table in restored:
        store.execute(f'DELETE FROM "{table.name}"')
    for table in restored:
        names = ", ".join(f'"{column}"' for column in table.columns)
        # In the order of saving, which is the order of some lists.
        rows = source.each(f'SELECT {names} FROM "{table.name}" NOT INDEXED')
        store.execute_many(
            f'INSERT INTO "{table.name}" ({names}) VALUES ({", ".join("?" * len(table.columns))})',
            (list(row.values()) for row in rows),
        )
    memory_index.add(store, [(memory.number, memory) for memory in memories.each(store)])
    # No file may count as read that this store has not read, and no worker here holds a lease.
    store.execute(
        """DELETE FROM progress;
        UPDATE issues SET status = 'open', lease_until = NULL, worker = NULL WHERE status = 'in_progress'"""
    )
    for project in projects.names(store):
        projects.revise(store, project, "turns")
