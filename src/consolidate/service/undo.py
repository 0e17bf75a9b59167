"""Taking back the last change."""

from collections.abc import Callable
from dataclasses import dataclass

from consolidate.core import views
from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.errors import NotFoundError
from consolidate.lessons.consequences import restore_replaced
from consolidate.lessons.verdicts import set_verdict, withdraw_copies
from consolidate.lessons.writing import Written, stage, write
from consolidate.memory import undo as memory_undo
from consolidate.mining import passage_questions
from consolidate.projects import merge
from consolidate.records.candidates import CandidateStatus
from consolidate.records.journal import Entry
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.rewrite import rules
from consolidate.store import candidates, journal, lessons


@dataclass(frozen=True)
class Undone:
    entry: Entry
    written: Written | None


def undo(context: Context) -> Undone:
    """Take back the latest change that still stands. Calling it again goes further back."""
    with context.store.transaction():
        entry = journal.pop(context.store, current_project(context))
        if entry is None:
            raise NotFoundError(
                "There is nothing to undo in this project. `consolidate memories log` lists background upkeep."
            )
        lesson = _REVERSALS[entry.action](context, entry)
    return Undone(entry, write(context, lesson) if lesson else None)


def _revert_verdict(context: Context, entry: Entry) -> None:
    # A candidate that was reopened may have dissolved since.
    for candidate in candidates.find(context.store, entry.project, id_prefix=entry.subject):
        set_verdict(context, candidate, CandidateStatus(entry.detail["status"]))


def _revert_lesson(context: Context, entry: Entry, **before: object) -> Lesson:
    [lesson] = lessons.find(context.store, entry.project, id_prefix=entry.subject)
    earlier = lesson.model_copy(update=before)
    if earlier.status is LessonStatus.UNDONE or earlier.user_line is None:
        withdraw_copies(context, lesson)
    stage(context, earlier, back_to=entry.detail.get("places", ()))
    return lesson


def _revert_teach(context: Context, entry: Entry) -> Lesson:
    return _revert_lesson(context, entry, status=LessonStatus.UNDONE)


def _revert_accept(context: Context, entry: Entry) -> Lesson:
    _revert_verdict(context, entry)
    restore_replaced(context, entry)
    return _revert_teach(context, entry)


def _revert_status(context: Context, entry: Entry) -> Lesson:
    return _revert_lesson(context, entry, status=LessonStatus(entry.detail["status"]))


def _revert_wording(context: Context, entry: Entry) -> Lesson:
    return _revert_lesson(
        context, entry, **{key: entry.detail[key] for key in ("text", "personal", "user_line")}
    )


def _revert_merge(context: Context, entry: Entry) -> None:
    merge.take_back(context, entry)
    views.render(context.store, merge.render_views)


# Each runs inside the transaction, and returns the lesson whose line must then be written, if any.
_REVERSALS: dict[str, Callable[[Context, Entry], Lesson | None]] = {
    "accept": _revert_accept,
    "reject": _revert_verdict,
    "reopen": _revert_verdict,
    "teach": _revert_teach,
    "retire": _revert_status,
    "restore": _revert_status,
    "reword": _revert_wording,
    "move": _revert_wording,
    "own": passage_questions.revert,
    "disown": passage_questions.revert,
    merge.ACTION: _revert_merge,
    "mode": rules.revert,
    "remind": rules.revert,
    "correct": memory_undo.revert_correction,
    **dict.fromkeys(memory_undo.ACTIONS, memory_undo.revert),
}


def undone_reply(entry: Entry) -> Reply:
    return {"undone": entry.action, "id": entry.subject, "project": entry.project}
