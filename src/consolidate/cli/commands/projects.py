"""`projects`: what the store holds of each project."""

from consolidate.cli.invocation import Invocation
from consolidate.cli.output import print_json, print_table, say
from consolidate.cli.registry import Commands, Panel
from consolidate.service.projects import list_projects
from consolidate.settings.root import FILE_NAME

commands = Commands(Panel.FIND)


@commands.command("projects")
def projects(invocation: Invocation) -> None:
    """List the projects in the store."""
    with invocation.workspace() as context:
        found, settings_file = list_projects(context), context.store.folder / FILE_NAME
        excluded = context.settings.sources.exclude
    if invocation.json:
        print_json(found)
        return
    if found:
        print_table(
            ("sessions", "turns", "candidates", "lessons", "last turn", "project"),
            (
                (
                    *(project[key] for key in ("sessions", "turns", "candidates", "lessons")),
                    (project["last_turn_at"] or "-")[:10],
                    project["name"]
                    + "".join(f" ({flag})" for flag in ("current", "excluded") if project[flag]),
                )
                for project in found
            ),
        )
    else:
        say("No projects yet. `consolidate run --all` reads your transcripts.")
    if excluded:
        say(f"\nExcluded by sources.exclude: {', '.join(excluded)}", dim=True)
    elif found:
        say(f'\nTo leave one out, put exclude = ["FOLDER"] under [sources] in {settings_file}', dim=True)
