"""Noticing that a repository is not as the store last saw it. Every command does this, so it must be quick."""

# Names come from transcripts, and pathlib raises on those that no file can have.
# ruff: noqa: PTH112, PTH120

import os
from contextlib import suppress

from consolidate.core import views
from consolidate.core.context import Context
from consolidate.sources.projects import Repository, repositories_in, repository_around, repository_at
from consolidate.store import checkouts, projects
from consolidate.store.checkouts import Checkout
from consolidate.store.database import Store

STEPS = 4
"""One folder can need several steps: move the old repository's project aside, move the new one in, add its remote."""


def follow(context: Context, *, everywhere: bool) -> list[str]:
    """Bring the store into step with the folders now, and return what the person should hear.

    If the current repository is unchanged, the others are checked only with `everywhere`.
    """
    store, notes = context.store, list[str]()
    folder = str(context.project_folder or context.cwd)
    here = repository_around(folder)
    for _ in range(STEPS):
        known = checkouts.by_root(store)
        if here and not everywhere and _is_settled(here, known):
            break
        from consolidate.projects.moves import plan

        changed = False
        for root in dict.fromkeys([*changed_folders(store), here.root if here else folder]):
            if (result := plan(context, root)).changes:
                # If another process was quicker, the next round finds nothing left to do.
                with suppress(projects.StaleError), store.transaction():
                    store.apply(*result.changes)
                    views.render(store, *result.views)
                    notes += result.notes
                changed = True
        if not changed:
            break
    return notes


def changed_folders(store: Store) -> list[str]:
    """Name the repositories that are not as the store last saw them. This starts no process."""
    known = checkouts.by_root(store)
    found = {
        root: repository_at(root)
        for root in dict.fromkeys([*projects.roots(store).values(), *projects.all_aliases(store)])
    }
    lost = [
        each
        for each in known.values()
        if each.stamp and each.stamp != getattr(found.get(each.root), "stamp", None)
    ]
    stamps = {each.stamp for each in lost}
    nearby = (
        each
        for folder in sorted({os.path.dirname(each.root) for each in lost})
        for each in repositories_in(folder)
    )
    changed = [
        each
        for each in (*nearby, *filter(None, found.values()))
        if each.stamp in stamps or (found.get(each.root) and not _is_settled(each, known))
    ]
    # A repository that was renamed has a better claim to its project than any copy of it.
    return list(
        dict.fromkeys(each.root for each in sorted(changed, key=lambda each: each.stamp not in stamps))
    )


def _is_settled(repository: Repository, known: dict[str, Checkout]) -> bool:
    return is_current(repository, known) and is_rooted(known[repository.root], known)


def is_current(repository: Repository, known: dict[str, Checkout]) -> bool:
    seen = known.get(repository.root)
    return seen is not None and Repository(seen.root, seen.stamp, seen.origin, seen.started) == repository


def is_rooted(clone: Checkout, known: dict[str, Checkout]) -> bool:
    """False for a second clone whose project's first clone is gone: it must then become the project's folder."""
    first = known.get(clone.project)
    return (
        first in (None, clone)
        or not clone.origin
        or clone.origin != known[clone.project].origin
        or os.path.isdir(clone.project)
    )
