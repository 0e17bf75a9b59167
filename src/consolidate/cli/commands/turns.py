"""`turns`: what the readers see in a transcript."""

import codecs
import json
import sys
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import echo_err
from consolidate.errors import SourceError, UsageError
from consolidate.records.actions import PastAction
from consolidate.records.turns import Turn
from consolidate.sources.batches import each_file
from consolidate.sources.discovery import expand, subagent_files
from consolidate.sources.left_out import MEANINGS
from consolidate.sources.projects import project_of
from consolidate.sources.reading import Reading, UnknownFormatError
from consolidate.sources.transcripts import read_transcript
from consolidate.text.encoding_notes import encoding_note
from consolidate.text.terminal import printable

commands = Commands(Panel.FIND)

_AS_JSON = "consolidate.json"


def _escaped(error: Any) -> tuple[str, int]:
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error(_AS_JSON, _escaped)


@commands.command("turns")
def turns(
    invocation: Invocation,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH...", help="Transcripts, or folders of them.", show_default=False),
    ] = None,
    headless: Annotated[
        bool, typer.Option("--headless", help="Include runs that a program started.")
    ] = False,
    left_out: Annotated[
        bool,
        typer.Option(
            "--left-out", help="Print what is left out, and why. Without PATH, from all transcripts."
        ),
    ] = False,
    actions: Annotated[
        bool, typer.Option("--actions", help="Print the agent's commands, edits and reads instead.")
    ] = False,
) -> None:
    """Print what you typed in a transcript, without storing anything."""
    if actions and left_out:
        raise UsageError("Give --actions or --left-out, not both.")
    if not (paths or left_out):
        raise UsageError(
            "Give a transcript or a folder: `consolidate turns PATH`. `consolidate sources` lists yours."
        )
    try:
        files = [file for path in paths or () for file in expand(path)]
    except SourceError as error:
        raise UsageError(str(error)) from error
    project = project_of(invocation.project.resolve()) if invocation.project and paths else None
    read = partial(_read, named=paths or (), project=project)
    if left_out:
        # The plain command opens no store, and starts much sooner without all that this imports.
        from consolidate.core.transcripts import transcript_files
        from consolidate.service.sources import left_out_of

        with invocation.workspace() as context:
            headless |= context.settings.sources.headless
            read = partial(read, headless=headless, left_out=True)
            outcomes = list(each_file(read, files if paths else transcript_files(context)))
            readings = (outcome.reading for outcome in outcomes)
            found = left_out_of(context, readings, headless=headless, everywhere=bool(paths))
        parts = [_formatted([_row(each.turn) | {"reason": each.reason} for each in found], invocation.json)]
    else:
        read = partial(read, headless=headless, actions="stored" if actions else None)
        files += list(subagent_files(files)) if actions else ()
        outcomes = list(each_file(partial(_read_and_format, read, actions, invocation.json), files))
        parts = [outcome.formatted for outcome in outcomes]
    for outcome in outcomes:
        for note in outcome.notes:
            echo_err(note, color="red" if outcome.failed else "yellow")
    if invocation.json:
        _print_list([part for part in parts if part])
    else:
        typer.echo("".join(parts), nl=False)
    if any(outcome.failed for outcome in outcomes):
        raise typer.Exit(1)


def _print_list(parts: list[str]) -> None:
    """Print each part by itself, since joining them would copy megabytes several times over."""
    for number, part in enumerate(parts):
        sys.stdout.writelines((",\n" if number else "[\n", part))
    typer.echo("\n]" if parts else "[]")


class _Outcome(NamedTuple):
    notes: list[str]
    reading: Reading = Reading()
    formatted: str = ""
    failed: bool = False


def _read(file: Path, *, named: Collection[Path], **options: Any) -> _Outcome:
    try:
        reading = read_transcript(file, replies=False, **options)
    except SourceError as error:
        # A folder may hold other files too, but a file that was named must be a transcript.
        if isinstance(error, UnknownFormatError) and file not in named:
            return _Outcome([f"Passed over {file}: {error.cause}."])
        return _Outcome([f"Error: {error}"], failed=True)
    notes = [f"Skipped in {file}: {note}" for note in reading.skipped]
    return _Outcome([*notes, *filter(None, [encoding_note(file, reading.encoding)])], reading)


def _read_and_format(read: Callable[[Path], _Outcome], actions: bool, as_json: bool, file: Path) -> _Outcome:
    """Text passes between processes much faster than records do."""
    notes, reading, _, failed = read(file)
    rows = map(_action_row, reading.actions) if actions else map(_row, reading.turns)
    return _Outcome(notes, formatted=_formatted(list(rows), as_json), failed=failed)


def _formatted(rows: list[dict[str, Any]], as_json: bool) -> str:
    """As JSON, they come without the list's brackets."""
    if as_json:
        # The same as `print_json`, which is slow for so many rows. No turn holds a lone surrogate.
        text = msgspec.json.format(msgspec.json.encode(rows), indent=2)[2:-2].decode()
        return text.encode("ascii", _AS_JSON).decode()
    lines = []
    for row in rows:
        place = (
            f"left out: {MEANINGS[row['reason']]}"
            if "reason" in row
            else row.get("kind") or f"turn {row['turn']}"
        )
        heading = printable(f"{row['ts'] or 'undated'}  session {row['session']}, {place}")
        lines.append(f"{typer.style(heading, dim=True)}\n{printable(row['text'])}\n\n")
    return "".join(lines)


def _row(turn: Turn) -> dict[str, Any]:
    return {
        "project": turn.project,
        "session": turn.session,
        "turn": turn.turn,
        "ts": turn.ts,
        "text": turn.text,
    }


def _action_row(action: PastAction) -> dict[str, Any]:
    return {
        "project": action.project,
        "session": action.session,
        "ts": action.ts,
        "kind": action.kind,
        "text": action.text,
        "folder": action.folder,
        "branch": action.branch,
        "ok": action.ok,
    }
