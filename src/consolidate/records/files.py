"""A change to a file, declared before it is made."""

from pathlib import Path

import msgspec

from consolidate.records.exported import Exported


class FileChange(Exported):
    path: Path
    before: bytes | None
    """What the file held when the change was planned, or None if it did not exist."""
    after: bytes
    remove: bool = False
    """True if the file goes, in which case `after` is empty."""
    spare_folders: tuple[Path, ...] = ()
    """Folders that go with a removed file if they are then empty, innermost first."""

    def __post_init__(self) -> None:
        for name in ("before", "after"):
            # msgspec would take text for base64.
            if isinstance(content := getattr(self, name), str):
                msgspec.structs.force_setattr(self, name, content.encode())
        super().__post_init__()
