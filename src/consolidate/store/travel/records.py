"""Records with their versions, and joining two copies of one.

A version counts changes and owes nothing to a clock. It is raised when a record is read and found to differ from
its digest, so the code that changes a row need not know of it.
"""

import json
from collections.abc import Iterator
from typing import NamedTuple

from consolidate.store.database import Store
from consolidate.store.travel.kind import Key, Kind, Row, canonical
from consolidate.text.digests import digest

_ONE = "kind = ? AND key = ? AND coalesce(project, '') = ?"


class Record(NamedTuple):
    key: Key
    row: Row | None
    """None once it has been removed."""
    versions: tuple[int, ...] = ()
    """One for each changing group of its kind."""


def current(store: Store, kind: Kind, project: str, key: Key) -> Record | None:
    """Return a record as it is now, or None if the store has nothing to say of it. Call it in a transaction."""
    row = kind.read(store, project, key)
    if not kind.changing:
        return Record(key, row) if row else None
    sql = f"SELECT versions, digests FROM record_versions WHERE {_ONE}"
    found = store.execute(sql, (kind.name, canonical(key), project))
    if row is None and not (found and kind.removable):
        return None
    versions, digests = map(json.loads, found[0]) if found else ([], [])
    now = _digests(kind, row)
    if now == digests:
        return Record(key, row, tuple(versions))
    raised = (versions[at] + (digests[at] != each) if at < len(digests) else 1 for at, each in enumerate(now))
    save_versions(store, kind, project, record := Record(key, row, tuple(raised)))
    return record


def save_versions(store: Store, kind: Kind, project: str, record: Record) -> None:
    if kind.changing:
        store.execute(
            "INSERT OR REPLACE INTO record_versions VALUES (nullif(?, ''), ?, ?, ?, ?)",
            (project, kind.name, *map(canonical, (record.key, record.versions, _digests(kind, record.row)))),
        )


def unset(store: Store, kind: Kind, project: str, key: Key, group: tuple[str, ...]) -> None:
    """Count a group as never changed, so that any other copy of it wins."""
    if record := current(store, kind, project, key):
        versions = tuple(
            0 if each == group else n for each, n in zip(kind.changing, record.versions, strict=True)
        )
        save_versions(store, kind, project, record._replace(versions=versions))


def join(kind: Kind, ours: Record | None, theirs: Record, *, keep_ours: bool) -> Record:
    """With `keep_ours`, a group that both have changed equally often stays as it is here."""
    if ours is None:
        return theirs
    row = kind.join(ours.row, theirs.row) if ours.row and theirs.row else dict(ours.row or theirs.row or {})
    for at, group in enumerate(kind.changing):
        ranks = [
            (
                -each.versions[at],
                keep_ours and each is theirs,
                not each.row,
                each.row and kind.preference(each.row, group),
            )
            for each in (ours, theirs)
        ]
        winner = theirs if ranks[1] < ranks[0] else ours
        if winner.row is None:
            return winner
        row |= {column: winner.row[column] for column in group}
    return Record(ours.key, row, tuple(map(max, ours.versions, theirs.versions)))


def naming_all(kind: Kind) -> str:
    """Return a query for the project and key of every record of a kind, removed ones included."""
    sql = _naming_present(kind)
    removed = f" UNION SELECT coalesce(project, ''), key FROM record_versions WHERE kind = '{kind.name}'"
    return sql + removed if kind.removable else sql


def keys(store: Store, kind: Kind) -> Iterator[tuple[str, Key]]:
    """Yield the project and key of every record, project by project."""
    for project, key in store.execute(f"SELECT * FROM ({naming_all(kind)}) ORDER BY 1"):
        yield project, tuple(json.loads(key))


def count(store: Store, kind: Kind) -> int:
    return int(store.value(f"SELECT count(*) FROM ({_naming_present(kind)})"))


def note_changes(store: Store, *kinds: Kind) -> None:
    """Bring the versions up to date, so that what changes from now on counts as later."""
    with store.transaction():
        for kind in kinds:
            for project, key in keys(store, kind) if kind.changing else ():
                current(store, kind, project, key)


def _naming_present(kind: Kind) -> str:
    return f"SELECT DISTINCT {kind.naming(kind.table)} FROM {kind.table} WHERE {kind.where.format(row=kind.table)}"


def _digests(kind: Kind, row: Row | None) -> list[str]:
    return [digest(canonical(row and [row[column] for column in group]), length=8) for group in kind.changing]


def digest_of(record: Record | None) -> str:
    return digest(canonical(record))
