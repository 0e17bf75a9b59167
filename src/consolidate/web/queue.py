"""Routes for the projects and the queue."""

from fastapi import APIRouter

from consolidate.core import issues
from consolidate.core.results import Reply
from consolidate.projects.listing import busiest_first
from consolidate.records.issues import Issue
from consolidate.web import schemas
from consolidate.web.workspace import RequestWorkspace

router = APIRouter(tags=["queue"])


@router.get("/status", response_model=schemas.Status)
def status(workspace: RequestWorkspace) -> Reply:
    with workspace.open() as context:
        return {"agents": issues.count_issues(context)}


@router.get("/projects")
def list_projects(workspace: RequestWorkspace) -> list[Reply]:
    """Each project's `name`, its open `candidates`, and whether it is the `current` one. The busiest come first."""
    with workspace.open() as context:
        return busiest_first(context)


@router.get("/issues")
def list_issues(workspace: RequestWorkspace) -> list[Issue]:
    """The unfinished issues of every project, first in line first."""
    with workspace.open() as context:
        return issues.list_issues(context, unfinished=True)


@router.post("/issues/{number}/retry")
def retry(workspace: RequestWorkspace, number: int) -> Issue:
    with workspace.open() as context:
        return issues.retry(context, number)
