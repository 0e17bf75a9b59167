"""Routes for lessons and their effect."""

from typing import Annotated

from fastapi import APIRouter, Query

from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.lessons import editing
from consolidate.lessons.effect import effect_report
from consolidate.lessons.replies import (
    effect_reply,
    lesson_replies,
    lesson_reply,
    require_written,
    written_reply,
)
from consolidate.rewrite import rules
from consolidate.service.undo import undo as undo_last
from consolidate.web import schemas
from consolidate.web.workspace import RequestWorkspace

router = APIRouter(tags=["lessons"])


@router.get("/lessons", response_model=list[schemas.Lesson])
def list_lessons(
    workspace: RequestWorkspace, every: Annotated[bool, Query(alias="all")] = False
) -> list[Reply]:
    with workspace.open() as context:
        return lesson_replies(context, editing.list_lessons(context, everywhere=every))


@router.post("/lessons", response_model=schemas.Lesson)
def teach(workspace: RequestWorkspace, lesson: schemas.NewLesson) -> Reply:
    with workspace.open() as context:
        return written_reply(context, editing.teach(context, lesson.text, personal=lesson.personal))


@router.post("/lessons/{key}/reword", response_model=schemas.Lesson)
def reword(workspace: RequestWorkspace, key: str, wording: schemas.Wording) -> Reply:
    with workspace.open() as context:
        return written_reply(context, editing.reword(context, key, wording.text))


@router.post("/lessons/{key}/retire", response_model=schemas.Lesson)
def retire(workspace: RequestWorkspace, key: str) -> Reply:
    with workspace.open() as context:
        return written_reply(context, editing.retire(context, key))


@router.post("/lessons/{key}/remind", response_model=schemas.Lesson)
def remind(workspace: RequestWorkspace, key: str) -> Reply:
    """Attach the lesson to the prompts that it concerns."""
    with workspace.open() as context:
        return lesson_reply(context, rules.remind(context, key)[0])


@router.get("/report")
def report(workspace: RequestWorkspace) -> Reply:
    """Each active lesson's effect and timeline, the ignored ones first."""
    with workspace.open() as context:
        return effect_reply(context, effect_report(context, current_project(context)))


@router.post("/undo")
def undo(workspace: RequestWorkspace) -> Reply:
    """Take back the project's last change."""
    with workspace.open() as context:
        undone = undo_last(context)
    for written in undone.written:
        require_written(written)
    return undone.reply()
