"""Routes for every kind of question."""

from typing import Annotated

from fastapi import APIRouter, Query

from consolidate.core.questions import Answer
from consolidate.core.results import Reply
from consolidate.service import questions
from consolidate.web import schemas
from consolidate.web.workspace import RequestWorkspace

router = APIRouter(prefix="/questions", tags=["questions"])


@router.get("", response_model=list[schemas.Question])
def list_questions(
    workspace: RequestWorkspace, every: Annotated[bool, Query(alias="all")] = False
) -> list[Reply]:
    """What `review` would ask in the project, in its order. With `all`, in every project."""
    with workspace.open() as context:
        return list(map(questions.question_reply, questions.waiting(context, everywhere=every)))


@router.post("/{key}/answer")
def answer_question(workspace: RequestWorkspace, key: str, answer: schemas.Choice) -> Reply:
    """Act on one of the question's choices. `outcome` says what came of it, and one undo takes it back."""
    with workspace.open() as context:
        return questions.answer_reply(context, key, Answer(answer.choice, answer.text))
