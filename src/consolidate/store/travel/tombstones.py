"""Tombstones, and their lifting."""

from consolidate.store import tombstones
from consolidate.store.database import Store
from consolidate.store.travel.kind import Key, Kind


class Tombstones(Kind):
    def remove(self, store: Store, project: str, key: Key) -> None:
        """Those that this store set beside it go too."""
        tombstones.lift_origins(store, [key[1]])
