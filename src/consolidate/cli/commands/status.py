"""`status`: what waits for the person, what is wrong, and the queue."""

from typing import Annotated

import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import echo, print_json, print_table
from consolidate.cli.printing.rewrites import print_mode
from consolidate.cli.printing.status import print_problems, print_waiting
from consolidate.core import issues
from consolidate.records.issues import Status
from consolidate.rewrite.modes import modes
from consolidate.service.health import status_reply

commands = Commands(Panel.QUEUE)


@commands.command("status")
def status(
    invocation: Invocation, agent: Annotated[str | None, typer.Argument(help="Only this agent.")] = None
) -> None:
    """Show what waits for you and what is wrong, and then the queue."""
    with invocation.workspace() as context:
        counts, health = issues.count_issues(context, agent), status_reply(context)
        rewriting = [] if agent else modes(context)
        if invocation.json:
            print_json({"agents": counts} | ({} if agent else {"rewriting": rewriting} | health))
            return
        print_waiting(context)
        print_problems(counts, health["faults"])
        if health["scheduler"]["running"]:
            echo("The scheduler is running.")
        for state in (
            each for each in rewriting if each["chosen"] != "shadow" or each["reminders"] or each["error"]
        ):
            print_mode(state, "Rewriting in ")
        if rows := [(name, *each.values()) for name, each in counts.items() if agent or any(each.values())]:
            echo()
            print_table(("agent", *Status), rows)
        echo(f"\nStore: {context.store.folder}", dim=True)
