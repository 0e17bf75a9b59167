"""What the person can do with an issue."""

import time

from consolidate.core.confidence import APPROVAL, REFERRAL
from consolidate.core.context import Context
from consolidate.core.questions import PASSAGE
from consolidate.core.results import Report
from consolidate.errors import UsageError
from consolidate.queue import queries
from consolidate.records.issues import PERSON, Issue, Status, Work
from consolidate.service.pipeline import AGENTS, agent_named

WAIT_SECONDS = 30


def check_owner(agent: str | None) -> None:
    """Refuse a filter that names neither an agent nor the person, since it could only match nothing."""
    if agent is not None and agent != PERSON:
        agent_named(agent)


def count_issues(context: Context, agent: str | None = None) -> dict[str, dict[str, int]]:
    check_owner(agent)
    totals = queries.counts(context.store, agent)
    return {name: totals[name] for name in ([agent] if agent else dict.fromkeys([*AGENTS, *totals]))}


def process(context: Context, issue_id: int) -> Report:
    """Do one issue now. The person asked, so it skips the line, its back-off and the rate limit."""
    queue = context.queue
    issue = queue.get(issue_id)
    if issue.agent == PERSON:
        raise UsageError(f"Issue {issue_id} is a question for you. Answer it with `consolidate review`.")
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
    if PASSAGE in issue.labels and issue.status is not Status.CLOSED:
        from consolidate.mining import passage_questions

        return passage_questions.answer(context, issue, owned=True)[-1]
    if REFERRAL not in issue.labels or issue.status is Status.CLOSED:
        raise UsageError(
            f"Issue {issue_id} is not a change that waits for approval. See `consolidate issues list`."
        )
    _check_covered(context, issue)
    work = Work.model_validate(issue.payload["work"])
    with context.store.transaction():
        context.queue.dismiss(issue_id, "approved")
        approved = context.queue.create(work.model_copy(update={"payload": work.payload | {APPROVAL: True}}))
    return _work_now(context, work.agent, approved)


def _check_covered(context: Context, issue: Issue) -> None:
    if issue.project in context.withheld():
        raise UsageError(
            f"Issue {issue.id} belongs to {issue.project}, which sources.exclude or --project leaves out. "
            f"Change that, or drop the work with `consolidate issues close {issue.id}`."
        )


def _work_now(context: Context, name: str, issue_id: int) -> Report:
    """Work on an issue, or wait a little for the process that already has it."""
    agent, report = agent_named(name)(context), Report(name)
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
