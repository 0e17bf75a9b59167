"""Putting it to the person when a new rule contradicts a line that is written."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from consolidate.cli.asking import Quit, choose
from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import echo, is_interactive
from consolidate.core.context import Context
from consolidate.lessons.file_edits import replacing
from consolidate.lessons.overlaps import Overlap


@contextmanager
def settling(
    invocation: Invocation, context: Context, find: Callable[[], Overlap | None] | None
) -> Iterator[tuple[Context, bool]]:
    """Ask before the block writes the rule. It gets the context to write in, and whether the person was asked."""
    overlap = find() if find and is_interactive() and not (invocation.json or invocation.dry_run) else None
    if overlap is None or not overlap.contradicts:
        yield context, False
        return
    echo(overlap.warning, color="yellow")
    try:
        choice = choose("", "replace that line", "keep both", "quit")
    except Quit:
        echo("Nothing was changed.")
        raise typer.Exit(1) from None
    if choice == "keep both":
        yield context, True
        return
    with replacing(context, overlap.project, overlap.statement) as together:
        yield together, True
    echo(f"Removed {overlap.place}. `consolidate undo` takes back both changes.")
