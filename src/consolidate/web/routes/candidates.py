"""Candidates, and the verdicts on them."""

from fastapi import APIRouter

from consolidate.core.results import Reply
from consolidate.lessons import joining, replies, verdicts
from consolidate.lessons.suggested_scope import suggested_scope
from consolidate.service import model_use
from consolidate.system.files import diff
from consolidate.web import schemas
from consolidate.web.routes.workspace import Everywhere, RequestWorkspace

router = APIRouter(prefix="/candidates", tags=["candidates"])


@router.get("", response_model=list[schemas.Candidate])
def list_candidates(workspace: RequestWorkspace, every: Everywhere = False) -> list[Reply]:
    """The project's open candidates, best first. With `all`, those of every project and status."""
    with workspace.open() as context:
        return [replies.candidate_reply(each) for each in verdicts.list_candidates(context, everywhere=every)]


@router.get("/rejected", response_model=list[schemas.Candidate])
def list_rejected(workspace: RequestWorkspace) -> list[Reply]:
    with workspace.open() as context:
        return list(map(replies.candidate_reply, verdicts.rejected_candidates(context)))


@router.get("/{key}", response_model=schemas.Candidate)
def show_candidate(workspace: RequestWorkspace, key: str) -> Reply:
    """One candidate. Each quote also has what `agent_said` first, and the rest of its turn `before` and `after`."""
    with workspace.open() as context:
        return replies.candidate_in_context(context, verdicts.find_candidate(context, key))


@router.post("/{key}/preview")
def preview(workspace: RequestWorkspace, key: str, yes: schemas.Preview | None = None) -> dict[str, str]:
    """The `diff` that a yes would make, with a `warning` if the rule may hold a secret. Nothing is changed."""
    yes = yes or schemas.Preview()
    with workspace.open() as context:
        scope = suggested_scope(context, verdicts.find_candidate(context, key)) if yes.folder else None
        changes = verdicts.preview_accept(
            context, key, text=yes.text, personal=yes.personal, user=yes.user, paths=[scope] if scope else ()
        )
        warning = verdicts.preview_warning(context, key, text=yes.text, personal=yes.personal or yes.user)
    return {"diff": "".join(map(diff, changes))} | ({"warning": warning} if warning else {})


@router.post("/{key}/accept", response_model=schemas.Lesson)
def accept(workspace: RequestWorkspace, key: str, yes: schemas.Yes | None = None) -> Reply:
    """Make it a lesson, and write it."""
    yes = yes or schemas.Yes()
    with workspace.open() as context:
        return replies.written_reply(
            context, verdicts.accept(context, key, text=yes.text, personal=yes.personal)
        )


@router.post("/{key}/reject", response_model=schemas.Candidate)
def reject(workspace: RequestWorkspace, key: str) -> Reply:
    with workspace.open() as context:
        return replies.candidate_reply(verdicts.reject(context, key))


@router.post("/{key}/reopen", response_model=schemas.Candidate)
def reopen(workspace: RequestWorkspace, key: str) -> Reply:
    with workspace.open() as context:
        return replies.candidate_reply(verdicts.reopen(context, key))


@router.get("/{key}/lessons")
def nearest_lessons(workspace: RequestWorkspace, key: str) -> list[Reply]:
    """The `id` and `text` of each lesson that it may repeat, the nearest in meaning first."""
    with workspace.open() as context:
        nearest = joining.nearest_lessons(context, verdicts.find_candidate(context, key))
    return [{"id": lesson.id, "text": lesson.text} for lesson in nearest]


@router.post("/{key}/same-as", response_model=schemas.Lesson)
def same_as(workspace: RequestWorkspace, key: str, named: schemas.SameAs) -> Reply:
    """Count it as a lesson that exists, which gains its evidence."""
    with workspace.open() as context:
        return replies.lesson_reply(context, verdicts.same_as(context, key, named.lesson))


@router.post("/{key}/wording")
def word(workspace: RequestWorkspace, key: str, given: schemas.Consent | None = None) -> Reply:
    """Have the person's `model` word it as `text`. That is null if sending the `quotes` needs their consent."""
    with workspace.open() as context:
        return model_use.word_candidate(context, key, consent=bool(given and given.consent))
