"""Exports: all that the store holds as rows of JSON, and the issues as `bd import` reads them."""

import re
from collections.abc import Iterator
from typing import Any

from consolidate.core.context import Context
from consolidate.core.issues import list_issues
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.memory.notes import memory_reply
from consolidate.records.issues import PERSON, Issue, Status
from consolidate.records.memories import Memory, MemoryKind
from consolidate.store import export, memories

PREFIX = "consolidate"
MAX_TITLE_BYTES = 500


def export_rows(context: Context, *, everywhere: bool = False) -> Iterator[Reply]:
    """Yield one consistent state, memories first. Each row's `type` says what it is."""
    with context.store.transaction(write=False):
        project = None if everywhere else current_project(context)
        for memory in memories.each(context.store, project):
            yield _memory_row(context, memory)
        for table, row in export.rows(context.store, project):
            own = {f"{table}_type" if name == "type" else name: value for name, value in row.items()}
            yield {"type": _singular(table)} | own


def _memory_row(context: Context, memory: Memory) -> Reply:
    row = memory_reply(context, memory) | {"context": memory.context}
    if memory.kind is MemoryKind.NOTE:
        return {"type": "memory"} | row | {"extra": memory.extra, "merged": memory.merged}
    described = memory.model_dump(include={"source_type", "module", "title"})
    return {"type": "chunk"} | row | {"source_path": memory.source, "layer": memory.layer} | described


def _singular(table: str) -> str:
    return re.sub("(?<=alias)es$|s$", "", re.sub("ies$", "y", table))


def export_issues(
    context: Context, *, prefix: str = PREFIX, unfinished: bool = False
) -> Iterator[dict[str, Any]]:
    """Yield the issues by number. Ids are stable, so importing again updates them."""
    found = list_issues(context, unfinished=unfinished)
    exported = {issue.id for issue in found}
    for issue in sorted(found, key=lambda issue: issue.id):
        yield _bead(issue, prefix, [needed for needed in issue.needs if needed in exported])


def _bead(issue: Issue, prefix: str, needs: list[int]) -> dict[str, Any]:
    key, last = f"{prefix}-{issue.id}", issue.history[-1]
    bead: dict[str, Any] = {
        "id": key,
        "title": f"{issue.agent}: {issue.item}".encode()[:MAX_TITLE_BYTES].decode(errors="ignore"),
        "description": f"`consolidate issues show {issue.id}` gives its history.",
        "status": issue.status.value,
        "priority": int(issue.priority),
        "issue_type": "decision" if issue.agent == PERSON else "task",
        "assignee": issue.agent,
        "labels": list(dict.fromkeys([PREFIX, *issue.labels])),
        "created_at": issue.created_at,
        "updated_at": last.at,
        "source_system": PREFIX,
        "metadata": issue.model_dump(mode="json", include={"item", "payload", "attempts", "result"}),
    }
    if issue.error:
        bead["notes"] = issue.error
    if issue.status is Status.CLOSED:
        bead |= {"closed_at": last.at, "close_reason": last.detail or last.event}
    if needs:
        bead["dependencies"] = [
            {"issue_id": key, "depends_on_id": f"{prefix}-{needed}", "type": "blocks"} for needed in needs
        ]
    return bead
