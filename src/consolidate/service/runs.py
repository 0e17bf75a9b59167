"""A whole run that a person or a program asks for."""

from typing import NamedTuple

from consolidate.core import views
from consolidate.core.context import Context
from consolidate.core.issues import run_agents
from consolidate.core.results import Progress, Reply, Report, report_reply
from consolidate.lessons.hook_answers import read_answers
from consolidate.scheduler.scheduler import scope_of
from consolidate.service.background import run_due
from consolidate.store import schedule


class Run(NamedTuple):
    reports: list[Report]
    answers: Report
    """What came of the answers to the hook's question that the run read."""


def run(
    context: Context, agent: str | None = None, *, if_due: bool = False, progress: Progress | None = None
) -> Run:
    """Run one agent or all, reset their timers, and act on the answers that were read."""
    with views.held(context.store):
        if if_due:
            reports = run_due(context, agent)
        else:
            reports = run_agents(context, agent, progress=progress)
            context.store.apply(
                schedule.SaveRuns(scope_of(context), [each.name for each in reports], context.clock())
            )
        return Run(reports, read_answers(context))


def run_reply(context: Context, reports: list[Report]) -> Reply:
    return {"dry_run": context.dry_run, "agents": [report_reply(report) for report in reports]}
