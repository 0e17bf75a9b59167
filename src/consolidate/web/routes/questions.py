"""Every kind of question for the person, and taking an answer back."""

from fastapi import APIRouter

from consolidate.core.questions import Answer
from consolidate.core.results import Reply
from consolidate.lessons import replies
from consolidate.service import questions
from consolidate.service.undo import undo as undo_last
from consolidate.web import schemas
from consolidate.web.routes.workspace import Everywhere, RequestWorkspace

router = APIRouter(tags=["questions"])


@router.get("/questions", response_model=list[schemas.Question])
def list_questions(
    workspace: RequestWorkspace, every: Everywhere = False, guesses: bool = False
) -> list[Reply]:
    """What `review` would ask in the project, in its order. `all` covers every project, `guesses` the unlikely."""
    with workspace.open() as context:
        found = questions.waiting(context, everywhere=every, guesses=guesses)
        return list(map(questions.question_reply, found))


@router.get("/questions/{key}", response_model=schemas.Question)
def show_question(workspace: RequestWorkspace, key: str) -> Reply:
    with workspace.open() as context:
        return questions.question_reply(questions.find(context, key))


@router.post("/questions/{key}/answer")
def answer_question(workspace: RequestWorkspace, key: str, answer: schemas.Choice) -> Reply:
    """Act on one of the question's choices. `outcome` says what came of it, and one undo takes it back."""
    with workspace.open() as context:
        return questions.answer_reply(context, key, Answer(answer.choice, answer.text, answer.commit))


@router.post("/undo")
def undo(workspace: RequestWorkspace) -> Reply:
    """Take back the project's last change."""
    with workspace.open() as context:
        undone = undo_last(context)
    for written in undone.written:
        replies.require_written(written)
    return undone.reply()
