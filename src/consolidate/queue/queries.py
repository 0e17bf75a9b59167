"""Reading the queue."""

import json
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from consolidate.errors import NotFoundError
from consolidate.queue.ordering import aged
from consolidate.queue.pruning import KEPT_DAYS, was_pruned
from consolidate.records.issues import Event, Issue, Status
from consolidate.store.database import Store
from consolidate.text.timestamps import timestamp

_SELECT = """
    SELECT id, agent, item, payload, labels, priority, status, attempts, created_at, result, error, history,
        project,
        (SELECT json_group_array(needs) FROM dependencies WHERE issue = id) AS needs
    FROM issues
"""
NEEDS_MET = """NOT EXISTS (
    SELECT 1 FROM dependencies JOIN issues AS needed ON needed.id = needs
    WHERE issue = issues.id AND needed.status != 'closed')"""
_LARGEST_ID = 2**63 - 1


def not_of(withheld: Collection[str]) -> str:
    """Return the condition that an issue belongs to none of the projects in the JSON array :withheld."""
    return "(project IS NULL OR project NOT IN (SELECT value FROM json_each(:withheld)))" if withheld else "1"


def get(store: Store, issue_id: int, now: float) -> Issue:
    rows = store.rows(f"{_SELECT} WHERE id = ?", (issue_id,)) if 0 <= issue_id <= _LARGEST_ID else []
    if not rows and was_pruned(store, issue_id):
        raise NotFoundError(
            f"Issue {issue_id} was closed more than {KEPT_DAYS} days ago, and is no longer kept."
        )
    if not rows:
        raise NotFoundError(f"There is no issue {issue_id}. `consolidate issues list` shows them.")
    return _issue(rows[0], now)


def find(
    store: Store,
    now: float,
    *,
    agent: str | None = None,
    status: Status | None = None,
    label: str | None = None,
    unfinished: bool = False,
) -> list[Issue]:
    """Return the matching issues in the order in which they would be claimed."""
    conditions = ["1"]
    if agent is not None:
        conditions.append("agent = :agent")
    if status is not None:
        conditions.append("status = :status")
    if label is not None:
        conditions.append("EXISTS (SELECT 1 FROM json_each(labels) WHERE value = :label)")
    if unfinished or status not in (None, Status.CLOSED):
        conditions.append("status != 'closed'")
    rows = store.rows(
        f"{_SELECT} WHERE {' AND '.join(conditions)} ORDER BY status = 'closed', due, id",
        {"agent": agent, "status": status, "label": label},
    )
    return [_issue(row, now) for row in rows]


def counts(store: Store, agent: str | None = None) -> dict[str, dict[str, int]]:
    """Count issues by agent and status. An agent that has none reads as all zeros."""
    totals: dict[str, dict[str, int]] = defaultdict(lambda: {status.value: 0 for status in Status})
    for name, status, count in store.execute(
        "SELECT agent, status, count(*) FROM issues WHERE ?1 IS NULL OR agent = ?1 GROUP BY 1, 2", (agent,)
    ):
        totals[name][status] = count
    return totals


def count_unfinished(store: Store, agent: str, status: Status) -> int:
    sql = "SELECT count(*) FROM issues WHERE agent = ? AND status = ? AND status != 'closed'"
    return int(store.value(sql, (agent, status)))


def asked_payloads(store: Store, item: str) -> list[dict[str, Any]]:
    """Return the payload of every issue about `item` that was put to the person, answered or not."""
    sql = "SELECT payload FROM issues WHERE agent = 'person' AND item = ?"
    return [json.loads(payload) for payload in store.column(sql, (item,))]


def _issue(row: dict[str, Any], now: float) -> Issue:
    events = [json.loads(line) for line in row["history"].split("\n")]
    waited_until = events[-1][0] if row["status"] == Status.CLOSED else now
    decoded = {
        "payload": json.loads(row["payload"]),
        "labels": json.loads(row["labels"]),
        "needs": json.loads(row["needs"]),
        "result": json.loads(row["result"] or "null"),
        "priority": aged(row["priority"], waited_until - row["created_at"]),
        "created_at": timestamp(row["created_at"]),
        "history": [Event(at=timestamp(at), event=event, detail=detail) for at, event, detail in events],
    }
    return Issue.from_dict(row | decoded)
