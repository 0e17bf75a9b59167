"""`run`: have the agents do their work."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from consolidate.agents.moment_extractor import locations
from consolidate.cli import drafting
from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.memories import print_upkeep
from consolidate.cli.printing.output import echo, echo_err, print_json, print_table, showing_progress
from consolidate.cli.printing.reports import exit_on_failure, print_asides
from consolidate.cli.registry import Commands, Panel
from consolidate.core.context import Context
from consolidate.core.names import MOMENT_EXTRACTOR
from consolidate.core.results import Report, report_reply
from consolidate.core.totals import totals
from consolidate.core.workspace import current_project
from consolidate.errors import UsageError
from consolidate.lessons.verdicts import list_candidates
from consolidate.memory.questions import MemoryQuestion
from consolidate.memory.undo import shown_upkeep
from consolidate.mining.passage_questions import PassageQuestion
from consolidate.service import runs
from consolidate.service.questions import waiting
from consolidate.service.sources import left_out_warnings
from consolidate.text.terminal import counted, shorten

commands = Commands(Panel.FIND)

PREVIEWED = 3


@commands.command("run")
def run(
    invocation: Invocation,
    agent: Annotated[str | None, typer.Argument(help="One agent to run.", show_default=False)] = None,
    every: Annotated[bool, typer.Option("--all", help="Run every agent, in order.")] = False,
    source: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH", help="Read this file or folder instead of looking for transcripts. Repeatable."
        ),
    ] = None,
    rate_limit: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Items a minute for each agent. 0 lifts the limit.")
    ] = None,
    model: drafting.With = None,
    if_due: Annotated[
        bool, typer.Option("--if-due", help="For cron: run only what is due, and say nothing if idle.")
    ] = False,
) -> None:
    """Read new transcripts and look for what you repeat."""
    if every == (agent is not None):
        raise UsageError("Say what to run: `consolidate run --all`, or `consolidate run AGENT`.")
    overrides: dict[str, dict[str, object]] = {
        "queue": {"rate_limit": rate_limit},
        "drafting": {"model": model},
    }
    with invocation.workspace(create=True, sources=source or (), overrides=overrides) as context:
        if agent is not None:
            context.agent(agent)
        drafting.check_model(context, agent)
        with shown_upkeep(context) as upkeep, showing_progress() as progress:
            reports, answers = runs.run(context, agent, if_due=if_due, progress=progress)
        print_upkeep(context, upkeep)
        if asked := waiting(context, of=MemoryQuestion):
            echo_err(f"Memory: {counted(len(asked), 'question')} for `consolidate review`.")
        drafting.print_unsent(invocation, reports)
        print_asides(invocation, [*reports, answers])
        if any(report.name == MOMENT_EXTRACTOR and report.processed for report in reports) and not if_due:
            for warning in left_out_warnings(context):
                echo_err(warning, color="yellow")
        if invocation.json:
            print_json(runs.run_reply(context, reports) | drafting.usage_reply(reports))
        else:
            _print_work([*reports, answers], quiet=if_due or (every and _has_read_nothing(context)))
        if every and not if_due:
            reports += drafting.suggest(invocation, context)
            _print_findings(invocation, context)
    exit_on_failure([*reports, answers])


def _print_work(reports: Sequence[Report], *, quiet: bool) -> None:
    busy = [report for report in reports if report.processed or report.failures or report.deferred]
    if busy:
        print_table(
            ("agent", "processed", "failed", "deferred"), (tuple(report_reply(r).values()) for r in busy)
        )
        echo()
    elif not quiet:
        echo("Nothing new.")


def _scope(context: Context) -> str | None:
    return current_project(context) if context.named_project else None


def _has_read_nothing(context: Context) -> bool:
    held = totals(context, _scope(context))
    return not (held.turns or held.moments)


def _print_findings(invocation: Invocation, context: Context) -> None:
    """End with what the store now holds and what to type next."""
    out = echo_err if invocation.json else echo
    turn_count, sessions, _, open_candidates = totals(context, _scope(context))
    if _has_read_nothing(context):
        out("Found no transcripts with anything that you typed. Looked in:")
        for location in locations(context):
            found = f", {counted(len(location.files), 'file')}" if location.files else ""
            out(f"  {location.folder} ({location.tool}{found})")
        out("Name yours with --source PATH, or see how it works with `consolidate demo`.")
        return
    if invocation.json:
        return
    if turn_count:
        echo(f"Read so far: {counted(turn_count, 'turn')} in {counted(sessions, 'session')}.")
    here = list_candidates(context)
    elsewhere = open_candidates - len(here)
    if here:
        echo(
            f"{counted(len(here), 'possible rule')} to review"
            + (", the likeliest first:" if len(here) > 1 else ":")
        )
        for candidate in here[:PREVIEWED]:
            echo(f"  {shorten(candidate.headline, 90)} ({counted(candidate.sessions, 'session')})")
    if elsewhere:
        echo(f"{counted(elsewhere, 'possible rule')} in other projects.")
    if passages := len(waiting(context, of=PassageQuestion)):
        echo(f"{counted(passages, 'long passage')} came again word for word, and will count only if yours.")
    if invocation.dry_run:
        echo("Dry run: nothing was changed. Run it without --dry-run to keep this.")
    elif here or elsewhere or passages:
        echo("Next: consolidate review" + ("" if here or passages else " --all"), bold=True)
    else:
        needed = context.settings.gate.min_sessions
        echo(
            f"Nothing to ask. A rule must come up in {counted(needed, 'session')}, so run this again in a few days."
        )
