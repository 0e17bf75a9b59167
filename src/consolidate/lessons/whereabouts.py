"""Whether each lesson's line is where the agent reads it and, if not, the cause and the remedy."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from consolidate.core.context import Context
from consolidate.lessons.plan import plan_project
from consolidate.records.base import Record
from consolidate.records.lessons import USER_SITE, Lesson, Placement, PlacementState
from consolidate.store import lessons, projects


class Whereabouts(Record):
    state: Literal["written", "unwritten", "missing", "unreadable", "no_folder", "untracked"]
    files: tuple[str, ...] = ()
    cause: str = ""
    remedy: str = ""


def whereabouts(context: Context, found: Sequence[Lesson]) -> list[Whereabouts]:
    """Call `take_in_files` first, since a line can go at any time after a run."""
    owners = [lessons.original(context.store, lesson) for lesson in found]
    obstacles: dict[str, str] = {}
    for project in {owner.project for owner in owners}:
        obstacles |= {key: cause for (key, _), cause in plan_project(context, project).obstacles.items()}
    return [_of_lesson(context, owner, obstacles.get(owner.id)) for owner in owners]


def _of_lesson(context: Context, lesson: Lesson, obstacle: str | None) -> Whereabouts:
    placed = lessons.placements(context.store, lesson.project, lesson.id)
    reached = [each for each in placed if each.worktree == USER_SITE or Path(each.worktree).is_dir()]
    if not (reached or lesson.user_line or context.project_root(lesson.project)):
        return _without_folder(context, lesson)
    files = tuple(each.path for each in reached if each.path and each.state is PlacementState.WRITTEN)
    if pending := _place(reached, PlacementState.PENDING):
        cause = obstacle or f"It has yet to be written to {pending}."
        return Whereabouts(state="unwritten", files=files, cause=cause, remedy="Then write it again.")
    if obstacle:
        remedy = "Until then its line cannot be followed or changed."
        return Whereabouts(state="unreadable", files=files, cause=obstacle, remedy=remedy)
    if missing := _place(placed, PlacementState.MISSING):
        cause = f"Its line is no longer in {missing}."
        remedy = "It may be on another branch. If not, write it again or retire it."
        return Whereabouts(state="missing", files=files, cause=cause, remedy=remedy)
    if not files:
        cause = "No line of it is followed. It may have stood in a file already, or be on another branch."
        return Whereabouts(state="untracked", cause=cause, remedy="If your files lack it, write it again.")
    return Whereabouts(state="written", files=files)


def _place(placed: Sequence[Placement], state: PlacementState) -> str | None:
    return next((each.path or each.worktree for each in placed if each.state is state), None)


def _without_folder(context: Context, lesson: Lesson) -> Whereabouts:
    if root := projects.roots(context.store).get(lesson.project):
        cause = f"The project's folder is no longer at {root}."
        remedy = "If it has moved, run `consolidate run --all` in its new place."
    else:
        cause = "The project has no folder on this machine."
        remedy = f"`consolidate restore {lesson.id} --project DIR` writes it into DIR."
    return Whereabouts(state="no_folder", cause=cause, remedy=remedy)
