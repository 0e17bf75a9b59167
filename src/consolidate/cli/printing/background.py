"""Printing how the work in the background is going."""

from consolidate.cli.printing.output import say
from consolidate.core.results import Reply
from consolidate.service.health import spell_fault
from consolidate.text.terminal import counted

SHOWN_FAULTS = 5


def print_health(health: Reply) -> None:
    scheduler, faults = health["scheduler"], health["faults"]
    if scheduler["running"]:
        say("The scheduler is running.")
    for fault in faults[:SHOWN_FAULTS]:
        say(spell_fault(fault), color="yellow")
    if faults:
        more = (
            f"lists {counted(len(faults) - SHOWN_FAULTS, 'more fault')} and " if faults[SHOWN_FAULTS:] else ""
        )
        say(f"`consolidate doctor` {more}checks the set-up. With --clear it forgets the faults.")
