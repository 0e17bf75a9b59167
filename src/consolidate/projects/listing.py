"""Listing projects, and merging them by hand."""

import os
from collections.abc import Sequence
from pathlib import Path

from consolidate.core import views
from consolidate.core.context import Context
from consolidate.core.issues import list_issues
from consolidate.core.question_issues import SAME_PROJECT
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.errors import NotFoundError, UsageError
from consolidate.projects.exclusion import is_excluded
from consolidate.projects.following import follow
from consolidate.projects.merge import Merge, render_views
from consolidate.records.issues import PERSON, Issue
from consolidate.records.turns import Project
from consolidate.sources.projects import project_of
from consolidate.store import candidates, checkouts, lessons, projects, turns
from consolidate.text.repositories import is_remote


def list_projects(context: Context) -> list[Reply]:
    """Describe each project in the store, the latest in use first."""
    found = _describe(context)
    return [each for each in found if each["current"]] if context.named_project else found


def busiest_first(context: Context) -> list[Reply]:
    """Name the projects, the current one too if it is new, with their numbers of open candidates."""
    current = current_project(context)
    names = dict.fromkeys(filter(None, [*projects.names(context.store), current]))
    waiting = {name: candidates.count_open(context.store, name) for name in names}
    ranked = sorted(waiting, key=lambda name: -waiting[name])
    return [{"name": name, "candidates": waiting[name], "current": name == current} for name in ranked]


def merge_projects(context: Context, sources: Sequence[str], into: str) -> Reply:
    """Make projects part of another, and describe that one. Each is given by its name, or by a folder in it."""
    store = context.store
    with store.transaction():
        names = list(dict.fromkeys(_stored(context, each) for each in sources))
        target = _target(context, into)
        for name in names:
            if name == target.name:
                raise UsageError(
                    f"{name} and {into} are one project already. Give two that `consolidate projects` lists."
                )
            if is_excluded(context, Project(name=name)) and not is_excluded(context, target):
                raise UsageError(
                    f"{name} is excluded, and {target.name} is not. Change the setting sources.exclude first."
                )
        store.apply(Merge(context, names, target))
        for issue in open_questions(context):
            if not sources_of(context, issue):
                context.queue.dismiss(issue.id, "merged")
        views.render(store, render_views)
    follow(context, everywhere=True)
    merged = projects.owner(store, target.name)
    return next(each for each in _describe(context) if each["name"] == merged)


def sources_of(context: Context, question: Issue) -> list[str]:
    """Return the projects that a question is about, as far as they are still projects of their own."""
    known = set(projects.names(context.store)) - {question.payload["project"]}
    return [source["name"] for source in question.payload["sources"] if source["name"] in known]


def open_questions(context: Context) -> list[Issue]:
    return list_issues(context, agent=PERSON, label=SAME_PROJECT, unfinished=True)


def _named(given: str) -> Project:
    path = Path(given).expanduser()
    return project_of(path.absolute() if path.is_absolute() or os.path.isdir(path) else given)  # noqa: PTH112


def _find(context: Context, given: str) -> str | None:
    return (
        projects.owner(context.store, given)
        or projects.find(context.store, _named(given))
        or projects.owner(context.store, os.path.realpath(given))
    )


def _stored(context: Context, given: str) -> str:
    if name := _find(context, given):
        return name
    raise NotFoundError(f"The store has no project {given}. `consolidate projects` lists them.")


def _target(context: Context, given: str) -> Project:
    """The target may be new to the store: the folder to which a project has moved, or one that a question proposes."""
    proposed = given in (issue.payload["project"] for issue in open_questions(context))
    if not _find(context, given) and (proposed or os.path.isdir(Path(given).expanduser())):  # noqa: PTH112
        return _named(given)
    return Project(name=_stored(context, given))


def _describe(context: Context) -> list[Reply]:
    store, here = context.store, current_project(context)
    roots, aliases, latest = projects.roots(store), turns.project_aliases(store), turns.latest(store)
    ids = projects.ids(store)
    replies = []
    for name in sorted(aliases, key=lambda name: latest.get(name) or "", reverse=True):
        turn_count, sessions = turns.count(store, name)
        first_commits = (clone.first_commit for clone in checkouts.of_project(store, name))
        replies.append(
            {
                "id": ids[name],
                "name": name,
                "root": roots.get(name),
                "aliases": [alias for alias in aliases[name] if alias != name and not alias.endswith("/")],
                "remotes": [alias for alias in aliases[name] if alias != name and is_remote(alias)],
                "first_commit": next(filter(None, first_commits), None),
                "sessions": sessions,
                "turns": turn_count,
                "candidates": candidates.count_open(store, name),
                "lessons": len(lessons.active(store, name)),
                "last_turn_at": latest.get(name),
                "current": name == here,
                "excluded": is_excluded(context, Project(name=name)),
                "gone": name in roots and context.project_root(name) is None,
            }
        )
    return replies
