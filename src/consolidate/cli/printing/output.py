"""Printing. Results go to stdout and all else to stderr, and no text is ever read as markup."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import typer

from consolidate.text.terminal import printable

NOTHING_CHANGED = "Dry run: nothing was changed."


def echo(text: str = "", *, bold: bool = False, dim: bool = False, color: str | None = None) -> None:
    typer.secho(printable(text), bold=bold or None, dim=dim or None, fg=color)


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

    columns = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("looking for work", total=None)
        yield lambda name, done, total: bar.update(task, description=name, completed=done, total=total)


def _log_progress(name: str, done: int, total: int) -> None:
    if done and done % 100 == 0:
        echo_err(f"{name}: {done} of {total}")
