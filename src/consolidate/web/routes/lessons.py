"""Lessons, and whether they work."""

from fastapi import APIRouter

from consolidate.core.results import Reply
from consolidate.lessons import editing, quotes, replies
from consolidate.rewrite import rules
from consolidate.service import stories
from consolidate.web import schemas
from consolidate.web.routes.workspace import Everywhere, RequestWorkspace

router = APIRouter(tags=["lessons"])


@router.get("/lessons", response_model=list[schemas.Lesson])
def list_lessons(workspace: RequestWorkspace, every: Everywhere = False) -> list[Reply]:
    with workspace.open() as context:
        return replies.lesson_replies(context, editing.list_lessons(context, everywhere=every))


@router.post("/lessons", response_model=schemas.Lesson)
def teach(workspace: RequestWorkspace, lesson: schemas.NewLesson) -> Reply:
    with workspace.open() as context:
        return replies.written_reply(context, editing.teach(context, lesson.text, personal=lesson.personal))


@router.post("/lessons/{key}/reword", response_model=schemas.Lesson)
def reword(workspace: RequestWorkspace, key: str, wording: schemas.Wording) -> Reply:
    with workspace.open() as context:
        return replies.written_reply(context, editing.reword(context, key, wording.text))


@router.post("/lessons/{key}/retire", response_model=schemas.Lesson)
def retire(workspace: RequestWorkspace, key: str) -> Reply:
    with workspace.open() as context:
        return replies.written_reply(context, editing.retire(context, key))


@router.post("/lessons/{key}/restore", response_model=schemas.Lesson)
def restore(workspace: RequestWorkspace, key: str) -> Reply:
    """Bring back a retired lesson, or write a lost line again."""
    with workspace.open() as context:
        return replies.written_reply(context, editing.restore(context, key))


@router.post("/lessons/{key}/remind", response_model=schemas.Lesson)
def remind(workspace: RequestWorkspace, key: str, switch: schemas.Switch | None = None) -> Reply:
    """Attach the lesson to the prompts that it concerns, or detach it."""
    with workspace.open() as context:
        lesson, _ = rules.remind(context, key, on=switch is None or switch.on)
        return replies.lesson_reply(context, lesson)


@router.post("/lessons/{key}/strike")
def strike(workspace: RequestWorkspace, key: str, named: schemas.Strike) -> Reply:
    """Stop counting a quote as a repeat."""
    with workspace.open() as context:
        return quotes.quote_reply(quotes.strike(context, key, named.quote))


@router.get("/report")
def report(workspace: RequestWorkspace) -> Reply:
    """Each active lesson's effect and timeline, the ignored ones first, and the `conduct` that checks show."""
    with workspace.open() as context:
        return stories.report_reply(context)


@router.get("/stories")
def list_stories(workspace: RequestWorkspace) -> Reply:
    """The report, with each lesson's `placement`, `quotes`, `reminder` and `checks`, and the `retired` ones."""
    with workspace.open() as context:
        return stories.stories_reply(context)
