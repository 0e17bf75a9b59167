"""`import`: a backup or a whole export is restored into an empty store, and merged into a used one."""

import shutil
import stat
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from consolidate.core import views
from consolidate.core.context import Context
from consolidate.core.results import Reply, Report
from consolidate.core.workspace import project_to_write
from consolidate.errors import SourceError
from consolidate.memory import importing as note_importing
from consolidate.memory.vault import front_matter
from consolidate.projects.merge import render_views
from consolidate.records.checks import Check
from consolidate.records.memories import MemoryKind
from consolidate.records.turns import Project
from consolidate.rewrite.lessons import LESSONS_FILE
from consolidate.service import backup, export, forget, staleness
from consolidate.service.remasking import mask_copy
from consolidate.service.sync import arrivals, syncing
from consolidate.service.sync.identity import EXCLUDED, Directory, everywhere, identities
from consolidate.service.sync.merging import Merger, Tally
from consolidate.settings import FILE_NAME as SETTINGS_FILE
from consolidate.settings import load_settings
from consolidate.sources.admission import Tombstones
from consolidate.store import backups, checks, erasure, lessons, memories, projects, tombstones
from consolidate.store.backups import StoredFile
from consolidate.store.database import Store
from consolidate.store.travel import records, state
from consolidate.store.travel.catalog import KINDS
from consolidate.store.travel.checks import disarm
from consolidate.store.travel.kind import BAD_RECORD, Kind
from consolidate.store.travel.lessons import write_again
from consolidate.system.files import read_file, replace_private
from consolidate.text.encoding import decode
from consolidate.text.file_names import file_stem

_BATCH = 2000
_AREAS = ("settings", "rules", "corrections")


@dataclass
class ImportResult:
    tally: Tally = field(default_factory=Tally)
    whole: bool = False
    """Whether a backup or a whole export was among the files."""
    restored: bool = False
    deleted: int = 0
    problems: list[str] = field(default_factory=list)
    report: Report = field(default_factory=lambda: Report("import"))

    def reply(self) -> Reply:
        left: dict[str, dict[str, int]] = defaultdict(dict)
        for (reason, kind), count in self.tally.left.items():
            left[reason][kind] = count
        return {name: self.tally.taken[name] for name in (*KINDS, "files")} | {
            "unchanged": self.tally.unchanged.total(),
            "deleted": self.deleted,
            "left": left,
            "restored": self.restored,
            "problems": self.problems,
        }


def import_files(context: Context, paths: Sequence[Path], *, enforce: bool = False) -> ImportResult:
    """Notes from another program, or from an export that holds nothing else, go to the current project.

    A file may be anyone's, so its checks only watch, unless `enforce` is set or a backup is restored.
    """
    result, of_notes = ImportResult(), []
    with ExitStack() as stack:
        for given in paths:
            try:
                path = stack.enter_context(_readable_twice(given.expanduser()))
                if path.is_file() and not path.stat().st_size:
                    result.report.notes.append(
                        f"{given} is empty. If it should be a backup or an export, take it again."
                    )
                elif not _import_whole(context, path, result, enforce=enforce):
                    of_notes.append(given if path == given.expanduser() else path)
            except OSError as error:
                result.problems.append(f"{given} was left out: it cannot be read ({error.strerror}).")
        if of_notes:
            notes = note_importing.import_files(context, of_notes)
            result.tally.taken.update(memories=notes.memories, relations=notes.relations)
            result.tally.unchanged.update(memories=notes.unchanged)
            result.deleted, result.problems = notes.deleted, result.problems + notes.problems
    return result


def _import_whole(context: Context, path: Path, result: ImportResult, *, enforce: bool) -> bool:
    """Take in a backup or a whole export, and tell whether the file is one."""
    try:
        with _opened(context, path, result) as source, views.held(context.store):
            if source:
                result.whole = True
                is_restore = _is_database(path) and backups.is_empty(context.store)
                _Import(context, *source, result).run(enforce=enforce or is_restore)
            return source is not None
    except BAD_RECORD as error:
        raise SourceError(
            f"{path} holds a record that cannot be used ({type(error).__name__}), and the import stopped there. "
            "Export it again."
        ) from error


