"""The routes of the HTTP API, and opening the store for a request."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

from consolidate.core import issues
from consolidate.core.context import Context
from consolidate.core.questions import Answer
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project, turn_to
from consolidate.lessons import editing, replies, verdicts
from consolidate.lessons.effect import effect_report
from consolidate.memory.search import queries
from consolidate.memory.search.feedback import rate
from consolidate.projects.listing import busiest_first
from consolidate.records.issues import Issue
from consolidate.records.rewrites import Rewrite
from consolidate.rewrite import prompts, rules
from consolidate.service import questions
from consolidate.service.undo import undo as undo_last
from consolidate.system.files import diff
from consolidate.web import schemas

Opener = Callable[[], AbstractContextManager[Context]]
LISTED_REWRITES = 50


@dataclass(frozen=True)
class _RequestWorkspace:
    opener: Opener
    project: str | None

    @contextmanager
    def open(self) -> Iterator[Context]:
        """Handlers call this themselves, because a connection must stay on the thread that opened it."""
        with self.opener() as context:
            # The server's own project keeps the worktree that it was started in.
            is_own = self.project in (None, current_project(context))
            yield context if is_own else turn_to(context, str(self.project))


def _workspace(
    request: Request,
    project: Annotated[
        str | None, Query(description="A project's name or folder. The default is the server's own.")
    ] = None,
) -> _RequestWorkspace:
    return _RequestWorkspace(request.app.state.opener, project)


RequestWorkspace = Annotated[_RequestWorkspace, Depends(_workspace)]
Everywhere = Annotated[bool, Query(alias="all")]

candidate_routes = APIRouter(prefix="/candidates", tags=["candidates"])
question_routes = APIRouter(prefix="/questions", tags=["questions"])
lesson_routes = APIRouter(tags=["lessons"])
queue_routes = APIRouter(tags=["queue"])
memory_routes = APIRouter(tags=["memory"])
rewrite_routes = APIRouter(tags=["rewriting"])
ROUTERS = (candidate_routes, question_routes, lesson_routes, queue_routes, memory_routes, rewrite_routes)


@candidate_routes.get("", response_model=list[schemas.Candidate])
def list_candidates(workspace: RequestWorkspace, every: Everywhere = False) -> list[Reply]:
    """The project's open candidates, best first. With `all`, those of every project and status."""
    with workspace.open() as context:
        return [replies.candidate_reply(each) for each in verdicts.list_candidates(context, everywhere=every)]


@candidate_routes.get("/{key}", response_model=schemas.Candidate)
def show_candidate(workspace: RequestWorkspace, key: str) -> Reply:
    """One candidate. Each quote also has what `agent_said` first, and the rest of its turn `before` and `after`."""
    with workspace.open() as context:
        return replies.candidate_in_context(context, verdicts.find_candidate(context, key))


@candidate_routes.post("/{key}/preview")
def preview(workspace: RequestWorkspace, key: str, yes: schemas.Yes | None = None) -> dict[str, str]:
    """The `diff` that a yes would make, with a `warning` if the rule may hold a secret. Nothing is changed."""
    yes = yes or schemas.Yes()
    with workspace.open() as context:
        changes = verdicts.preview_accept(context, key, text=yes.text, personal=yes.personal)
        warning = verdicts.preview_warning(context, key, text=yes.text, personal=yes.personal)
    return {"diff": "".join(map(diff, changes))} | ({"warning": warning} if warning else {})


@candidate_routes.post("/{key}/accept", response_model=schemas.Lesson)
def accept(workspace: RequestWorkspace, key: str, yes: schemas.Yes | None = None) -> Reply:
    """Make it a lesson, and write it."""
    yes = yes or schemas.Yes()
    with workspace.open() as context:
        return replies.written_reply(
            context, verdicts.accept(context, key, text=yes.text, personal=yes.personal)
        )


@candidate_routes.post("/{key}/reject", response_model=schemas.Candidate)
def reject(workspace: RequestWorkspace, key: str) -> Reply:
    with workspace.open() as context:
        return replies.candidate_reply(verdicts.reject(context, key))


@candidate_routes.post("/{key}/reopen", response_model=schemas.Candidate)
def reopen(workspace: RequestWorkspace, key: str) -> Reply:
    with workspace.open() as context:
        return replies.candidate_reply(verdicts.reopen(context, key))


@question_routes.get("", response_model=list[schemas.Question])
def list_questions(workspace: RequestWorkspace, every: Everywhere = False) -> list[Reply]:
    """What `review` would ask in the project, in its order. With `all`, in every project."""
    with workspace.open() as context:
        return list(map(questions.question_reply, questions.waiting(context, everywhere=every)))


