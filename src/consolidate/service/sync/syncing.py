"""One sync: read the other machines' files, erase what they forgot, and write what the folder lacks."""

import os
import platform
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path

from consolidate.core import names, views
from consolidate.core.context import Context
from consolidate.core.results import Failure, Report
from consolidate.errors import (
    ConsolidateError,
    DeferredError,
    SourceError,
    TargetError,
    UsageError,
)
from consolidate.hook_files import locks
from consolidate.service import forget
from consolidate.service.sync import arrivals, files, former
from consolidate.service.sync.identity import FORGOTTEN, Directory, Identity, everywhere, settle_stand_ins
from consolidate.service.sync.merging import Merger
from consolidate.service.sync.sending import Sender
from consolidate.sources.projects import repository_around
from consolidate.store import masking, projects, tombstones
from consolidate.store.database import BUSY_SECONDS
from consolidate.store.travel import outbox, records, state, verdicts
from consolidate.store.travel.catalog import TOMBSTONES
from consolidate.store.travel.kind import BAD_RECORD, Kind
from consolidate.text.digests import digest

_LOCK = "sync.lock"


@dataclass
class SyncResult:
    folder: Path
    report: Report = field(default_factory=lambda: Report(names.SYNCER))
    sent: Counter[str] = field(default_factory=Counter)
    received: Counter[str] = field(default_factory=Counter)
    machines: int = 0
    """How many others have files in the folder."""
    tainted: list[Path] = field(default_factory=list)
    """Other machines' files that hold something which was forgotten."""


def remembered(context: Context) -> Path | None:
    return Path(folder) if (folder := state.load(context.store).folder) else None


def sync(context: Context, named: Path | None = None) -> SyncResult:
    """Sync through the named folder, which is then remembered, or else through the one that is."""
    asked, context = context, everywhere(context)
    folder = Path(os.path.realpath(named.expanduser())) if named else remembered(context)
    if folder is None:
        raise UsageError("Name a folder that your machines share: `consolidate sync FOLDER`.")
    with _alone(context), views.held(context.store):
        try:
            return _Sync(context, folder, named=named is not None).run(asked)
        except OSError as error:
            raise TargetError(
                f"Cannot use {error.filename}: {error.strerror}. Check it, and sync again."
            ) from error


def pending(context: Context) -> str | None:
    """Return a digest of what a sync would work on, or None if it would do nothing. No file is opened."""
    store, saved = context.store, state.load(context.store)
    folder, policy = Path(saved.folder or ""), _policy(everywhere(context))
    found, seen = files.listing(folder), {name: each.fingerprint for name, each in state.files(store).items()}
    is_idle = (
        folder.is_dir()
        and found.keys() == seen.keys()
        and all(found[name] in (seen[name], files.EVICTED) for name in found)
        and (saved.policy, saved.rewrite_due) == (policy, False)
        and outbox.is_watching(store)
        and not (outbox.size(store) or any(verdicts.answered_elsewhere(store)))
    )
    return None if is_idle else digest(repr(found), policy, str(outbox.size(store)))


def stop(context: Context) -> Path | None:
    """Forget the folder, and return it. Its files stay."""
    with _alone(context), context.store.transaction():
        folder = remembered(context)
        outbox.stop(context.store)
        state.set_folder(context.store, None)
    return folder


def after_forgetting(context: Context) -> tuple[list[Path], list[str]]:
    """Pass an erasure on. Return the other machines' files that still hold it, and what the person should hear."""
    tainted, notes = [], former.clean(context)
    if remembered(context) and not context.store.scratch:
        try:
            done = sync(context)
        except ConsolidateError as error:
            return [], [*notes, f"It is still in the sync folder, until a sync succeeds. {error}"]
        tainted = done.tainted
        notes += [*done.report.notes, *(failure.cause for failure in done.report.failures)]
        notes.append(f"It is gone from this machine's files in {done.folder}.")
    if notes:
        notes.append(
            "The history of whatever carries a sync folder, such as git's or Dropbox's, may keep it."
        )
    return tainted, notes


@contextmanager
def _alone(context: Context) -> Iterator[None]:
    if context.store.scratch:
        yield
        return
    if (lock := locks.acquire(str(context.store.folder), _LOCK, wait=BUSY_SECONDS)) is None:
        raise DeferredError("Another process is syncing this store. Try again when it has finished.")
    try:
        yield
    finally:
        os.close(lock)


