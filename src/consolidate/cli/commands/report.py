"""`report`: did the repeating stop? `quotes` and `strike` open its counts and mend them."""

from itertools import groupby
from typing import Annotated

import typer

from consolidate.checks import auditing
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.options import Everywhere
from consolidate.cli.printing.conduct import print_conduct
from consolidate.cli.printing.output import NOTHING_CHANGED, echo, echo_err, print_json, print_table
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.lessons.editing import find_lesson
from consolidate.lessons.effect import LessonEffect, effect_report
from consolidate.lessons.quotes import quote_reply, quotes_of, strike
from consolidate.lessons.replies import effect_reply
from consolidate.records.effect import EffectVerdict, Share
from consolidate.text.terminal import counted, shorten

commands = Commands(Panel.LESSONS)

LessonId = Annotated[str, typer.Argument(metavar="LESSON", help="A lesson's id, or its first letters.")]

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
    # Conduct has already said more about these than "too early" can.
    checked = {each.lesson.id for each in conduct if not each.is_advice}
    listed = [
        each
        for each in found.lessons
        if each.lesson.id not in checked or each.effect.verdict is not EffectVerdict.TOO_EARLY
    ]
    for verdict, group in groupby(listed, key=lambda each: each.effect.verdict):
        heading, color = _HEADINGS[verdict]
        echo(heading, bold=True, color=color)
        for each in group:
            _print_lesson(each, with_project=several)
        if verdict is EffectVerdict.IGNORED:
            echo("  To attach one to the prompts that it concerns: consolidate remind ID")
            echo("  To put it more sharply: consolidate reword ID RULE\n")
    echo("To see the quotes behind a count, and strike a wrong one: consolidate quotes ID")
    if found.avoidable:
        echo(f"An earlier yes could have saved up to {counted(found.avoidable, 'repeat')}.")
    for path, tokens in found.block_tokens.items():
        echo(f"The block in {path} costs each session about {counted(tokens, 'token')}.")


@commands.command("quotes")
def quotes(invocation: Invocation, lesson_id: LessonId) -> None:
    """List the dated quotes that a lesson's counts rest on."""
    with invocation.workspace() as context:
        lesson = find_lesson(context, lesson_id)
        found = list(map(quote_reply, quotes_of(context, lesson)))
    if invocation.json:
        print_json(found)
    elif not found:
        echo(f"Nothing that you typed has been counted for lesson {lesson.id}.")
    else:
        echo(lesson.text, bold=True)
        print_table(
            ("id", "date", "when", "found by", "quote"), (_row(each, lesson.created_at) for each in found)
        )
        echo(f"If one is no repeat: consolidate strike {lesson.id} ID")


@commands.command("strike")
def strike_quote(
    invocation: Invocation,
    lesson_id: LessonId,
    quote: Annotated[str, typer.Argument(metavar="QUOTE", help="Its id, as `quotes` lists it.")],
) -> None:
    """Stop counting a quote as a repeat of a lesson."""
    with invocation.workspace() as context:
        entry = strike(context, lesson_id, quote)
    invocation.show(
        quote_reply(entry),
        f'"{shorten(entry.quote, 100)}" no longer counts. `consolidate undo` takes that back.',
    )
    if invocation.dry_run:
        echo_err(NOTHING_CHANGED)


def _row(quote: Reply, adopted_at: str) -> tuple[str, ...]:
    when = "since" if (quote["ts"] or "") > adopted_at else "before"
    return quote["id"], (quote["ts"] or "undated")[:10], when, quote["found_by"], shorten(quote["quote"], 160)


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
    if effect.outlook:
        echo(f"    {effect.outlook}")
    echo(f"    {effect.counted}\n", dim=True)


def _format(share: Share) -> str:
    if not share.sessions:
        return "no sessions"
    return (
        f"said in {share.said} of {counted(share.sessions, 'session')} "
        f"({share.said / share.sessions:.0%}, likely {share.low:.0%} to {share.high:.0%})"
    )
