"""Taking back the last change."""

from collections.abc import Callable
from dataclasses import dataclass

from consolidate.audit import dismissals
from consolidate.checks import editing as check_editing
from consolidate.core import views
from consolidate.core.context import Context
from consolidate.core.questions import ask_again
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.errors import NotFoundError
from consolidate.lessons import file_edits
from consolidate.lessons.quotes import revert_strike
from consolidate.lessons.verdicts import restore_replaced, revert_join, set_verdict, withdraw_copies
from consolidate.lessons.writing import WriteResult, stage, write
from consolidate.memory import undo as memory_undo
from consolidate.mining import passage_questions
from consolidate.projects import merge
from consolidate.records.candidates import CandidateStatus
from consolidate.records.journal import Entry
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.rewrite import rules
from consolidate.store import candidates, journal, lessons, memories
from consolidate.text.terminal import shorten


@dataclass(frozen=True)
class UndoResult:
    entry: Entry
    """The first change of the answer."""
    text: str
    """What was taken back, in words."""
    written: list[WriteResult]

    def reply(self) -> Reply:
        return {
            "undone": self.entry.action,
            "id": self.entry.subject,
            "project": self.entry.project,
            "text": self.text,
        }


def undo(context: Context) -> UndoResult:
    """Take back the latest answer that still stands. Calling it again goes further back."""
    with context.store.transaction():
        if not (entries := journal.pop(context.store, current_project(context))):
            raise NotFoundError(
                "There is nothing to undo in this project. `consolidate memories log` lists background upkeep."
            )
        told = [entry for entry in entries if entry.action != "leave"] or entries
        words = ", and ".join(dict.fromkeys(_describe(context, entry) for entry in told))
        changed = [_ACTIONS[entry.action][0](context, entry) for entry in reversed(entries)]
    return UndoResult(told[0], words, [write(context, lesson) for lesson in changed if lesson])


def _describe(context: Context, entry: Entry) -> str:
    store, project, key = context.store, entry.project, entry.subject
    if (lesson := lessons.get(store, project, key)) and lesson.status is not LessonStatus.UNDONE:
        text = lesson.text
    elif candidate := candidates.get(store, project, key):
        text = candidate.headline
    else:
        text = memory.content if (memory := memories.get(store, project, key)) else key
    return _ACTIONS[entry.action][1].format(subject=key, text=f'"{shorten(text, 100)}"')


def _revert_verdict(context: Context, entry: Entry) -> None:
    # A candidate that was reopened may have dissolved since.
    if candidate := candidates.get(context.store, entry.project, entry.subject):
        set_verdict(context, candidate, CandidateStatus(entry.detail["status"]))


def _revert_lesson(context: Context, entry: Entry, **before: object) -> Lesson:
    [lesson] = lessons.find(context.store, entry.project, id_prefix=entry.subject)
    earlier = lesson.replace(**before)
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
    before = {key: entry.detail[key] for key in ("text", "personal", "user_line")}
    return _revert_lesson(context, entry, **before, paths=tuple(entry.detail.get("paths", ())))


def _revert_merge(context: Context, entry: Entry) -> None:
    merge.take_back(context, entry)
    views.render(context.store, merge.render_views)


# Each action's reversal, and its name in words. A reversal runs inside the transaction, and returns the lesson whose
# line must then be written, if any.
_ACTIONS: dict[str, tuple[Callable[[Context, Entry], Lesson | None], str]] = {
    "accept": (_revert_accept, "your yes to {text}"),
    "reject": (_revert_verdict, "your no to {text}"),
    "join": (revert_join, "counting a candidate as {text}"),
    "strike": (revert_strike, "striking a quote of {text}"),
    "reopen": (_revert_verdict, "reopening {text}"),
    "teach": (_revert_teach, "teaching {text}"),
    "adopt": (_revert_teach, "adopting {text}"),
    file_edits.ACTION: (file_edits.revert, "the edit of {subject}"),
    dismissals.ACTION: (dismissals.revert, "dismissing finding {subject}"),
    "retire": (_revert_status, "retiring {text}"),
    "restore": (_revert_status, "restoring {text}"),
    "reword": (_revert_wording, "the new wording {text}"),
    "move": (_revert_wording, "changing whom {text} is for"),
    "leave": (ask_again, "your answer to question {subject}"),
    "own": (passage_questions.revert, "owning a recurring passage"),
    "disown": (passage_questions.revert, "leaving out a recurring passage"),
    merge.ACTION: (_revert_merge, "joining {subject} to this project"),
    "mode": (rules.revert, "setting the rewrite mode to {subject}"),
    "check": (check_editing.revert, "the change to the checks of {text}"),
    "remind": (rules.revert, "the change to the reminder of {text}"),
    "correct": (memory_undo.revert_correction, "approving a correction"),
    "upkeep": (memory_undo.revert, "the upkeep of notes {subject}"),
    "remember": (memory_undo.revert, "remembering {text}"),
    "import": (memory_undo.revert, "the import of notes"),
    "archive": (memory_undo.revert, "archiving {text}"),
    "resolve": (memory_undo.revert, "your choice against the note {text}"),
    "merge": (memory_undo.revert, "merging notes into {text}"),
}
