"""Listing candidates, the person's yes or no, and what that does to similar candidates and to lessons."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from consolidate.core import views
from consolidate.core.commit import settle
from consolidate.core.context import Context
from consolidate.core.journal import as_one_entry, log_action
from consolidate.core.question_issues import review_question
from consolidate.core.workspace import current_project, pick
from consolidate.errors import UsageError
from consolidate.lessons import joining
from consolidate.lessons.editing import (
    find_lesson,
    for_audience,
    in_place,
    log_change,
    wording,
    write_and_explain,
    written_in,
)
from consolidate.lessons.files.block_edits import BlockEdits
from consolidate.lessons.overlaps import overlap_of
from consolidate.lessons.recurring import recurrence
from consolidate.lessons.secret_warnings import secret_warning
from consolidate.lessons.writing import WriteResult, answering_site, files_for, refresh, stage
from consolidate.mining.standing import after_verdicts
from consolidate.mining.twins import twins_of
from consolidate.records.candidates import Candidate, CandidateStatus
from consolidate.records.files import FileChange
from consolidate.records.journal import Entry
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.store import candidates, lessons
from consolidate.text.terminal import shorten


def list_candidates(context: Context, *, everywhere: bool = False) -> list[Candidate]:
    """Return this project's open candidates, or those of every project and status. Best first."""
    if everywhere:
        return candidates.find(context.store)
    return candidates.find(context.store, current_project(context), status=CandidateStatus.OPEN)


def rejected_candidates(context: Context) -> list[Candidate]:
    return candidates.find(context.store, current_project(context), status=CandidateStatus.REJECTED)


def find_candidate(context: Context, wanted: str, project: str | None = None) -> Candidate:
    return pick(context, candidates.find(context.store, project, id_prefix=wanted), "candidate", wanted)


def accept(
    context: Context,
    wanted: str,
    *,
    project: str | None = None,
    text: str | None = None,
    personal: bool = False,
    user: bool = False,
    to: Sequence[str] = (),
    paths: Sequence[str] = (),
    commit: bool = False,
    keep_both: bool = False,
) -> WriteResult:
    """Make a candidate a lesson and write it. Accepting again can reword it, or take it from the team.

    With `user` it is for all the person's projects, and the same question in the others is settled too.
    With `keep_both` it neither replaces a lesson that it contradicts nor becomes an exception to it.
    """
    text = None if text is None else wording(text)
    context = context if context.answer else as_one_entry(context)
    candidate, overlap = find_candidate(context, wanted, project), None
    if old := _lesson_of(context, candidate):
        refresh(context, lessons.original(context.store, old).project)
    else:
        moved = bool(user or to or paths or (personal and text))
        overlap = overlap_of(context, candidate, lesson_from(context, candidate, text), moved=moved)
    with context.store.transaction():
        candidate = find_candidate(context, wanted, project)
        if keep_both:
            candidate = without_contradiction(candidate)
        old = _lesson_of(context, candidate)
        if old and old.status is LessonStatus.RETIRED:
            raise UsageError(f"That lesson is retired. `consolidate restore {old.id}` brings it back.")
        lesson = old or lesson_from(context, candidate, text)
        private = personal or bool(old and old.audience == "personal")
        lesson = lesson.replace(text=text or lesson.text)
        lesson = for_audience(context, lesson, personal=private, user=user, to=to, paths=paths)
        if old:
            log_change(context, old, lesson)
        else:
            replaced = _retire_replaced(context, candidate)
            log_action(
                context, candidate.project, "accept", candidate.id, status=candidate.status, **replaced
            )
            lesson = in_place(context, lesson, overlap)
        if candidate.status is not CandidateStatus.ACCEPTED:
            set_verdict(context, candidate, CandidateStatus.ACCEPTED)
        stage(context, lesson, to=to)
        if user:
            _settle_elsewhere(context, candidate, lesson)
        notes = [] if old else _join_twins(context, candidate, lesson)
    shares = not (private or user)
    written = write_and_explain(context, lesson, asked_to_share=shares, commit=commit, overlap=overlap)
    written.report.notes += notes
    return written


