"""`install` and `uninstall`: the hooks and the MCP server in each coding tool's settings."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from consolidate import tools
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import NOTHING_CHANGED, echo, echo_err, is_interactive, print_json
from consolidate.errors import ConsolidateError, NotFoundError
from consolidate.service import install as installing
from consolidate.system.files import diff

commands = Commands(Panel.BACKGROUND)

*_OTHERS, _LAST = tools.with_hooks()
_HELP = f"{', '.join(_OTHERS)} or {_LAST}. Without it, all that you use."
Tool = Annotated[str | None, typer.Argument(help=_HELP, show_default=False)]


@commands.command("install")
def install(invocation: Invocation, tool: Tool = None) -> None:
    """Add hooks and an MCP server to your coding tools, so that all this happens by itself."""
    if not (chosen := installing.choose(tool, Path.home(), os.environ)):
        known = installing.setups(Path.home(), os.environ)
        raise NotFoundError(
            f"Found no coding tool's settings in {', '.join(str(each.folder) for each in known.values())}. "
            f"Name yours: consolidate install {'|'.join(known)}"
        )
    with invocation.workspace(create=True) as context:
        outcomes = installing.install(context, chosen)
    _print(invocation, outcomes, done="hooks and MCP server added to", idle="already installed")
    if not (invocation.json or invocation.dry_run):
        if is_interactive():
            from consolidate.cli.offering import offer_in_background

            # Hooks run for every project, whatever --project says.
            with replace(invocation, project=None).workspace() as context:
                offer_in_background(context)
        echo(
            "From your next session on, transcripts are read when a session ends, and one may open with a question."
        )
        echo("`consolidate doctor` checks the set-up, and `consolidate uninstall` takes it out.")


@commands.command("uninstall")
def uninstall(invocation: Invocation, tool: Tool = None) -> None:
    """Take the hooks and the MCP server out again. Lessons and the store stay."""
    known = installing.setups(Path.home(), os.environ)
    chosen = installing.choose(tool, Path.home(), os.environ) if tool else list(known.values())
    outcomes = installing.uninstall(chosen, invocation.folder, dry_run=invocation.dry_run)
    if tool is None:
        from consolidate.mining.drafting.offer import forget_answers
        from consolidate.records.drafts import Occasion

        # A store that cannot be opened drafts nothing, and must not keep the hooks from going.
        with suppress(ConsolidateError), invocation.workspace() as context:
            forget_answers(context, [Occasion.BACKGROUND])
    _print(invocation, outcomes, done="hooks and MCP server removed from", idle="not installed")


def _print(
    invocation: Invocation, outcomes: Sequence[installing.SetupResult], *, done: str, idle: str
) -> None:
    from consolidate.system.redaction import redact

    for outcome in outcomes:
        if invocation.dry_run:
            for change in outcome.changes:
                # The lines around ours can hold other servers' keys.
                invocation.echo(redact(diff(change)).rstrip("\n"))
        elif outcome.changes:
            invocation.echo(
                f"{outcome.tool}: {done} {' and '.join(str(change.path) for change in outcome.changes)}."
            )
        if outcome.error:
            echo_err(f"Error: {outcome.tool}: {outcome.error}", color="red")
        elif not outcome.changes:
            invocation.echo(f"{outcome.tool}: {idle}.")
        if outcome.note:
            echo_err(outcome.note, color="yellow")
    if invocation.dry_run:
        invocation.echo(NOTHING_CHANGED)
    if invocation.json:
        tools = [
            {"name": each.tool, "changed": [str(change.path) for change in each.changes], "error": each.error}
            for each in outcomes
        ]
        print_json({"dry_run": invocation.dry_run, "tools": tools})
    if any(outcome.error for outcome in outcomes):
        raise typer.Exit(1)
