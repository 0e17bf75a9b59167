"""Opening the store for a front end, and telling which project a request is about."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from consolidate.core.context import Context
from consolidate.errors import UsageError
from consolidate.projects.moves import follow
from consolidate.settings import load_settings
from consolidate.sources.projects import project_of, worktree_of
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
        # What is about to be added must not go to a project that has left its folder.
        _follow(context, notify, everywhere=create)
        known = projects.count(opened)
        yield context
        # A project that this request added can be followed only if its repository is looked at before it moves.
        if projects.count(opened) > known:
            _follow(context, notify, everywhere=False)


def turn_to(context: Context, given: str) -> Context:
    """Act on the project with this folder, or with this name if it has no folder on this machine."""
    folder = Path(given).expanduser()
    is_folder = os.path.isdir(folder)  # noqa: PTH112 - false, not an error, for a name that no file can have
    if given in projects.names(context.store) and not (is_folder and folder.is_absolute()):
        return replace(context, project_folder=None, project_name=given)
    if not is_folder:
        raise UsageError(
            f"The project {given} is not a folder. Give its folder, or its name in `consolidate projects`."
        )
    return replace(context, project_folder=folder.resolve(), project_name=None)


def current_project(context: Context) -> str | None:
    """Return `--project`, else the project that holds the current folder, else None for all projects."""
    if named := context.named_project:
        return projects.find(context.store, named) or named.name
    here = project_of(context.cwd)
    if known := projects.find(context.store, here):
        return known
    # A repository is a project even before its first transcript. Other projects' rules do not belong there.
    if _in_repository(context):
        return here.name
    roots = {Path(root): name for name, root in projects.roots(context.store).items()}
    return next(
        (roots[folder] for folder in context.cwd.parents if folder in roots and folder != context.home), None
    )


def project_here(context: Context) -> str:
    """Return the current project. Outside any, the current folder is one."""
    return current_project(context) or project_of(context.cwd).name


def project_to_write(context: Context) -> str:
    """Return `project_here`, and add it to the store if it is new."""
    if (name := project_here(context)) in projects.names(context.store):
        return name
    return projects.register(context.store, context.named_project or project_of(context.cwd))


def own_project(context: Context) -> str | None:
    """Return `project_to_write`, or None outside any project."""
    return None if current_project(context) is None else project_to_write(context)


def current_worktree(context: Context, project: str) -> Path | None:
    """Return the worktree where the person is answering, if it belongs to the project."""
    folder = context.project_folder or context.cwd
    here = project_of(folder)
    if folder.is_dir() and (projects.find(context.store, here) or here.name) == project:
        return worktree_of(folder)
    return None


def _follow(context: Context, notify: Callable[[str], None] | None, *, everywhere: bool) -> None:
    for note in follow(context, everywhere=everywhere):
        if notify:
            notify(note)


def _in_repository(context: Context) -> bool:
    top = worktree_of(context.cwd)
    return (top / ".git").exists() and top != context.home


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
