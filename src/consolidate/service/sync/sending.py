"""Writing this machine's own files in the sync folder."""

import os
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

from consolidate.core.context import Context
from consolidate.errors import SourceError
from consolidate.service.sync import files
from consolidate.service.sync.files import Entry
from consolidate.service.sync.identity import Directory, Identity
from consolidate.service.sync.merging import Merger
from consolidate.store.travel import outbox, records, state
from consolidate.store.travel.kind import Key, Kind, Series
from consolidate.store.travel.records import Record
from consolidate.system.files import replace_private

FILE_BYTES = 2 * 2**20
"""A file is closed at about this size, which bounds the memory and the time under the write lock."""
SHARED_BYTES = 24 * 2**10
"""Small batches share a file up to this size, so that the folder does not gain one with each sync."""
_STEP = 100


class Sender:
    def __init__(self, context: Context, folder: Path, machine: str, merger: Merger) -> None:
        self._context, self._store, self._folder, self._machine = context, context.store, folder, machine
        self._merger, self._directory = merger, Directory(context)
        self._is_excluded, self._describe = (
            cache(self._directory.is_excluded),
            cache(self._directory.describe),
        )
        self.sent = Counter[str]()

    def rewrite(self, name: str) -> None:
        """Make one of our files hold what the store now has of its records, and nothing that may not travel."""
        store = self._store
        try:
            content = files.read(self._folder / name)
        except files.IncompleteError:
            content = files.Content([], "", 0)
        find = cache(self._directory.find)
        with store.transaction():
            self._merger.read_tombstones()
            kept, erased = {}, False
            for kind, identity, old, was in content.entries:
                project = find(identity) if identity else ""
                if identity and project and self._stays_home(kind, project):
                    # The key stays, or the machines that have the record would find it missing and send it again.
                    nameless = Identity(identity.id, "", frozenset([f"id:{identity.id}"]))
                    named = nameless if self._is_excluded(project) else identity
                    bare = Record(old.key, None)
                    kept[kind.name, project, old.key] = Entry(
                        kind, named, bare, was or records.digest_of(old)
                    )
                    continue
                key = kind.key_of(kind.localised(store, project, old.row)) if project and old.row else old.key
                if project is not None and (entry := self._entry(kind, project, key)):
                    kept[kind.name, project, key] = entry
                    outbox.drop(store, kind, [(project, key)])
                else:
                    erased = True
            self._write(name, list(kept.values()), content.erasures + erased)

    def send(self, series: Series) -> None:
        """Write the unsent records. A file is in place before the commit that counts its records as sent."""
        while True:
            with self._store.transaction():
                self._merger.read_tombstones()
                entries, size = self._next_entries(series)
                if not entries:
                    return
                name, before = self._file_for(series, size)
                earlier = {_named(each): each for each in before.entries}
                self._write(
                    name, list((earlier | {_named(each): each for each in entries}).values()), before.erasures
                )
            self.sent.update(entry.kind.name for entry in entries)

    def _next_entries(self, series: Series) -> tuple[list[Entry], int]:
        entries, size = [], 0
        for kind in (each for each in outbox.SYNCED if each.series == series):
            while size < FILE_BYTES and (unsent := outbox.take(self._store, kind, _STEP)):
                for project, key in unsent:
                    if not self._stays_home(kind, project) and (entry := self._entry(kind, project, key)):
                        entries.append(entry)
                        size += len(files.line_of(entry))
        return entries, size

    def _stays_home(self, kind: Kind, project: str) -> bool:
        if project and project not in self._directory.known:
            self._directory.refresh()
        return (kind.typed and not self._context.settings.sync.turns) or bool(
            project and self._is_excluded(project)
        )

    def _entry(self, kind: Kind, project: str, key: Key) -> Entry | None:
        record = records.current(self._store, kind, project, key)
        # A note or a lesson can be given after its words were forgotten. Turns are kept out as they are read.
        if record and not kind.typed:
            record = self._merger.allowed(kind, record)
        return record and Entry(kind, self._describe(project) if project else None, record)

    def _file_for(self, series: Series, size: int) -> tuple[str, files.Content]:
        own = [
            each
            for each in state.files(self._store).values()
            if each.file.startswith(f"{self._machine}/{series}")
        ]
        last = max(own, default=None)
        with suppress(OSError, SourceError):
            if last and (self._folder / last.file).stat().st_size + size <= SHARED_BYTES:
                content = files.read(self._folder / last.file)
                if content.checksum == last.checksum:
                    return last.file, content
        # The random part keeps two stores apart that take themselves for one, as clones of a whole disk do.
        return f"{self._machine}/{series}-{len(own) + 1:06}-{os.urandom(3).hex()}.jsonl", files.Content(
            [], "", 0
        )

    def _write(self, name: str, entries: list[Entry], erasures: int) -> None:
        if not self._store.scratch:
            path = self._folder / name
            content, checksum = files.encode(entries, erasures)
            replace_private(path, content)
            self._store.apply(state.SeenFile(name, files.fingerprint(path.stat()), checksum, erasures))


def _named(entry: Entry) -> tuple[str, str, Key]:
    return entry.kind.name, entry.project.id if entry.project else "", entry.record.key
