"""Saving, listing and using memories."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from consolidate.core.context import Context
from consolidate.core.journal import log_action
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project, pick, project_to_write
from consolidate.errors import NotFoundError, UsageError
from consolidate.memory import decay
from consolidate.records.memories import SUPERSEDES, Memory, MemoryChange, MemoryKind, Reason, Relation
from consolidate.store import memories, memory_changes, relations
from consolidate.store.memory_changes import LoggedChange
from consolidate.system.redaction import redact
from consolidate.text.digests import digest
from consolidate.text.terms import storable
from consolidate.text.timestamps import timestamp

MAX_CHARACTERS = 100_000
MAX_LABELS = 100
MAX_LABEL_CHARACTERS = 200


def remember(
    context: Context,
    text: str,
    *,
    tags: Sequence[str] = (),
    entities: Sequence[str] = (),
    key: str | None = None,
    strength: float = 1.0,
    source: str | None = None,
) -> Memory:
    """Save a note. With a key it is a fact, and supersedes the earlier fact with that key."""
    if not (content := cleaned(text, "The note")):
        raise UsageError("The note is empty. Give the text to remember.")
    if not 1 <= strength <= 2:
        raise UsageError(f"A strength of {strength} is out of range. Give one from 1 to 2.")
    keys, tags, entities = labels([key or ""]), labels(tags), labels(entities)
    store, now = context.store, context.clock()
    with journalled(context, "remember"):
        project = project_to_write(context)
        memory = Memory(
            project=project,
            id=digest(project, content, str(memories.last_number(store))),
            content=content,
            key=keys[0].casefold() if keys else None,
            tags=tags,
            entities=entities,
            source=cleaned(source or "", "The source") or None,
            strength=strength,
            created_at=now,
            last_used=now,
        )
        older = memories.with_key(store, project, memory.key) if memory.key else []
        added = [decay.timed(memory, context.settings.memory.decay_model)]
        store.apply(superseding(context, memory, older, action="remember", added=added))
        return memories.by_id(store, project, [memory.id])[memory.id]


@contextmanager
def journalled(context: Context, action: str, *, issue: int | None = None) -> Iterator[list[MemoryChange]]:
    """Commit the block's changes to memories with their entry in the journal. The list gets them at the end."""
    changes: list[MemoryChange] = []
    with context.store.transaction():
        before = memory_changes.last_id(context.store)
        yield changes
        changes += log_changes(context, before, action, issue=issue)


def log_changes(context: Context, after: int, action: str, *, issue: int | None = None) -> list[MemoryChange]:
    """Return the changes of content since change `after`, and let plain `undo` take them back together."""
    made = {"upkeep": ("merge", "expire"), "import": ("import", "supersede")}.get(action, (action,))
    changes = [c for c in memory_changes.find(context.store, None, after=after, actions=made) if not c.undone]
    for project in dict.fromkeys(change.project for change in changes):
        own = [change for change in changes if change.project == project]
        subject = f"(change {own[0].id})" if len(own) == 1 else f"(changes {own[-1].id} to {own[0].id})"
        if len(own) == 1 and action not in ("upkeep", "import"):
            subject = [*own[0].added, *own[0].before][0]
        log_action(context, project, action, subject, changes=[change.id for change in own], issue=issue)
    return changes


def relations_of(context: Context, memory: Memory) -> list[Relation]:
    return relations.touching(context.store, memory.project, [memory.id])


def superseding(
    context: Context, newer: Memory, older: Sequence[Memory], *, action: str, added: Sequence[Memory] = ()
) -> LoggedChange:
    return LoggedChange(
        project=newer.project,
        action=action,
        at=context.now(),
        added=added,
        changed=[(old, old.archived(Reason.SUPERSEDED, newer.id)) for old in older],
        relations=[
            Relation.between(newer.project, newer.id, SUPERSEDES, old.id, created_at=context.clock())
            for old in older
        ],
    )


def keep_newest(context: Context, project: str, key: str) -> None:
    facts = sorted(
        memories.with_key(context.store, project, key), key=lambda fact: (fact.created_at, fact.number)
    )
    if facts:
        context.store.apply(superseding(context, facts[-1], facts[:-1], action="supersede"))


