"""How far each transcript has been read."""

from dataclasses import dataclass

from consolidate.store.database import Store


def fingerprints(store: Store, scope: str) -> dict[str, str]:
    return dict(store.execute("SELECT path, fingerprint FROM transcripts WHERE scope = ?", (scope,)))


def cursor(store: Store, path: str, scope: str) -> str | None:
    found: str | None = store.value(
        "SELECT cursor FROM transcripts WHERE path = ? AND scope = ?", (path, scope)
    )
    return found


@dataclass(frozen=True)
class MarkRead:
    path: str
    scope: str
    fingerprint: str
    cursor: str | None = None
    tool: str | None = None
    """None for a file that proved not to be a transcript."""

    def apply(self, store: Store) -> None:
        store.execute(
            "INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?)",
            (self.path, self.scope, self.fingerprint, self.cursor, self.tool),
        )
