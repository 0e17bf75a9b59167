"""Routes for the projects and the queue."""

from fastapi import APIRouter

from consolidate.core.issues import count_issues
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.queue import queries
from consolidate.records.issues import Issue
from consolidate.store import candidates, projects
from consolidate.web import schemas
from consolidate.web.workspace import RequestWorkspace

router = APIRouter(tags=["queue"])


@router.get("/status", response_model=schemas.Status)
def status(workspace: RequestWorkspace) -> Reply:
    with workspace.open() as context:
        return {"agents": count_issues(context)}


@router.get("/projects")
def list_projects(workspace: RequestWorkspace) -> list[Reply]:
    """Each project's `name`, its open `candidates`, and whether it is the `current` one. The busiest come first."""
    with workspace.open() as context:
        current = current_project(context)
        names = dict.fromkeys(filter(None, [*projects.names(context.store), current]))
        waiting = {name: candidates.count_open(context.store, name) for name in names}
    ranked = sorted(waiting, key=lambda name: -waiting[name])
    return [{"name": name, "candidates": waiting[name], "current": name == current} for name in ranked]


@router.get("/issues")
def list_issues(workspace: RequestWorkspace) -> list[Issue]:
    """The unfinished issues of every project, first in line first."""
    with workspace.open() as context:
        return queries.find(context.store, context.clock(), unfinished=True)


@router.post("/issues/{number}/retry")
def retry(workspace: RequestWorkspace, number: int) -> Issue:
    with workspace.open() as context:
        context.queue.retry(number)
        return context.queue.get(number)
