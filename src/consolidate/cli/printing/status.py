"""Printing what waits for the person, and what is wrong."""

from collections.abc import Mapping, Sequence

from consolidate.cli.printing.output import echo
from consolidate.core import issues
from consolidate.core.context import Context
from consolidate.core.question_issues import REVIEW
from consolidate.core.results import Reply
from consolidate.core.totals import totals
from consolidate.records.issues import PERSON, Status
from consolidate.service.health import format_fault
from consolidate.text.terminal import counted

SHOWN_FAULTS = 5


def print_waiting(context: Context) -> None:
    rules = totals(context).candidates
    asked = issues.list_issues(context, agent=PERSON, status=Status.OPEN)
    others = sum(REVIEW not in issue.labels for issue in asked)
    parts = [f"{counted(rules, 'possible rule')} to review"] if rules else []
    parts += [f"{counted(others, 'other question' if rules else 'question')} to answer"] if others else []
    echo(f"{' and '.join(parts)}: consolidate review --all" if parts else "Nothing waits for you.", bold=True)


def print_problems(counts: Mapping[str, Mapping[str, int]], faults: Sequence[Reply]) -> None:
    if blocked := sum(each[Status.BLOCKED] for each in counts.values()):
        echo(f"{counted(blocked, 'blocked issue')}: consolidate issues list --status blocked", color="yellow")
    for fault in faults[:SHOWN_FAULTS]:
        echo(format_fault(fault), color="yellow")
    if faults:
        hidden = len(faults[SHOWN_FAULTS:])
        more = f"lists {counted(hidden, 'more fault')} and " if hidden else ""
        echo(f"`consolidate doctor` {more}checks the set-up. With --clear it forgets the faults.")
