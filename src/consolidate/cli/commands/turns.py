"""`turns`: what the readers see in a transcript."""

import json
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import echo_err
from consolidate.errors import SourceError, UsageError
from consolidate.records.actions import PastAction
from consolidate.records.turns import Project, Turn
from consolidate.sources.batches import each_file
from consolidate.sources.discovery import expand, subagent_files
from consolidate.sources.left_out import MEANINGS
from consolidate.sources.projects import project_of
from consolidate.sources.reading import Reading, UnknownFormatError
from consolidate.sources.transcripts import read_transcript
from consolidate.text.encoding_notes import encoding_note
from consolidate.text.terminal import printable

commands = Commands(Panel.FIND)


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
    if left_out:
        # The plain command opens no store, and starts much sooner without all that this imports.
        from consolidate.core.transcripts import transcript_files
        from consolidate.service.sources import left_out_of

        with invocation.workspace() as context:
            headless |= context.settings.sources.headless
            read = partial(_read, named=paths or (), project=project, headless=headless, left_out=True)
            outcomes = list(each_file(read, files if paths else transcript_files(context)))
            readings = (outcome.reading for outcome in outcomes if outcome.reading)
            found = left_out_of(context, readings, headless=headless, everywhere=bool(paths))
        rows = [_row(each.turn) | {"reason": each.reason} for each in found]
    else:
        read = partial(_read, named=paths or (), project=project, headless=headless, actions=actions)
        outcomes = list(each_file(read, [*files, *subagent_files(files)] if actions else files))
        rows = [row for outcome in outcomes for row in outcome.rows]
    for outcome in outcomes:
        for note in outcome.notes:
            echo_err(note, color="red" if outcome.failed else "yellow")
    if invocation.json:
        # The same as `print_json`, whose indenting is slow for so many rows. No turn holds a lone surrogate.
        typer.echo(msgspec.json.format(json.dumps(rows), indent=2))
    else:
        lines = []
        for row in rows:
            place = row["kind"] if actions else f"turn {row['turn']}"
            place = f"left out: {MEANINGS[row['reason']]}" if left_out else place
            heading = printable(f"{row['ts'] or 'undated'}  session {row['session']}, {place}")
            lines.append(f"{typer.style(heading, dim=True)}\n{printable(row['text'])}\n\n")
        typer.echo("".join(lines), nl=False)
    if any(outcome.failed for outcome in outcomes):
        raise typer.Exit(1)


class _Outcome(NamedTuple):
    notes: list[str]
    rows: Sequence[dict[str, Any]] = ()
    reading: Reading | None = None
    """Only for --left-out: rows pass between processes much faster."""
    failed: bool = False


def _read(
    file: Path,
    *,
    named: Collection[Path],
    project: Project | None,
    headless: bool,
    left_out: bool = False,
    actions: bool = False,
) -> _Outcome:
    try:
        reading = read_transcript(
            file,
            project=project,
            headless=headless,
            left_out=left_out,
            replies=False,
            actions="stored" if actions else None,
        )
    except SourceError as error:
        # A folder may hold other files too, but a file that was named must be a transcript.
        if isinstance(error, UnknownFormatError) and file not in named:
            return _Outcome([f"Passed over {file}: {error.cause}."])
        return _Outcome([f"Error: {error}"], failed=True)
    notes = [f"Skipped in {file}: {note}" for note in reading.skipped]
    notes += filter(None, [encoding_note(file, reading.encoding)])
    if left_out:
        return _Outcome(notes, reading=reading)
    return _Outcome(notes, list(map(_action_row, reading.actions) if actions else map(_row, reading.turns)))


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
        key: getattr(action, key)
        for key in ("project", "session", "ts", "kind", "text", "folder", "branch", "ok")
    }
