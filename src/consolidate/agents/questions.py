"""The issues that agents file for the person, and that the person's commands settle."""

from consolidate.records.issues import PERSON, Work
from consolidate.records.lessons import Placement

REVIEW = "review"
MISSING_LINE = "missing-line"


def review_question(project: str) -> Work:
    return Work(agent=PERSON, item=f"{REVIEW}:{project}", payload={"project": project}, labels=(REVIEW,))


def missing_line_question(placement: Placement) -> Work:
    return Work(
        agent=PERSON,
        item=f"{MISSING_LINE}:{placement.lesson}:{placement.worktree}",
        payload=placement.model_dump(include={"project", "lesson", "worktree", "path"}),
        labels=(MISSING_LINE,),
    )
