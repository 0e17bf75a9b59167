"""Views: files that mirror the store. They are rendered after the outermost commit, so they never run ahead of it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from consolidate.core.results import View
from consolidate.core.snapshot import SNAPSHOT, render_snapshot, reusable_questions
from consolidate.hook_files import checks as hook_checks
from consolidate.hook_files.files import FOLDER
from consolidate.store import candidates, checks
from consolidate.store.database import Store
from consolidate.system.files import replace_private

MIRROR = Path("queue", "lesson-candidates.jsonl")

_held: WeakKeyDictionary[Store, set[View]] = WeakKeyDictionary()


def render(store: Store, *views: View) -> None:
    for view in views:
        store.after_commit(view, partial(_write, store, view))


@contextmanager
def held(store: Store) -> Iterator[None]:
    """Render the overview once at the end of a block that commits many times. It spans all projects."""
    if store in _held:
        yield
        return
    _held[store] = set()
    try:
        yield
    finally:
        render(store, *_held.pop(store))


def overview(store: Store) -> dict[Path, bytes]:
    """Render the mirror file and the hook's snapshot. Candidates are read only in the projects where they changed.

    The snapshot holds a digest of each project's candidates. It is written last, so a crash leaves nothing stale.
    """
    stamps = candidates.stamps(store)
    questions = reusable_questions(store, stamps)
    files = _mirror(store, unchanged=set(questions)) | checks_in_force(store)
    return files | {SNAPSHOT: render_snapshot(store, stamps, questions)}


def checks_in_force(store: Store) -> dict[Path, bytes]:
    """There is no such file until a check is enforced."""
    path, rows = Path(FOLDER, hook_checks.SNAPSHOT), checks.enforced(store, hook_checks.EVERYWHERE)
    return {path: hook_checks.encode(rows)} if rows or (store.folder / path).exists() else {}


def _write(store: Store, view: View) -> None:
    if view is overview and store in _held:
        _held[store].add(view)
    elif not store.scratch:
        # Under the write lock, so that a slower process cannot put an older state over a newer one.
        with store.transaction():
            for path, content in view(store).items():
                replace_private(store.folder / path, content)


def _mirror(store: Store, unchanged: set[str]) -> dict[Path, bytes]:
    """There is no such file until there is a candidate."""
    ordered, path = candidates.in_order(store), store.folder / MIRROR
    before: dict[str, bytes] = {}
    if len({key for _, key in ordered}) == len(ordered):
        with suppress(OSError, ValueError, KeyError, TypeError):
            before = {json.loads(line)["id"]: line for line in path.read_bytes().splitlines(keepends=True)}
    lines = {
        (project, key): before[key] for project, key in ordered if project in unchanged and key in before
    }
    for project in {project for project, key in ordered if (project, key) not in lines}:
        found = candidates.find(store, project)
        lines |= {(project, each.id): json.dumps(each.summary()).encode() + b"\n" for each in found}
    return {MIRROR: b"".join(lines[each] for each in ordered)} if ordered or path.exists() else {}
