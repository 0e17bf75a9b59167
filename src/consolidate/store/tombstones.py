"""The digests of what `forget` erased."""

from collections.abc import Iterable

from consolidate.records.tombstones import Tombstone
from consolidate.store.database import Store


def find(store: Store) -> list[Tombstone]:
    return [Tombstone.from_dict(row) for row in store.rows("SELECT * FROM tombstones")]


def save(store: Store, tombstones: Iterable[Tombstone]) -> None:
    store.execute_many(
        "INSERT OR IGNORE INTO tombstones VALUES (:subject, :digest, :origin, :length, :checksum)",
        [tombstone.to_dict() for tombstone in tombstones],
    )


def lift(store: Store, digests: Iterable[str]) -> bool:
    """Remove these tombstones with all that were set beside them, and tell whether there were any."""
    sql = "SELECT origin FROM tombstones WHERE digest = ?"
    with store.transaction():
        origins = [origin for each in digests for origin in store.column(sql, (each,))]
        lift_origins(store, origins)
    return bool(origins)


def lift_origins(store: Store, origins: Iterable[str]) -> None:
    for origin in origins:
        store.execute("DELETE FROM tombstones WHERE origin = ?; DELETE FROM transcripts", (origin,))


def stamp(store: Store) -> str:
    """Return a text that changes whenever a tombstone is set or lifted, here or on another machine."""
    return str(
        store.value(
            """SELECT (SELECT count(*) FROM tombstones) || ' ' || total(versions ->> 0)
            FROM record_versions WHERE kind = 'tombstones'"""
        )
    )