def same_as(context: Context, wanted: str, lesson_id: str, *, project: str | None = None) -> Lesson:
    """Say that a candidate repeats a lesson. The lesson gains its evidence, and nothing is written."""
    with context.store.transaction():
        candidate = find_candidate(context, wanted, project)
        if candidate.status is CandidateStatus.ACCEPTED:
            raise UsageError(
                f"{candidate.id} is already a lesson. `consolidate retire {candidate.id}` removes it."
            )
        lesson = _lesson_beside(context, candidate, lesson_id)
        joining.join(context, candidate, lesson)
        _follow_verdict(context, candidate.project)
    return lesson


def has_lessons(context: Context, project: str) -> bool:
    return bool(lessons.active(context.store, project))


def without_contradiction(candidate: Candidate) -> Candidate:
    return candidate.replace(standing=candidate.standing.replace(contradicts=None))


def preview_accept(
    context: Context,
    wanted: str,
    *,
    text: str | None = None,
    personal: bool = False,
    user: bool = False,
    paths: Sequence[str] = (),
) -> list[FileChange]:
    """Return what a yes would change in the instruction files, and change nothing."""
    candidate = find_candidate(context, wanted)
    lesson = lesson_from(context, candidate, None if text is None else wording(text))
    lesson = for_audience(context, lesson, personal=personal, user=user, paths=paths)
    blocks = BlockEdits()
    overlap = overlap_of(context, candidate, lesson, moved=bool(user or paths or (personal and text)))
    if not (overlap and overlap.covers):
        site = answering_site(context, lesson)
        blocks.place(lesson.id, lesson.line, files_for(context, lesson), {}, site)
    elif overlap.reworded:
        blocks.reword(overlap.statement, lesson.text)
    if old := _replaced_by(context, candidate):
        blocks.place(old.id, old.text, (), {Path(path): old.text for _, path, _ in written_in(context, old)})
    return blocks.changes()


def preview_warning(
    context: Context, wanted: str, *, text: str | None = None, personal: bool = False
) -> str | None:
    """Return the warning that the person should see before a yes, if there is one."""
    lesson = lesson_from(context, find_candidate(context, wanted), None if text is None else wording(text))
    return None if personal else secret_warning(lesson)


def lesson_from(context: Context, candidate: Candidate, text: str | None = None) -> Lesson:
    """Return the lesson that a plain yes would make."""
    text = text or wording(candidate.rule)
    lesson = Lesson(id=candidate.id, project=candidate.project, text=text, created_at=context.now())
    return for_audience(context, lesson, personal=False, user=False)


def withdraw_copies(context: Context, lesson: Lesson) -> None:
    """Take a user-level lesson back from the other projects, and ask again there what it had settled."""
    for copy in lessons.copies(context.store, lesson):
        if copy.project != lesson.project:
            undone = copy.replace(status=LessonStatus.UNDONE, user_line=None)
            context.store.apply(lessons.SaveLesson(undone, context.now()))
            if twin := candidates.get(context.store, copy.project, copy.id):
                set_verdict(context, twin, CandidateStatus.OPEN)


def reject(context: Context, wanted: str, *, project: str | None = None) -> Candidate:
    """Say that a candidate is no rule. It is not asked again, however it grows."""
    return _change_verdict(context, wanted, project, "reject", CandidateStatus.REJECTED)


def reopen(context: Context, wanted: str) -> Candidate:
    return _change_verdict(context, wanted, None, "reopen", CandidateStatus.OPEN)


def set_verdict(context: Context, candidate: Candidate, status: CandidateStatus) -> None:
    with context.store.transaction():
        candidates.set_status(context.store, candidate, status)
        _follow_verdict(context, candidate.project)


def _follow_verdict(context: Context, project: str) -> None:
    """Keep the order of the questions, the person's issue and the mirror file in step with a verdict."""
    # Reordered now, so that the very next question already follows from this answer.
    candidates.set_standings(context.store, project, after_verdicts(candidates.find(context.store, project)))
    question = review_question(project)
    if candidates.count_open(context.store, project):
        context.queue.create(question, renew=False)
    else:
        settle(context, [question.item])
    views.render(context.store, views.overview)