@question_routes.post("/{key}/answer")
def answer_question(workspace: RequestWorkspace, key: str, answer: schemas.Choice) -> Reply:
    """Act on one of the question's choices. `outcome` says what came of it, and one undo takes it back."""
    with workspace.open() as context:
        return questions.answer_reply(context, key, Answer(answer.choice, answer.text))


@lesson_routes.get("/lessons", response_model=list[schemas.Lesson])
def list_lessons(workspace: RequestWorkspace, every: Everywhere = False) -> list[Reply]:
    with workspace.open() as context:
        return replies.lesson_replies(context, editing.list_lessons(context, everywhere=every))


@lesson_routes.post("/lessons", response_model=schemas.Lesson)
def teach(workspace: RequestWorkspace, lesson: schemas.NewLesson) -> Reply:
    with workspace.open() as context:
        return replies.written_reply(context, editing.teach(context, lesson.text, personal=lesson.personal))


@lesson_routes.post("/lessons/{key}/reword", response_model=schemas.Lesson)
def reword(workspace: RequestWorkspace, key: str, wording: schemas.Wording) -> Reply:
    with workspace.open() as context:
        return replies.written_reply(context, editing.reword(context, key, wording.text))


@lesson_routes.post("/lessons/{key}/retire", response_model=schemas.Lesson)
def retire(workspace: RequestWorkspace, key: str) -> Reply:
    with workspace.open() as context:
        return replies.written_reply(context, editing.retire(context, key))


@lesson_routes.post("/lessons/{key}/remind", response_model=schemas.Lesson)
def remind(workspace: RequestWorkspace, key: str) -> Reply:
    """Attach the lesson to the prompts that it concerns."""
    with workspace.open() as context:
        return replies.lesson_reply(context, rules.remind(context, key)[0])


@lesson_routes.get("/report")
def report(workspace: RequestWorkspace) -> Reply:
    """Each active lesson's effect and timeline, the ignored ones first."""
    with workspace.open() as context:
        return replies.effect_reply(context, effect_report(context, current_project(context)))


@lesson_routes.post("/undo")
def undo(workspace: RequestWorkspace) -> Reply:
    """Take back the project's last change."""
    with workspace.open() as context:
        undone = undo_last(context)
    for written in undone.written:
        replies.require_written(written)
    return undone.reply()


@queue_routes.get("/status", response_model=schemas.Status)
def status(workspace: RequestWorkspace) -> Reply:
    with workspace.open() as context:
        return {"agents": issues.count_issues(context)}


@queue_routes.get("/projects")
def list_projects(workspace: RequestWorkspace) -> list[Reply]:
    """Each project's `name`, its open `candidates`, and whether it is the `current` one. The busiest come first."""
    with workspace.open() as context:
        return busiest_first(context)


@queue_routes.get("/issues")
def list_issues(workspace: RequestWorkspace) -> list[Issue]:
    """The unfinished issues of every project, first in line first."""
    with workspace.open() as context:
        return issues.list_issues(context, unfinished=True)


@queue_routes.post("/issues/{number}/retry")
def retry(workspace: RequestWorkspace, number: int) -> Issue:
    with workspace.open() as context:
        return issues.retry(context, number)


@memory_routes.post("/search", response_model=schemas.Answer)
def search(workspace: RequestWorkspace, request: schemas.Search) -> Reply:
    with workspace.open() as context:
        return queries.answer_reply(queries.search(context, request.query, limit=request.limit))


@memory_routes.post("/feedback")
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


@rewrite_routes.post("/rewrite", response_model=None, responses={200: {"model": Rewrite}})
def rewrite(workspace: RequestWorkspace, request: schemas.Prompt) -> Reply:
    """Send `sent` on. It is the original if apply was refused or anything failed, and `error` then says why."""
    done = prompts.rewrite_prompt(
        workspace.open(), request.prompt, mode=request.mode, session=request.session, model=request.model
    )
    return done.rewrite.model_dump()


@rewrite_routes.get("/rewrites")
def list_rewrites(workspace: RequestWorkspace) -> list[Reply]:
    """The 50 latest stored rewrites that propose a change."""
    with workspace.open() as context:
        here = current_project(context)
        audits = [audit for audit in prompts.audits(context, [here] if here else []) if audit.rewrite.changes]
    audits.sort(key=lambda audit: audit.rewrite.ts or "", reverse=True)
    return [prompts.audit_reply(audit) for audit in audits[:LISTED_REWRITES]]
