"""The `consolidate` command."""

import io
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer
from typer.core import TyperGroup

from consolidate.cli import commands
from consolidate.cli.invocation import Invocation, with_invocation
from consolidate.cli.output import say
from consolidate.cli.registry import Commands, Panel

FIRST_STEPS = ("demo", "run", "review", "candidates", "accept", "reject", "reopen", "lessons", "teach")


class _InHelpOrder(TyperGroup):
    def list_commands(self, ctx: object) -> list[str]:
        panels = list(Panel)

        def place(name: str) -> tuple[int, int]:
            step = FIRST_STEPS.index(name) if name in FIRST_STEPS else len(FIRST_STEPS)
            return panels.index(vars(self.commands[name])["rich_help_panel"]), step

        return sorted(self.commands, key=place)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"consolidate {version('consolidate-agents')}")
        raise typer.Exit


def _root(
    invocation: Invocation,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find what you keep telling your coding agents, and turn it into rules that they read.

    Start with `consolidate run --all`, then `consolidate review`.
    """


def build_app() -> typer.Typer:
    # Typer's own tracebacks can print local variables, which hold transcript text.
    app = typer.Typer(
        cls=_InHelpOrder, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    app.callback()(with_invocation(_root))
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        declared: Commands = import_module(module.name).commands
        app.registered_commands += declared.app.registered_commands
        app.registered_groups += declared.app.registered_groups
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A console that cannot show a letter gets an escape for it, not a crash.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    build_app()(prog_name="consolidate")
