"""Where the reading of a file stopped. A cursor holds places, ids and digests, and nothing that was said."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from consolidate.text.digests import digest

# Raise it when readers find more than before, so that files are read again.
_VERSION = 3
_SEAL_BYTES = 1 << 14


@dataclass(frozen=True)
class Checkpoint:
    """A place between two lines from which a reader can carry on, with all that it must know there."""

    offset: int = 0
    line: int = 0
    turns: int = 0
    notes: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Cursor:
    reader: str = ""
    project: str | None = None
    size: int = 0
    modified: int = 0
    seal: str = ""
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    counts: dict[str, int] = field(default_factory=dict)
    marks: list[str] = field(default_factory=list)
    """The dialogue's counts and marks at the checkpoint."""
    reported: int = 0
    """The last line that was reported as skipped."""
    given: tuple[int, str, str] = (0, "", "")
    """How many items lie past the checkpoint, their digest, and their digest without the last one."""

    def dump(self) -> str:
        return json.dumps({"version": _VERSION, **vars(self)}, default=vars, separators=(",", ":"))

    @classmethod
    def load(cls, text: str | None) -> "Cursor":
        """A cursor of another version, or a damaged one, means reading from the start."""
        try:
            fields = dict(json.loads(text or "{}"))
            if fields.pop("version", None) == _VERSION:
                return cls(**{**fields, "checkpoint": Checkpoint(**fields["checkpoint"])})
        except (ValueError, TypeError, KeyError):
            pass
        return cls()

    def still_fits(self, path: Path) -> bool:
        """Whether the file has at most grown since."""
        status = path.stat()
        if status.st_size == self.size:
            return status.st_mtime_ns == self.modified and seal(path, self.size) == self.seal
        return status.st_size > self.size and seal(path, self.size) == self.seal

    def already_given(self, items: Sequence[str]) -> int:
        """Count the leading items that the previous reading gave in this very form."""
        count, whole, settled = self.given
        if digest(*items[:count]) == whole:
            return count
        return count - 1 if count and digest(*items[: count - 1]) == settled else 0


def tally(items: Sequence[str]) -> tuple[int, str, str]:
    return len(items), digest(*items), digest(*items[:-1])


def seal(path: Path, size: int) -> str:
    """Digest both ends of a file's first `size` bytes: a rewrite all but surely moves one of them."""
    with path.open("rb") as file:
        ends = file.read(min(size, _SEAL_BYTES))
        file.seek(max(len(ends), size - _SEAL_BYTES))
        ends += file.read(max(0, size - file.tell()))
    return hashlib.sha256(ends).hexdigest()[:16]
