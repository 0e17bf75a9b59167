"""Lessons, and where each is written."""

from enum import StrEnum

from consolidate.records.base import Record

ANCHOR_PREFIX = "lesson:"
"""Starts the id under which a lesson's own text is clustered among the moments, to find its restatements."""


class LessonStatus(StrEnum):
    ACTIVE = "active"
    RETIRED = "retired"
    UNDONE = "undone"
    """The yes was taken back, so the rule may be asked about again."""


class Lesson(Record):
    """A rule that the person confirmed. One that came from a candidate has that candidate's id."""

    id: str
    project: str
    text: str
    version: int = 1
    status: LessonStatus = LessonStatus.ACTIVE
    personal: bool = False
    created_at: str


class PlacementState(StrEnum):
    PENDING = "pending"
    """The person changed the lesson in this worktree, and the file has yet to follow."""
    WRITTEN = "written"
    MISSING = "missing"
    """The line has gone from the file, and the person has been asked about it."""


class Placement(Record):
    """A lesson's line in one worktree."""

    project: str
    lesson: str
    worktree: str
    path: str | None = None
    written: str | None = None
    """The text last seen on the line: the base of the three-way merge."""
    state: PlacementState = PlacementState.PENDING