def list_memories(
    context: Context, *, kind: MemoryKind | None = None, everywhere: bool = False
) -> Iterator[Memory]:
    return memories.each(context.store, None if everywhere else current_project(context), kind)


def find_memory(context: Context, wanted: str) -> Memory:
    if not wanted or not (matches := memories.with_prefix(context.store, storable(wanted))):
        raise NotFoundError(f"There is no memory {wanted}. `consolidate memories --all` lists them.")
    return pick(context, matches, "memory", wanted)


def use(context: Context, wanted: str) -> Memory:
    """Count a use of a memory, or of what it was merged into. An expired note comes back."""
    with context.store.transaction():
        named = find_memory(context, wanted)
        for memory in memories.current(context.store, named.project, [named.id]):
            if memory.reason is not Reason.SUPERSEDED:
                return count_use(context, memory)
    raise UsageError(
        f"Memory {named.id} was {named.reason}. `consolidate memories log` shows the change, so that you can undo it."
    )


def archive(context: Context, wanted: str) -> Memory:
    with journalled(context, "archive"):
        memory = find_memory(context, wanted)
        if memory.kind is not MemoryKind.NOTE:
            raise UsageError(
                f"Memory {memory.id} is a chunk of {memory.source}. Edit or delete that file instead."
            )
        if memory.reason not in (None, Reason.EXPIRED):
            raise UsageError(f"Memory {memory.id} is already archived: it was {memory.reason}.")
        after = memory.archived(Reason.WITHDRAWN)
        context.store.apply(
            LoggedChange(
                project=memory.project, action="archive", at=context.now(), changed=[(memory, after)]
            )
        )
    return after


def count_use(context: Context, memory: Memory) -> Memory:
    after = decay.used(memory, context.clock(), context.settings.memory.decay_model)
    context.store.apply(memories.UpdateState([(memory, after)]))
    if memory.key and not memory.live:
        # A revived fact must not stand beside one that took its key meanwhile.
        keep_newest(context, memory.project, memory.key)
    return memories.by_number(context.store, [memory.number])[memory.number]


def memory_reply(context: Context, memory: Memory) -> Reply:
    value = decay.score(memory, context.clock(), context.settings.memory.decay_model)
    # Programs expect a time for every active note, and a fact never becomes urgent.
    never = "9999-12-31T23:59:59Z" if memory.key and memory.status == "active" else None
    fading = memory.fades and memory.status == "active" and value < decay.FADING
    return {
        "id": memory.id,
        "content": memory.content,
        "status": memory.status.value,
        "score": round(value, 6),
        "use_count": memory.use_count,
        "project": memory.project,
        "kind": memory.kind.value,
        "key": memory.key,
        "tags": list(memory.tags),
        "entities": list(memory.entities),
        "source": memory.source,
        "strength": memory.strength,
        "created_at": timestamp(memory.created_at),
        "last_used": timestamp(memory.last_used),
        "urgent_at": never if memory.urgent_at is None else timestamp(memory.urgent_at),
        "urgency": decay.urgency(value).value if fading else None,
        "action": decay.action(memory, value).value if fading else None,
        "reason": memory.reason and memory.reason.value,
        "successor": memory.successor,
    }


def cleaned(text: str, what: str, limit: int = MAX_CHARACTERS) -> str:
    """Return text as it may be stored: within the limit, and without secrets."""
    if len(text) > limit:
        raise UsageError(f"{what} is over the limit of {limit:,} characters. Shorten it.")
    return redact(storable(text)).strip()


def labels(given: Iterable[str]) -> tuple[str, ...]:
    found = {
        " ".join(cleaned(label, "A tag, entity or key", MAX_LABEL_CHARACTERS).split()): 0 for label in given
    }
    if len(found) > MAX_LABELS:
        raise UsageError(
            f"A memory can have at most {MAX_LABELS} tags and {MAX_LABELS} entities. Give fewer."
        )
    return tuple(filter(None, found))
