"""Which memories and lessons have a note in the vault."""

import hashlib
import json
from collections.abc import Iterable

from msgspec.structs import asdict

from consolidate.records.memories import Memory
from consolidate.store import memories
from consolidate.store.database import Change, Store

HANDED_ON = "handed on"
"""The version of a note that now belongs to the memory's successor."""


class VaultNote(Change):
    project: str
    subject: str
    """`memory:ID` or `lesson:ID`."""
    vault: str
    path: str
    written: str
    version: str

    def apply(self, store: Store) -> None:
        store.execute(
            "INSERT OR REPLACE INTO vault_notes VALUES (:project, :subject, :vault, :path, :written, :version)",
            asdict(self),
        )


def mark(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def notes(store: Store, project: str, subjects: Iterable[str]) -> list[VaultNote]:
    rows = store.rows(
        "SELECT * FROM vault_notes WHERE project = ? AND subject IN (SELECT value FROM json_each(?))",
        (project, json.dumps(list(subjects))),
    )
    return [VaultNote(**row) for row in rows]


def notes_of(store: Store, project: str, memory_ids: Iterable[str]) -> list[VaultNote]:
    return notes(store, project, (f"memory:{each}" for each in memory_ids))


def in_use(store: Store, project: str, since: float) -> list[Memory]:
    """Return the active notes that were used since then, except those whose promotion the person undid."""
    return memories.select(
        store,
        """project = ?1 AND last_used >= ?2 AND use_count > 0 AND kind = 'note' AND status = 'active'
        AND NOT EXISTS (SELECT 1 FROM vault_notes WHERE project = ?1 AND subject = 'memory:' || id)""",
        (project, since),
    )


def outdated(store: Store, project: str, vault: str) -> list[str]:
    """Return the memories that have taken the place of one with a note, or whose note is in another vault."""
    return store.column(
        """SELECT DISTINCT coalesce(successor, id) FROM vault_notes CROSS JOIN memories
            ON id = substr(subject, 8) AND memories.project = ?1
        WHERE vault_notes.project = ?1 AND subject GLOB 'memory:*'
            AND iif(vault = ?2, successor IS NOT NULL AND version != ?3, status = 'promoted')""",
        (project, vault, HANDED_ON),
    )
