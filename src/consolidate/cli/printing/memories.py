"""Ending a command that changed memories."""

from collections.abc import Mapping, Sequence

import typer

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import (
    NOTHING_CHANGED,
    echo,
    echo_err,
    print_json,
)
from consolidate.core.context import Context
from consolidate.text.terminal import counted

SHOWN_PROBLEMS = 50

_VERBS = {"merge": "merged", "expire": "archived as expired"}


def finish(invocation: Invocation, reply: object, message: str, problems: Sequence[str] = ()) -> None:
    shown = problems if invocation.verbose else problems[:SHOWN_PROBLEMS]
    for problem in shown:
        echo_err(problem, color="red")
    if hidden := len(problems) - len(shown):
        echo_err(f"{hidden:,} more were left out. --verbose names them all.", color="red")
    if invocation.json:
        print_json(reply)
    else:
        echo(message)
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
