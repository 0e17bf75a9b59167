"""Which version of the masking the store's rows have been through."""

from consolidate.store.database import Store

VERSION = 1
"""Rises whenever more is masked than before."""


def is_current(store: Store) -> bool:
    return bool(store.value("SELECT version >= ? AND purged FROM masking", (VERSION,)))


def skip_if_empty(store: Store) -> None:
    """A new store has nothing to mask, and its first command need not load the code that would."""
    if not is_current(store):
        store.execute(
            """UPDATE masking SET version = ?
            WHERE version = 0 AND NOT EXISTS (SELECT 1 FROM projects UNION ALL SELECT 1 FROM answers)""",
            (VERSION,),
        )


def rows_are_masked(store: Store) -> bool:
    return bool(store.value("SELECT version >= ? FROM masking", (VERSION,)))


def record(store: Store, *, purged: bool) -> None:
    store.execute("UPDATE masking SET version = max(version, ?), purged = ?", (VERSION, purged))
