"""`issues export`: the queue, for the beads issue tracker."""

import json
from typing import Annotated

import typer

from consolidate.cli.invocation import Invocation
from consolidate.service.beads import PREFIX, export_issues


def export(
    invocation: Invocation,
    prefix: Annotated[str, typer.Option(help="What the ids start with.")] = PREFIX,
    unfinished: Annotated[bool, typer.Option("--unfinished", help="Leave out closed issues.")] = False,
) -> None:
    """Print the issues as JSON Lines that `bd import -` reads."""
    with invocation.workspace() as context:
        for bead in export_issues(context, prefix=prefix, unfinished=unfinished):
            typer.echo(json.dumps(bead))
