"""How far each transcript has been read."""

from pathlib import Path

from consolidate.store.database import Change, Store
from consolidate.text.digests import digest


def file_id(path: Path) -> str:
    """A path names its project and session, so only a digest of it can outlive `forget`."""
    return digest(str(path), length=32)


def fingerprints(store: Store, scope: str) -> dict[str, str]:
    """Return, by `file_id`, the state in which each file was last read."""
    return dict(store.execute("SELECT file, fingerprint FROM transcripts WHERE scope = ?", (scope,)))


def cursor(store: Store, path: Path, scope: str) -> str | None:
    found: str | None = store.value(
        "SELECT cursor FROM transcripts WHERE file = ? AND scope = ?", (file_id(path), scope)
    )
    return found


class MarkRead(Change):
    path: Path
    scope: str
    fingerprint: str
    cursor: str | None = None

    def apply(self, store: Store) -> None:
        store.execute(
            "INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?)",
            (file_id(self.path), self.scope, self.fingerprint, self.cursor),
        )
