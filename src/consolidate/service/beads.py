"""Issues in the JSON Lines form that `bd import` reads."""

from collections.abc import Iterator
from typing import Any

from consolidate.core.context import Context
from consolidate.queue import queries
from consolidate.records.issues import PERSON, Issue, Status

PREFIX = "consolidate"
MAX_TITLE_BYTES = 500


def export_issues(
    context: Context, *, prefix: str = PREFIX, unfinished: bool = False
) -> Iterator[dict[str, Any]]:
    """Yield the issues by number. Ids are stable, so importing again updates them."""
    found = queries.find(context.store, context.clock(), unfinished=unfinished)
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
