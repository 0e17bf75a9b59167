"""`lessons`, `teach`, `adopt`, `reword`, `retire`, `restore` and `undo`."""

from functools import partial
from typing import Annotated, Any

import typer

from consolidate.cli.contradictions import settling
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.options import Commit, Paths, Personal, To, User
from consolidate.cli.printing.output import echo, echo_err, print_json, print_table
from consolidate.cli.printing.reports import finish_writing, print_result
from consolidate.core.results import Reply
from consolidate.lessons import adoption, editing, team
from consolidate.lessons.replies import lesson_replies, result_of

commands = Commands(Panel.LESSONS)

LessonId = Annotated[str, typer.Argument(metavar="ID", help="The lesson's id, or its first letters.")]


@commands.command("lessons")
def lessons(
    invocation: Invocation,
    every: Annotated[bool, typer.Option("--all", help="Every project, and undone lessons too.")] = False,
) -> None:
    """List the rules that you have confirmed."""

    with invocation.workspace() as context:
        listed = editing.list_lessons(context, everywhere=every)
        found = lesson_replies(context, listed)
        is_clone = not found and team.unknown_project(context)
        warnings = [] if invocation.json else editing.warnings_about(context, listed)
    if invocation.json:
        print_json(found)
        return
    if is_clone:
        echo("This repository has committed lessons. `consolidate run --all` takes them in.")
    elif not found:
        echo(
            "No lessons yet. Confirm one with `consolidate review`, or add one with `consolidate teach RULE`."
        )
    for project in dict.fromkeys(lesson["project"] for lesson in found):
        echo(project, bold=True)
        rows = (_row(lesson) for lesson in found if lesson["project"] == project)
        print_table(("id", "status", "for", "effect", "repeats since", "rule"), rows)
    for warning in warnings:
        echo_err(warning, color="yellow")


def _row(lesson: Reply) -> tuple[object, ...]:
    verdict, repeats = lesson["effect"]["verdict"].replace("_", " "), lesson["effect"]["repeats_since"]
    scope = f" ({', '.join(lesson['paths'])})" if lesson["paths"] else ""
    return lesson["id"], lesson["status"], lesson["audience"], verdict, repeats, lesson["text"] + scope


@commands.command("teach")
def teach(
    invocation: Invocation,
    rule: Annotated[str, typer.Argument(help="The rule, in one sentence.")],
    personal: Personal = False,
    user: User = False,
    to: To = None,
    paths: Paths = None,
    commit: Commit = False,
    anyway: Annotated[
        bool, typer.Option("--anyway", help="Add it without comparing it with what is written.")
    ] = False,
) -> None:
    """Add a rule directly."""
    with invocation.workspace(create=True) as opened:
        wanted: dict[str, Any] = {"personal": personal, "user": user, "to": to or (), "paths": paths or ()}
        find = partial(editing.overlap_to_teach, opened, rule, **wanted)
        with settling(invocation, opened, None if anyway else find) as (context, asked):
            written = editing.teach(context, rule, **wanted, commit=commit, anyway=anyway or asked)
            finish_writing(invocation, context, written)


@commands.command("adopt")
def adopt(
    invocation: Invocation,
    place: Annotated[str, typer.Argument(metavar="PATH:LINE", help="The line, such as AGENTS.md:12.")],
) -> None:
    """Make a lesson of a line that is written already. It stays where it is."""
    with invocation.workspace(create=True) as context:
        finish_writing(invocation, context, adoption.adopt(context, *adoption.parse_place(context, place)))


@commands.command("reword")
def reword(
    invocation: Invocation,
    lesson_id: LessonId,
    rule: Annotated[str, typer.Argument(help="The new wording.")],
    commit: Commit = False,
) -> None:
    """Give a lesson a new wording. The old one is kept in its history."""
    with invocation.workspace() as context:
        finish_writing(invocation, context, editing.reword(context, lesson_id, rule, commit=commit))


@commands.command("retire")
def retire(invocation: Invocation, lesson_id: LessonId, commit: Commit = False) -> None:
    """Take a lesson out of the instruction file. Its history is kept."""
    with invocation.workspace() as context:
        finish_writing(invocation, context, editing.retire(context, lesson_id, commit=commit))


@commands.command("restore")
def restore(invocation: Invocation, lesson_id: LessonId, to: To = None, commit: Commit = False) -> None:
    """Write a retired or missing lesson into this worktree's instruction file."""
    with invocation.workspace() as context:
        finish_writing(invocation, context, editing.restore(context, lesson_id, to=to or (), commit=commit))


@commands.command("undo")
def undo(invocation: Invocation) -> None:
    """Take back the last change. Repeat it to go further back."""
    # It imports every feature, which the other commands here can do without.
    from consolidate.service.undo import undo as undo_last

    with invocation.workspace() as context:
        undone = undo_last(context)
        outcomes = [result_of(context, written) for written in undone.written]
    invocation.show(undone.reply(), f"{'Would undo' if invocation.dry_run else 'Undid'} {undone.text}.")
    for outcome in outcomes:
        print_result(invocation, outcome)
    if any(outcome.failed for outcome in outcomes):
        raise typer.Exit(1)
