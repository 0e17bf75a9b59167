"""Projects, the queue, and running the agents."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request

from consolidate.core import issues
from consolidate.core.results import Reply
from consolidate.projects.listing import busiest_first
from consolidate.records.issues import Issue
from consolidate.service import health, model_use
from consolidate.service.issue_words import issue_reply
from consolidate.web import schemas
from consolidate.web.routes.workspace import RequestWorkspace
from consolidate.web.runner import Runner

router = APIRouter(tags=["queue"])


def _runner(request: Request) -> Runner:
    runner: Runner = request.app.state.runner
    return runner


ServerRunner = Annotated[Runner, Depends(_runner)]


@router.get("/status", response_model=schemas.Status)
def status(workspace: RequestWorkspace) -> Reply:
    with workspace.open() as context:
        return {"agents": issues.count_issues(context)} | health.status_reply(context)


@router.get("/projects")
def list_projects(workspace: RequestWorkspace) -> list[Reply]:
    """Each project's `name`, its open `candidates`, and whether it is the `current` one. The busiest come first."""
    with workspace.open() as context:
        return busiest_first(context)


@router.get("/issues", response_model=list[schemas.DescribedIssue])
def list_issues(workspace: RequestWorkspace) -> list[Reply]:
    """The unfinished issues of every project, first in line first."""
    with workspace.open() as context:
        return list(map(issue_reply, issues.list_issues(context, unfinished=True)))


@router.post("/issues/{number}/retry", response_model=Issue)
def retry(workspace: RequestWorkspace, number: int) -> Reply:
    with workspace.open() as context:
        return issues.retry(context, number).to_dict()


@router.post("/issues/{number}/close", response_model=Issue)
def close(workspace: RequestWorkspace, number: int) -> Reply:
    """Drop an issue without doing its work."""
    with workspace.open() as context:
        return issues.close(context, number).to_dict()


@router.get("/run")
def show_run(runner: ServerRunner) -> Reply:
    """How far the latest run has come, and what came of it."""
    return runner.reply()


@router.post("/run")
def start_run(runner: ServerRunner, run: schemas.Run | None = None) -> Reply:
    """Start what `run --all` does, and reply at once."""
    runner.start(draft=bool(run and run.draft))
    return runner.reply()


@router.post("/run/stop")
def stop_run(runner: ServerRunner) -> Reply:
    """End the run after the item that it is working on. What is done is kept."""
    runner.stop()
    return runner.reply()


@router.get("/drafting")
def show_drafting(runner: ServerRunner) -> Reply:
    """The `model` that a run may draft with, and the `offer` of what a yes would send. Either may be null."""
    with runner.opener() as context:
        return model_use.drafting_reply(context)


@router.post("/drafting")
def answer_offer(runner: ServerRunner, answer: schemas.Drafter) -> Reply:
    """Remember the answer to the offer. This sends nothing yet."""
    with runner.opener() as context:
        model_use.answer_offer(context, answer.tool)
        return model_use.drafting_reply(context)
