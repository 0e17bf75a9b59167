"""Printing. Results go to stdout and all else to stderr, and no text is ever read as markup."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from consolidate.text.terminal import printable, wrap

if TYPE_CHECKING:
    from consolidate.core.questions import Line

NOTHING_CHANGED = "Dry run: nothing was changed."
_COLORS = {"added": "green", "warning": "yellow"}


def echo(text: str = "", *, bold: bool = False, dim: bool = False, color: str | None = None) -> None:
    typer.secho(printable(text), bold=bold or None, dim=dim or None, fg=color)


def say(text: str, *, bold: bool = False, dim: bool = False, color: str | None = None) -> None:
    """Print prose, which a terminal would otherwise break in the middle of a word."""
    echo(wrap(text, columns()), bold=bold, dim=dim, color=color)


def columns() -> int:
    """Return the terminal's width, or 0 where there is none."""
    try:
        return os.get_terminal_size(sys.stdout.fileno()).columns
    except (AttributeError, OSError, ValueError):
        return 0


def print_lines(lines: Iterable["Line"]) -> None:
    for line in lines:
        show = echo if line.role in ("diff", "preview") else say
        show(line.indented, dim=line.style == "hint", color=_COLORS.get(line.style))


def echo_err(text: str, *, color: str | None = None) -> None:
    """Print a note, a warning or an error."""
    typer.secho(printable(text), err=True, fg=color)


def print_json(value: object) -> None:
    # ASCII, so that the output means the same whatever the console's encoding.
    typer.echo(json.dumps(value, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print columns that are never cut or wrapped, so that ids can be copied. The last may be long."""
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for index, row in enumerate(cells):
        echo("  ".join(map(str.ljust, row, widths)).rstrip(), dim=index == 0)


def is_interactive() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


@contextmanager
def showing_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Show a bar in a terminal, and a line now and then in a log."""
    if not sys.stderr.isatty():
        yield _log_progress
        return
    from rich import progress as bars
    from rich.console import Console

    from consolidate.service.issue_words import describe_agent

    parts = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
    )
    with bars.Progress(*parts, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Looking for work", total=None)
        yield lambda name, done, total: bar.update(
            task, description=describe_agent(name), completed=done, total=total
        )


def _log_progress(name: str, done: int, total: int) -> None:
    if done and done % 100 == 0:
        echo_err(f"{name}: {done} of {total}")
