"""What the audit finds, and the ways to mend it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from consolidate.lessons.file_edits import removal
from consolidate.lessons.files.statements import Statement
from consolidate.records.files import FileChange

Kind = Literal["conflict", "broken", "repeated", "unread", "stale", "duplicate", "narrow"]
"""The most pressing first."""


@dataclass(frozen=True)
class Fix:
    summary: str
    changes: Callable[[], list[FileChange]] = list
    """Worked out only when they are shown, since each holds whole files."""
    removed: Sequence[Statement] = ()
    adopts: bool = False
    """True if it makes the line a lesson, and changes no file."""


@dataclass(frozen=True)
class Finding:
    kind: Kind
    line: Statement
    why: str
    other: Statement | None = None
    """The second line of a pair."""
    evidence: Sequence[str] = ()
    fixes: Sequence[Fix] = ()
    """Where there is a choice, the first keeps `line`, and the second `other`."""
    is_sure: bool = True
    """If not, it is only listed: it fails no check, and `review` does not ask about it."""
    id: str = ""


def removing(line: Statement, shown: str) -> Fix:
    return Fix(f"Remove {shown}.", lambda: [removal([line])], [line])
