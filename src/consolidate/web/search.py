"""Routes for searching the memory."""

from fastapi import APIRouter

from consolidate.core.results import Reply
from consolidate.memory.search import queries as service
from consolidate.memory.search.feedback import feedback_reply, rate
from consolidate.web import schemas
from consolidate.web.workspace import RequestWorkspace

router = APIRouter(tags=["memory"])


@router.post("/search", response_model=schemas.Answer)
def search(workspace: RequestWorkspace, request: schemas.Search) -> Reply:
    with workspace.open() as context:
        return service.answer_reply(service.search(context, request.query, limit=request.limit))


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
    return feedback_reply(recorded)
