"""Everything that the store holds, table by table. Tables are found through the schema, so none is overlooked."""

import json
from collections.abc import Iterator
from typing import Any

from consolidate.store import prose, tables
from consolidate.store.database import Store
from consolidate.text.vocabulary import word_set

# Indexes, caches and bookkeeping, all of which the agents make again.
_DERIVED = word_set(
    "admissions clusters documents left_out masking memory_postings migrations progress revisions transcripts vectors"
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
