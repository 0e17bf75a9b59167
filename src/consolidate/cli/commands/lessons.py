"""`lessons`, `teach`, `retire`, `restore` and `undo`."""

from typing import Annotated

import typer

from consolidate.cli.invocation import Invocation
from consolidate.cli.options import Commit, Personal
from consolidate.cli.output import print_json, print_table, say
from consolidate.cli.registry import Commands, Panel
from consolidate.cli.reports import finish_writing, print_written
from consolidate.service import lessons as service
from consolidate.service.replies import lesson_reply
from consolidate.service.undo import undo as undo_last

commands = Commands(Panel.LESSONS)

LessonId = Annotated[str, typer.Argument(metavar="ID", help="The lesson's id, or its first letters.")]


@commands.command("lessons")
def lessons(
    invocation: Invocation,
    every: Annotated[bool, typer.Option("--all", help="Every project, and undone lessons too.")] = False,
) -> None:
    """List the rules that you have confirmed."""
    with invocation.workspace() as context:
        found = [lesson_reply(context, each) for each in service.list_lessons(context, everywhere=every)]
    if invocation.json:
        print_json(found)
        return
    if not found:
        say(
            "No lessons yet. Confirm one with `consolidate review`, or add one with `consolidate teach RULE`."
        )
    for project in dict.fromkeys(lesson["project"] for lesson in found):
        say(project, bold=True)
        print_table(
            ("id", "status", "for", "repeats since", "rule"),
            (
                (
                    each["id"],
                    each["status"],
                    "you" if each["personal"] else "team",
                    each["effect"]["repeats_since"],
                    each["text"],
                )
                for each in found
                if each["project"] == project
            ),
        )


@commands.command("teach")
def teach(
    invocation: Invocation,
    rule: Annotated[str, typer.Argument(help="The rule, in one sentence.")],
    personal: Personal = False,
    commit: Commit = False,
) -> None:
    """Add a rule directly."""
    with invocation.workspace(create=True) as context:
        finish_writing(invocation, context, service.teach(context, rule, personal=personal, commit=commit))


@commands.command("retire")
def retire(invocation: Invocation, lesson_id: LessonId, commit: Commit = False) -> None:
    """Take a lesson out of the instruction file. Its history is kept."""
    with invocation.workspace() as context:
        finish_writing(invocation, context, service.retire(context, lesson_id, commit=commit))


@commands.command("restore")
def restore(invocation: Invocation, lesson_id: LessonId, commit: Commit = False) -> None:
    """Write a retired or missing lesson into this worktree's instruction file."""
    with invocation.workspace() as context:
        finish_writing(invocation, context, service.restore(context, lesson_id, commit=commit))


@commands.command("undo")
def undo(invocation: Invocation) -> None:
    """Take back the last change. Repeat it to go further back."""
    with invocation.workspace() as context:
        undone = undo_last(context)
    entry = undone.entry
    if invocation.json:
        print_json({"undone": entry.action, "id": entry.subject, "project": entry.project})
    else:
        say(f"{'Would undo' if invocation.dry_run else 'Undid'}: {entry.action} {entry.subject}")
    if undone.written:
        print_written(invocation, undone.written)
        if undone.written.failed:
            raise typer.Exit(1)
