"""Listing projects."""

from consolidate.agents.context import Context
from consolidate.records.turns import Project
from consolidate.service.replies import Reply
from consolidate.service.workspace import current_project
from consolidate.sources.admission import is_excluded
from consolidate.store import candidates, lessons, projects, turns


def list_projects(context: Context) -> list[Reply]:
    """Describe each project in the store, the latest in use first."""
    store, here = context.store, current_project(context)
    roots, aliases, latest = projects.roots(store), turns.project_aliases(store), turns.latest(store)
    replies = []
    for name in sorted(aliases, key=lambda name: latest.get(name) or "", reverse=True):
        if context.named_project and name != here:
            continue
        others = tuple(alias for alias in aliases[name] if alias != name)
        turn_count, sessions = turns.count(store, name)
        replies.append(
            {
                "name": name,
                "root": roots.get(name),
                "aliases": list(others),
                "sessions": sessions,
                "turns": turn_count,
                "candidates": candidates.count_open(store, name),
                "lessons": len(lessons.active(store, name)),
                "last_turn_at": latest.get(name),
                "current": name == here,
                "excluded": is_excluded(
                    Project(name=name, aliases=others), context.settings.sources.exclude, context.home
                ),
            }
        )
    return replies
