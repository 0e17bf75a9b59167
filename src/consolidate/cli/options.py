"""Options that several commands share."""

from typing import Annotated

import typer

Personal = Annotated[
    bool, typer.Option("--personal", help="Just for you: write it to a file that git ignores.")
]
Commit = Annotated[bool, typer.Option("--commit", help="Commit the instruction file, and nothing else.")]
