"""The three-way merge of one lesson's line: the store, the file, and what was last seen in the file."""

from collections.abc import Collection
from enum import Enum, auto

from consolidate.records.lessons import Lesson, LessonStatus, Placement, PlacementState


class Step(Enum):
    KEEP = auto()
    PUT = auto()
    DROP = auto()
    ASK = auto()
    """The line has gone. That may be only another branch, so it is neither retired nor put back."""


def edited_text(placement: Placement, line: str | None, wordings: Collection[str]) -> str | None:
    """Return the line if somebody has reworded it. An earlier wording is what a branch switch looks like."""
    return None if line is None or line == placement.written or line in wordings else line


def next_step(lesson: Lesson, placement: Placement, line: str | None) -> Step:
    """Decide what happens to a line. A file changes only where the person has asked for a change."""
    active = lesson.status is LessonStatus.ACTIVE
    if placement.state is PlacementState.PENDING:
        if not active:
            return Step.KEEP if line is None else Step.DROP
        return Step.KEEP if line == lesson.text else Step.PUT
    return Step.ASK if active and line is None else Step.KEEP
