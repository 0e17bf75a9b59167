"""`run`: have the agents do their work."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from consolidate.agents.rule_drafter import DraftReport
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
from consolidate.cli.run_summary import conclude, totals_in_scope
from consolidate.core import names
from consolidate.core.results import Report, report_reply
from consolidate.errors import UsageError
from consolidate.inference.chat_choice import CHOICES, choose_chat
from consolidate.memory.questions import MemoryQuestion
from consolidate.memory.undo import shown_upkeep
from consolidate.service import runs
from consolidate.service.questions import waiting
from consolidate.service.sources import left_out_warnings
from consolidate.text.terminal import counted

commands = Commands(Panel.FIND)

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
        before = totals_in_scope(context)
        with shown_upkeep(context) as upkeep, showing_progress() as progress:
            reports, *steps = runs.run(context, agent, if_due=if_due, progress=progress)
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
        print_reports(invocation, [*reports, *steps])
        if not if_due and any(each.name == names.MOMENT_EXTRACTOR and each.processed for each in reports):
            for warning in left_out_warnings(context):
                echo_err(warning, color="yellow")
        if invocation.json:
            print_json(runs.run_reply(context, reports) | ({"drafting": drafting.usage} if drafting else {}))
        else:
            in_detail = invocation.verbose or if_due or not every
            _print_work([*reports, *steps], in_detail=in_detail, quiet=if_due or (every and not any(before)))
        if every and not if_due:
            conclude(invocation, context, before, may_ask=attended, has_model=bool(drafting))
    exit_on_failure([*reports, *steps])


def _print_work(reports: Sequence[Report], *, in_detail: bool, quiet: bool) -> None:
    busy = [report for report in reports if report.processed or report.failures or report.deferred]
    if busy and (in_detail or any(report.failures for report in busy)):
        print_table(
            ("agent", "processed", "failed", "deferred"), (tuple(report_reply(r).values()) for r in busy)
        )
        echo()
    elif not (busy or quiet):
        echo("Nothing new.")


def _print_unsent(invocation: Invocation, report: DraftReport) -> None:
    for prompt in report.unsent:
        invocation.echo(prompt)
    invocation.echo(
        f"A real run would send the {counted(len(report.unsent), 'prompt')} above to {report.model}: "
        f"about {counted(report.meter.tokens, 'token')}."
    )