@contextmanager
def _readable_twice(path: Path) -> Iterator[Path]:
    """Give the path itself, or for a pipe, a private copy of what comes through it."""
    try:
        is_pipe = stat.S_ISFIFO(path.stat().st_mode)
    except OSError:  # Reading it names the cause.
        is_pipe = False
    if not is_pipe:
        yield path
        return
    with TemporaryDirectory(prefix="consolidate-import-") as folder:
        with path.open("rb") as pipe, (copy := Path(folder, path.name)).open("wb") as file:
            shutil.copyfileobj(pipe, file)
        yield copy


@contextmanager
def _opened(
    context: Context, path: Path, result: ImportResult
) -> Iterator[tuple[Store, list[StoredFile]] | None]:
    """Give a temporary store with all that a backup or a whole export holds, or None for any other file."""
    if _is_database(path):
        with Store.open_copy(path) as source:
            files = backups.take_files(source)
            mask_copy(source)
            yield source, files
    elif export.is_whole(path):
        with export.load(path, context.settings.memory.decay_model, result.problems) as source:
            mask_copy(source)
            yield source, list(_corrections(source))
    else:
        yield None


def _is_database(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(16) == b"SQLite format 3\0"
    return False


def _corrections(source: Store) -> Iterator[StoredFile]:
    """An export has no files, and the chunks of a correction last only while there is one."""
    chunks = sorted(
        memories.each(source, kind=MemoryKind.CORRECTION), key=lambda each: (each.project, each.source)
    )
    for (project, path), group in groupby(chunks, lambda each: (each.project, each.source or "")):
        first, *rest = group
        texts = [
            front_matter({"title": first.title, "module": first.module}),
            *(c.content for c in (first, *rest)),
        ]
        yield StoredFile("corrections", project, Path(path).name, ("\n\n".join(texts) + "\n").encode())


class _Import:
    def __init__(
        self, context: Context, source: Store, files: list[StoredFile], result: ImportResult
    ) -> None:
        self._asked, self._context = context, everywhere(context)
        self._store, self._source, self._files = context.store, source, files
        self._result, self._tally = result, result.tally
        self._identities, self._roots = identities(source, context.home), projects.roots(source)
        self._names: dict[str, str] = {"": ""}
        """The name here of each of the source's projects that is taken in."""
        self._refused: dict[str, str] = {}

    def run(self, *, enforce: bool) -> None:
        with self._source.transaction():
            disarmed = set() if enforce else disarm(self._source, KINDS["checks"])
        self._refuse(Directory(self._context))
        enforced, taught = self._enforced(), self._team_lessons()
        with self._store.transaction():
            self._assign()
            if restoring := backups.is_empty(self._store):
                self._restore()
        if restoring:
            arrivals.catch_up(self._context, [""], self._result.report)
        else:
            self._merge()
            self._write_files(restoring=False)
        staleness.note_progress(self._store, even_if_lower=True)
        notes = self._result.report.notes
        notes += [
            f"A check of lesson {key} stops your agents from now on. `consolidate enforce {key} --off` ends that."
            for key in sorted(self._enforced() - enforced)
        ]
        notes += [
            f"A check of lesson {key} came as `watch`. `consolidate enforce {key}` lets it stop your agents."
            for key in sorted(
                {each.lesson for each in self._checks() if each.id in disarmed} - self._enforced()
            )
        ]
        if not restoring and self._team_lessons() - taught:
            notes.append(
                "In a repository, a team's lines are left to git. `consolidate restore ID` writes one now."
            )

    def _checks(self) -> list[Check]:
        return [each for each in checks.find(self._store) if each.status == "active"]

    def _enforced(self) -> set[str]:
        return {each.lesson for each in self._checks() if each.mode != "watch"}

    def _team_lessons(self) -> set[str]:
        return {each.id for each in lessons.active(self._store) if not each.personal}

    def _original(self, name: str) -> Project:
        aliases = tuple(projects.aliases_of(self._source, name))
        return Project(name=name, root=self._roots.get(name), aliases=aliases)

    def _assign(self) -> None:
        """As with `--source`, one project's records go to the project that `--project` names."""
        if (named := self._asked.named_project) and len(self._identities) == 1 and not self._refused:
            [name] = self._identities
            if named.name not in (name, Directory(self._context).find(self._identities[name])):
                self._names[name] = project_to_write(self._asked)

    def _refuse(self, directory: Directory) -> None:
        refusals = {
            name: directory.refusal(own, self._original(name)) for name, own in self._identities.items()
        }
        self._refused = {name: reason for name, reason in refusals.items() if reason}

    def _restore(self) -> None:
        """The files go first, so that a restore which is cut off can be run again."""
        store, source = self._store, self._source
        for name in self._refused:
            erasure.erase_project(source, name)
            self._tally.left[EXCLUDED, "projects"] += 1
        self._names |= {name: name for name in projects.names(source)}
        self._write_files(restoring=True)
        backups.restore(store, source)
        write_again(store, lambda path: not Path(path).exists())
        self._tally.taken += backup.counts(source)
        self._result.restored = True
        views.render(store, render_views)

    def _merge(self) -> None:
        context, merger = self._context, Merger(self._context, from_folder=False)
        merger.tally = self._tally
        first = [kind for kind in KINDS.values() if kind.table == "tombstones"]
        for kind in first:
            self._take(merger, kind)
        if state.unerased(self._store):
            self._result.report.notes += [
                *forget.erase_arrived(context),
                *syncing.after_forgetting(context)[1],
            ]
        self._refuse(directory := Directory(context))
        for name, identity in self._identities.items():
            if name not in self._refused and name not in self._names:
                self._names[name] = directory.admit(identity, self._original(name))
        for kind in KINDS.values():
            if kind not in first:
                self._take(merger, kind)
        arrivals.catch_up(context, merger.touched, self._result.report)

    def _take(self, merger: Merger, kind: Kind) -> None:
        source = self._source
        with source.transaction():
            for project, named in groupby(records.keys(source, kind), lambda each: each[0]):
                keys = (key for _, key in named)
                while batch := list(islice(keys, _BATCH)):
                    if project in self._refused:
                        self._tally.left[self._refused[project], kind.name] += len(batch)
                        continue
                    found = [records.current(source, kind, project, key) for key in batch]
                    if waiting := merger.take(kind, self._names[project], list(filter(None, found))).waiting:
                        self._tally.left["about something that is not here", kind.name] += waiting

    def _write_files(self, *, restoring: bool) -> None:
        """No file is overwritten. A used store keeps its own settings, and compiles its own lessons.pl."""
        context, forgotten = self._context, Tombstones(tombstones.find(self._store))
        for file in sorted(self._files, key=lambda file: file.area != "settings"):
            project, within = self._names.get(file.project or ""), PurePosixPath(file.path.replace("\\", "/"))
            if project is None or (file.path == LESSONS_FILE and not restoring):
                continue
            if (
                within.is_absolute()
                or ".." in within.parts
                or ":" in file.path[:2]
                or file.area not in _AREAS
            ):
                self._result.problems.append(f"{file.path} was left out: it would lie outside the store.")
                continue
            folder = backup.area_folder(context, file.area)
            path = folder / SETTINGS_FILE if file.area == "settings" else folder / file_stem(project) / within
            if (present := read_file(path)) == file.content:
                self._tally.unchanged["files"] += 1
            elif present is not None or (file.area == "settings" and not restoring):
                self._tally.left["different here", "files"] += 1
                self._result.report.notes.append(f"{path} was left as it is here. The imported one differs.")
            elif forgotten.is_in(decode(file.content).text):
                self._tally.left["forgotten", "files"] += 1
            else:
                self._tally.taken["files"] += 1
                if not self._store.scratch:
                    replace_private(path, file.content)
                if file.area == "settings":  # It may name another folder for the corrections.
                    context = replace(context, settings=load_settings(self._store.folder, context.env, {}))
