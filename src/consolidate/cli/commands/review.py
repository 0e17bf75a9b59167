"""`review`: the questions, asked one by one."""

from contextlib import suppress
from typing import Annotated

import typer

from consolidate.cli.asking import Quit, ask, choose, show, show_with_command
from consolidate.cli.candidate_keys import candidate_keys
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.options import Commit
from consolidate.cli.printing.output import echo, is_interactive, print_json
from consolidate.core.context import Context
from consolidate.core.questions import Question
from consolidate.core.totals import totals
from consolidate.core.workspace import current_project
from consolidate.lessons.questions import CandidateQuestion, ConflictQuestion
from consolidate.lessons.replies import candidate_reply
from consolidate.lessons.verdicts import list_candidates
from consolidate.mining.standing import REVIEWED_AT_ONCE
from consolidate.service.questions import waiting
from consolidate.text.terminal import counted

commands = Commands(Panel.FIND)

_Key = tuple[str | None, str]


@commands.command("review")
def review(
    invocation: Invocation,
    every: Annotated[bool, typer.Option("--all", help="Ask about every project.")] = False,
    commit: Commit = False,
) -> None:
    """Answer "is this a rule?", five at a time."""
    with invocation.workspace() as context:
        if invocation.json:
            found = list_candidates(context, everywhere=every)
            print_json([candidate_reply(each) for each in found if each.status == "open"][:REVIEWED_AT_ONCE])
        elif is_interactive():
            review_in_terminal(invocation, context, every=every, commit=commit)
        elif questions := waiting(context, everywhere=every):
            _list(questions)
        else:
            _say_nothing_waits(context)


def review_in_terminal(
    invocation: Invocation, context: Context, *, every: bool, commit: bool = False
) -> None:
    if not waiting(context, everywhere=every):
        _say_nothing_waits(context)
        return
    fine = _ask_all(invocation, context, every=every, commit=commit)
    left = totals(context, None if every else current_project(context)).candidates
    echo(f"\n{counted(left, 'candidate')} left. `consolidate undo` takes back the last answer.")
    if not fine:
        raise typer.Exit(1)


def _say_nothing_waits(context: Context) -> None:
    others = totals(context).candidates
    hint = f"--all asks about {counted(others, 'candidate')} of other projects" if others else None
    echo(f"Nothing to review. {hint or '`consolidate run --all` looks for new rules'}.")


def _list(questions: list[Question]) -> None:
    candidates = [part for each in questions if _is_about_candidates(each) for part in each.parts or [each]]
    others = [each for each in questions if not _is_about_candidates(each)]
    for question in candidates[:REVIEWED_AT_ONCE]:
        show(question)
    for question in others[:REVIEWED_AT_ONCE]:
        show_with_command(question)
    if more := others[REVIEWED_AT_ONCE:]:
        echo(f"\n{counted(len(more), 'more question')}: consolidate issues list --agent person")
    how = " Answer with `consolidate accept ID` or `reject ID`." if candidates else ""
    echo(f"\nThis is no terminal, so nothing is asked.{how}")


def _ask_all(invocation: Invocation, context: Context, *, every: bool, commit: bool) -> bool:
    """Ask until none is left, with a pause after every few candidates. Tell whether all went well."""
    fine, asked, done = True, 0, set[_Key]()
    with suppress(Quit):
        # Read afresh for each question, since an answer can settle, reorder or bring others.
        while left := [part for each in waiting(context, everywhere=every) for part in _unasked(each, done)]:
            if _is_about_candidates(left[0]):
                more = {key for each in filter(_is_about_candidates, left) for key in _keys(each)}
                should_pause = asked and asked % REVIEWED_AT_ONCE == 0
                if should_pause and choose(f"\n{len(more)} more. Go on?", "yes", "no") == "no":
                    done |= more
                    continue
                asked += 1
            done |= _keys(left[0])
            fine &= ask(invocation, left[0], commit=commit, keys=candidate_keys)
    return fine


def _keys(question: Question) -> set[_Key]:
    return {(each.project, each.id) for each in question.parts or [question]}


def _unasked(question: Question, done: set[_Key]) -> list[Question]:
    if done.isdisjoint(_keys(question)):
        return [question]
    return [each for each in question.parts if done.isdisjoint(_keys(each))]


def _is_about_candidates(question: Question) -> bool:
    return isinstance(question, CandidateQuestion | ConflictQuestion)