class _Sync:
    def __init__(self, context: Context, folder: Path, *, named: bool) -> None:
        self._context, self._store, self._folder, self._named = context, context.store, folder, named
        self._merger, self._result = Merger(context, from_folder=True), SyncResult(folder)
        self._report = self._result.report
        self._unreadable: dict[str, SourceError] = {}
        self._machine = self._join()

    def run(self, asked: Context) -> SyncResult:
        """`asked` knows the folder that `--project` named, which may be that of a project which comes now."""
        context, store, result = self._context, self._store, self._result
        found = files.listing(self._folder)
        if self._is_out_of_step(found):
            self._compare_afresh()
        # All tombstones come first: one may be lifted in a later file, and nothing forgotten should get in.
        self._receive({name: found[name] for name in found if files.series_of(name) == "forgotten"})
        if state.unerased(store):
            self._report.notes += [*forget.erase_arrived(context), *former.clean(context)]
        if state.load(store).policy != _policy(self._context):
            self._compare_afresh()
        self._receive(found)
        settle_stand_ins(asked)
        arrivals.catch_up(context, self._merger.touched, result.report)
        self._send(found)
        for name, error in self._unreadable.items():
            if not isinstance(error, files.IncompleteError):
                result.report.failures.append(Failure(None, name, str(error)))
            elif not self._is_ours(name):
                self._report.notes.append(str(error))
        result.received = self._merger.tally.taken
        result.machines = len({name.partition("/")[0] for name in found} - {self._machine})
        seen = state.files(store).values()
        result.tainted = [self._folder / each.file for each in seen if each.tainted]
        return result

    def _join(self) -> str:
        """Check the folder, remember it, and return the name of this machine's own folder within it."""
        store, folder, saved = self._store, self._folder, state.load(self._store)
        is_new = str(folder) != saved.folder
        # A copy of the store is another machine. No copy has the inode of its original.
        place = digest(str(store.file), str(store.file.stat().st_ino) if store.file.exists() else "")
        machine = saved.machine if saved.machine and saved.place == place else _new_machine()
        if is_new and folder.parent.is_dir() and not os.path.lexists(folder):
            if not store.scratch:
                folder.mkdir(0o700)
        elif not folder.is_dir():
            raise DeferredError(
                f"The sync folder {folder} is not there, or is no folder. Mount or create it, or name another. "
                "Nothing is lost: what is new here waits for the next sync."
            )
        elif not self._named and state.files(store) and not any(folder.glob(f"{files.PREFIX}*")):
            raise DeferredError(
                f"The sync folder {folder} has none of its files, as when a drive is not mounted. "
                f"If it was emptied on purpose, `consolidate sync {folder}` fills it again."
            )
        if is_new:
            self._report.notes.append(_notice(self._context, folder / machine))
            if saved.folder and (left := Path(saved.folder, saved.machine or "")).exists():
                self._report.notes.append(
                    f"This machine's earlier files stay in {left}. Delete it when you can."
                )
        elif machine != saved.machine:
            self._report.notes.append(
                f"This store was copied or moved, so it syncs as a new machine, in {folder / machine}."
            )
        if self._named and (project := _project_around(self._context, folder)):
            self._report.notes.append(
                f"Warning: {folder} lies in the repository of the project {project}. Whoever gets that repository "
                "could read all that you typed, in every project. Choose a folder outside it."
            )
        if is_new or machine != saved.machine:
            with store.transaction():
                state.set_folder(store, str(folder))
                state.update(store, machine=machine, place=place)
                if saved.folder and (folder / machine).is_dir() and not Path(saved.folder).exists():
                    state.drop_former(store, saved.folder)  # It was moved, and not left.
        return machine

    def _is_ours(self, name: str) -> bool:
        return name.startswith(f"{self._machine}/")

    def _is_out_of_step(self, found: dict[str, str]) -> bool:
        """Whether the folder may lack records that were in it, or has files of ours that this store did not write."""
        store, seen = self._store, state.files(self._store)
        if not outbox.is_watching(store) or seen.keys() - found.keys():
            return True
        for name, fingerprint in found.items():
            before = seen.get(name)
            if fingerprint == files.EVICTED or (before and before.fingerprint == fingerprint):
                continue
            if not self._is_ours(name):
                if before and files.erasures_of(self._folder / name) not in (None, before.erasures):
                    return True
            elif before and (content := self._read(name)) and content.checksum == before.checksum:
                store.apply(before.replace(fingerprint=fingerprint))
            else:
                return True
        return False

    def _compare_afresh(self) -> None:
        """Count everything as unsent. Reading the folder then strikes off what it has."""
        store, found = self._store, files.listing(self._folder)
        with store.transaction():
            records.note_changes(store, TOMBSTONES)
            outbox.watch(store)
            for name, seen in state.files(store).items():
                if not self._is_ours(name) or found.get(name) not in (seen.fingerprint, files.EVICTED):
                    state.drop_files(store, [name])
            state.update(store, policy=_policy(self._context), rewrite_due=True)

    def _receive(self, found: dict[str, str]) -> None:
        seen = state.files(self._store)
        new = [
            name
            for name in found
            if name not in seen or found[name] not in (seen[name].fingerprint, files.EVICTED)
        ]
        if not new:
            return
        directory, before = Directory(self._context), self._merger.tally.taken.total()
        for name in new:
            self._merge(name, found[name], seen.get(name), directory)
        # What has come may be what other records were waiting for, and those may free yet others.
        while before != (before := self._merger.tally.taken.total()):
            for each in state.files(self._store).values():
                if each.waiting and each.file in found:
                    self._merge(each.file, found[each.file], None, directory)

    def _read(self, name: str) -> files.Content | None:
        try:
            return files.read(self._folder / name)
        except SourceError as error:
            self._unreadable[name] = error
            return None

    def _merge(
        self, name: str, fingerprint: str, before: state.SeenFile | None, directory: Directory
    ) -> None:
        if (content := self._read(name)) is None:
            return
        if before and before.checksum == content.checksum:
            self._store.apply(before.replace(fingerprint=fingerprint))
            return
        waiting = tainted = False
        try:
            self._strike_off([each for each in content.entries if each.withheld], directory)
            for (kind, identity), entries in _grouped(each for each in content.entries if not each.withheld):
                if kind.name == "actions" and not self._context.settings.sources.actions:
                    continue
                if identity and (refusal := directory.refusal(identity)):
                    tainted |= refusal == FORGOTTEN
                    continue
                project = directory.admit(identity) if identity else ""
                outcome = self._merger.take(kind, project, [entry.record for entry in entries])
                waiting, tainted = waiting or outcome.waiting > 0, tainted or outcome.forgotten
        except BAD_RECORD as error:
            self._unreadable[name] = files.unusable(self._folder / name, error)
            return
        self._store.apply(
            state.SeenFile(name, fingerprint, content.checksum, content.erasures, waiting, tainted)
        )

    def _strike_off(self, withheld: list[files.Entry], directory: Directory) -> None:
        """What another machine took back out of the folder is not sent from here, unless it was changed here."""
        store, find = self._store, cache(directory.find)
        with store.transaction():
            for kind, identity, (key, *_), was in withheld:
                if (
                    identity
                    and (project := find(identity))
                    and (kind.typed or was == records.digest_of(records.current(store, kind, project, key)))
                ):
                    outbox.drop(store, kind, [(project, key)])

    def _send(self, found: dict[str, str]) -> None:
        store = self._store
        rewrite_due = state.load(store).rewrite_due
        if not rewrite_due and not outbox.size(store):
            return
        sender = Sender(self._context, self._folder, self._machine, self._merger)
        if not store.scratch:
            files.drop_leftovers(self._folder / self._machine)
        # Before the rewriting, so that whoever sees a record go also has the tombstone that explains it.
        sender.send("forgotten")
        ours = [name for name in found if self._is_ours(name)] if rewrite_due else []
        evicted = [name for name in ours if found[name] == files.EVICTED]
        for name in ours:
            if name not in evicted and isinstance(self._unreadable.get(name), files.IncompleteError | None):
                sender.rewrite(name)
        self._report.notes += [
            f"{self._folder / name} is not downloaded, so it was not brought up to date." for name in evicted
        ]
        state.update(store, rewrite_due=bool(evicted))
        for series in files.SERIES[1:]:
            sender.send(series)
        self._result.sent = sender.sent


