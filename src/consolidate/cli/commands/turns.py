"""`turns`: what the readers see in a transcript."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from consolidate.cli.invocation import Invocation
from consolidate.cli.output import print_json, say, tell
from consolidate.cli.registry import Commands, Panel
from consolidate.errors import SourceError, UsageError
from consolidate.records.turns import Turn
from consolidate.sources.discovery import expand
from consolidate.sources.left_out import MEANINGS
from consolidate.sources.projects import project_of
from consolidate.sources.reading import Reading, UnknownFormatError
from consolidate.sources.transcripts import read_transcript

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
) -> None:
    """Print what you typed in a transcript, without storing anything."""
    if not (paths or left_out):
        raise UsageError(
            "Give a transcript or a folder: `consolidate turns PATH`. `consolidate sources` lists yours."
        )
    try:
        files = [file for path in paths or () for file in expand(path)]
    except SourceError as error:
        raise UsageError(str(error)) from error
    failed: list[Path] = []
    if left_out:
        # The plain command opens no store, and so starts much sooner without these.
        from consolidate.service.sources import left_out_of, transcript_files

        with invocation.workspace() as context:
            headless |= context.settings.sources.headless
            read = _read(
                invocation, files if paths else transcript_files(context), paths or [], failed, headless, True
            )
            found = [
                (each.turn, {"reason": each.reason})
                for each in left_out_of(context, read, headless=headless, everywhere=bool(paths))
            ]
    else:
        read = _read(invocation, files, paths or [], failed, headless, False)
        found = [(turn, {}) for reading in read for turn in reading.turns]
    if invocation.json:
        print_json([_reply(turn) | more for turn, more in found])
    else:
        for turn, more in found:
            why = f"left out: {MEANINGS[more['reason']]}" if more else f"turn {turn.turn}"
            say(f"{turn.ts or 'undated'}  session {turn.session}, {why}", dim=True)
            say(f"{turn.text}\n")
    if failed:
        raise typer.Exit(1)


def _read(
    invocation: Invocation,
    files: list[Path],
    named: list[Path],
    failed: list[Path],
    headless: bool,
    left_out: bool,
) -> Iterator[Reading]:
    project = project_of(invocation.project.resolve()) if invocation.project and named else None
    for file in files:
        try:
            reading = read_transcript(file, project=project, headless=headless, left_out=left_out)
        except SourceError as error:
            # A folder may hold other files too, but a file that was named must be a transcript.
            if isinstance(error, UnknownFormatError) and file not in named:
                tell(f"Passed over {file}: {error.cause}.", color="yellow")
            else:
                failed.append(file)
                tell(f"Error: {error}", color="red")
            continue
        for note in reading.skipped:
            tell(f"Skipped in {file}: {note}", color="yellow")
        yield reading


def _reply(turn: Turn) -> dict[str, object]:
    return {
        "project": turn.project,
        "session": turn.session,
        "turn": turn.turn,
        "ts": turn.ts,
        "text": turn.text,
    }