def _join_twins(context: Context, candidate: Candidate, lesson: Lesson) -> list[str]:
    """Count as the lesson the open candidates that say the same, and return a note about each."""
    others = candidates.find(context.store, candidate.project, status=CandidateStatus.OPEN)
    # One that is in a conflict is for the person to settle, however the lesson is worded.
    free = [
        each for each in others if not (each.standing.contradicts or each.id in candidate.standing.opposites)
    ]
    twins = twins_of(candidate, lesson.text, free)
    for twin in twins:
        joining.join(context, twin, lesson)
    if twins:
        _follow_verdict(context, candidate.project)
    return [f'"{shorten(twin.headline, 100)}" says the same, and is counted with it.' for twin in twins]


def revert_join(context: Context, entry: Entry) -> None:
    joining.part(context, entry)
    _follow_verdict(context, entry.project)


def _lesson_beside(context: Context, candidate: Candidate, wanted: str) -> Lesson:
    """Find an active lesson of the candidate's project. A user-level one may be named by any of its copies."""
    here = lessons.find(context.store, candidate.project, id_prefix=wanted)
    named = find_lesson(context, wanted, candidate.project if here else None)
    copies = (named, *lessons.copies(context.store, named))
    if (lesson := next((each for each in copies if each.project == candidate.project), None)) is None:
        raise UsageError(
            f"Lesson {named.id} belongs to {named.project}, and the candidate to {candidate.project}. "
            f"`consolidate accept {candidate.id}` makes it a lesson there."
        )
    if lesson.status is not LessonStatus.ACTIVE:
        raise UsageError(
            f"Lesson {lesson.id} is {lesson.status}. `consolidate restore {lesson.id}` brings it back."
        )
    return lesson


def _replaced_by(context: Context, candidate: Candidate) -> Lesson | None:
    old = candidate.standing.contradicts
    if old is None or not old.replaces:
        return None
    lesson = lessons.get(context.store, candidate.project, old.lesson)
    # The person was asked about that wording. A lesson reworded since may no longer be the opposite.
    return lesson if lesson and (lesson.status, lesson.text) == (LessonStatus.ACTIVE, old.text) else None


def _retire_replaced(context: Context, candidate: Candidate) -> dict[str, Any]:
    """Retire the lesson that a candidate replaces, and return what `undo` needs to bring it back."""
    if (lesson := _replaced_by(context, candidate)) is None:
        return {}
    replaced = {"id": lesson.id, "places": written_in(context, lesson)}
    stage(context, lesson.replace(status=LessonStatus.RETIRED))
    return {"replaced": replaced}


def restore_replaced(context: Context, entry: Entry) -> None:
    replaced = entry.detail.get("replaced")
    if replaced and (lesson := lessons.get(context.store, entry.project, replaced["id"])):
        stage(context, lesson.replace(status=LessonStatus.ACTIVE), back_to=replaced["places"])


def _change_verdict(
    context: Context, wanted: str, project: str | None, action: str, status: CandidateStatus
) -> Candidate:
    with context.store.transaction():
        candidate = find_candidate(context, wanted, project)
        if candidate.status is CandidateStatus.ACCEPTED:
            raise UsageError(
                f"{candidate.id} is already a lesson. `consolidate retire {candidate.id}` removes it."
            )
        if candidate.status is not status:
            log_action(context, candidate.project, action, candidate.id, status=candidate.status)
            set_verdict(context, candidate, status)
    return candidate.replace(status=status)


def _settle_elsewhere(context: Context, candidate: Candidate, lesson: Lesson) -> None:
    have_it = {copy.project for copy in lessons.copies(context.store, lesson)}
    for twin in recurrence(context, candidate.project, candidate.headline).candidates:
        if twin.project not in have_it:
            copy = lesson.replace(id=twin.id, project=twin.project)
            context.store.apply(lessons.SaveLesson(copy, context.now()))
            set_verdict(context, twin, CandidateStatus.ACCEPTED)


def _lesson_of(context: Context, candidate: Candidate) -> Lesson | None:
    lesson = lessons.get(context.store, candidate.project, candidate.id)
    return lesson if lesson and lesson.status is not LessonStatus.UNDONE else None
