"""Opening the store for a front end."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from consolidate.core.context import Context
from consolidate.core.workspace import turn_to
from consolidate.errors import UsageError
from consolidate.projects.following import follow
from consolidate.service.pipeline import AGENTS
from consolidate.service.staleness import note_progress
from consolidate.service.sync.welcome import welcome
from consolidate.settings import load_settings
from consolidate.store import database, masking, projects
from consolidate.store.database import Store
from consolidate.text.paths import store_folder


@contextmanager
def open_workspace(
    store: Path | None = None,
    *,
    project: Path | None = None,
    sources: Sequence[Path] = (),
    dry_run: bool = False,
    create: bool = True,
    overrides: Mapping[str, Mapping[str, Any]] | None = None,
    notify: Callable[[str], None] | None = None,
) -> Iterator[Context]:
    """Open the store with its settings. `overrides` holds flags by table and key, with None for one not given.

    With `create=False`, a store that does not exist reads as empty and is not made.
    `notify` is told when a project has followed its folder.
    """
    folder = store_folder(store, os.environ)
    settings = load_settings(folder, os.environ, overrides or {})
    scratch = dry_run or not (create or database.exists(folder))
    with Store.open_scratch(folder) if scratch else Store.open(folder) as opened:
        context = Context(
            store=opened,
            agents=AGENTS,
            settings=settings,
            env=os.environ,
            home=Path.home(),
            cwd=_current_folder(),
            sources=tuple(_source(path) for path in sources),
            dry_run=dry_run,
        )
        masking.skip_if_empty(opened)
        if not masking.is_current(opened):
            from consolidate.service.remasking import mask_again

            mask_again(context)
        if project is not None:
            context = turn_to(context, str(project))
        # Follow moved repositories first, so that new data is not filed under a folder's former project.
        _follow(context, notify, everywhere=create)
        welcome(context)
        known = len(projects.names(opened))
        yield context
        note_progress(opened)
        # Record the repository of a project that this request added, so that a later move can be recognised.
        if len(projects.names(opened)) > known:
            _follow(context, notify, everywhere=False)


def _follow(context: Context, notify: Callable[[str], None] | None, *, everywhere: bool) -> None:
    for note in follow(context, everywhere=everywhere):
        if notify:
            notify(note)


def _current_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError as error:
        raise UsageError("The current folder has been deleted. Change to one that exists.") from error


def _source(given: Path) -> Path:
    path = given.expanduser()
    if not os.path.exists(path):  # noqa: PTH110 - false, not an error, where a parent cannot be searched
        raise UsageError(f"--source {given} does not exist. Give a transcript, or a folder that holds some.")
    return path.absolute() if path.is_fifo() else path.resolve()
