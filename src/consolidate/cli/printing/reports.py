"""Printing what agents did."""

from collections.abc import Sequence

import typer

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import echo, echo_err
from consolidate.core.questions import AnswerResult
from consolidate.core.results import Report
from consolidate.system.files import diff
from consolidate.text.terminal import counted

SHOWN_NOTES = 10


def print_asides(invocation: Invocation, reports: Sequence[Report]) -> None:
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
        for change in report.files if invocation.dry_run else ():
            # With --json, stdout holds the JSON alone.
            (echo_err if invocation.json else echo)(diff(change).rstrip("\n"))


def print_result(invocation: Invocation, outcome: AnswerResult) -> None:
    print_asides(invocation, outcome.reports)
    for line in outcome.lines:
        if line.style == "warning":
            echo_err(line.text, color="yellow")
        else:
            (echo_err if invocation.json else echo)(line.text)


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
