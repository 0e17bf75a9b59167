"""Everything that the store holds, table by table. Tables are found through the schema, so none is overlooked."""

import json
from collections.abc import Iterator
from typing import Any

from consolidate.store.database import Store
from consolidate.text.vocabulary import word_set

# Indexes, caches and bookkeeping, all of which the agents make again.
_DERIVED = word_set(
    "admissions clusters documents left_out masking memory_postings migrations progress revisions transcripts vectors"
)
# Columns of the person's own words, which stay text even if they look like JSON.
_PROSE = word_set("text agent_said headline quote question written reasoning original")
_PAGE = 1000


def rows(store: Store, project: str | None) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each row with its table, apart from memories. With a project, yield only what is that project's."""
    tables = store.execute(
        """SELECT name, wr FROM pragma_table_list
        WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name"""
    )
    for table, without_rowid in tables:
        if table in _DERIVED or table == "memories":
            continue
        columns = store.column("SELECT name FROM pragma_table_info(?)", (table,))
        owner = {"projects": "name", "issues": "coalesce(payload ->> 'project', item)"}.get(
            table, "project" if "project" in columns else "NULL"
        )
        sql = f'SELECT {"" if without_rowid else "rowid AS _row, "}* FROM "{table}" WHERE (?1 IS NULL OR {owner} = ?1)'
        found = store.rows(sql, (project,)) if without_rowid else _paged(store, sql, project)
        for row in found:
            yield table, {name: _decoded(name, value) for name, value in row.items() if name != "_row"}


def _paged(store: Store, sql: str, project: str | None) -> Iterator[dict[str, Any]]:
    last = -1
    while page := store.rows(f"{sql} AND rowid > ?2 ORDER BY rowid LIMIT {_PAGE}", (project, last)):
        yield from page
        last = page[-1]["_row"]


def _decoded(name: str, value: object) -> object:
    if isinstance(value, bytes):
        return value.hex()
    if name in _PROSE or not (isinstance(value, str) and value.startswith(("{", "["))):
        return value
    try:
        return [json.loads(line) for line in value.split("\n")] if name == "history" else json.loads(value)
    except (ValueError, RecursionError):
        return value
