"""All that the store holds, as rows of JSON."""

import re
from collections.abc import Iterator

from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.memory.notes import memory_reply
from consolidate.records.memories import Memory, MemoryKind
from consolidate.store import export, memories


def export_rows(context: Context, *, everywhere: bool = False) -> Iterator[Reply]:
    """Yield one consistent state, memories first. Each row's `type` says what it is."""
    with context.store.transaction(write=False):
        project = None if everywhere else current_project(context)
        for memory in memories.each(context.store, project):
            yield _memory_row(context, memory)
        for table, row in export.rows(context.store, project):
            own = {f"{table}_type" if name == "type" else name: value for name, value in row.items()}
            yield {"type": _singular(table)} | own


def _memory_row(context: Context, memory: Memory) -> Reply:
    row = memory_reply(context, memory) | {"context": memory.context}
    if memory.kind is MemoryKind.NOTE:
        return {"type": "memory"} | row | {"extra": memory.extra, "merged": memory.merged}
    described = memory.model_dump(include={"source_type", "module", "title"})
    return {"type": "chunk"} | row | {"source_path": memory.source, "layer": memory.layer} | described


def _singular(table: str) -> str:
    return re.sub("(?<=alias)es$|s$", "", re.sub("ies$", "y", table))
