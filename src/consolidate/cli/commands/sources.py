"""`sources` and `projects`: where transcripts were found, and what came of them."""

from collections import Counter

from consolidate.cli.invocation import Invocation
from consolidate.cli.output import print_json, print_table, say
from consolidate.cli.registry import Commands, Panel
from consolidate.service.sources import left_out_by_tool, list_projects, list_sources
from consolidate.settings.root import FILE_NAME
from consolidate.sources.left_out import MEANINGS
from consolidate.text.terminal import counted

commands = Commands(Panel.FIND)


@commands.command("sources")
def sources(invocation: Invocation) -> None:
    """Show where each coding tool's transcripts are looked for, and how many are there."""
    with invocation.workspace() as context:
        found, left_out = list_sources(context), left_out_by_tool(context)
    if invocation.json:
        print_json(found)
        return
    # Tools that write inside a project have a place in every project. One empty place tells enough.
    places = Counter[str]()
    rows = []
    for place in found:
        places[place["tool"]] += 1
        if (
            place["files"]
            or places[place["tool"]] == 1
            or (not place["exists"] and place["tool"] == "sources.also")
        ):
            rows.append(
                (
                    place["tool"],
                    place["files"],
                    place["unread"],
                    place["folder"] + ("" if place["exists"] else " (not there)"),
                )
            )
    print_table(("tool", "files", "unread", "folder"), rows)
    if left_out:
        say("\nLeft out, as nobody typed them (`consolidate turns --left-out` shows them):")
        print_table(
            ("tool", "prompts", "why"),
            (
                (tool, count, MEANINGS[reason])
                for tool, counts in left_out.items()
                for reason, count in counts.items()
            ),
        )
    if unread := sum(place["unread"] for place in found):
        say(f"\n{counted(unread, 'file')} to read. Next: consolidate run --all")
    elif not any(place["files"] for place in found):
        say("\nNo transcripts found. Name yours with `consolidate run --all --source PATH`.")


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
