"""`sources`: where transcripts were found."""

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import echo, print_json, print_table
from consolidate.service.sources import left_out_by_tool, list_sources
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
    # Tools that write inside a project have a place in every project, so an empty one is shown only if it is the first.
    listed, rows = set(), []
    for place in found:
        tool, missing = place["tool"], "" if place["exists"] else " (not there)"
        if place["files"] or tool not in listed or (missing and tool == "sources.also"):
            rows.append((tool, place["files"], place["unread"], place["folder"] + missing))
        listed.add(tool)
    print_table(("tool", "files", "unread", "folder"), rows)
    if left_out:
        echo("\nLeft out, as nobody typed them (`consolidate turns --left-out` shows them):")
        reasons = ((tool, n, MEANINGS[why]) for tool, counts in left_out.items() for why, n in counts.items())
        print_table(("tool", "prompts", "why"), reasons)
    if unread := sum(place["unread"] for place in found):
        echo(f"\n{counted(unread, 'file')} to read. Next: consolidate run --all")
    elif not any(place["files"] for place in found):
        echo("\nNo transcripts found. Name yours with `consolidate run --all --source PATH`.")
