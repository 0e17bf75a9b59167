"""What the person can do with an issue."""

import time
from collections.abc import Callable

from consolidate.core import views
from consolidate.core.confidence import APPROVAL, REFERRAL
from consolidate.core.context import Context
from consolidate.core.results import Progress, Report
from consolidate.errors import UsageError
from consolidate.queue import queries
from consolidate.records.issues import PERSON, Issue, Status, Work

WAIT_SECONDS = 30


def run_agents(
    context: Context,
    name: str | None = None,
    *,
    progress: Progress | None = None,
    stop: Callable[[], bool] = lambda: False,
) -> list[Report]:
    """Run one agent, or all. An agent that fails does not stop those after it."""
    with views.held(context.store):
        return [context.agent(each).run(progress, stop) for each in ([name] if name else context.agents)]


def count_issues(context: Context, agent: str | None = None) -> dict[str, dict[str, int]]:
    _check_agent(context, agent)
    totals = queries.counts(context.store, agent)
    return {name: totals[name] for name in ([agent] if agent else dict.fromkeys([*context.agents, *totals]))}


def list_issues(
    context: Context,
    *,
    agent: str | None = None,
    status: Status | None = None,
    label: str | None = None,
    unfinished: bool = False,
) -> list[Issue]:
    _check_agent(context, agent)
    return queries.find(
        context.store, context.clock(), agent=agent, status=status, label=label, unfinished=unfinished
    )


def get(context: Context, issue_id: int) -> Issue:
    return context.queue.get(issue_id)


def retry(context: Context, issue_id: int) -> Issue:
    context.queue.retry(issue_id)
    return context.queue.get(issue_id)


def close(context: Context, issue_id: int) -> Issue:
    context.queue.dismiss(issue_id, "by the person")
    return context.queue.get(issue_id)


def process(context: Context, issue_id: int) -> Report:
    """Do one issue now. The person asked, so it skips the line, its back-off and the rate limit."""
    queue = context.queue
    issue = queue.get(issue_id)
    if issue.agent == PERSON:
        raise UsageError(f"Issue {issue_id} is a question for you. Answer it with `consolidate review`.")
    if issue.agent not in context.agents:
        raise UsageError(
            f"Issue {issue_id} is for {issue.agent}, which was added from Python. Run it from there."
        )
    if issue.status is Status.CLOSED:
        raise UsageError(f"Issue {issue_id} is closed. `consolidate issues retry {issue_id}` opens it again.")
    _check_covered(context, issue)
    if issue.status is Status.BLOCKED:
        queue.retry(issue_id)
    if waits_for := [needed for needed in issue.needs if queue.get(needed).status is not Status.CLOSED]:
        raise UsageError(f"Issue {issue_id} waits for issue {waits_for[0]}. Process or close that one first.")
    return _work_now(context, issue.agent, issue_id)


def file_and_process(context: Context, work: Work) -> Report:
    return _work_now(context, work.agent, context.queue.create(work))


def approve(context: Context, issue_id: int) -> Report:
    """Agree to a change that an agent was too unsure to make, and have it made."""
    issue = context.queue.get(issue_id)
    if REFERRAL not in issue.labels or issue.status is Status.CLOSED:
        raise UsageError(
            f"Issue {issue_id} is not a change that waits for approval. See `consolidate issues list`."
        )
    _check_covered(context, issue)
    work = Work.from_dict(issue.payload["work"])
    with context.store.transaction():
        context.queue.dismiss(issue_id, "approved")
        approved = context.queue.create(work.replace(payload=work.payload | {APPROVAL: True}))
    if work.agent not in context.agents:
        return Report(work.agent, notes=[f"{work.agent} makes the change when its program next runs it."])
    return _work_now(context, work.agent, approved)


def _check_agent(context: Context, agent: str | None) -> None:
    """Refuse an unknown agent. One that was added from Python counts as known if it has issues."""
    if agent not in (None, PERSON, *context.agents) and not queries.counts(context.store, agent):
        context.agent(str(agent))


def _check_covered(context: Context, issue: Issue) -> None:
    if issue.project in context.withheld():
        raise UsageError(
            f"Issue {issue.id} belongs to {issue.project}, which sources.exclude or --project leaves out. "
            f"Change that, or drop the work with `consolidate issues close {issue.id}`."
        )


def _work_now(context: Context, name: str, issue_id: int) -> Report:
    """Work on an issue, or wait a little for the process that already has it."""
    agent, report = context.agent(name), Report(name)
    deadline = time.monotonic() + WAIT_SECONDS
    while (claim := context.queue.claim_issue(issue_id, lease_seconds=agent.lease_seconds)) is None:
        status = context.queue.get(issue_id).status
        # The worker that holds an issue in a scratch copy will never come back to it.
        if status in (Status.CLOSED, Status.BLOCKED) or context.store.scratch or time.monotonic() > deadline:
            report.deferred = int(status is not Status.CLOSED)
            return report
        time.sleep(0.05)
    if not agent.work_on(claim, report) and not report.failures:
        report.deferred = 1
    return report
