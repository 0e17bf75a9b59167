"""`process` and `issues`: looking into the queue and moving it along."""

import json
from typing import Annotated

import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import NOTHING_CHANGED, echo, print_json, print_table
from consolidate.cli.printing.reports import exit_on_failure, print_reports, print_upkeep
from consolidate.core import issues
from consolidate.core.results import Report
from consolidate.memory.undo import shown_upkeep
from consolidate.records.issues import Issue, Status
from consolidate.service.export import PREFIX, export_issues

commands = Commands(Panel.QUEUE)

IssueId = Annotated[int, typer.Argument(metavar="ISSUE", help="The issue's number.")]


@commands.command("process")
def process(invocation: Invocation, issue_id: IssueId) -> None:
    """Do one issue now."""
    with invocation.workspace() as context:
        with shown_upkeep(context) as upkeep:
            report = issues.process(context, issue_id)
        print_upkeep(context, upkeep)
        _print_outcome(invocation, issues.get(context, issue_id), report)


def list_issues(
    invocation: Invocation,
    agent: Annotated[str | None, typer.Option(help="Only this agent's, or `person` for yours.")] = None,
    status: Annotated[Status | None, typer.Option(help="Only those with this status.")] = None,
    label: Annotated[str | None, typer.Option(help="Only those with this label.")] = None,
    every: Annotated[
        bool, typer.Option("--all", help="Closed ones too. --json always includes them.")
    ] = False,
) -> None:
    """List issues, first in line first."""
    with invocation.workspace() as context:
        unfinished = not (every or invocation.json or status)
        found = issues.list_issues(context, agent=agent, status=status, label=label, unfinished=unfinished)
    if invocation.json:
        print_json([issue.to_dict(without={"history"}) for issue in found])
    elif found:
        rows = []
        for issue in found:
            item = f"{issue.item}: {issue.error}" if issue.error else issue.item
            rows.append((issue.id, issue.agent, issue.status, issue.priority, issue.attempts, item))
        print_table(("id", "agent", "status", "priority", "attempts", "item"), rows)
    else:
        echo("No unfinished issues. --all lists closed ones too." if unfinished else "No such issues.")


group = commands.group("issues", "List, inspect, retry and close issues.", default=list_issues)
group.command("list")(list_issues)


@group.command("export")
def export(
    invocation: Invocation,
    prefix: Annotated[str, typer.Option(help="What the ids start with.")] = PREFIX,
    unfinished: Annotated[bool, typer.Option("--unfinished", help="Leave out closed issues.")] = False,
) -> None:
    """Print the issues as JSON Lines that `bd import -` reads."""
    with invocation.workspace() as context:
        for bead in export_issues(context, prefix=prefix, unfinished=unfinished):
            typer.echo(json.dumps(bead))


@group.command("show")
def show(invocation: Invocation, issue_id: IssueId) -> None:
    """Show an issue with its result and history."""
    with invocation.workspace() as context:
        issue = issues.get(context, issue_id)
    if invocation.json:
        print_json(issue.to_dict())
        return
    for key, value in issue.to_dict(without={"history"}).items():
        if value not in (None, [], {}):
            echo(
                f"{key + ':':12}{value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            )
    for event in issue.history:
        echo(f"{event.at}  {event.event}  {event.detail or ''}".rstrip(), dim=True)


@group.command("retry")
def retry(invocation: Invocation, issue_id: IssueId) -> None:
    """Open an issue again, for the next run."""
    with invocation.workspace() as context:
        _print_outcome(invocation, issues.retry(context, issue_id))


@group.command("close")
def close(invocation: Invocation, issue_id: IssueId) -> None:
    """Close an issue without doing it."""
    with invocation.workspace() as context:
        _print_outcome(invocation, issues.close(context, issue_id))


@group.command("approve")
def approve(invocation: Invocation, issue_id: IssueId) -> None:
    """Agree to a change that an agent was unsure of."""
    with invocation.workspace() as context:
        report = issues.approve(context, issue_id)
        _print_outcome(invocation, issues.get(context, issue_id), report)


@group.command("answer")
def answer(
    invocation: Invocation,
    issue_id: Annotated[
        str, typer.Argument(metavar="ISSUE", help="The question's id, as `review` lists it.")
    ],
    choice: Annotated[str, typer.Argument(help="One of the question's choices, as `review` lists them.")],
    text: Annotated[
        str | None, typer.Option(metavar="RULE", help="Your wording, where the choice needs one.")
    ] = None,
) -> None:
    """Answer a question without a terminal."""
    from consolidate.core.questions import Answer
    from consolidate.service import questions

    with invocation.workspace() as context:
        reply = questions.answer_reply(context, issue_id, Answer(choice, text))
    invocation.show(reply, NOTHING_CHANGED if invocation.dry_run else reply["outcome"])


def _print_outcome(invocation: Invocation, issue: Issue, *reports: Report) -> None:
    print_reports(invocation, reports)
    verb = "would be" if invocation.dry_run else "is"
    invocation.show(issue.to_dict(), f"Issue {issue.id} {verb} {issue.status}.")
    exit_on_failure(reports)
