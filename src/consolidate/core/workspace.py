"""Telling which project a request is about, and which record an id names there."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeVar

from consolidate.core.context import Context
from consolidate.errors import NotFoundError, UsageError
from consolidate.sources.projects import project_of, worktree_of
from consolidate.store import projects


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


class _Identified(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def project(self) -> str: ...


_T = TypeVar("_T", bound=_Identified)


def pick(context: Context, matches: Sequence[_T], noun: str, wanted: str) -> _T:
    """Choose the one record that an id or its first letters name, looking in the current project first."""
    if not wanted or not matches:
        raise NotFoundError(f"There is no {noun} {wanted}. `consolidate {noun}s --all` lists them.")
    here = current_project(context)
    nearest = [match for match in matches if match.project == here] or matches
    if len(nearest) > 1:
        raise ambiguous(wanted, [(match.id, match.project) for match in nearest])
    return nearest[0]


def ambiguous(wanted: str, matches: Sequence[tuple[str, str]]) -> UsageError:
    """Each match is an id and its project."""
    choices = ", ".join(f"{key} in {project}" for key, project in matches[:5])
    return UsageError(f"{wanted} could be {choices}. Give the whole id, and --project if need be.")


def _in_repository(context: Context) -> bool:
    top = worktree_of(context.cwd)
    return (top / ".git").exists() and top != context.home
