"""The `consolidate` command."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_group

from consolidate.cli.invocation import Invocation, with_invocation
from consolidate.cli.printing.output import echo, is_interactive
from consolidate.errors import UsageError
from consolidate.text.vocabulary import word_set

# Each module in cli/commands/ with its commands, in the order of --help.
MODULES = {
    "demo": ("demo",),
    "run": ("run",),
    "review": ("review",),
    "candidates": ("candidates", "accept", "reject", "reopen"),
    "draft": ("draft",),
    "evaluation": ("explain", "eval"),
    "sources": ("sources",),
    "projects": ("projects",),
    "turns": ("turns",),
    "lessons": ("lessons", "teach", "adopt", "reword", "retire", "restore", "undo"),
    "audit": ("audit",),
    "checks": ("enforce", "checks"),
    "report": ("report", "quotes", "strike"),
    "serve": ("serve",),
    "install": ("install", "uninstall"),
    "watch": ("watch",),
    "mcp": ("mcp",),
    "doctor": ("doctor",),
    "rewrite": ("remind", "rewrite"),
    "rules": ("rules", "facts"),
    "memories": ("remember", "memories"),
    "history": ("history",),
    "search": ("search", "ask", "feedback", "ingest", "reindex", "where"),
    "status": ("status",),
    "queue": ("process", "issues"),
    "sync": ("backup", "import", "export", "sync"),
    "forget": ("forget",),
    "help": ("help",),
}
_MODULE_OF = {name: module for module, names in MODULES.items() for name in names}
EVERYDAY = word_set(
    "demo run review lessons teach audit enforce report undo serve install doctor status help"
)
"""What `--help` lists. `help --all` lists the rest too."""
EVERY_COMMAND = "consolidate.every_command"
"""The key in a context's `meta` that says which of the two is being printed."""


class _OnDemand(TyperGroup):
    """Imports and builds only the command that is used. Doing so for all would double the time to start."""

    def list_commands(self, ctx: Any) -> list[str]:
        every = ctx is None or ctx.meta.get(EVERY_COMMAND, True)
        return [name for name in _MODULE_OF if every or name in EVERYDAY]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        ctx.meta.setdefault(EVERY_COMMAND, False)
        super().format_help(ctx, formatter)

    def get_command(self, ctx: object, cmd_name: str) -> Any:
        if cmd_name not in self.commands:
            # For a misspelt name all are loaded, so that the nearest can be suggested.
            for module in [_MODULE_OF[cmd_name]] if cmd_name in _MODULE_OF else MODULES:
                declared = import_module(f"consolidate.cli.commands.{module}").commands
                self.commands.update(get_group(declared.app).commands)
        return self.commands.get(cmd_name)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        echo(f"consolidate {version('consolidate-agents')}")
        raise typer.Exit


def _root(
    invocation: Invocation,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find what you keep telling your coding agents, and turn it into rules that they read.

    Start with `consolidate` alone. `consolidate help --all` lists every command.
    """
    if not invocation.has_subcommand:
        if invocation.json or not is_interactive():
            raise UsageError("Name a command, or type `consolidate` alone in a terminal.")
        from consolidate.cli.visit import visit

        visit(invocation)


def build_app() -> typer.Typer:
    # Typer's own tracebacks can print local variables, which hold transcript text.
    app = typer.Typer(cls=_OnDemand, no_args_is_help=not is_interactive(), pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(with_invocation(_root))
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A console that cannot show a letter gets an escape for it, not a crash.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Reading makes millions of short-lived objects and hardly a cycle. Looking for some costs a tenth of the time.
    gc.set_threshold(50_000)
    # The products of matrices are small, and numpy's idle threads would spin on cores that the person is using.
    # `putenv` leaves `os.environ` as it is, so a model's command does not inherit this.
    os.putenv("OPENBLAS_NUM_THREADS", os.environ.get("OPENBLAS_NUM_THREADS", "1"))
    try:
        build_app()(prog_name="consolidate")
    finally:
        gc.freeze()  # Spares a last collection on the way out.
