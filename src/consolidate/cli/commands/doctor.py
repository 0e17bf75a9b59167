"""`doctor`: check the set-up."""

from typing import Annotated

import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import echo, print_json
from consolidate.hook_files import faults

commands = Commands(Panel.BACKGROUND)

_COLORS = {"warning": "yellow", "failed": "red"}


@commands.command("doctor")
def doctor(
    invocation: Invocation,
    clear: Annotated[bool, typer.Option("--clear", help="First forget the faults that were logged.")] = False,
) -> None:
    """Check the store, sources, models, scheduler and hooks, and say how to mend each."""
    from consolidate.service.doctor import State, examine

    folder = invocation.folder
    if clear and not invocation.dry_run:
        faults.clear(str(folder))
    found = examine(folder, invocation.workspace)
    sound = all(finding.state is not State.FAILED for _, finding in found)
    if invocation.json:
        print_json({"ok": sound, "checks": [{"name": part} | finding._asdict() for part, finding in found]})
    else:
        for part, (state, detail, remedy) in found:
            echo(f"{state:8} {part:10} {detail}", color=_COLORS.get(state))
            if remedy:
                echo(f"{'':20}{remedy}")
    if not sound:
        raise typer.Exit(1)
