"""`projects`: what the store holds of each project, and merging them."""

from typing import Annotated

import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import NOTHING_CHANGED, echo, print_json, print_table
from consolidate.core.results import Reply
from consolidate.projects.listing import list_projects, merge_projects
from consolidate.settings import FILE_NAME
from consolidate.text.terminal import counted

commands = Commands(Panel.FIND)

_COUNTS = ("sessions", "turns", "candidates", "lessons")


def projects(invocation: Invocation) -> None:
    """List the projects in the store."""
    with invocation.workspace() as context:
        found, settings_file = list_projects(context), context.store.folder / FILE_NAME
        excluded = context.settings.sources.exclude
    if invocation.json:
        print_json(found)
        return
    if found:
        print_table((*_COUNTS, "last turn", "project"), map(_row, found))
    else:
        echo("No projects yet. `consolidate run --all` reads your transcripts.")
    if excluded:
        echo(f"\nExcluded by sources.exclude: {', '.join(excluded)}", dim=True)
    elif found:
        echo(f'\nTo leave one out, put exclude = ["FOLDER"] under [sources] in {settings_file}', dim=True)


def _row(project: Reply) -> tuple[object, ...]:
    flags = "".join(f" ({flag})" for flag in ("current", "excluded") if project[flag])
    return *(project[key] for key in _COUNTS), (project["last_turn_at"] or "-")[:10], project["name"] + flags


group = commands.group("projects", "List the projects in the store, or merge them.", default=projects)


@group.command("merge")
def merge(
    invocation: Invocation,
    sources: Annotated[
        list[str], typer.Argument(metavar="FROM...", help="A project's name, or a folder in it.")
    ],
    into: Annotated[str, typer.Argument(metavar="INTO", help="The project that stays, or a new folder.")],
) -> None:
    """Make one project part of another. `consolidate undo` takes it back."""
    with invocation.workspace() as context:
        merged = merge_projects(context, sources, into)
    if invocation.json:
        print_json(merged)
        return
    held = f"{counted(merged['sessions'], 'session')} and {counted(merged['lessons'], 'lesson')}"
    if invocation.dry_run:
        echo(f"{merged['name']} would have {held}. {NOTHING_CHANGED}")
    else:
        echo(f"{merged['name']} now has {held}. `consolidate undo` takes the merge back.")
        echo("Next: consolidate run --all", bold=True)
