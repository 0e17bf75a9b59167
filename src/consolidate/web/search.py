"""Routes for searching the memory."""

from fastapi import APIRouter

from consolidate.service import search as service
from consolidate.service.replies import Reply
from consolidate.web import schemas
from consolidate.web.site import Site

router = APIRouter(tags=["memory"])


@router.post("/search", response_model=schemas.Answer)
def search(site: Site, request: schemas.Search) -> Reply:
    with site.open() as context:
        return service.answer_reply(service.search(context, request.query, limit=request.limit))


@router.post("/feedback")
def feedback(site: Site, given: schemas.Feedback) -> Reply:
    """Rate an answer, which changes later ranking. A correction waits for the person's approval."""
    with site.open() as context:
        recorded = service.feedback(
            context,
            given.answer_id,
            given.rating,
            chunks=given.chunk_ids,
            comment=given.comment,
            correction=given.correction,
        )
    return service.feedback_reply(recorded)
