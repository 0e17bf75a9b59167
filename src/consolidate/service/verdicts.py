"""Listing candidates, and the person's yes or no."""

from consolidate.agents.commit import settle, write_views
from consolidate.agents.context import Context
from consolidate.agents.questions import review_question
from consolidate.errors import UsageError
from consolidate.records.candidates import Candidate, CandidateStatus
from consolidate.records.journal import Entry
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.service.lessons import Written, stage, wording, write
from consolidate.service.workspace import current_project, pick
from consolidate.store import candidates, journal, lessons


def list_candidates(context: Context, *, everywhere: bool = False) -> list[Candidate]:
    """Return this project's open candidates, or those of every project and status. Best first."""
    if everywhere:
        return candidates.find(context.store)
    return candidates.find(context.store, current_project(context), status=CandidateStatus.OPEN)


def find_candidate(context: Context, wanted: str, project: str | None = None) -> Candidate:
    return pick(context, candidates.find(context.store, project, id_prefix=wanted), "candidate", wanted)


def accept(
    context: Context,
    wanted: str,
    *,
    project: str | None = None,
    text: str | None = None,
    personal: bool = False,
    commit: bool = False,
) -> Written:
    """Make a candidate a lesson and write it. Accepting again only rewords it, if `text` is given."""
    text = None if text is None else wording(text)
    with context.store.transaction():
        candidate = find_candidate(context, wanted, project)
        lesson = _lesson_of(context, candidate)
        if lesson is None:
            lesson = Lesson(
                id=candidate.id,
                project=candidate.project,
                text=text or wording(candidate.headline),
                personal=personal,
                created_at=context.now(),
            )
            _log(context, "accept", candidate, status=candidate.status)
            set_verdict(context, candidate, CandidateStatus.ACCEPTED)
        elif lesson.status is LessonStatus.RETIRED:
            raise UsageError(f"That lesson is retired. `consolidate restore {lesson.id}` brings it back.")
        elif text not in (None, lesson.text):
            _log(context, "reword", candidate, text=lesson.text)
            lesson = lesson.model_copy(update={"text": text})
        stage(context, lesson)
    return write(context, lesson, commit=commit)


def reject(context: Context, wanted: str, *, project: str | None = None) -> Candidate:
    """Say that a candidate is no rule. It is not asked again, however it grows."""
    return _change_verdict(context, wanted, project, "reject", CandidateStatus.REJECTED)


def reopen(context: Context, wanted: str, *, project: str | None = None) -> Candidate:
    return _change_verdict(context, wanted, project, "reopen", CandidateStatus.OPEN)


def set_verdict(context: Context, candidate: Candidate, status: CandidateStatus) -> None:
    """Record a verdict, and keep the mirror file and the person's issue in step with it."""
    with context.store.transaction():
        candidates.set_status(context.store, candidate, status)
        question = review_question(candidate.project)
        if candidates.count_open(context.store, candidate.project):
            context.queue.create(question, renew=False)
        else:
            settle(context, [question.item])
        write_views(context.store, [candidates.render_mirror])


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
            _log(context, action, candidate, status=candidate.status)
            set_verdict(context, candidate, status)
    return candidate.model_copy(update={"status": status})


def _lesson_of(context: Context, candidate: Candidate) -> Lesson | None:
    found = lessons.find(context.store, candidate.project, id_prefix=candidate.id)
    return next((lesson for lesson in found if lesson.status is not LessonStatus.UNDONE), None)


def _log(context: Context, action: str, candidate: Candidate, **detail: object) -> None:
    entry = Entry(
        project=candidate.project, action=action, subject=candidate.id, detail=detail, at=context.now()
    )
    context.store.apply(journal.Log(entry))
