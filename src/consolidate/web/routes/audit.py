"""The audit of the instruction files."""

from fastapi import APIRouter

from consolidate.core.questions import Answer
from consolidate.core.results import Reply
from consolidate.service import findings, questions
from consolidate.web import schemas
from consolidate.web.routes.workspace import RequestWorkspace

router = APIRouter(prefix="/audit", tags=["audit"])


@router.get("")
def show_audit(workspace: RequestWorkspace) -> Reply:
    """The loaded `files` and the `findings`, the first 100 also as `questions` with their diffs."""
    with workspace.open() as context:
        return findings.audit_reply(context)


@router.post("/{key}/answer")
def answer_finding(workspace: RequestWorkspace, key: str, answer: schemas.Choice) -> Reply:
    """Mend or dismiss any finding. `/questions` holds only the first few."""
    with workspace.open() as context:
        return questions.outcome_reply(findings.find_question(context, key), Answer(answer.choice))
