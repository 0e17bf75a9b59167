"""`help`: the commands that `--help` leaves out."""

from typing import Annotated

import typer
from typer.main import get_group

from consolidate.cli.app import EVERY_COMMAND, build_app
from consolidate.cli.invocation import Commands, Invocation, Panel

commands = Commands(Panel.QUEUE)


@commands.command("help")
def show_help(
    invocation: Invocation,
    command: Annotated[list[str] | None, typer.Argument(help="A command.", show_default=False)] = None,
    every: Annotated[bool, typer.Option("--all", help="List every command.")] = False,
) -> None:
    """Explain a command. With --all, list every command."""
    if command:
        build_app()([*command, "--help"], prog_name="consolidate")
    root = get_group(build_app())
    context = typer.Context(root, info_name="consolidate")
    context.meta[EVERY_COMMAND] = every
    typer.echo(root.get_help(context))
