"""Printing how the work in the background is going."""

from consolidate.cli.printing.output import echo
from consolidate.core.results import Reply
from consolidate.service.health import format_fault
from consolidate.text.terminal import counted

SHOWN_FAULTS = 5


def print_health(health: Reply) -> None:
    scheduler, faults = health["scheduler"], health["faults"]
    if scheduler["running"]:
        echo("The scheduler is running.")
    for fault in faults[:SHOWN_FAULTS]:
        echo(format_fault(fault), color="yellow")
    if faults:
        more = (
            f"lists {counted(len(faults) - SHOWN_FAULTS, 'more fault')} and " if faults[SHOWN_FAULTS:] else ""
        )
        echo(f"`consolidate doctor` {more}checks the set-up. With --clear it forgets the faults.")
