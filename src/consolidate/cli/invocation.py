"""Declaring commands, and the options that work before or after any of them."""

import functools
import inspect
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from consolidate.cli.printing.encodings import printing_encoding_notes
from consolidate.cli.printing.output import echo, echo_err, print_json
from consolidate.errors import ConsolidateError, UsageError
from consolidate.text.paths import store_folder

if TYPE_CHECKING:
    from consolidate.core.context import Context

_PANEL = "Options of every command"
_Command = TypeVar("_Command", bound=Callable[..., None])


def _option(name: str, kind: object, default: object, flag: str, text: str, **more: Any) -> inspect.Parameter:
    annotation = Annotated[kind, typer.Option(flag, help=text, rich_help_panel=_PANEL, **more)]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


_SHARED = (
    _option("json", bool, False, "--json", "Print the result as JSON."),
    _option("store", Path | None, None, "--store", "The store's folder.", metavar="DIR"),
    _option("project", Path | None, None, "--project", "The project to act on.", metavar="DIR"),
    _option("dry_run", bool, False, "--dry-run", "Show what would happen, and change nothing."),
    _option("verbose", bool, False, "--verbose", "Say more on stderr."),
)
_CONTEXT = inspect.Parameter("typer_context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)


@dataclass(frozen=True)
class Invocation:
    json: bool = False
    store: Path | None = None
    project: Path | None = None
    dry_run: bool = False
    verbose: bool = False
    has_subcommand: bool = False

    @property
    def folder(self) -> Path:
        """The store's folder, for a command that must work without opening the store."""
        return store_folder(self.store, os.environ)

    def show(self, reply: object, text: str) -> None:
        """Print the command's result: `reply` with --json, and otherwise `text`."""
        if self.json:
            print_json(reply)
        else:
            echo(text)

    def echo(self, text: str) -> None:
        """Print a line beside the result. With --json it goes to stderr, so that stdout holds the JSON alone."""
        (echo_err if self.json else echo)(text)

    def workspace(
        self,
        *,
        create: bool = False,
        sources: Sequence[Path] = (),
        overrides: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> "AbstractContextManager[Context]":
        """Open the store. Only a command that can add something to an empty one passes `create`."""
        from consolidate.service.opening import open_workspace

        return open_workspace(
            self.store,
            project=self.project,
            sources=sources,
            dry_run=self.dry_run,
            create=create,
            overrides=overrides,
            notify=functools.partial(echo_err, color="yellow"),
        )


def with_invocation(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared options as its first argument, and turn its errors into exit codes."""

    @functools.wraps(function)
    def wrapper(typer_context: typer.Context, **arguments: Any) -> None:
        given = {option.name: value for option in _SHARED if (value := arguments.pop(option.name))}
        has_subcommand = typer_context.invoked_subcommand is not None
        invocation = replace(typer_context.obj or Invocation(), **given, has_subcommand=has_subcommand)
        typer_context.obj = invocation
        if invocation.verbose:
            _log_to_stderr(typer_context)
        try:
            with printing_encoding_notes(invocation.folder, dry_run=invocation.dry_run):
                function(invocation, **arguments)
        except ConsolidateError as error:
            echo_err(f"Error: {error}", color="red")
            raise typer.Exit(2 if isinstance(error, UsageError) else 1) from error

    own = list(inspect.signature(function).parameters.values())[1:]
    parameters = [*own, *_SHARED, _CONTEXT]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from consolidate.system.redaction import redact

        echo_err(redact(self.format(record)))


def _log_to_stderr(typer_context: typer.Context) -> None:
    logger = logging.getLogger("consolidate")
    if not any(isinstance(handler, _StderrHandler) for handler in logger.handlers):
        logger.addHandler(handler := _StderrHandler())
        logger.setLevel(logging.DEBUG)
        typer_context.call_on_close(lambda: logger.removeHandler(handler))
        typer_context.call_on_close(lambda: logger.setLevel(logging.NOTSET))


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
