"""Routes for candidates and verdicts."""

from typing import Annotated

from fastapi import APIRouter, Query

from consolidate.core.results import Reply
from consolidate.lessons import verdicts
from consolidate.lessons.replies import candidate_in_context, candidate_reply, written_reply
from consolidate.system.files import diff
from consolidate.web import schemas
from consolidate.web.workspace import RequestWorkspace

router = APIRouter(prefix="/candidates", tags=["candidates"])


@router.get("", response_model=list[schemas.Candidate])
def list_candidates(
    workspace: RequestWorkspace, every: Annotated[bool, Query(alias="all")] = False
) -> list[Reply]:
    """The project's open candidates, best first. With `all`, those of every project and status."""
    with workspace.open() as context:
        return [candidate_reply(each) for each in verdicts.list_candidates(context, everywhere=every)]


@router.get("/{key}", response_model=schemas.Candidate)
def show_candidate(workspace: RequestWorkspace, key: str) -> Reply:
    """One candidate. Each quote also has what `agent_said` first, and the rest of its turn `before` and `after`."""
    with workspace.open() as context:
        return candidate_in_context(context, verdicts.find_candidate(context, key))


@router.post("/{key}/preview")
def preview(workspace: RequestWorkspace, key: str, yes: schemas.Yes | None = None) -> dict[str, str]:
    """The `diff` that a yes would make, with a `warning` if the rule may hold a secret. Nothing is changed."""
    yes = yes or schemas.Yes()
    with workspace.open() as context:
        changes = verdicts.preview_accept(context, key, text=yes.text, personal=yes.personal)
        warning = verdicts.preview_warning(context, key, text=yes.text, personal=yes.personal)
    return {"diff": "".join(map(diff, changes))} | ({"warning": warning} if warning else {})


@router.post("/{key}/accept", response_model=schemas.Lesson)
def accept(workspace: RequestWorkspace, key: str, yes: schemas.Yes | None = None) -> Reply:
    """Make it a lesson, and write it."""
    yes = yes or schemas.Yes()
    with workspace.open() as context:
        return written_reply(context, verdicts.accept(context, key, text=yes.text, personal=yes.personal))


@router.post("/{key}/reject", response_model=schemas.Candidate)
def reject(workspace: RequestWorkspace, key: str) -> Reply:
    with workspace.open() as context:
        return candidate_reply(verdicts.reject(context, key))


@router.post("/{key}/reopen", response_model=schemas.Candidate)
def reopen(workspace: RequestWorkspace, key: str) -> Reply:
    with workspace.open() as context:
        return candidate_reply(verdicts.reopen(context, key))
