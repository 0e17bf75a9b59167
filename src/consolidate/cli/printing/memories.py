"""Ending a command that changed memories."""

from collections.abc import Sequence

import typer

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import NOTHING_CHANGED, print_json, say, tell

SHOWN_PROBLEMS = 50


def finish(invocation: Invocation, reply: object, message: str, problems: Sequence[str] = ()) -> None:
    shown = problems if invocation.verbose else problems[:SHOWN_PROBLEMS]
    for problem in shown:
        tell(problem, color="red")
    if hidden := len(problems) - len(shown):
        tell(f"{hidden:,} more were left out. --verbose names them all.", color="red")
    if invocation.json:
        print_json(reply)
    else:
        say(message)
    if invocation.dry_run:
        tell(NOTHING_CHANGED)
    if problems:
        raise typer.Exit(1)
