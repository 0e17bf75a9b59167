"""`run`: have the agents do their work, and offer to draft with a model."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from consolidate.agents.rule_drafter import DraftReport
from consolidate.cli.commands.review import review_in_terminal
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.offering import offer_in_terminal
from consolidate.cli.printing.output import (
    echo,
    echo_err,
    is_interactive,
    print_json,
    print_table,
    showing_progress,
)
from consolidate.cli.printing.reports import exit_on_failure, print_reports, print_upkeep
from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.issues import run_agents
from consolidate.core.results import Report, report_reply
from consolidate.core.totals import totals
from consolidate.core.transcripts import locations
from consolidate.core.workspace import current_project
from consolidate.errors import UsageError
from consolidate.inference.chat_choice import CHOICES, choose_chat, installed_tools
from consolidate.lessons.verdicts import list_candidates
from consolidate.memory.questions import MemoryQuestion
from consolidate.memory.undo import shown_upkeep
from consolidate.mining.drafting.offer import make_offer
from consolidate.mining.passage_questions import PassageQuestion
from consolidate.records.drafts import Occasion
from consolidate.service import runs
from consolidate.service.questions import waiting
from consolidate.service.sources import left_out_warnings
from consolidate.text.terminal import counted, shorten

commands = Commands(Panel.FIND)

PREVIEWED = 3
With = Annotated[
    str | None,
    typer.Option("--with", metavar="MODEL", help=f"Send your turns to this model to draft rules: {CHOICES}."),
]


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
    model: With = None,
    if_due: Annotated[
        bool, typer.Option("--if-due", help="For cron: run only what is due, and say nothing if idle.")
    ] = False,
) -> None:
    """Read new transcripts and look for what you repeat."""
    if every == (agent is not None):
        raise UsageError("Say what to run: `consolidate run --all`, or `consolidate run AGENT`.")
    overrides: dict[str, dict[str, Any]] = {"queue": {"rate_limit": rate_limit}, "drafting": {"model": model}}
    with invocation.workspace(create=True, sources=source or (), overrides=overrides) as context:
        if agent is not None:
            context.agent(agent)
        if (named := context.settings.drafting.model) and agent in (None, names.RULE_DRAFTER):
            # A mistyped model is refused before any work is done.
            choose_chat(named, context.settings.drafting, context.env)
        if attended := is_interactive() and not (invocation.json or if_due):
            context = runs.in_terminal(context)
        with shown_upkeep(context) as upkeep, showing_progress() as progress:
            reports, answers = runs.run(context, agent, if_due=if_due, progress=progress)
        print_upkeep(context, upkeep)
        if asked := waiting(context, of=MemoryQuestion):
            echo_err(f"Memory: {counted(len(asked), 'question')} for `consolidate review`.")
        drafting = next((report for report in reports if isinstance(report, DraftReport)), None)
        if drafting and drafting.unsent:
            _print_unsent(invocation, drafting)
        if agent == names.RULE_DRAFTER and not (drafting or if_due):
            echo_err(
                f"{agent} sends nothing until you name a model. Add --with and one of {CHOICES}.",
                color="yellow",
            )
        print_reports(invocation, [*reports, answers])
        if not if_due and any(each.name == names.MOMENT_EXTRACTOR and each.processed for each in reports):
            for warning in left_out_warnings(context):
                echo_err(warning, color="yellow")
        held = totals(context, current_project(context) if context.named_project else None)
        if invocation.json:
            print_json(runs.run_reply(context, reports) | ({"drafting": drafting.usage} if drafting else {}))
        else:
            _print_work([*reports, answers], quiet=if_due or (every and not (held.turns or held.moments)))
        if every and not if_due:
            _conclude(
                invocation, context, may_ask=attended and not invocation.dry_run, has_model=bool(drafting)
            )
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


def _conclude(invocation: Invocation, context: Context, *, may_ask: bool, has_model: bool) -> None:
    """End with the findings, and then the offer to draft or what to type next."""
    offer = make_offer(context, Occasion.TERMINAL) if may_ask else None
    if not (offer or has_model or invocation.json) and totals(context).turns:
        tool = next(iter(installed_tools(context.env)), "MODEL")
        echo(f"Your own model finds more, and words it better: consolidate run --all --with {tool}", dim=True)
    next_step = _print_findings(invocation, context)
    if offer and offer_in_terminal(offer):
        _draft_and_review(invocation, context)
    elif next_step:
        echo(next_step, bold=True)


def _print_findings(invocation: Invocation, context: Context) -> str | None:
    """Say what the store now holds, and return the line that tells what to do next."""
    scope = current_project(context) if context.named_project else None
    turn_count, sessions, moments, open_candidates = totals(context, scope)
    if not (turn_count or moments):
        invocation.echo("Found no transcripts with anything that you typed. Looked in:")
        for location in locations(context):
            found = f", {counted(len(location.files), 'file')}" if location.files else ""
            invocation.echo(f"  {location.folder} ({location.tool}{found})")
        invocation.echo("Name yours with --source PATH, or see how it works with `consolidate demo`.")
        return None
    if invocation.json:
        return None
    if turn_count:
        echo(f"Read so far: {counted(turn_count, 'turn')} in {counted(sessions, 'session')}.")
    found = list_candidates(context)
    here = [candidate for candidate in found if candidate.asked]
    elsewhere = open_candidates - len(here)
    if here:
        order = ", the likeliest first" if len(here) > 1 else ""
        echo(f"{counted(len(here), 'possible rule')} to review{order}:")
        for candidate in here[:PREVIEWED]:
            echo(f"  {shorten(candidate.headline, 90)} ({counted(candidate.sessions, 'session')})")
    if guesses := len(found) - len(here):
        echo(
            f"{counted(guesses, 'unlikely guess', 'unlikely guesses')} held back: consolidate review --more",
            dim=True,
        )
    if elsewhere:
        echo(f"{counted(elsewhere, 'possible rule')} in other projects.")
    if passages := len(waiting(context, of=PassageQuestion)):
        echo(f"{counted(passages, 'long passage')} came again word for word, and will count only if yours.")
    if invocation.dry_run:
        return "Dry run: nothing was changed. Run it without --dry-run to keep this."
    if here or elsewhere or passages:
        return "Next: consolidate review" + ("" if here or passages else " --all")
    needed = counted(context.settings.gate.min_sessions, "session")
    return f"Nothing to ask. A rule must come up in {needed}, so run this again in a few days."


def _print_unsent(invocation: Invocation, report: DraftReport) -> None:
    for prompt in report.unsent:
        invocation.echo(prompt)
    invocation.echo(
        f"A real run would send the {counted(len(report.unsent), 'prompt')} above to {report.model}: "
        f"about {counted(report.meter.tokens, 'token')}."
    )


def _draft_and_review(invocation: Invocation, context: Context) -> None:
    echo(
        "Drafting takes a minute or two for each project. Ctrl-C stops it, and keeps what is done.", dim=True
    )
    reports: list[Report] = []
    with suppress(KeyboardInterrupt), showing_progress() as progress:
        reports += run_agents(context, names.RULE_DRAFTER, progress=progress)
    reports += run_agents(context, names.CANDIDATE_PROMOTER)
    print_reports(invocation, reports)
    if any(report.failures for report in reports):
        echo_err("The next run tries again. `consolidate draft on` chooses another tool.", color="yellow")
        raise typer.Exit(1)
    review_in_terminal(invocation, context, every=not (context.named_project or waiting(context)))
