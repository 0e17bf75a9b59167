"""Arguments and options that several commands share."""

from typing import Annotated

import typer

from consolidate.records.lessons import TargetName

CandidateId = Annotated[str, typer.Argument(metavar="ID", help="The candidate's id, or its first letters.")]
Personal = Annotated[
    bool, typer.Option("--personal", help="Just for you: write it to a file that git ignores.")
]
Commit = Annotated[bool, typer.Option("--commit", help="Commit the instruction file, and nothing else.")]
User = Annotated[
    bool, typer.Option("--user", help="For all your projects: write it to your tools' user-level files.")
]
To = Annotated[
    list[str] | None,
    typer.Option(
        "--to",
        metavar="TARGET",
        help=f"Write it to {', '.join(TargetName)} or a file's path. Repeatable.",
        show_default=False,
    ),
]
Paths = Annotated[
    list[str] | None,
    typer.Option("--paths", metavar="GLOB", help="Only for these files. Repeatable.", show_default=False),
]
Everywhere = Annotated[bool, typer.Option("--all", help="Every project.")]
Query = Annotated[
    list[str], typer.Argument(metavar="QUERY", help="Any text. Put -- before one that starts with -.")
]
Limit = Annotated[int, typer.Option(metavar="N", help="The most results to give.")]
