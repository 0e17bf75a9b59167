"""Lessons, and where each is written."""

from enum import StrEnum
from typing import Any

from consolidate import tools
from consolidate.records.base import Record
from consolidate.text.patterns import lazy

USER_SITE = "~"
"""Stands for the worktree of a line in a user-level file."""

_TARGETS = ["agents", *(name for tool in tools.every() for name in tool.shared_files)]
TargetName = StrEnum("TargetName", {name.upper().replace("-", "_"): name for name in _TARGETS})  # type: ignore[misc]
"""An instruction file that the person can ask for."""

_SCOPE = lazy(r"For files matching ((?:`[^`]+`, )*`[^`]+`): (?=\S)")


def split_scope(line: str) -> tuple[tuple[str, ...], str]:
    """Return the globs and the rule in what `Lesson.line` gave."""
    found = _SCOPE.match(line)
    return (tuple(found[1][1:-1].split("`, `")), line[found.end() :]) if found else ((), line)


class LessonStatus(StrEnum):
    ACTIVE = "active"
    RETIRED = "retired"
    UNDONE = "undone"
    """The yes was taken back, so the rule may be asked about again."""


class Origin(Record):
    """Where an adopted line stands. It carries no id, so it is known by its words and its neighbours."""

    path: str
    """From the top of the worktree, or from the home folder for a user-level file."""
    source: str
    """As its author formatted it, so that it can be put back so."""
    above: str
    below: str
    """Digests of what the file says just before and just after it."""
    gap: int = 0
    """The blank lines above it."""
    section: str = ""
    """A digest of the headings above it."""
    twins: tuple[tuple[str, str, str], ...] = ()
    """`above`, `below` and `section` of the file's other lines with the same words, lest one be taken for it."""
    nested: str = ""
    """The lines that stood under it, and were removed with it."""


class Lesson(Record):
    """A rule that the person confirmed. One that came from a candidate has that candidate's id."""

    id: str
    project: str
    text: str
    version: int = 1
    status: LessonStatus = LessonStatus.ACTIVE
    personal: bool = False
    created_at: str
    user_line: str | None = None
    """Set for a user-level lesson: the id of its line, which its copies in all other projects share.

    Each project has a copy, so that its evidence, rules and effect stay its own.
    """
    paths: tuple[str, ...] = ()
    """Globs from the project's root. With none, the rule holds everywhere."""
    origin: Origin | None = None
    retired_in: str | None = None
    """The commit whose removal of the line was followed."""

    @property
    def line(self) -> str:
        """What its line says. The scope is in words too, for the tools that have no other way to keep one."""
        globs = ", ".join(f"`{glob}`" for glob in self.paths)
        return f"For files matching {globs}: {self.text}" if globs else self.text

    @property
    def line_id(self) -> str:
        return self.user_line or self.id

    @property
    def audience(self) -> str:
        return "user" if self.user_line else "personal" if self.personal else "team"

    def reply(self) -> dict[str, Any]:
        return self.to_dict(without={"user_line", "origin", "retired_in"}) | {"audience": self.audience}


class PlacementState(StrEnum):
    PENDING = "pending"
    """The person changed the lesson in this worktree, and the file has yet to follow."""
    WRITTEN = "written"
    MISSING = "missing"
    """The line has gone from the file, and the person has been asked about it."""


class Placement(Record):
    """A lesson's line in one file."""

    project: str
    lesson: str
    worktree: str
    path: str | None = None
    """None while the file has yet to be chosen."""
    written: str | None = None
    """The text last seen on the line: the base of the three-way merge."""
    state: PlacementState = PlacementState.PENDING
    asked: bool = True
    """True if the person answered in this worktree, and false if git brought the line here."""
    follows: str | None = None
    """For a line that `undo` puts back: the id of the line that was above it, or empty if none was."""
