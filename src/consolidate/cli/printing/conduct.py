"""Showing checks, and how the agent has kept to them."""

from collections.abc import Sequence
from itertools import groupby

from consolidate.checks import wording
from consolidate.checks.conduct import Conduct, Counts, Verdict, example_line
from consolidate.cli.printing.output import echo
from consolidate.text.terminal import counted

_HEADINGS = {
    Verdict.BROKEN: ("Broken: the agent still does this", "red"),
    Verdict.HELD: ("Held: the agent has tried, and was stopped", "green"),
    Verdict.KEPT: ("Kept: the agent's actions follow these", "green"),
    Verdict.TOO_EARLY: ("Checked, with too few occasions since to tell", None),
    Verdict.ADVICE: ("Reminders", None),
}


def print_checks(found: Sequence[Conduct]) -> None:
    several = len({each.lesson.project for each in found}) > 1
    for each in found:
        origin = ("" if each.check.own else ", a teammate's") + (
            f", in {each.lesson.project}" if several else ""
        )
        echo(f"{each.check.id}  {each.check.mode}  (lesson {each.lesson.id}{origin})", dim=True)
        echo(f"  {each.lesson.text}", bold=True)
        echo(f"  {wording.sentence(each.check.definition, each.check.mode)}")
        echo(f"  {each.history()}" + (f" Stopped so far: {each.stopped}." if each.stopped else ""))
        for example in () if each.is_advice else each.total.shown:
            echo(f"    {example_line(example)}", dim=True)
        echo()


def print_conduct(found: Sequence[Conduct]) -> None:
    """The head of `report`."""
    ordered = sorted(found, key=lambda each: list(_HEADINGS).index(each.verdict))
    for verdict, group in groupby(ordered, key=lambda each: each.verdict):
        heading, color = _HEADINGS[verdict]
        echo(heading, bold=True, color=color)
        for each in group:
            echo(f"  {each.lesson.text}")
            echo(
                f"    {each.lesson.id}, {each.check.mode}: {wording.breach(each.check.definition)}", dim=True
            )
            if each.is_advice:
                echo(f"    reminded {counted(each.stopped, 'time')}\n")
                continue
            echo(f"    before: {_breaches(each.before)}")
            echo(
                f"    since:  {_breaches(each.since)}" + (f"; {each.stopped} stopped" if each.stopped else "")
            )
            for example in each.since.shown:
                echo(f"      {example_line(example)}", dim=True)
            if verdict is Verdict.BROKEN and each.check.mode != "block":
                echo(f"    To stop it: consolidate enforce {each.lesson.id}")
            echo()


def _breaches(counts: Counts) -> str:
    if not counts.tallies:
        return "no sessions"
    text = counted(counts.broken, "breach", "breaches")
    text += f" out of {counted(counts.occasions, 'occasion')}" if counts.occasions else ""
    text += (
        f", in {f'{counts.sessions} of ' if counts.broken else ''}{counted(counts.all_sessions, 'session')}"
    )
    return text + (f"; you asked for {counts.asked}" if counts.asked else "")
