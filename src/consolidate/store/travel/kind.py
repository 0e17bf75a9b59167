"""A kind of record: how it is read from its table, joined with another store's copy, and written back."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import apsw

from consolidate.store import erasure, projects
from consolidate.store.database import Store

Row = dict[str, Any]
Key = tuple[Any, ...]
Series = Literal["forgotten", "turns", "decisions"]

BAD_RECORD = (LookupError, TypeError, ValueError, AttributeError, apsw.ConstraintError, apsw.BindingsError)
"""What a record raises that is not of its kind's shape."""

canonical: Callable[[object], str] = json.JSONEncoder(
    ensure_ascii=False, sort_keys=True, separators=(",", ":"), allow_nan=False
).encode


@dataclass(frozen=True, kw_only=True, eq=False)
class Kind:
    """Most kinds are one row of one table, and need only these fields. In SQL, `{row}` stands for that row."""

    name: str
    table: str
    key: tuple[str, ...]
    columns: tuple[str, ...] = ()
    """Those that travel beside the key."""
    where: str = "1"
    changing: tuple[tuple[str, ...], ...] = ()
    """Groups of columns that the person can change. Of two copies of a group, the one changed more often wins."""
    removable: bool = False
    """Whether a row's going travels too. It counts as a change of the first group, which must be the only one."""
    series: Series | None = "decisions"
    """The files of the sync folder that hold it. With None, only `import` takes it."""
    typed: bool = False
    """Whether it stays at home with the turns."""
    shared: bool = False
    """Whether it belongs to no project."""
    topic: str | None = None
    """The revision that tells agents of a change."""
    touched_by: Mapping[str, str] = field(default_factory=dict)
    """Other tables that a record depends on, each with a query for the project and key that a row concerns."""

    @cached_property
    def _match(self) -> str:
        return " AND ".join(f'"{column}" = ?' for column in self._identity)

    @cached_property
    def _identity(self) -> tuple[str, ...]:
        return self.key if self.shared else ("project", *self.key)

    @cached_property
    def _select(self) -> str:
        names = ", ".join(f'"{column}"' for column in (*self.key, *self.columns))
        return f"SELECT {names} FROM {self.table} WHERE {self._match} AND {self.where.format(row=self.table)}"

    def naming(self, row: str) -> str:
        """Return SQL for the project and key of a row."""
        key = ", ".join(f'{row}."{column}"' for column in self.key)
        project = "''" if self.shared else f"{row}.project"
        return f"{project}, json_array({key})"

    def key_of(self, row: Row) -> Key:
        return tuple(row[column] for column in self.key)

    def read(self, store: Store, project: str, key: Key) -> Row | None:
        found = store.execute(self._select, key if self.shared else (project, *key))
        return dict(zip((*self.key, *self.columns), found[0], strict=True)) if found else None

    def localised(self, store: Store, project: str, row: Row) -> Row:
        """Name a row's turn as this store does. Each store keeps the key of the first copy that it read."""
        theirs = row.get("turn_key")
        return row if theirs is None else rekeyed(row, theirs, turn_key(store, project, theirs) or theirs)

    def censored(self, row: Row, holds: erasure.Predicate) -> Row | None:
        """Return what `forget` would leave of a row, given what tells a forgotten phrase."""
        return None if erasure.is_in(row, holds) else row

    def preference(self, row: Row, group: Sequence[str]) -> Any:
        """Order copies of a group that have changed equally often. The least wins."""
        return canonical([row[column] for column in group])

    def join(self, ours: Row, theirs: Row) -> Row:
        """Join two copies, so that neither their order nor repeating matters. The changing groups are set later."""
        return {
            name: min(value, theirs[name], key=lambda each: (each is None, canonical(each)))
            for name, value in ours.items()
        }

    def write(self, store: Store, project: str, rows: Sequence[Row]) -> list[Row]:
        """Save rows, and return those that need a record which has not come."""
        waiting = [row for row in rows if not self.save(store, project, row)]
        if self.topic and len(waiting) < len(rows):
            projects.revise(store, project, self.topic)
        return waiting

    def save(self, store: Store, project: str, row: Row) -> bool:
        """Save one row, and tell whether all that it needs was there."""
        return upsert(store, self.table, row if self.shared else row | {"project": project})

    def remove(self, store: Store, project: str, key: Key) -> None:
        store.execute(
            f"DELETE FROM {self.table} WHERE {self._match}", key if self.shared else (project, *key)
        )
        if self.topic:
            projects.revise(store, project, self.topic)


def upsert(store: Store, table: str, row: Row) -> bool:
    """Add or update a row, unless its parent is missing."""
    if not all(map(str.isidentifier, row)):
        raise ValueError("a field has a name that no column can have")
    names = [f'"{name}"' for name in row]
    try:
        store.execute(
            f"""INSERT INTO {table} ({", ".join(names)}) VALUES ({", ".join("?" * len(row))})
            ON CONFLICT DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in names)}""",
            list(row.values()),
        )
    except apsw.ConstraintError as error:
        if getattr(error, "extendedresult", None) != apsw.SQLITE_CONSTRAINT_FOREIGNKEY:
            raise ValueError(str(error)) from error
        return False
    except apsw.SQLError as error:
        raise ValueError(str(error)) from error
    return True


def turn_key(store: Store, project: str, alias: str) -> str | None:
    key: str | None = store.value(
        "SELECT key FROM turn_aliases WHERE project = ? AND alias = ?", (project, alias)
    )
    return key


def rekeyed(row: Row, old: str, new: str) -> Row:
    """A moment's id holds its turn's key, so the key is replaced wherever it stands."""
    changed: Row = row if old == new else json.loads(canonical(row).replace(old, new))
    return changed
