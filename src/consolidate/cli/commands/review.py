"""`review`: the questions, asked one by one."""

from typing import Annotated

import typer

from consolidate.cli.asking import show, show_with_command
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.options import Commit
from consolidate.cli.printing.output import echo, is_interactive, print_json
from consolidate.cli.reviewing import held_back, is_about_candidates, review_in_terminal, say_nothing_waits
from consolidate.core.questions import Question
from consolidate.lessons.replies import candidate_reply
from consolidate.lessons.verdicts import list_candidates
from consolidate.mining.standing import REVIEWED_AT_ONCE
from consolidate.service.questions import waiting
from consolidate.text.terminal import counted

commands = Commands(Panel.FIND)


@commands.command("review")
def review(
    invocation: Invocation,
    every: Annotated[bool, typer.Option("--all", help="Ask about every project.")] = False,
    more: Annotated[
        bool, typer.Option("--more", help="Include the guesses that are less likely rules.")
    ] = False,
    commit: Commit = False,
) -> None:
    """Answer "is this a rule?", five at a time."""
    # A fix of the audit's can be the first thing that the store has to keep.
    with invocation.workspace(create=is_interactive() and not invocation.json) as context:
        if invocation.json:
            found = [each for each in list_candidates(context, everywhere=every) if more or each.asked]
            print_json([candidate_reply(each) for each in found if each.status == "open"][:REVIEWED_AT_ONCE])
        elif is_interactive():
            review_in_terminal(invocation, context, every=every, more=more, commit=commit)
        else:
            if questions := waiting(context, everywhere=every, guesses=more):
                _list(questions)
            else:
                say_nothing_waits(context)
            if not more and (guesses := held_back(context, every=every)):
                echo(f"{guesses} `consolidate review --more` shows them.")


def _list(questions: list[Question]) -> None:
    candidates = [part for each in questions if is_about_candidates(each) for part in each.parts or [each]]
    others = [each for each in questions if not is_about_candidates(each)]
    for question in candidates[:REVIEWED_AT_ONCE]:
        show(question)
    for question in others[:REVIEWED_AT_ONCE]:
        show_with_command(question)
    if more := others[REVIEWED_AT_ONCE:]:
        echo(f"\n{counted(len(more), 'more question')}: consolidate issues list --agent person")
    how = " Answer with `consolidate accept ID` or `reject ID`." if candidates else ""
    echo(f"\nThis is no terminal, so nothing is asked.{how}")
