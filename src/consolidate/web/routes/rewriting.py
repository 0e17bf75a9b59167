"""Rewriting a prompt, and the rewrites that were stored."""

from fastapi import APIRouter

from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.records.rewrites import Rewrite
from consolidate.rewrite import prompts
from consolidate.rewrite.reasons import reasons
from consolidate.web import schemas
from consolidate.web.routes.workspace import RequestWorkspace

LISTED_REWRITES = 50

router = APIRouter(tags=["rewriting"])


@router.post("/rewrite", response_model=None, responses={200: {"model": Rewrite}})
def rewrite(workspace: RequestWorkspace, request: schemas.Prompt) -> Reply:
    """Send `sent` on. It is the original if apply was refused or anything failed, and `error` then says why."""
    done = prompts.rewrite_prompt(
        workspace.open(), request.prompt, mode=request.mode, session=request.session, model=request.model
    )
    return done.rewrite.to_dict()


@router.get("/rewrites")
def list_rewrites(workspace: RequestWorkspace) -> list[Reply]:
    """The 50 latest stored rewrites that propose a change, with their `reasons` in words."""
    with workspace.open() as context:
        here = current_project(context)
        audits = [audit for audit in prompts.audits(context, [here] if here else []) if audit.rewrite.changes]
    audits.sort(key=lambda audit: audit.rewrite.ts or "", reverse=True)
    return [
        prompts.audit_reply(audit) | {"reasons": reasons(audit.rewrite)} for audit in audits[:LISTED_REWRITES]
    ]
