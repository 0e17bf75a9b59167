"""`history`."""

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.options import Everywhere, Limit, Query
from consolidate.cli.printing.output import echo, print_json
from consolidate.memory.search import history as typed
from consolidate.memory.search import queries
from consolidate.text.terminal import shorten
from consolidate.text.terms import preview

commands = Commands(Panel.MEMORY)

_AROUND = 160


@commands.command("history")
def history(
    invocation: Invocation,
    query: Query,
    limit: Limit = queries.DEFAULT_LIMIT,
    every: Everywhere = False,
) -> None:
    """Search what you have typed to your agents."""
    words = " ".join(query)
    with invocation.workspace() as context:
        found = typed.history(context, words, limit=limit, everywhere=every)
    if invocation.json:
        print_json([typed.found_reply(each) for each in found])
        return
    several = every or len({each.turn.project for each in found}) > 1
    for turn, after, weak in found:
        facts = [(turn.ts or "undated")[:10], turn.tool, turn.session, turn.project if several else ""]
        echo("  ".join(filter(None, [*facts, "(weak match)" if weak else ""])), bold=True)
        if turn.agent_said.strip():
            before = " ".join(turn.agent_said.split())
            echo(f"  agent: {'…' * (len(before) > _AROUND)}{before[-_AROUND:]}", dim=True)
        echo(f"  you:   {preview(turn.typed_text, words)}")
        if after.strip():
            echo(f"  agent: {shorten(after, _AROUND)}", dim=True)
        echo()
    if not found:
        wider = "`consolidate run --all` reads new sessions." if every else "--all searches every project."
        echo(f"Nothing found. {wider}")
