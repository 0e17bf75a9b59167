"""Notes. Each store works out for itself which have faded, and which it promotes to its vault."""

import json
from collections.abc import Sequence

from consolidate.records.memories import Memory, MemoryStatus, Reason
from consolidate.store import erasure, memories, prose
from consolidate.store.database import Store
from consolidate.store.travel.kind import Key, Kind, Row


class Notes(Kind):
    """`expired` is the count of uses at which a note expired, so that a use on any machine brings it back."""

    def read(self, store: Store, project: str, key: Key) -> Row | None:
        if (row := super().read(store, project, key)) is None:
            return None
        row |= {name: json.loads(row[name]) for name in ("tags", "entities", "extra")}
        if row["reason"] == Reason.EXPIRED:
            return row | {"reason": None, "expired": row["use_count"]}
        return row | {"expired": -1}

    def censored(self, row: Row, holds: erasure.Predicate) -> Row | None:
        note = _as_note("", row)
        return row if prose.edited_memory(note, erasure.blanking(holds)) == note else None

    def join(self, ours: Row, theirs: Row) -> Row:
        used = {name: max(ours[name], theirs[name]) for name in ("use_count", "last_used", "expired")}
        if used["expired"] < used["use_count"]:
            used["expired"] = -1
        return super().join(ours, theirs) | used

    def write(self, store: Store, project: str, rows: Sequence[Row]) -> list[Row]:
        known = memories.by_id(store, project, [row["id"] for row in rows])
        added, changed = [], []
        for note in (_as_note(project, row) for row in rows):
            old = known.get(note.id)
            if old and old.status is MemoryStatus.PROMOTED and note.live:
                note = note.replace(status=old.status, check_at=None)
            if old:
                changed.append((old, note))
            else:
                added.append(note)
        store.apply(memories.AddMemories(added), memories.UpdateState(changed))
        memories.reword(store, [new.replace(number=old.number) for old, new in changed])
        return []


def _as_note(project: str, row: Row) -> Memory:
    fields = {name: value for name, value in row.items() if name != "expired"}
    # With this time and no model, decay-analyzer works out the real ones.
    note = Memory.from_dict(fields | {"project": project, "check_at": row["last_used"], "decay_model": ""})
    reason = note.reason or (Reason.EXPIRED if row["expired"] == note.use_count else None)
    return note.archived(reason, note.successor) if reason else note
