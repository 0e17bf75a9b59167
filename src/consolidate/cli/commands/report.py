"""`report`: did the repeating stop?"""

from itertools import groupby

from consolidate.checks import auditing
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.options import Everywhere
from consolidate.cli.printing.conduct import print_conduct
from consolidate.cli.printing.output import echo, print_json
from consolidate.core.workspace import current_project
from consolidate.lessons.effect import LessonEffect, effect_report
from consolidate.lessons.replies import effect_reply
from consolidate.records.effect import EffectVerdict, Share
from consolidate.text.terminal import counted

commands = Commands(Panel.LESSONS)

_HEADINGS = {
    EffectVerdict.IGNORED: ("Ignored: you still have to say these", "red"),
    EffectVerdict.WORKING: ("Working: you have stopped having to say these", "green"),
    EffectVerdict.TOO_EARLY: ("Too early to tell", None),
}


@commands.command("report")
def report(invocation: Invocation, every: Everywhere = False) -> None:
    """Show whether each lesson stopped the repeating."""
    with invocation.workspace() as context:
        found = effect_report(context, None if every else current_project(context))
        conduct = auditing.overview(context, everywhere=every).conduct
        if invocation.json:
            print_json({"conduct": [each.reply() for each in conduct]} | effect_reply(context, found))
            return
    if not found.lessons:
        echo("No lessons yet, so nothing to measure. Confirm one with `consolidate review`.")
        return
    print_conduct(conduct)
    several = len({each.lesson.project for each in found.lessons}) > 1
    for verdict, group in groupby(found.lessons, key=lambda each: each.effect.verdict):
        heading, color = _HEADINGS[verdict]
        echo(heading, bold=True, color=color)
        for each in group:
            _print_lesson(each, with_project=several)
        if verdict is EffectVerdict.IGNORED:
            echo("  To attach one to the prompts that it concerns: consolidate remind ID")
            echo("  To put it more sharply: consolidate reword ID RULE\n")
    if found.avoidable:
        echo(f"An earlier yes could have saved up to {counted(found.avoidable, 'repeat')}.")
    for path, tokens in found.block_tokens.items():
        echo(f"The block in {path} costs each session about {counted(tokens, 'token')}.")


def _print_lesson(measured: LessonEffect, *, with_project: bool) -> None:
    lesson, effect = measured.lesson, measured.effect
    echo(f"  {lesson.text}")
    echo(
        f"    {lesson.id}, adopted {lesson.created_at[:10]}"
        + (f" in {lesson.project}" if with_project else ""),
        dim=True,
    )
    echo(f"    before: {_format(effect.before)}")
    since = f"    since:  {_format(effect.after)}"
    if effect.repeats_since:
        since += (
            f": {counted(effect.complaints_since, 'complaint')}, {counted(effect.requests_since, 'request')}"
        )
    echo(since)
    if effect.verdict is EffectVerdict.TOO_EARLY:
        if effect.sessions_needed is not None:
            echo(f"    needs {counted(effect.sessions_needed, 'more session')} without a repeat")
        else:
            echo("    said too seldom before for a fall to show, but repeats will")
    echo()


def _format(share: Share) -> str:
    if not share.sessions:
        return "no sessions"
    return (
        f"said in {share.said} of {counted(share.sessions, 'session')} "
        f"({share.said / share.sessions:.0%}, likely {share.low:.0%} to {share.high:.0%})"
    )
