"""Printing what agents did, and ending a command that changed lessons or memories."""

from collections.abc import Mapping, Sequence

import typer

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import NOTHING_CHANGED, echo_err, print_json, say
from consolidate.core.context import Context
from consolidate.core.questions import AnswerResult
from consolidate.core.results import Report
from consolidate.lessons.replies import lesson_reply, result_of
from consolidate.lessons.writing import WriteResult
from consolidate.system.files import diff
from consolidate.text.terminal import counted

SHOWN_NOTES = 10
SHOWN_PROBLEMS = 50

_VERBS = {"merge": "merged", "expire": "archived as expired"}


def print_reports(invocation: Invocation, reports: Sequence[Report]) -> None:
    """Print the notes, failures and waiting work of a run, and a dry-run's diffs."""
    for report in reports:
        notes = report.notes if invocation.verbose else report.notes[:SHOWN_NOTES]
        for note in notes:
            echo_err(note, color="yellow")
        if hidden := len(report.notes) - len(notes):
            echo_err(
                f"{report.name} has {counted(hidden, 'more note')}. --verbose shows all of a run's notes."
            )
        for failure in report.failures:
            issue = "" if failure.issue is None else f" (issue {failure.issue})"
            echo_err(f"{report.name} failed on {failure.item}{issue}: {failure.cause}", color="red")
        _print_waiting(report)
        if invocation.dry_run:
            for change in report.files:
                invocation.echo(diff(change).rstrip("\n"))


def print_result(invocation: Invocation, outcome: AnswerResult) -> None:
    print_reports(invocation, outcome.reports)
    for line in outcome.lines:
        if line.style == "warning":
            echo_err(line.text, color="yellow")
        else:
            (echo_err if invocation.json else say)(line.text)


def finish_writing(invocation: Invocation, context: Context, written: WriteResult) -> None:
    """End a command that changed one lesson."""
    print_result(invocation, result_of(context, written))
    if invocation.json:
        print_json(lesson_reply(context, written.lesson))
    if written.failed:
        raise typer.Exit(1)


def finish(invocation: Invocation, reply: object, message: str, problems: Sequence[str] = ()) -> None:
    """End a command that changed memories."""
    shown = problems if invocation.verbose else problems[:SHOWN_PROBLEMS]
    for problem in shown:
        echo_err(problem, color="red")
    if hidden := len(problems) - len(shown):
        echo_err(f"{hidden:,} more were left out. --verbose names them all.", color="red")
    invocation.show(reply, message)
    if invocation.dry_run:
        echo_err(NOTHING_CHANGED)
    if problems:
        raise typer.Exit(1)


def print_upkeep(context: Context, notes: Mapping[str, int]) -> None:
    done = " and ".join(
        f"{counted(notes[action], 'note')} {verb}" for action, verb in _VERBS.items() if notes[action]
    )
    if done and context.dry_run:
        echo_err(f"Memory: a real run would leave {done}.")
    elif done:
        echo_err(f"Memory: {done}. `consolidate undo` takes that back.")


def exit_on_failure(reports: Sequence[Report]) -> None:
    if any(report.failures for report in reports):
        raise typer.Exit(1)


def _print_waiting(report: Report) -> None:
    if waiting := report.deferred - report.blocked:
        reason = (
            "is at its rate limit (--rate-limit 0 lifts it)" if report.rate_limited else "is not finished"
        )
        echo_err(
            f"{report.name} {reason}: {counted(waiting, 'item')} deferred to a later run.", color="yellow"
        )
    if report.blocked:
        echo_err(
            f"{report.name} has {counted(report.blocked, 'blocked issue')}. `consolidate issues list` says why.",
            color="yellow",
        )
