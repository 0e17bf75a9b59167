"""What reading one file gives."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from consolidate.errors import SourceError
from consolidate.records.actions import PastAction
from consolidate.records.turns import LeftOut, Project, Turn

if TYPE_CHECKING:
    from consolidate.records.moments import Moment


class UnknownFormatError(SourceError):
    """The file is readable, but is no transcript."""

    def __init__(self, path: Path, fault: str = "") -> None:
        self.cause = "not a transcript in a known format" + (f" ({fault})" if fault else "")
        super().__init__(
            f"{path} is {self.cause}. For a tool without a reader, write a turn log: "
            'one {"session", "role", "text"} object on each line.'
        )


class Reading(NamedTuple):
    tool: str = ""
    """Empty while the file holds nothing to recognise it by."""
    projects: tuple[Project, ...] = ()
    turns: tuple[Turn, ...] = ()
    """In file order. After a cursor, the previous last turn comes again if its token counts have grown."""
    actions: tuple[PastAction, ...] = ()
    """Empty unless they were asked for. After a cursor, some may come again."""
    left_out: tuple[LeftOut, ...] = ()
    """Empty unless it was asked for. After a cursor, some may come again."""
    is_whole: bool = True
    """False if the reading carried on from a cursor."""
    moments: tuple["Moment", ...] = ()
    cursor: str | None = None
    """Pass it to the next reading of the same file. It holds nothing that was said."""
    skipped: tuple[str, ...] = ()
    """One note per bad line, with its place and the cause but never its content."""
    encoding: str = "utf-8"
    """What the file, or a line of it, was taken for. After a cursor, one that was given before is left out."""
