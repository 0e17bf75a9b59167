"""The audit of the instruction files."""

from fastapi import APIRouter

from consolidate.core.results import Reply
from consolidate.service import findings
from consolidate.web.routes.workspace import RequestWorkspace

router = APIRouter(prefix="/audit", tags=["audit"])


@router.get("")
def show_audit(workspace: RequestWorkspace) -> Reply:
    """The loaded `files` and the `findings`, the first 100 also as `questions` with their diffs.

    Each is answered at `/questions`, which lists only the first few.
    """
    with workspace.open() as context:
        return findings.audit_reply(context)
