"""Merging and renaming projects: their rows, and the files that the store keeps for them."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from consolidate.core import views
from consolidate.core.context import Context
from consolidate.core.journal import log_action
from consolidate.records.journal import Entry
from consolidate.records.turns import Project
from consolidate.rewrite.lessons import LESSONS_FILE
from consolidate.rewrite.rulebook import rules_folder, snapshot_view
from consolidate.rewrite.snapshot import snapshot_path
from consolidate.rewrite.spool import spool_path
from consolidate.store import candidates, checkouts, erasure, journal, merging, projects, rewrites
from consolidate.store.database import Change, Store
from consolidate.system.files import as_store_error, replace_private
from consolidate.text.file_names import file_stem
from consolidate.text.terminal import counted

ACTION = "projects merge"
_moving = partial(as_store_error, "move", "try again")


class Merge(Change):
    """Make some projects part of another, which is added if the store lacks it. `undo` takes it back."""

    context: Context
    sources: Sequence[str]
    into: Project
    moved: bool = False
    """Whether `into` is only the new folder of the one source, whose id it then takes."""

    def apply(self, store: Store) -> None:
        context, is_new = self.context, projects.find(store, self.into) is None
        into = projects.register(store, self.into)
        roots, root = projects.roots(store), context.project_root(into)
        files = _plan_files(context, self.sources, into)
        paths = {source: list(pairs) for source, pairs in files.items()}
        for source in self.sources:
            # Whoever merges a folder that is gone into one that is there expects its documents to follow.
            if root and source in roots and not context.project_root(source):
                paths[source].append((roots[source], str(root)))
        moves = [{"name": name, "path": pair} for name, pairs in paths.items() for pair in pairs]
        subject = self.sources[0] if len(self.sources) == 1 else counted(len(self.sources), "project")
        entry, ids = journal.last_id(store) + 1, projects.ids(store)
        detail = {"entry": entry, "new": is_new, "id": ids[into], "moves": moves}
        if self.moved or (is_new and checkouts.of_project(store, self.sources[0])):
            projects.set_id(store, into, ids[self.sources[0]])
        log_action(context, into, ACTION, subject, **detail)
        for source, pairs in paths.items():
            for old, new in pairs:
                checkouts.rewrite_paths(store, source, old, new)
            merging.absorb(store, source, into, entry)
        merging.refresh(store, into)
        for source, pairs in files.items():
            _move_files(store, pairs)
            _hand_over(context, source, into)


def take_back(context: Context, entry: Entry) -> None:
    """Undo a merge, and keep its projects from being joined again unasked."""
    store, into = context.store, entry.project
    evidence = {each.id: len(each.evidence) for each in candidates.find(store, into)}
    sources = merging.restore(store, into, entry.detail["entry"])
    moves = [(move["name"], *move["path"]) for move in entry.detail["moves"]]
    for source, old, new in reversed(moves):
        checkouts.rewrite_paths(store, source, new, old)
    for project in (into, *sources):
        merging.refresh(store, project)
        # Candidates that were found since may rest on turns of both.
        before = {
            (project, each.id): evidence.get(each.id, len(each.evidence))
            for each in candidates.find(store, project)
        }
        erasure.mend(store, project, before, context.settings.gate.min_sessions)
    _move_files(store, [(new, old) for _, old, new in moves if os.path.isfile(new)])  # noqa: PTH113
    for source in sources:
        projects.keep_apart(store, source, into)
        _share_cues(store, into, source)
    if (ids := projects.ids(store))[into] in map(ids.get, sources):
        projects.set_id(store, into, entry.detail["id"])
        projects.identify(store, into)
    if entry.detail["new"]:
        projects.remove_if_empty(store, into)


def rename(context: Context, project: str, root: str) -> None:
    """Name a project after its new folder. It keeps its id, and takes in what was read there meanwhile."""
    store, project_id = context.store, projects.ids(context.store)[project]
    merging.make_final(store, root)
    projects.add(store, root, root)
    pairs = _plan_files(context, [project], root)[project]
    for old, new in pairs:
        checkouts.rewrite_paths(store, project, old, new)
    merging.absorb(store, project, root, None)
    projects.set_id(store, root, project_id)
    merging.refresh(store, root)
    _move_files(store, pairs)
    _hand_over(context, project, root)


def render_views(store: Store) -> dict[Path, bytes]:
    """Render the files that name projects."""
    files = views.overview(store)
    for project in projects.names(store):
        if rewrites.rulebook(store, project).packed:
            files |= snapshot_view(project)(store)
    return files


def own_folders(context: Context, project: str) -> tuple[Path, Path]:
    return rules_folder(context.store, project), context.folders.corrections_of(project)


def _plan_files(context: Context, sources: Sequence[str], into: str) -> dict[str, list[tuple[str, str]]]:
    """Return where each project's rule files and corrections go. No file is overwritten."""
    planned: dict[str, list[tuple[str, str]]] = {source: [] for source in sources}
    taken = set()
    for source in sources:
        for old, new in zip(own_folders(context, source), own_folders(context, into), strict=True):
            files = (each for each in old.rglob("*") if each.is_file() and each != old / LESSONS_FILE)
            for path in sorted(files):
                target = new / path.relative_to(old)
                while target in taken or target.exists():
                    target = target.with_stem(f"{target.stem}-{file_stem(source)}")
                taken.add(target)
                planned[source].append((str(path), str(target)))
    return planned


def _move_files(store: Store, pairs: Sequence[tuple[str, str]]) -> None:
    if store.scratch:
        return
    with _moving():
        for old, new in pairs:
            Path(new).parent.mkdir(0o700, parents=True, exist_ok=True)
            shutil.move(old, new)


def _share_cues(store: Store, source: str, into: str) -> None:
    """Append one lessons.pl to another, to keep cues that were edited by hand. Compiling drops surplus blocks."""
    _append(store, rules_folder(store, source) / LESSONS_FILE, rules_folder(store, into) / LESSONS_FILE)


def _hand_over(context: Context, source: str, into: str) -> None:
    """Pass on the generated files, and leave nothing under the old name for `forget` to miss."""
    store = context.store
    if store.scratch:
        return
    _share_cues(store, source, into)
    old, new = (spool_path(str(store.folder), name) for name in (source, into))
    spools = [Path(f"{old}.old"), Path(old)]
    for path in spools:
        _append(store, path, Path(new))
    snapshot = Path(snapshot_path(str(store.folder), source))
    with _moving():
        for path in (*spools, snapshot, rules_folder(store, source) / LESSONS_FILE):
            path.unlink(missing_ok=True)
    for folder in own_folders(context, source):
        for each in (*sorted(folder.rglob("*"), reverse=True), folder):
            with suppress(OSError):
                each.rmdir()


def _append(store: Store, source: Path, target: Path) -> None:
    with _moving():
        if source.is_file() and not store.scratch:
            replace_private(target, (target.read_bytes() if target.is_file() else b"") + source.read_bytes())
