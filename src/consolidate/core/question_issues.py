"""The issues that agents file for the person, and that the person's commands settle."""

from collections.abc import Sequence

from consolidate.records.issues import PERSON, Priority, Work
from consolidate.records.lessons import Placement
from consolidate.text.digests import digest

# Their labels.
REVIEW = "review"
MISSING_LINE = "missing-line"
IGNORED = "ignored-lesson"
BAD_RULE = "bad-rule"
CONTRADICTION = "contradiction"
CORRECTION = "correction"
PASSAGE = "passage"
SAME_PROJECT = "same-project"


def question(label: str, key: str, priority: Priority = Priority.NORMAL, /, **payload: object) -> Work:
    """Return an issue for the person. `key` tells it from the others with its label."""
    return Work(agent=PERSON, item=f"{label}:{key}", payload=payload, labels=(label,), priority=priority)


def review_question(project: str) -> Work:
    return question(REVIEW, project, project=project)


def passage_question(project: str, passage: str) -> Work:
    return question(PASSAGE, passage, project=project, passage=passage)


def missing_line_question(placement: Placement) -> Work:
    payload = placement.to_dict(only={"project", "lesson", "worktree", "path"})
    return question(MISSING_LINE, f"{placement.lesson}:{placement.worktree}", **payload)


def ignored_question(project: str, lesson: str, repeats: int) -> Work:
    return question(IGNORED, f"{lesson}:{project}", project=project, lesson=lesson, repeats=repeats)


def contradiction_question(project: str, ids: Sequence[str]) -> Work:
    return question(CONTRADICTION, digest(project, *sorted(ids)), project=project, memory_ids=list(ids))


def same_project_question(sources: Sequence[str], into: str, reason: str) -> Work:
    named = [{"name": name} for name in sources]
    return question(SAME_PROJECT, digest(into, *sources), project=into, sources=named, reason=reason)


def correction_question(project: str, correction_id: str) -> Work:
    return question(CORRECTION, correction_id, Priority.HIGH, project=project, correction=correction_id)
