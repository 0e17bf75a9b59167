"""Taking back changes to memories.

Any change can be undone by its number. Plain `undo` reaches only those that the person made or was shown, so
that upkeep in the background never comes between an answer and its undoing.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from consolidate.core.context import Context
from consolidate.core.workspace import current_project
from consolidate.errors import NotFoundError, TargetError, UsageError
from consolidate.memory import decay
from consolidate.memory.notes import keep_newest, log_changes
from consolidate.records.journal import Entry
from consolidate.records.memories import Memory, MemoryChange, Reason
from consolidate.store import documents, memories, memory_changes, relations, vault
from consolidate.system.files import read_file

# What each action leaves a memory as. One that has moved on since is not put back.
_LEFT_AS: dict[str, set[Reason | None]] = {
    "merge": {Reason.MERGED},
    "expire": {Reason.EXPIRED},
    "archive": {Reason.WITHDRAWN},
    "promote": {None},
}


def list_changes(context: Context, limit: int) -> list[MemoryChange]:
    return memory_changes.find(context.store, current_project(context), limit=limit)


def revert(context: Context, entry: Entry) -> None:
    for change_id in entry.detail["changes"]:
        if (change := memory_changes.get(context.store, change_id)) and not change.undone:
            _take_back(context, change)
    if entry.action == "resolve":
        context.queue.retry(entry.detail["issue"])


def revert_correction(context: Context, entry: Entry) -> None:
    """Remove the file of an approved correction, and ask about it again."""
    path = entry.detail["path"]
    if _remove_if_unedited(context, Path(path), entry.detail["written"]):
        context.store.apply(documents.SaveDocument(entry.project, path, None))
        context.queue.retry(entry.detail["issue"])


def undo_change(context: Context, change_id: int) -> MemoryChange:
    with context.store.transaction():
        if (change := memory_changes.get(context.store, change_id)) is None:
            raise NotFoundError(f"There is no change {change_id}. `consolidate memories log` lists them.")
        if change.undone:
            raise UsageError(f"Change {change_id} is already undone.")
        _take_back(context, change)
    return change.replace(undone=True)


def _take_back(context: Context, change: MemoryChange) -> None:
    store, project = context.store, change.project
    for key in change.added:
        # What it added may have been merged since, and must be got out of that merge first.
        memory = memories.get(store, project, key)
        if memory is None or memory.reason is not Reason.MERGED:
            continue
        if later := memory_changes.merge_into(store, project, memory.successor):
            _take_back(context, later)
    added = list(memories.by_id(store, project, change.added).values())
    left_as = _LEFT_AS.get(change.action, {Reason.SUPERSEDED, Reason.WITHDRAWN})
    changed = [m for m in memories.by_id(store, project, change.before).values() if m.reason in left_as]
    restored = [_restored(context, change, memory) for memory in changed]
    if change.action == "merge":
        for merged in added:
            restored = _unmerged(context, merged, restored, change)
        store.apply(memories.DropMemories(added))
    else:
        store.apply(memories.UpdateState([(m, m.archived(Reason.UNDONE)) for m in added]))
    store.apply(
        memories.UpdateState(list(zip(changed, restored, strict=True))),
        relations.DropRelations(project, change.links),
    )
    if change.action == "promote":
        for memory in changed:
            _remove_note(context, memory)
    for key in {memory.key for memory in restored if memory.key and change.action != "supersede"}:
        keep_newest(context, project, key)
    memory_changes.mark_undone(store, change.id)


def _restored(context: Context, change: MemoryChange, memory: Memory) -> Memory:
    status, reason = change.before[memory.id]
    earlier = memory.replace(status=status, reason=reason, successor=None)
    # A note that the person took out of the archive stays out, until a use starts its decay afresh.
    return earlier if change.action == "expire" else decay.timed(earlier, context.settings.memory.decay_model)


def _unmerged(
    context: Context, merged: Memory, sources: Sequence[Memory], change: MemoryChange
) -> list[Memory]:
    """Hand what has happened to the merged memory on to its sources, and keep them apart from now on."""
    uses = max(0, merged.use_count - sum(source.use_count for source in sources))
    _remove_note(context, merged)
    for note in vault.notes_of(context.store, merged.project, [source.id for source in sources]):
        if note.version == vault.HANDED_ON:
            # With its vault cleared, ltm-promoter writes the note again.
            context.store.apply(note.replace(vault="", version=""))
    found = []
    for source in sources:
        use = {"use_count": source.use_count + uses, "last_used": merged.last_used} if uses else {}
        source = decay.timed(
            source.replace(**{"apart": change.id, **use}), context.settings.memory.decay_model
        )
        overruled = merged.reason in (Reason.SUPERSEDED, Reason.WITHDRAWN)
        found.append(
            source.archived(merged.reason, merged.successor) if merged.reason and overruled else source
        )
    return found


def _remove_note(context: Context, memory: Memory) -> None:
    for note in vault.notes_of(context.store, memory.project, [memory.id]):
        if note.version != vault.HANDED_ON:
            _remove_if_unedited(context, Path(note.path), note.written)


def _remove_if_unedited(context: Context, path: Path, written: str) -> bool:
    content = read_file(path)
    if content is not None and vault.mark(content) != written:
        return False
    try:
        if not context.dry_run:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise TargetError(f"Cannot remove {path}: {error.strerror}. Check its folder's mode.") from error
    return True


@contextmanager
def shown_upkeep(context: Context) -> Iterator[Counter[str]]:
    """Count the notes that a block merges or expires, to tell the person. Plain `undo` then reaches those changes."""
    before, notes = memory_changes.last_id(context.store), Counter[str]()
    yield notes
    for change in log_changes(context, before, "upkeep"):
        notes[change.action] += len(change.before)
