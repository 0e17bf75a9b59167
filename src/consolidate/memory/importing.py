"""Importing memories and relations."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from consolidate.core.context import Context
from consolidate.core.journal import as_one_entry
from consolidate.core.workspace import project_to_write
from consolidate.errors import UsageError
from consolidate.memory import decay, import_rows
from consolidate.memory.import_rows import Deletion, MemoryRow, RelationRow
from consolidate.memory.notes import cleaned, journalled, keep_newest, labels
from consolidate.memory.upkeep.fading import fading_notes
from consolidate.records.issues import Priority
from consolidate.records.memories import Memory, MemoryStatus, Reason, Relation
from consolidate.store import memories, relations
from consolidate.store.memory_changes import LoggedChange
from consolidate.text.digests import digest
from consolidate.text.secrets.values import mask_named

FILE_NAMES = ("memories.jsonl", "relations.jsonl")

_T = TypeVar("_T")


@dataclass
class ImportResult:
    memories: int = 0
    relations: int = 0
    unchanged: int = 0
    deleted: int = 0
    problems: list[str] = field(default_factory=list)


def import_files(context: Context, paths: Sequence[Path]) -> ImportResult:
    """Import into the current project. The last line for an id wins, and importing again adds nothing."""
    context, result = as_one_entry(context), ImportResult()
    notes: dict[str, Memory] = {}
    links: dict[object, tuple[str, RelationRow]] = {}
    deleted: set[str] = set()
    files = [file for path in paths for file in _files(path)]
    project = project_to_write(context)
    for place, row in (each for file in files for each in _read(file)):
        if isinstance(row, str):
            result.problems.append(f"{place} was left out: {row}.")
        elif isinstance(row, Deletion):
            notes.pop(row.id, None)
            links.pop(row.id, None)
            deleted.add(row.id)
        elif isinstance(row, RelationRow):
            links[row.id or place] = place, row
        else:
            try:
                notes[row.id] = _memory(context, project, row)
                deleted.discard(row.id)
            except UsageError as error:
                result.problems.append(f"{place} was left out. {error}")
    # Each batch is a transaction, so that other processes get their turn.
    for batch in _batches(list(notes.values())):
        with journalled(context, "import"):
            _save_memories(context, project, batch, result)
    with journalled(context, "import"):
        _withdraw(context, project, deleted, result)
    wanted = [
        (place, row) for place, row in links.values() if not deleted & {row.from_memory_id, row.to_memory_id}
    ]
    for rows in _batches(wanted):
        with journalled(context, "import"):
            _save_relations(context, project, rows, result)
    urgent = [work for work in fading_notes(context) if work.priority is Priority.URGENT]
    context.queue.create_many(urgent, renew=False)
    return result


def _batches(items: list[_T]) -> Iterator[list[_T]]:
    return (items[at : at + memories.BATCH] for at in range(0, len(items), memories.BATCH))


def _files(given: Path) -> list[Path]:
    path = given.expanduser()
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises without permission)
        return [path]
    if not (found := [path / name for name in FILE_NAMES if (path / name).exists()]):
        raise UsageError(f"{given} holds neither {' nor '.join(FILE_NAMES)}. Name the file to import.")
    return found


def _read(path: Path) -> Iterator[tuple[str, import_rows.Row | str]]:
    try:
        for number, value in import_rows.read(path):
            if (row := import_rows.parse(value)) is not None:
                yield f"{path}, line {number},", row
    except OSError as error:
        is_packed = error.strerror == import_rows.NOT_JSON_LINES
        yield (
            str(path),
            str(error.strerror) if is_packed else f"it cannot be read ({error.strerror}). Check the path",
        )


def _memory(context: Context, project: str, row: MemoryRow) -> Memory:
    now = context.clock()
    if not (content := cleaned(row.content, "Its content")):
        raise UsageError("Its content is empty.")
    archived = row.status is MemoryStatus.ARCHIVED
    memory = Memory(
        project=project,
        id=row.id,
        content=content,
        key=next(iter(labels([row.key.casefold()] if row.key else [])), None),
        tags=labels(row.tags),
        entities=labels(row.entities),
        source=row.source and cleaned(row.source, "Its source"),
        context=row.context and cleaned(row.context, "Its context"),
        extra=_cleaned_json(row.extra),
        status=row.status,
        reason=(row.reason or Reason.EXPIRED) if archived else None,
        successor=row.successor if archived else None,
        merged=row.merged,
        created_at=now if row.created_at is None else row.created_at,
        last_used=now if row.last_used is None else row.last_used,
        use_count=row.use_count,
        strength=row.strength,
    )
    return decay.timed(memory, context.settings.memory.decay_model)


def _cleaned_json(value: Any, name: str = "", depth: int = 0) -> Any:
    if depth > 50:
        raise UsageError("It is nested more than 50 deep.")
    if isinstance(value, dict):
        return {cleaned(key, "A key"): _cleaned_json(each, key, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleaned_json(each, name, depth + 1) for each in value]
    if isinstance(value, str):
        return mask_named(name, value, lambda text: cleaned(text, "A value"))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _save_memories(context: Context, project: str, batch: list[Memory], result: ImportResult) -> None:
    store, model = context.store, context.settings.memory.decay_model
    with store.transaction():
        known = memories.by_id(store, project, [memory.id for memory in batch])
        # A row whose text has changed since it was imported comes in beside the old, and supersedes it.
        edits = {
            m.id: digest(project, m.id, m.content)
            for m in batch
            if m.id in known and known[m.id].content != m.content
        }
        taken = memories.by_id(store, project, edits.values())
        added, changed = [], []
        for memory in batch:
            if (old := known.get(memory.id)) is None:
                added.append(memory)
            elif old.reason is Reason.UNDONE and memory.id not in edits:
                store.apply(memories.DropMemories([old]))
                added.append(memory)
            elif memory.id in edits and edits[memory.id] not in taken:
                added.append(memory.replace(id=edits[memory.id]))
                stale = [each for each in memories.latest(store, project, [old.id]) if not each.merged]
                changed += [(each, each.archived(Reason.SUPERSEDED, edits[memory.id])) for each in stale]
            elif memory.id not in edits and memory.use_count > old.use_count and old.live:
                use = {"use_count": memory.use_count, "last_used": max(old.last_used, memory.last_used)}
                store.apply(memories.UpdateState([(old, decay.timed(old.replace(**use), model))]))
        store.apply(
            LoggedChange(project=project, action="import", at=context.now(), added=added, changed=changed)
        )
        for key in {memory.key for memory in added if memory.key}:
            keep_newest(context, project, key)
    result.memories += len(added)
    result.unchanged += len(batch) - len(added)


def _withdraw(context: Context, project: str, ids: set[str], result: ImportResult) -> None:
    with context.store.transaction():
        live = [memory for memory in memories.by_id(context.store, project, ids).values() if memory.live]
        changed = [(memory, memory.archived(Reason.WITHDRAWN)) for memory in live]
        context.store.apply(LoggedChange(project=project, action="import", at=context.now(), changed=changed))
    result.deleted += len(live)


def _save_relations(
    context: Context, project: str, rows: list[tuple[str, RelationRow]], result: ImportResult
) -> None:
    store, fresh = context.store, {}
    with store.transaction():
        known = memories.by_id(
            store, project, {end for _, row in rows for end in (row.from_memory_id, row.to_memory_id)}
        )
        existing = {relation.link for relation in relations.touching(store, project, known)}
        for place, row in rows:
            try:
                if missing := {row.from_memory_id, row.to_memory_id} - known.keys():
                    raise UsageError(f"There is no memory {missing.pop()}. Import the memories first.")
                relation = _relation(context, project, row)
            except UsageError as error:
                result.problems.append(f"{place} was left out. {error}")
                continue
            if relation.link not in existing:
                fresh[relation.link] = relation
        store.apply(
            LoggedChange(project=project, action="import", at=context.now(), relations=list(fresh.values()))
        )
    result.relations += len(fresh)


def _relation(context: Context, project: str, row: RelationRow) -> Relation:
    return Relation(
        project=project,
        id=row.id or digest(project, row.from_memory_id, row.relation_type, row.to_memory_id),
        from_memory_id=row.from_memory_id,
        to_memory_id=row.to_memory_id,
        relation_type=row.relation_type,
        strength=row.strength,
        confidence=row.confidence,
        reasoning=cleaned(row.reasoning, "Its reasoning"),
        metadata=_cleaned_json(row.metadata),
        created_at=context.clock() if row.created_at is None else row.created_at,
    )
