"""A lesson's checks."""

from fastapi import APIRouter

from consolidate.core.results import Reply
from consolidate.service import enforcing
from consolidate.web import schemas
from consolidate.web.routes.workspace import RequestWorkspace

router = APIRouter(prefix="/lessons/{key}", tags=["checks"])


@router.get("/checks")
def show_checks(workspace: RequestWorkspace, key: str) -> Reply:
    """The lesson's `checks` with their replay. If it has none, some are `proposed`, with no model."""
    with workspace.open() as context:
        return enforcing.offer_reply(context, key)


@router.post("/enforce")
def enforce(workspace: RequestWorkspace, key: str, choice: schemas.Enforcement) -> Reply:
    """Set the mode of those checks, or remove them."""
    with workspace.open() as context:
        return enforcing.enforce(context, key, choice.mode, choice.checks)
