"""`turns`: what the readers see in a transcript."""

from pathlib import Path
from typing import Annotated

import typer

from consolidate.cli.invocation import Invocation
from consolidate.cli.output import print_json, say, tell
from consolidate.cli.registry import Commands, Panel
from consolidate.errors import SourceError, UsageError
from consolidate.records.turns import Turn
from consolidate.service.replies import turn_reply
from consolidate.sources.discovery import expand
from consolidate.sources.projects import project_of
from consolidate.sources.reading import UnknownFormatError

commands = Commands(Panel.FIND)


@commands.command("turns")
def turns(
    invocation: Invocation,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Transcripts, or folders of them.")],
    headless: Annotated[
        bool, typer.Option("--headless", help="Include runs that a program started.")
    ] = False,
) -> None:
    """Print what you typed in a transcript, without storing anything."""
    from consolidate.sources.transcripts import read_transcript

    try:
        files = [file for path in paths for file in expand(path)]
    except SourceError as error:
        raise UsageError(str(error)) from error
    project = project_of(invocation.project.resolve()) if invocation.project else None
    found: list[Turn] = []
    failed = False
    for file in files:
        try:
            reading = read_transcript(file, project=project, headless=headless)
        except SourceError as error:
            # A folder may hold other files too, but a file that was named must be a transcript.
            if isinstance(error, UnknownFormatError) and file not in paths:
                tell(f"Passed over {file}: {error.cause}.", color="yellow")
            else:
                failed = True
                tell(f"Error: {error}", color="red")
            continue
        found += reading.turns
        for note in reading.skipped:
            tell(f"Skipped in {file}: {note}", color="yellow")
    if invocation.json:
        print_json([turn_reply(turn) for turn in found])
    else:
        for turn in found:
            say(f"{turn.ts or 'undated'}  session {turn.session}, turn {turn.turn}", dim=True)
            say(f"{turn.text}\n")
    if failed:
        raise typer.Exit(1)
