"""Declaring commands."""

import functools
from collections.abc import Callable
from enum import StrEnum
from typing import TypeVar

import typer

from consolidate.cli.invocation import Invocation, with_invocation

_Command = TypeVar("_Command", bound=Callable[..., None])


class Panel(StrEnum):
    """The headings of `--help`."""

    FIND = "Find rules"
    LESSONS = "Lessons"
    BACKGROUND = "In the background"
    REWRITING = "Prompts"
    MEMORY = "Memory"
    QUEUE = "Queue and store"


class Commands:
    """A module's commands. Each takes an `Invocation` first, and then its own arguments as typer declares them."""

    def __init__(self, panel: Panel | None) -> None:
        self.panel = panel
        self.app = typer.Typer()

    def command(self, name: str) -> Callable[[_Command], _Command]:
        def register(function: _Command) -> _Command:
            self.app.command(name, rich_help_panel=self.panel)(with_invocation(function))
            return function

        return register

    def group(self, name: str, text: str, *, default: Callable[..., None] | None = None) -> "Commands":
        """Add a command with subcommands. `default`, with its own options, runs when none is named."""

        def skip(invocation: Invocation) -> None: ...

        group = Commands(None)
        callback = with_invocation(_unless_subcommand(default) if default else skip)
        group.app.callback(invoke_without_command=default is not None)(callback)
        self.app.add_typer(
            group.app, name=name, help=text, rich_help_panel=self.panel, no_args_is_help=not default
        )
        return group


def _unless_subcommand(function: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(function)
    def wrapper(invocation: Invocation, **arguments: object) -> None:
        if not invocation.has_subcommand:
            function(invocation, **arguments)

    return wrapper