def _policy(context: Context) -> str:
    """Return a digest of all that decides what travels."""
    sync, sources = context.settings.sync, context.settings.sources
    decisive = (sync.turns, sorted(sources.exclude), sorted(context.withheld()), sources.actions)
    return digest(repr(decisive), str(masking.VERSION), tombstones.stamp(context.store))


def _grouped(
    entries: Iterable[files.Entry],
) -> Iterator[tuple[tuple[Kind, Identity | None], Iterator[files.Entry]]]:
    """Group by kind and project, in the order of the kinds."""
    order = {kind.name: at for at, kind in enumerate(outbox.SYNCED)}
    ordered = sorted(
        entries, key=lambda each: (order[each.kind.name], each.project.id if each.project else "")
    )
    return groupby(ordered, lambda each: (each.kind, each.project))


def _new_machine() -> str:
    host = re.sub(r"[^a-z0-9]+", "-", platform.node().partition(".")[0].lower()).strip("-")[:30]
    return f"{files.PREFIX}{host or 'machine'}-{os.urandom(4).hex()}"


def _notice(context: Context, own: Path) -> str:
    typed = "what you typed, what the agents said and did, " if context.settings.sync.turns else ""
    return (
        f"This machine writes to {own}: {typed}your answers, lessons, checks and notes, of every project that is "
        "not excluded. The files are not encrypted, so whoever can read the folder can read them. "
        + ("The setting sync.turns = false keeps turns and actions at home. " if typed else "")
        + "Runs sync too from now on, until `consolidate sync --off`."
    )


def _project_around(context: Context, folder: Path) -> str | None:
    repository = repository_around(str(folder if folder.is_dir() else folder.parent))
    return projects.owner(context.store, repository.root) if repository else None
