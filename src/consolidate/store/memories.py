"""Memories: notes, facts, corrections and chunks."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from consolidate.records.memories import Memory, MemoryKind, Reason
from consolidate.store import memory_index
from consolidate.store.database import Bindings, Change, Store
from consolidate.store.projects import StaleError

BATCH = 1000

_FIELDS = Memory.__struct_fields__
_SAVED = tuple(name for name in _FIELDS if name != "number")
_JSON = ("tags", "entities", "extra")
_STATE = (
    *("status", "reason", "successor", "apart", "last_used", "use_count"),
    *("decay_model", "urgent_at", "check_at"),
)
_FIXED = tuple(name for name in _SAVED if name not in (*_STATE, "project", "id"))
_encode = json.JSONEncoder(ensure_ascii=False).encode


def select(store: Store, condition: str, bindings: Bindings = ()) -> list[Memory]:
    """For the other modules of this package, which bring their own conditions."""
    rows = store.execute(f"SELECT {', '.join(_FIELDS)} FROM memories WHERE {condition}", bindings)
    return [_memory(row) for row in rows]


def each(store: Store, project: str | None = None, kind: MemoryKind | None = None) -> Iterator[Memory]:
    """Yield memories of every status, oldest first, without holding them all."""
    last = 0
    while page := select(
        store,
        f"number > ?1 AND (?2 IS NULL OR project = ?2) AND (?3 IS NULL OR kind = ?3) ORDER BY number LIMIT {BATCH}",
        (last, project, kind),
    ):
        yield from page
        last = page[-1].number


def by_id(store: Store, project: str, ids: Iterable[str]) -> dict[str, Memory]:
    # The plus keeps SQLite from walking the whole project by its index.
    found = select(
        store, "id IN (SELECT value FROM json_each(?)) AND +project = ?", (_encode(list(ids)), project)
    )
    return {memory.id: memory for memory in found}


def get(store: Store, project: str, memory_id: str) -> Memory | None:
    return by_id(store, project, [memory_id]).get(memory_id)


def by_number(store: Store, numbers: Iterable[int]) -> dict[int, Memory]:
    found = select(store, "number IN (SELECT value FROM json_each(?))", (_encode(list(numbers)),))
    return {memory.number: memory for memory in found}


def with_prefix(store: Store, prefix: str) -> list[Memory]:
    """Return the memories with just this id, or else some whose id starts with it."""
    return select(store, "id = ?", (prefix,)) or select(
        store, "id > ?1 AND id < ?1 || char(1114111) LIMIT 100", (prefix,)
    )


def with_key(store: Store, project: str, key: str) -> list[Memory]:
    """Return the facts with this key that search can find."""
    return select(store, "project = ? AND key = ? AND (reason IS NULL OR reason = 'expired')", (project, key))


def ancestors(store: Store, memory: Memory) -> list[str]:
    """Return the ids of all that a memory was merged from or has superseded, however long ago."""
    return store.column(
        """WITH RECURSIVE family(id) AS (
            VALUES (?2) UNION SELECT memories.id FROM family CROSS JOIN memories INDEXED BY memories_by_successor
            ON project = ?1 AND successor = family.id)
        SELECT id FROM family WHERE id != ?2""",
        (memory.project, memory.id),
    )


def current(store: Store, project: str, ids: Collection[str]) -> list[Memory]:
    """Return the memories that now stand for these, oldest first: each itself, or what it was merged into."""
    return _follow(store, project, ids, {Reason.MERGED})


def latest(store: Store, project: str, ids: Collection[str]) -> list[Memory]:
    """Like `current`, but go on to newer facts too, and return only live memories."""
    return [
        memory for memory in _follow(store, project, ids, {Reason.MERGED, Reason.SUPERSEDED}) if memory.live
    ]


def _follow(store: Store, project: str, ids: Collection[str], reasons: set[Reason]) -> list[Memory]:
    seen: dict[str, Memory] = {}
    while ids:
        step = by_id(store, project, ids)
        seen |= step
        ids = {
            m.successor
            for m in step.values()
            if m.reason in reasons and m.successor and m.successor not in seen
        }
    found = (memory for memory in seen.values() if memory.reason not in reasons)
    return sorted(found, key=lambda memory: (memory.created_at, not memory.merged, memory.number))


def next_urgent(store: Store) -> float | None:
    """Return when a note next crosses the urgent threshold. It is past if decay-analyzer has yet to run."""
    when: float | None = store.value("SELECT min(urgent_at) FROM memories WHERE urgent_at IS NOT NULL")
    return when


def last_number(store: Store) -> int:
    return int(store.value("SELECT seq FROM sqlite_sequence WHERE name = 'memories'") or 0)


def reword(store: Store, changed: Sequence[Memory]) -> None:
    """Save what never changes by itself, because masking or another store's copy has changed it."""
    sql = f"UPDATE memories SET ({', '.join(_FIXED)}) = ({', '.join('?' * len(_FIXED))}) WHERE number = ?"
    store.execute_many(sql, [(*_values(memory, _FIXED), memory.number) for memory in changed])
    store.execute_many("DELETE FROM memory_index WHERE rowid = ?", [(memory.number,) for memory in changed])
    memory_index.add(store, [(memory.number, memory) for memory in changed])


class AddMemories(Change):
    memories: Sequence[Memory]

    def apply(self, store: Store) -> None:
        first = last_number(store) + 1
        store.execute_many(
            f"INSERT INTO memories (number, {', '.join(_SAVED)}) VALUES (?{', ?' * len(_SAVED)})",
            ((number, *_values(memory, _SAVED)) for number, memory in enumerate(self.memories, first)),
        )
        memory_index.add(store, enumerate(self.memories, first))


class UpdateState(Change):
    """Change the status, use and times of memories, unless something else has done so since they were read."""

    changes: Sequence[tuple[Memory, Memory]]
    """Each memory as it was read, and as it is to be."""

    def apply(self, store: Store) -> None:
        sql = f"""UPDATE memories SET ({", ".join(_STATE)}) = ({", ".join("?" * len(_STATE))})
            WHERE number = ? AND status = ? AND use_count = ? AND last_used = ? RETURNING 1"""
        for old, new in self.changes:
            expected = (old.number, old.status, old.use_count, old.last_used)
            if not store.execute(sql, (*_values(new, _STATE), *expected)):
                raise StaleError(f"Memory {old.id} changed meanwhile.")
            if old.reason is Reason.EXPIRED and new.live:
                # It has not been compared with the notes that came while it was away.
                store.execute("UPDATE memories SET clustered = 0 WHERE number = ?", (old.number,))


class DropMemories(Change):
    """Delete what is only a copy: the chunk of a file, or the result of a merge that is being undone."""

    memories: Sequence[Memory]

    def apply(self, store: Store) -> None:
        store.execute_many("DELETE FROM memories WHERE number = ?", [(m.number,) for m in self.memories])


def _memory(row: tuple[Any, ...]) -> Memory:
    fields = dict(zip(_FIELDS, row, strict=True))
    for name in _JSON:
        written = fields.pop(name)
        if len(written) > 2:
            fields[name] = json.loads(written)
    return Memory.from_dict(fields)


def _values(memory: Memory, names: Sequence[str]) -> list[Any]:
    return [_encode(getattr(memory, name)) if name in _JSON else getattr(memory, name) for name in names]
