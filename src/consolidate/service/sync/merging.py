"""The merge: taking another store's records into this one. Their order does not matter, and repeating is harmless."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from consolidate.core import names
from consolidate.core.context import Context
from consolidate.memory.notes import keep_newest
from consolidate.records.issues import project_work
from consolidate.service.sync.identity import FORGOTTEN
from consolidate.sources.admission import Tombstones
from consolidate.store import moments, projects, tombstones
from consolidate.store.travel import outbox, records, state, turns
from consolidate.store.travel.catalog import NOTES, TURNS
from consolidate.store.travel.kind import Key, Kind, Row
from consolidate.store.travel.records import Record

NEWER_HERE = "changed here"


@dataclass
class Tally:
    """Counts of records by kind."""

    taken: Counter[str] = field(default_factory=Counter)
    unchanged: Counter[str] = field(default_factory=Counter)
    left: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By reason and kind."""


class Outcome(NamedTuple):
    waiting: int
    """How many records need others that have not come."""
    forgotten: bool
    """Whether a record held something that was forgotten."""


class Merger:
    def __init__(self, context: Context, *, from_folder: bool) -> None:
        """A record from the sync folder need not be sent there. Of a file's, this store wins the ties."""
        self._context, self._store, self._from_folder = context, context.store, from_folder
        self.tally = Tally()
        self.touched: set[str] = set()
        self._stamp, self._forgotten = "", Tombstones([])

    def take(self, kind: Kind, project: str, given: Sequence[Record]) -> Outcome:
        """Merge records of one kind and project in one transaction."""
        store = self._store
        with store.transaction():
            # It may have been forgotten or renamed just now.
            if not kind.shared and project not in projects.names(store):
                return Outcome(len(given), False)
            self.read_tombstones()
            theirs = {each.key: each for each in (self._localised(kind, project, each) for each in given)}
            joined, same, forgotten = self._joined(kind, project, theirs)
            miner = turns.miner(store, project)
            waiting = self._write(kind, project, joined)
            for _, new in joined:
                now = Record(new.key, kind.read(store, project, new.key), new.versions)
                if now.row or new.key not in waiting:
                    records.save_versions(store, kind, project, now)
                if now == theirs[new.key]:
                    same.append(new)
            if self._from_folder:
                outbox.drop(store, kind, [(project, each.key) for each in same])
        if kind is TURNS and joined:
            self._mine(project, [new.row for _, new in joined if new.row], miner)
        return Outcome(len(waiting), forgotten)

    def allowed(self, kind: Kind, record: Record) -> Record | None:
        """Return what `forget` leaves of a record."""
        forgotten, row = self._forgotten, record.row
        if row is None or not forgotten or kind.series == "forgotten":
            return record
        session = row.get("session") or row.get("moment", {}).get("session", "")
        keys = [*row.get("aliases", ()), *filter(None, [row.get("turn_key"), row.get("key")])]
        if forgotten.has("session", session) or forgotten.has("turn", *keys):
            return None
        return record._replace(row=row) if (row := kind.censored(row, forgotten.is_in)) else None

    def read_tombstones(self) -> None:
        """Call it at the start of each transaction, since another process may have forgotten something."""
        if (stamp := tombstones.stamp(self._store)) != self._stamp:
            self._stamp, self._forgotten = stamp, Tombstones(tombstones.find(self._store))

    def _localised(self, kind: Kind, project: str, record: Record) -> Record:
        if record.row is None:
            return record
        row = kind.localised(self._store, project, record.row)
        return Record(kind.key_of(row), row, record.versions)

    def _joined(
        self, kind: Kind, project: str, theirs: dict[Key, Record]
    ) -> tuple[list[tuple[Record | None, Record]], list[Record], bool]:
        """Return the records that change, before and after; those that are the same; and whether any is forgotten."""
        joined, same, forgotten = [], [], False
        for record in theirs.values():
            ours = records.current(self._store, kind, project, record.key)
            if ours == record:
                same.append(record)
                self.tally.unchanged[kind.name] += bool(record.row)
                continue
            allowed = self.allowed(kind, record)
            forgotten |= allowed != record
            if allowed is None:
                self.tally.left[FORGOTTEN, kind.name] += 1
                continue
            new = records.join(kind, ours, allowed, keep_ours=not self._from_folder)
            if new != ours:
                joined.append((ours, new))
            if ours and new.row == ours.row != allowed.row:
                self.tally.left[NEWER_HERE, kind.name] += 1
            elif ours and new.row == ours.row:
                self.tally.unchanged[kind.name] += bool(record.row)
        return joined, same, forgotten

    def _write(self, kind: Kind, project: str, joined: Sequence[tuple[Record | None, Record]]) -> set[Key]:
        """Return the keys of the records that must wait."""
        store = self._store
        changed = [new for ours, new in joined if new.row != (ours.row if ours else None)]
        if not changed:
            return set()
        rows = [each.row for each in changed if each.row]
        for each in changed:
            if each.row is None:
                kind.remove(store, project, each.key)
        waiting = {kind.key_of(row) for row in (kind.write(store, project, rows) if rows else ())}
        if kind.table == "tombstones":
            state.add_unerased(store, [row["origin"] for row in rows])
        if kind is NOTES:
            for key in {row["key"] for row in rows if row["key"]}:
                keep_newest(self._context, project, key)
        if taken := len(changed) - len(waiting):
            self.tally.taken[kind.name] += taken
            self.touched.add(project)
        return waiting

    def _mine(self, project: str, rows: Sequence[Row], miner: int | None) -> None:
        """Find the moments of turns that have come. `miner` is the project's from before they did."""
        from consolidate.mining.moments import MINER_VERSION, find_moments

        store = self._store
        found = find_moments([turns.as_turn(project, row) for row in rows])
        with store.transaction():
            if present := turns.stored(store, project, {row["key"]: row["text"] for row in rows}):
                version = MINER_VERSION if miner is None else miner
                store.apply(moments.RebuildMoments(project, present, found, version))
                self._context.queue.create(project_work(names.CLUSTER_DETECTOR, project))
