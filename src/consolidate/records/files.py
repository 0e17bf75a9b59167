"""A change to a file, declared before it is made."""

from pathlib import Path

from consolidate.records.base import Record


class FileChange(Record):
    path: Path
    before: bytes | None
    """What the file held when the change was planned, or None if it did not exist."""
    after: bytes
