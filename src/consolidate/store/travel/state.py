"""What a store remembers of its sync folder, and of the projects that other machines know."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import astuple

from consolidate.store.database import Change, Store

STAND_IN = "stand-in:"
"""Starts the mark, with its name, of a project that is known only from other machines. It does not travel."""


class SyncState(NamedTuple):
    folder: str | None
    machine: str | None
    place: str | None
    policy: str | None
    rewrite_due: bool
    unerased: str


class SeenFile(Change, order=True):
    file: str
    """Its path within the folder."""
    fingerprint: str
    checksum: str
    erasures: int
    waiting: bool = False
    tainted: bool = False

    def apply(self, store: Store) -> None:
        store.execute("INSERT OR REPLACE INTO sync_files VALUES (?, ?, ?, ?, ?, ?)", astuple(self))


def load(store: Store) -> SyncState:
    return SyncState(**store.rows("SELECT * FROM sync_state")[0])


def update(store: Store, **fields: object) -> None:
    store.execute(f"UPDATE sync_state SET {', '.join(f'{name} = :{name}' for name in fields)}", fields)


def set_folder(store: Store, folder: str | None) -> None:
    """Change the folder, and remember the one that is left."""
    store.execute(
        """INSERT OR IGNORE INTO former_folders SELECT folder, machine FROM sync_state WHERE folder NOT NULL;
        DELETE FROM sync_files;
        UPDATE sync_state SET folder = :folder, policy = NULL""",
        {"folder": folder},
    )
    drop_former(store, folder or "")


def former_folders(store: Store) -> list[tuple[str, str]]:
    """Return each folder that this store has left, with the name of its own folder there."""
    return store.execute("SELECT folder, machine FROM former_folders")


def drop_former(store: Store, folder: str) -> None:
    store.execute("DELETE FROM former_folders WHERE folder = ?", (folder,))


def unerased(store: Store) -> set[str]:
    return set(json.loads(load(store).unerased))


def add_unerased(store: Store, origins: Iterable[str]) -> None:
    update(store, unerased=json.dumps(sorted({*unerased(store), *origins})))


def files(store: Store) -> dict[str, SeenFile]:
    return {row[0]: SeenFile(*row) for row in store.execute("SELECT * FROM sync_files")}


def drop_files(store: Store, names: Iterable[str]) -> None:
    store.execute_many("DELETE FROM sync_files WHERE file = ?", [(name,) for name in names])


def marks(store: Store) -> defaultdict[str, set[str]]:
    found = defaultdict(set)
    for project, mark in store.execute("SELECT project, mark FROM project_marks"):
        found[project].add(mark)
    return found


def stand_ins(store: Store) -> set[str]:
    return set(store.column("SELECT project FROM project_marks WHERE mark = ? || project", (STAND_IN,)))


def add_marks(store: Store, project: str, given: Iterable[str]) -> None:
    store.execute_many(
        "INSERT OR IGNORE INTO project_marks VALUES (?, ?)", [(project, each) for each in given]
    )


def folders_with_arrivals(store: Store) -> list[str]:
    """Return the folders of the projects whose lessons have yet to be written."""
    return store.column(
        "SELECT DISTINCT root FROM arrived_lessons JOIN projects ON name = project WHERE root NOT NULL"
    )
