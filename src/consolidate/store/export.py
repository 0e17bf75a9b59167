"""Everything that the store holds, table by table. Tables are found through the schema, so none is overlooked."""

import json
from collections.abc import Iterator
from typing import Any

import apsw

from consolidate.store import projects, prose, tables
from consolidate.store.database import Store
from consolidate.text.vocabulary import word_set

# Indexes, caches and bookkeeping, all of which the agents make again.
_DERIVED = word_set(
    "admissions clusters documents left_out masking memory_postings migrations progress revisions transcripts "
    "former_folders sync_files sync_state turn_numbers unsent vectors"
)


def rows(store: Store, project: str | None) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each row with its table, apart from memories. With a project, yield only what is that project's."""
    for table in tables.every(store, without=_DERIVED | {"memories"}):
        owner = {"projects": "name", "issues": "coalesce(payload ->> 'project', item)"}.get(
            table.name, "project" if "project" in table.columns else "NULL"
        )
        for row in store.each(f'SELECT * FROM "{table.name}" WHERE ?1 IS NULL OR {owner} = ?1', (project,)):
            yield table.name, {name: _decoded(name, value) for name, value in row.items()}


def _decoded(name: str, value: object) -> object:
    if isinstance(value, bytes):
        return value.hex()
    if name in prose.PROSE or not (isinstance(value, str) and value.startswith(("{", "["))):
        return value
    try:
        return [json.loads(line) for line in value.split("\n")] if name == "history" else json.loads(value)
    except (ValueError, RecursionError):
        return value


class Loader:
    """Puts the rows of an export back into a blank store. They come table by table, whatever refers to what."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.types = {
            table.name: dict(store.execute("SELECT name, type FROM pragma_table_info(?)", (table.name,)))
            for table in tables.every(store, without=_DERIVED | {"memories"})
        }
        store.execute("PRAGMA foreign_keys = OFF")

    def add(self, table: str, row: dict[str, Any]) -> None:
        """Raise ValueError for a row that the table does not take."""
        types = self.types[table]
        if unknown := row.keys() - types.keys():
            raise ValueError(f"it has the unknown field {min(unknown)}")
        if table == "answers":  # They name memories by their numbers, which an export does not keep.
            row = row | {"shown": [], "offered": []}
        names = ", ".join(f'"{name}"' for name in row)
        try:
            self._store.execute(
                f'INSERT OR REPLACE INTO "{table}" ({names}) VALUES ({", ".join("?" * len(row))})',
                [_encoded(name, types[name], value) for name, value in row.items()],
            )
        except (apsw.ConstraintError, apsw.MismatchError, apsw.SQLError, OverflowError, TypeError) as error:
            raise ValueError(str(error)) from error

    def finish(self) -> int:
        """Bring the store to today's format. Return how many rows had to go, because what they belong to is missing."""
        store, dropped = self._store, 0
        while orphans := store.execute('SELECT DISTINCT "table", fkid FROM pragma_foreign_key_check'):
            before = store.value("SELECT total_changes()")
            for table, key in orphans:
                _delete_orphans(store, table, key)
            dropped += store.value("SELECT total_changes()") - before
        store.upgrade()
        for project in projects.names(store):
            projects.derive_again(store, project)
        return dropped


def _delete_orphans(store: Store, table: str, key: int) -> None:
    links = store.execute(
        'SELECT "table", "from", "to" FROM pragma_foreign_key_list(?) WHERE id = ?', (table, key)
    )
    parent = links[0][0]
    primary = store.column("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", (parent,))
    own = ", ".join(f'"{column}"' for _, column, _ in links)
    theirs = ", ".join(f'"{named or primary[at]}"' for at, (_, _, named) in enumerate(links))
    complete = " AND ".join(f'"{column}" IS NOT NULL' for _, column, _ in links)
    store.execute(
        f'DELETE FROM "{table}" WHERE {complete} AND ({own}) NOT IN (SELECT {theirs} FROM "{parent}")'
    )


def _encoded(name: str, column_type: str, value: Any) -> object:
    if column_type == "BLOB":
        return bytes.fromhex(value)
    if not isinstance(value, dict | list):
        return value
    lines = value if name == "history" else [value]
    return "\n".join(json.dumps(line, ensure_ascii=False, separators=(",", ":")) for line in lines)
