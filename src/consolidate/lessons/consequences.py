"""What a verdict does beyond its own candidate: to similar ones, and to a lesson that it replaces."""

from pathlib import Path
from typing import Any

from consolidate.core.context import Context
from consolidate.lessons.editing import wording, written_in
from consolidate.lessons.writing import stage
from consolidate.lessons.written_rules import sentences_in
from consolidate.mining.standing import after_verdicts
from consolidate.records.candidates import Candidate
from consolidate.records.journal import Entry
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.store import candidates, lessons


def weigh_rejections(context: Context, project: str) -> None:
    """Reorder the open candidates now, so that the very next question already follows from the answer."""
    candidates.set_standings(context.store, project, after_verdicts(candidates.find(context.store, project)))


def already_in(context: Context, candidate: Candidate, lesson: Lesson) -> str | None:
    """Return the instruction file that holds the lesson in these words already, if it still does."""
    written = candidate.standing.written
    if written is None or lesson.text != wording(written.text):
        return None
    placed = lessons.placements(context.store, lesson.project, lesson.id)
    return written.path if not placed and written in sentences_in(Path(written.path)) else None


def replaced_by(context: Context, candidate: Candidate) -> Lesson | None:
    old = candidate.standing.contradicts
    if old is None or not old.replaces:
        return None
    found = lessons.find(context.store, candidate.project, id_prefix=old.lesson)
    # The person was asked about that wording. A lesson reworded since may no longer be the opposite.
    return next((each for each in found if (each.status, each.text) == (LessonStatus.ACTIVE, old.text)), None)


def retire_replaced(context: Context, candidate: Candidate) -> dict[str, Any]:
    """Retire the lesson that a candidate replaces, and return what `undo` needs to bring it back."""
    if (lesson := replaced_by(context, candidate)) is None:
        return {}
    replaced = {"id": lesson.id, "places": written_in(context, lesson)}
    stage(context, lesson.model_copy(update={"status": LessonStatus.RETIRED}))
    return {"replaced": replaced}


def restore_replaced(context: Context, entry: Entry) -> None:
    if replaced := entry.detail.get("replaced"):
        for lesson in lessons.find(context.store, entry.project, id_prefix=replaced["id"]):
            stage(
                context, lesson.model_copy(update={"status": LessonStatus.ACTIVE}), back_to=replaced["places"]
            )
