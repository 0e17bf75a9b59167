"""Printing what agents did."""

from collections.abc import Sequence

import typer

from consolidate.agents.context import Context
from consolidate.agents.results import Report
from consolidate.cli.invocation import Invocation
from consolidate.cli.output import print_json, say, tell
from consolidate.service.lessons import Written
from consolidate.service.replies import lesson_reply
from consolidate.targets.files import diff
from consolidate.text.terminal import counted

SHOWN_NOTES = 10


def print_asides(invocation: Invocation, reports: Sequence[Report]) -> None:
    """Print the notes, failures and waiting work of a run, and a dry-run's diffs."""
    for report in reports:
        notes = report.notes if invocation.verbose else report.notes[:SHOWN_NOTES]
        for note in notes:
            tell(note, color="yellow")
        if hidden := len(report.notes) - len(notes):
            tell(f"{report.name} has {counted(hidden, 'more note')}. --verbose shows all of a run's notes.")
        for failure in report.failures:
            issue = "" if failure.issue is None else f" (issue {failure.issue})"
            tell(f"{report.name} failed on {failure.item}{issue}: {failure.cause}", color="red")
        _print_waiting(report)
        for change in report.files if invocation.dry_run else ():
            # With --json, stdout holds the JSON alone.
            (tell if invocation.json else say)(diff(change).rstrip("\n"))


def exit_on_failure(reports: Sequence[Report]) -> None:
    if any(report.failures for report in reports):
        raise typer.Exit(1)


def print_written(invocation: Invocation, written: Written) -> None:
    """Say where a lesson's line went and which tools will load it."""
    lesson, report, target = written.lesson, written.report, written.target
    print_asides(invocation, [report])
    out = tell if invocation.json else say
    active = lesson.status == "active"
    if invocation.dry_run:
        out("Dry run: nothing was changed.")
    elif written.failed:
        tell(f"The change to lesson {lesson.id} is saved. The next `consolidate run --all` writes it.")
    elif target:
        out(f"Lesson {lesson.id} is in {target.path}: {lesson.text}")
        out(f"Loaded by {', '.join(target.loaded_by) or 'none of your tools'}.")
    elif active:
        out(f"Lesson {lesson.id} is saved: {lesson.text}")
        tell(
            f"It is in no file, because {lesson.project} has no folder on this machine. "
            f"`consolidate restore {lesson.id} --project DIR` writes it into DIR.",
            color="yellow",
        )
    else:
        files = "".join(f" Removed from {change.path}." for change in report.files)
        out(f"Lesson {lesson.id} is {lesson.status}.{files}")
    for warning in target.warnings if target else ():
        tell(warning, color="yellow")
    for commit in written.commits:
        out(f"Committed as {commit[:10]}.")


def finish_writing(invocation: Invocation, context: Context, written: Written) -> None:
    """End a command that changed one lesson."""
    print_written(invocation, written)
    if invocation.json:
        print_json(lesson_reply(context, written.lesson))
    if written.failed:
        raise typer.Exit(1)


def _print_waiting(report: Report) -> None:
    if waiting := report.deferred - report.blocked:
        reason = (
            "is at its rate limit (--rate-limit 0 lifts it)" if report.rate_limited else "is not finished"
        )
        tell(f"{report.name} {reason}: {counted(waiting, 'item')} deferred to a later run.", color="yellow")
    if report.blocked:
        tell(
            f"{report.name} has {counted(report.blocked, 'blocked issue')}. `consolidate issues list` says why.",
            color="yellow",
        )
