"""`run`: have the agents do their work, and offer to draft with a model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from consolidate.agents.rule_drafter import DraftReport
from consolidate.cli.asking import Quit, choose
from consolidate.cli.invocation import Commands, Invocation, Panel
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
from consolidate.core.results import Report, report_reply
from consolidate.core.totals import totals
from consolidate.core.transcripts import locations
from consolidate.core.workspace import current_project
from consolidate.errors import UsageError
from consolidate.inference.chat_choice import CHOICES, choose_chat, installed_tools
from consolidate.lessons.verdicts import list_candidates
from consolidate.memory.questions import MemoryQuestion
from consolidate.memory.undo import shown_upkeep
from consolidate.mining.drafting.offer import Offer, first_offer
from consolidate.mining.passage_questions import PassageQuestion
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
        _check_model(context, agent)
        with shown_upkeep(context) as upkeep, showing_progress() as progress:
            reports, answers = runs.run(context, agent, if_due=if_due, progress=progress)
        print_upkeep(context, upkeep)
        if asked := waiting(context, of=MemoryQuestion):
            echo_err(f"Memory: {counted(len(asked), 'question')} for `consolidate review`.")
        drafting = next((report for report in reports if isinstance(report, DraftReport)), None)
        if drafting and drafting.unsent:
            _print_unsent(invocation, drafting)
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
            reports += _suggest_drafting(invocation, context)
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


def _print_findings(invocation: Invocation, context: Context) -> None:
    """End with what the store now holds and what to type next."""
    scope = current_project(context) if context.named_project else None
    turn_count, sessions, moments, open_candidates = totals(context, scope)
    if not (turn_count or moments):
        invocation.echo("Found no transcripts with anything that you typed. Looked in:")
        for location in locations(context):
            found = f", {counted(len(location.files), 'file')}" if location.files else ""
            invocation.echo(f"  {location.folder} ({location.tool}{found})")
        invocation.echo("Name yours with --source PATH, or see how it works with `consolidate demo`.")
        return
    if invocation.json:
        return
    if turn_count:
        echo(f"Read so far: {counted(turn_count, 'turn')} in {counted(sessions, 'session')}.")
    here = list_candidates(context)
    elsewhere = open_candidates - len(here)
    if here:
        order = ", the likeliest first" if len(here) > 1 else ""
        echo(f"{counted(len(here), 'possible rule')} to review{order}:")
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


def _check_model(context: Context, agent: str | None) -> None:
    """Refuse a mistyped model before any work is done."""
    settings = context.settings.drafting
    if settings.model and agent in (None, names.RULE_DRAFTER):
        choose_chat(settings.model, settings, context.env)
    elif agent == names.RULE_DRAFTER:
        echo_err(
            f"{agent} sends nothing until you name a model. Add --with and one of {CHOICES}.", color="yellow"
        )


def _print_unsent(invocation: Invocation, report: DraftReport) -> None:
    for prompt in report.unsent:
        invocation.echo(prompt)
    invocation.echo(
        f"A real run would send the {counted(len(report.unsent), 'prompt')} above to {report.model}: "
        f"about {counted(report.meter.tokens, 'token')}."
    )


def _suggest_drafting(invocation: Invocation, context: Context) -> list[Report]:
    """After a run without a model, offer drafting the first time and mention it later. Return any work done."""
    if invocation.json or context.settings.drafting.model or not totals(context).turns:
        return []
    offer = first_offer(context) if is_interactive() and not invocation.dry_run else None
    if offer is None:
        model = next(iter(installed_tools(context.env)), "MODEL")
        echo(
            f"Your own model finds more, and words it better: consolidate run --all --with {model}", dim=True
        )
        return []
    if (tool := _ask_to_draft(offer)) is None:
        return []
    with showing_progress() as progress:
        reports = offer.take(tool, progress)
    print_reports(invocation, reports)
    echo(f"To draft from new turns next time: consolidate run --all --with {tool}\n")
    return reports


def _ask_to_draft(offer: Offer) -> str | None:
    where = offer.projects[0] if len(offer.projects) == 1 else counted(len(offer.projects), "project")
    cap = offer.context.settings.drafting.max_tokens
    echo(
        "Your own model can read what you typed and draft the rules. It finds far more than a local run.",
        bold=True,
    )
    echo(
        f"That sends it {counted(offer.turns, 'turn')} from {where}, with secrets removed: "
        f"about {counted(offer.tokens, 'token')}"
        + (f", at most {cap:,} in a run." if offer.tokens > cap else ".")
    )
    if not offer.tools:
        echo(
            f"Found no coding tool on PATH to do it. `consolidate run --all --with MODEL` takes {CHOICES}.\n"
        )
        return None
    # By number, because two of the tools start with the same letter.
    choices = {f"{number} {tool}": tool for number, tool in enumerate(offer.tools, 1)}
    if len(choices) == 1:
        question, choices = f"Send them to {offer.tools[0]}?", {"yes": offer.tools[0]}
    else:
        question = "Send them to one of your tools?"
    try:
        chosen = choices.get(choose(question, *choices, "no"))
    except Quit:
        chosen = None
    if chosen is None:
        echo(
            f"Nothing was sent. To see what would be: consolidate run --all --with {offer.tools[0]} --dry-run\n"
        )
    return chosen
