"""The records that the sync folder may lack. Triggers note each change, so a sync costs what has changed."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from consolidate.store.database import Store
from consolidate.store.travel.catalog import KINDS
from consolidate.store.travel.kind import Key, Kind, canonical
from consolidate.store.travel.records import naming_all

SYNCED = [kind for kind in KINDS.values() if kind.series]
_ROWS = {"INSERT": ["new"], "UPDATE": ["old", "new"], "DELETE": ["old"]}


def is_watching(store: Store) -> bool:
    """False also after a migration, which drops the triggers so that it can change their tables."""
    return _installed(store) == _triggers()


def watch(store: Store) -> None:
    """Count every record as unsent, and note changes from now on."""
    if not is_watching(store):
        stop(store)
        for sql in _triggers().values():
            store.execute(sql)
    for kind in SYNCED:
        store.execute(f"INSERT OR IGNORE INTO unsent SELECT ?, * FROM ({naming_all(kind)})", (kind.name,))


def stop(store: Store) -> None:
    for name in _installed(store):
        store.execute(f'DROP TRIGGER "{name}"')
    store.execute("DELETE FROM unsent")


def size(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM unsent"))


def take(store: Store, kind: Kind, limit: int) -> list[tuple[str, Key]]:
    """Strike off some unsent records, and return their projects and keys."""
    found = store.execute("SELECT kind, owner, key FROM unsent WHERE kind = ? LIMIT ?", (kind.name, limit))
    store.execute_many("DELETE FROM unsent WHERE kind = ? AND owner = ? AND key = ?", found)
    return [(project, tuple(json.loads(key))) for _, project, key in found]


def drop(store: Store, kind: Kind, named: Iterable[tuple[str, Key]]) -> None:
    store.execute_many(
        "DELETE FROM unsent WHERE kind = ? AND owner = ? AND key = ?",
        [(kind.name, project, canonical(key)) for project, key in named],
    )


@contextmanager
def renaming(store: Store, old: str, new: str) -> Iterator[None]:
    """Keep a project's records from counting as unsent just because they move to its new name."""
    unsent = store.execute("SELECT kind, ?2, key FROM unsent WHERE owner IN (?1, ?2)", (old, new))
    yield
    store.execute("DELETE FROM unsent WHERE owner IN (?, ?)", (old, new))
    store.execute_many("INSERT OR IGNORE INTO unsent VALUES (?, ?, ?)", unsent)


def _installed(store: Store) -> dict[str, str]:
    return dict(store.execute("SELECT name, sql FROM sqlite_schema WHERE name GLOB 'unsent_*'"))


@cache
def _triggers() -> dict[str, str]:
    named = {f"unsent_{at}": body for at, body in enumerate(b for kind in SYNCED for b in _bodies(kind))}
    return {name: f"CREATE TRIGGER {name} {body}" for name, body in named.items()}


def _bodies(kind: Kind) -> Iterator[str]:
    own = f"SELECT {kind.naming('{row}')} WHERE {kind.where}"
    in_condition = re.findall(r"\{row\}\.(\w+)", kind.where)
    watched = dict.fromkeys([*(() if kind.shared else ["project"]), *kind.key, *kind.columns, *in_condition])
    old, new = (", ".join(f'{row}."{column}"' for column in watched) for row in ("old", "new"))
    for table, query in {kind.table: own, **kind.touched_by}.items():
        for event, rows in _ROWS.items():
            if event == "DELETE" and not (kind.removable and table == kind.table):
                continue
            changed = f"WHEN ({old}) IS NOT ({new}) " if (event, table) == ("UPDATE", kind.table) else ""
            # An upsert, because the conflict clause of the statement that fires a trigger overrides OR IGNORE.
            inserts = "".join(
                f"INSERT INTO unsent SELECT '{kind.name}', * FROM ({query.format(row=row)}) WHERE 1 "
                "ON CONFLICT DO NOTHING; "
                for row in rows
            )
            yield f"AFTER {event} ON {table} {changed}BEGIN {inserts}END"
