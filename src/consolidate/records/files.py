"""A change to a file, declared before it is made."""

from pathlib import Path

from consolidate.records.base import Record


class FileChange(Record):
    path: Path
    before: bytes | None
    """What the file held when the change was planned, or None if it did not exist."""
    after: bytes
    remove: bool = False
    """True if the file goes, in which case `after` is empty."""
    spare_folders: tuple[Path, ...] = ()
    """Folders that go with a removed file if they are then empty, innermost first."""
