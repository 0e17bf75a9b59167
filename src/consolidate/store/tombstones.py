"""The digests of what `forget` erased."""

from collections.abc import Iterable

from consolidate.records.tombstones import Tombstone
from consolidate.store.database import Store


def find(store: Store) -> list[Tombstone]:
    return [Tombstone.model_validate(row) for row in store.rows("SELECT * FROM tombstones")]


def save(store: Store, tombstones: Iterable[Tombstone]) -> None:
    store.execute_many(
        "INSERT OR IGNORE INTO tombstones VALUES (:subject, :digest, :origin, :length, :checksum)",
        [tombstone.model_dump() for tombstone in tombstones],
    )


def lift(store: Store, digests: Iterable[str]) -> bool:
    """Remove these tombstones with all that were set beside them, and tell whether there were any."""
    sql = (
        "DELETE FROM tombstones WHERE origin IN (SELECT origin FROM tombstones WHERE digest = ?) RETURNING 1"
    )
    with store.transaction():
        lifted = [digest for digest in digests if store.execute(sql, (digest,))]
        if lifted:
            store.execute("DELETE FROM transcripts")
    return bool(lifted)
