"""Keeping out excluded and forgotten projects, also once they have moved, and their removed worktrees."""

import os
from collections.abc import Iterable
from fnmatch import fnmatch

from consolidate.core.context import Context
from consolidate.records.turns import Project
from consolidate.sources import layouts
from consolidate.sources.admission import Tombstones
from consolidate.sources.projects import repository_at
from consolidate.store import checkouts, projects
from consolidate.store.database import Store
from consolidate.text.digests import digest
from consolidate.text.paths import in_home, names_project


def is_left_out(context: Context, project: Project, forgotten: Tombstones) -> bool:
    if not (context.settings.sources.exclude or forgotten):
        return False
    return (
        forgotten.has("project", *_names(context.store, project))
        or is_excluded(context, project)
        or _is_worktree_of_left_out(context, project, forgotten)
    )


def is_excluded(context: Context, project: Project) -> bool:
    if not (patterns := context.settings.sources.exclude):
        return False
    stamp = _stamp(project)
    remembered = checkouts.excluded_by(context.store, digest(stamp)) if stamp else set()
    names = [name for name in _names(context.store, project) if name != stamp]
    return names_project(patterns, names, context.home) or not remembered.isdisjoint(map(digest, patterns))


def remember_excluded(context: Context, read: Iterable[Project]) -> list[checkouts.SaveExcluded]:
    """Record excluded repositories' stamps, so that they stay excluded if they move. Nothing else of them is stored."""
    return [
        checkouts.SaveExcluded(digest(stamp), digest(pattern))
        for project in read
        for pattern in context.settings.sources.exclude
        if names_project([pattern], (project.name, *project.aliases), context.home)
        and (stamp := _stamp(project))
    ]


def marks_to_forget(store: Store, project: str) -> list[str]:
    """Return the marks, beside its aliases, that identify a project after a move and identify its removed worktrees."""
    clones = checkouts.of_project(store, project)
    if not (clones or projects.hints(store, "branch")[project] - {layouts.DETACHED}):
        return []
    folders = [project, *(clone.root for clone in clones)]
    return [
        *(clone.stamp for clone in clones if clone.stamp),
        *(f"below {alias}" for alias in projects.aliases_of(store, project)),
        *(f"named {layouts.parts(folder)[-1]}" for folder in folders),
    ]


def _stamp(project: Project) -> str | None:
    repository = repository_at(project.root)
    return repository.stamp if repository else None


def _names(store: Store, project: Project) -> list[str]:
    stamp = _stamp(project)
    moved = checkouts.with_stamp(store, stamp)
    known = (projects.find(store, project), moved.project if moved else None)
    stored = (alias for name in known if name for alias in projects.aliases_of(store, name))
    return [project.name, *project.aliases, *stored, *filter(None, [stamp])]


def _is_worktree_of_left_out(context: Context, project: Project, forgotten: Tombstones) -> bool:
    """This asks for less proof than a join does: a transcript that was left out can still be read later."""
    store, patterns, path = context.store, context.settings.sources.exclude, project.root
    if path is None or os.path.isdir(path) or projects.find(store, project):  # noqa: PTH112
        return False
    if forgotten.has("project", *(f"below {folder}" for folder in layouts.folders_above(path))):
        return True
    on_topic = any(map(layouts.is_topic, project.branches))
    for sibling in layouts.siblings(path):
        if sibling.is_pool or (on_topic and not os.path.isdir(sibling.folder)):  # noqa: PTH112
            owner = Project(name=sibling.owner, root=sibling.owner)
            if forgotten.has("project", *_names(store, owner)) or is_excluded(context, owner):
                return True
    if (pool := layouts.pool_of(path)) is None:
        return False
    name = pool.repository
    if namesakes := [each for each in projects.names(store) if layouts.parts(each)[-1] == name != each]:
        # project-tracker tells whose it is. If that project is excluded, the join excludes these turns too.
        return all(is_excluded(context, Project(name=each)) for each in namesakes)
    return forgotten.has("project", f"named {name}") or any(
        ((last := layouts.parts(pattern.rstrip("/"))[-1]) != "*" and fnmatch(name, last))
        or repository_at(str(in_home(pattern.removesuffix("*"), context.home) / name))
        for pattern in patterns
    )
