"""Searching, and rating what was found."""

from fastapi import APIRouter

from consolidate.core.results import Reply
from consolidate.memory.search import queries
from consolidate.memory.search.feedback import rate
from consolidate.memory.search.history import found_reply, history
from consolidate.web import schemas
from consolidate.web.routes.workspace import Everywhere, RequestWorkspace

router = APIRouter(tags=["memory"])


@router.post("/search", response_model=schemas.Answer)
def search(workspace: RequestWorkspace, request: schemas.Search) -> Reply:
    with workspace.open() as context:
        return queries.answer_reply(queries.search(context, request.query, limit=request.limit))


@router.post("/history")
def search_history(
    workspace: RequestWorkspace, request: schemas.Search, every: Everywhere = False
) -> list[Reply]:
    """What the person typed, best first, with the agent's words around it. With `all`, in every project."""
    with workspace.open() as context:
        return list(map(found_reply, history(context, request.query, limit=request.limit, everywhere=every)))


@router.post("/feedback")
def feedback(workspace: RequestWorkspace, given: schemas.Feedback) -> Reply:
    """Rate an answer, which changes later ranking. A correction waits for the person's approval."""
    with workspace.open() as context:
        recorded = rate(
            context,
            given.answer_id,
            given.rating,
            chunks=given.chunk_ids,
            comment=given.comment,
            correction=given.correction,
        )
    return vars(recorded)
