"""Erasing a phrase from memories. Tags, keys and queries are often one word, and count as much as prose."""

import json
from collections.abc import Callable

from consolidate.records.memories import Memory
from consolidate.store import memories
from consolidate.store.database import Store

_TEXTS = {
    "relations": "reasoning || ' ' || metadata",
    "answers": "question",
    "votes": "question",
    "proposed_corrections": "concat_ws(' ', question, text, module)",
    "vault_notes": "substr(path, length(vault) + 1)",
}


def erase_phrase(store: Store, holds: Callable[[str], bool]) -> None:
    """Delete every memory, relation, query and vote that holds it. Triggers and keys take the index entries."""
    store.apply(memories.DropMemories([m for m in memories.each(store) if any(map(holds, _texts(m)))]))
    for table, text in _TEXTS.items():
        found = store.execute(f"SELECT rowid, {text} FROM {table}")
        store.execute_many(
            f"DELETE FROM {table} WHERE rowid = ?", [(row,) for row, text in found if holds(text)]
        )
    # A merged memory goes whole, so those of its sources that are clean come back. Decay then times them anew.
    store.execute(
        """UPDATE memories SET status = 'active', reason = NULL, successor = NULL, check_at = last_used
        WHERE reason = 'merged' AND NOT EXISTS (
            SELECT 1 FROM memories AS heir WHERE heir.id = memories.successor AND heir.project = memories.project)"""
    )


def _texts(memory: Memory) -> list[str]:
    # A chunk's source and module are the names of files, which the phrase may share by chance.
    source = memory.source if memory.source_type is None else None
    fields = (
        memory.content,
        memory.key,
        memory.title,
        memory.context,
        source,
        *memory.tags,
        *memory.entities,
    )
    return [*filter(None, fields), json.dumps(memory.extra, ensure_ascii=False)]
