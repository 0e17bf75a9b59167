"""Ending a command that changed a lesson."""

import typer

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import print_json
from consolidate.cli.printing.reports import print_result
from consolidate.core.context import Context
from consolidate.lessons.replies import lesson_reply, result_of
from consolidate.lessons.writing import WriteResult


def finish_writing(invocation: Invocation, context: Context, written: WriteResult) -> None:
    """End a command that changed one lesson."""
    print_result(invocation, result_of(context, written))
    if invocation.json:
        print_json(lesson_reply(context, written.lesson))
    if written.failed:
        raise typer.Exit(1)
