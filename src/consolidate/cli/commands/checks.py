"""`checks` and `enforce`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from consolidate.checks import auditing
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.options import Everywhere
from consolidate.cli.printing.conduct import print_checks
from consolidate.cli.printing.output import (
    NOTHING_CHANGED,
    echo,
    echo_err,
    is_interactive,
    print_json,
    print_lines,
)
from consolidate.errors import UsageError
from consolidate.records.checks import CheckMode
from consolidate.records.files import FileChange

commands = Commands(Panel.LESSONS)

LessonId = Annotated[str, typer.Argument(metavar="LESSON", help="The lesson's id, or its first letters.")]


@commands.command("enforce")
def enforce(
    invocation: Invocation,
    lesson_id: Annotated[
        str,
        typer.Argument(metavar="LESSON", help="The id of the lesson, or of a question or finding about it."),
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Stop each breach, without asking first.")] = False,
    once: Annotated[bool, typer.Option("--once", help="Stop only the first breach in a session.")] = False,
    off: Annotated[bool, typer.Option("--off", help="Stop nothing, and go on counting.")] = False,
    model: Annotated[
        str | None, typer.Option("--with", metavar="MODEL", help="Let this model propose the check.")
    ] = None,
) -> None:
    """Hold the agent to a lesson, after showing what that would have stopped."""
    from consolidate.checks import editing
    from consolidate.checks.questions import describe, outcome
    from consolidate.service.ids import lesson_to_enforce

    if off and (yes or once):
        raise UsageError("--off does not go with --yes or --once.")
    mode = CheckMode.WATCH if off else CheckMode.ONCE if once else CheckMode.BLOCK if yes else None
    with invocation.workspace(create=True) as context:
        lesson = lesson_to_enforce(context, lesson_id, invocation.echo)
        found = (
            editing.existing(context, lesson)
            if off
            else editing.offer(context, lesson, once=once, model=model)
        )
        _warn(found.faults)
        if not found.conduct:
            invocation.show([], f"Lesson {lesson.id} has no check, so it stops nothing.")
            return
        if not invocation.json:
            echo(lesson.text, bold=True)
            print_lines(describe([] if off else found.conduct))
        is_asked = mode is None and is_interactive() and not invocation.json
        if is_asked and (mode := _ask(found.is_advice)) is None:
            echo("No check was changed.")
            return
        chosen = mode or (CheckMode.WATCH if found.is_new else None)
        files = editing.set_mode(context, found, chosen) if chosen else []
        if invocation.json:
            print_json([each.reply() for each in editing.existing(context, lesson).conduct])
            return
        if chosen:
            print_lines(outcome(context, found, chosen, files))
        else:
            echo(f"Its mode is {' and '.join(sorted({each.check.mode for each in found.conduct}))}.")
        if mode is None and any(each.check.mode is not each.strongest_mode for each in found.conduct):
            echo(
                f"To switch it on: consolidate enforce {lesson.id} {'--once' if found.is_advice else '--yes'}"
            )


def _ask(is_advice: bool) -> CheckMode | None:
    from consolidate.cli.asking import Quit, choose

    modes = {"yes": CheckMode.ONCE} if is_advice else {"yes": CheckMode.BLOCK, "once": CheckMode.ONCE}
    modes["watch"] = CheckMode.WATCH
    with suppress(Quit):
        return modes.get(choose("Switch it on?", *modes, "no"))
    return None


def list_checks(invocation: Invocation, every: Everywhere = False) -> None:
    with invocation.workspace() as context:
        found = auditing.overview(context, everywhere=every)
    _warn(found.faults)
    if invocation.json:
        print_json([each.reply() for each in found.conduct])
    elif found.conduct:
        print_checks(found.conduct)
    else:
        echo("No checks yet. `consolidate enforce LESSON` proposes one.")


group = commands.group("checks", "List the checks, with how often the agent broke each.", default=list_checks)


@group.command("add")
def add(invocation: Invocation, lesson_id: LessonId) -> None:
    """Give a lesson a check, read as JSON from stdin. It is only watched until you enforce it."""
    from consolidate.checks import editing
    from consolidate.checks.questions import describe

    if sys.stdin.isatty():
        echo_err('Type a check, such as {"run": ["git push"], "with": ["--force"]}, and end it with Ctrl-D.')
    content = sys.stdin.buffer.read(editing.MAX_BYTES + 1)
    with invocation.workspace(create=True) as context:
        added, files = editing.add(context, lesson_id, content)
    if invocation.json:
        print_json(added.reply())
        return
    print_lines(describe([added]))
    echo(
        f"Check {added.check.id} is in {added.check.mode}. To choose its mode: consolidate enforce {added.lesson.id}"
    )
    _print_files(invocation, files)


@group.command("remove")
def remove(
    invocation: Invocation,
    check_id: Annotated[str, typer.Argument(metavar="ID", help="The check's id, or its first letters.")],
) -> None:
    """Remove a check. Its lesson stays."""
    from consolidate.checks import editing

    with invocation.workspace() as context:
        removed = editing.find_check(context, check_id)
        files = editing.remove(context, [removed])
    invocation.show(removed.reply(), f"Removed check {removed.check.id}. `consolidate undo` brings it back.")
    _print_files(invocation, files)


def _print_files(invocation: Invocation, files: Sequence[FileChange]) -> None:
    if invocation.dry_run:
        invocation.echo(NOTHING_CHANGED)
    for change in () if invocation.dry_run else files:
        invocation.echo(f"{change.path} has changed. Commit it to share that with your team.")


def _warn(faults: Sequence[str]) -> None:
    for fault in faults:
        echo_err(fault, color="yellow")
