"""The issues that agents file for the person, and that the person's commands settle."""

from collections.abc import Sequence

from consolidate.records.base import digest
from consolidate.records.issues import PERSON, Priority, Work
from consolidate.records.lessons import Placement

# Their labels.
REVIEW = "review"
MISSING_LINE = "missing-line"
IGNORED = "ignored-lesson"
BAD_RULE = "bad-rule"
CONTRADICTION = "contradiction"
CORRECTION = "correction"
PASSAGE = "passage"
SAME_PROJECT = "same-project"


def review_question(project: str) -> Work:
    return Work(agent=PERSON, item=f"{REVIEW}:{project}", payload={"project": project}, labels=(REVIEW,))


def passage_question(project: str, passage: str) -> Work:
    return Work(
        agent=PERSON,
        item=f"{PASSAGE}:{passage}",
        payload={"project": project, "passage": passage},
        labels=(PASSAGE,),
    )


def missing_line_question(placement: Placement) -> Work:
    return Work(
        agent=PERSON,
        item=f"{MISSING_LINE}:{placement.lesson}:{placement.worktree}",
        payload=placement.model_dump(include={"project", "lesson", "worktree", "path"}),
        labels=(MISSING_LINE,),
    )


def contradiction_question(project: str, ids: Sequence[str]) -> Work:
    return Work(
        agent=PERSON,
        item=f"{CONTRADICTION}:{digest(project, *sorted(ids))}",
        payload={"project": project, "memory_ids": list(ids)},
        labels=(CONTRADICTION,),
    )


def same_project_question(sources: Sequence[str], into: str, reason: str) -> Work:
    return Work(
        agent=PERSON,
        item=f"{SAME_PROJECT}:{digest(into, *sources)}",
        payload={"project": into, "sources": [{"name": name} for name in sources], "reason": reason},
        labels=(SAME_PROJECT,),
    )


def correction_question(project: str, correction_id: str) -> Work:
    return Work(
        agent=PERSON,
        item=f"{CORRECTION}:{correction_id}",
        payload={"project": project, "correction": correction_id},
        labels=(CORRECTION,),
        priority=Priority.HIGH,
    )
