"""When agents last ran, and whether another process has changed the store since."""

from collections.abc import Iterable

from consolidate.store.database import Change, Store


def version(store: Store) -> int:
    """Return a number that changes when another process commits. It costs no disk access."""
    return int(store.value("PRAGMA data_version"))


def last_runs(store: Store, scope: str = "") -> dict[str, float]:
    return dict(store.execute("SELECT agent, at FROM runs WHERE scope = ?", (scope,)))


class SaveRuns(Change):
    scope: str
    agents: Iterable[str]
    at: float

    def apply(self, store: Store) -> None:
        store.execute_many(
            "INSERT OR REPLACE INTO runs VALUES (?, ?, ?)",
            [(self.scope, name, self.at) for name in self.agents],
        )
