"""The clones that have been seen on this machine, and following one to a new folder."""

import json
import os

from msgspec.structs import astuple

from consolidate.store import projects, tables
from consolidate.store.database import Change, Store

_PATH_COLUMNS = frozenset({"path", "worktree", "source"})


class Checkout(Change):
    root: str
    project: str
    stamp: str | None
    origin: str | None
    first_commit: str | None
    started: bool

    def apply(self, store: Store) -> None:
        """Save it, and make its remote one of the project's names in place of the one before."""
        before = store.value("SELECT alias FROM checkouts WHERE root = ?", (self.root,))
        store.execute("INSERT OR REPLACE INTO checkouts VALUES (?, ?, ?, ?, ?, ?)", astuple(self))
        # The old remote may be a template's. Free it, so that the template's next clone is a new project.
        if before and not store.value("SELECT 1 FROM checkouts WHERE ? IN (alias, root)", (before,)):
            projects.retire_alias(store, self.project, before)
        projects.add_aliases(store, self.project, [self.root, *filter(None, [self.origin])])
        projects.identify(store, self.project)


def by_root(store: Store) -> dict[str, Checkout]:
    return {row[0]: Checkout(*row) for row in store.execute("SELECT * FROM checkouts ORDER BY root")}


def of_project(store: Store, project: str) -> list[Checkout]:
    rows = store.execute("SELECT * FROM checkouts WHERE project = ? ORDER BY root", (project,))
    return [Checkout(*row) for row in rows]


def with_stamp(store: Store, stamp: str | None) -> Checkout | None:
    rows = store.execute("SELECT * FROM checkouts WHERE stamp = ? ORDER BY root", (stamp,))
    return Checkout(*rows[0]) if rows else None


def move(store: Store, project: str, old: str, new: str) -> None:
    store.execute("UPDATE OR REPLACE checkouts SET root = ? WHERE root = ?", (new, old))
    projects.add_aliases(store, project, [new])
    rewrite_paths(store, project, old, new)


def rewrite_paths(store: Store, project: str, old: str, new: str) -> None:
    """Make each of a project's paths that lies at or below `old` lie at or below `new`."""
    for table in tables.of_projects(store):
        for column in _PATH_COLUMNS.intersection(table.columns):
            store.execute(
                f"""UPDATE OR REPLACE "{table.name}" SET {column} = ?3 || substr({column}, length(?2) + 1)
                WHERE project = ?1 AND substr({column} || ?4, 1, length(?2) + 1) = ?2 || ?4""",
                (project, old, new, os.sep),
            )
    # Replace it inside JSON text: the path itself with its closing quote, then the prefix of the paths below it.
    for before, after in (
        (json.dumps(old), json.dumps(new)),
        (json.dumps(old + os.sep)[:-1], json.dumps(new + os.sep)[:-1]),
    ):
        store.execute(
            "UPDATE journal SET detail = replace(detail, ?2, ?3) WHERE project = ?1", (project, before, after)
        )
    store.execute(
        """UPDATE OR IGNORE issues SET item = replace(item, ?2, ?3), payload = json_replace(payload,
            '$.worktree', replace(payload ->> 'worktree', ?2, ?3), '$.path', replace(payload ->> 'path', ?2, ?3))
        WHERE agent = 'person' AND payload ->> 'project' = ?1
            AND substr((payload ->> 'worktree') || ?4, 1, length(?2) + 1) = ?2 || ?4""",
        (project, old, new, os.sep),
    )


def excluded_by(store: Store, stamp: str) -> set[str]:
    return set(store.column("SELECT pattern FROM excluded_checkouts WHERE stamp = ?", (stamp,)))


class SaveExcluded(Change):
    stamp: str
    pattern: str

    def apply(self, store: Store) -> None:
        store.execute("INSERT OR IGNORE INTO excluded_checkouts VALUES (?, ?)", astuple(self))
