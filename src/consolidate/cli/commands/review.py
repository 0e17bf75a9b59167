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
    more: Annotated[
        bool, typer.Option("--more", help="Include the guesses that are less likely rules.")
    ] = False,
    commit: Commit = False,
) -> None:
    """Answer "is this a rule?", five at a time."""
    with invocation.workspace() as context:
        if invocation.json:
            found = [each for each in list_candidates(context, everywhere=every) if more or each.asked]
            print_json([candidate_reply(each) for each in found if each.status == "open"][:REVIEWED_AT_ONCE])
        elif is_interactive():
            review_in_terminal(invocation, context, every=every, more=more, commit=commit)
        else:
            if questions := waiting(context, everywhere=every, guesses=more):
                _list(questions)
            else:
                _say_nothing_waits(context)
            if not more and (guesses := _guesses(context, every=every)):
                echo(f"{guesses} `consolidate review --more` shows them.")


def review_in_terminal(
    invocation: Invocation, context: Context, *, every: bool, more: bool = False, commit: bool = False
) -> None:
    sitting = _Sitting(invocation, context, every=every, commit=commit)
    with suppress(Quit):
        sitting.ask_all(guesses=more)
        if not sitting.done:
            _say_nothing_waits(context)
        if not (more or sitting.has_had_enough) and (guesses := _guesses(context, every=every)):
            choose(f"\n{guesses}", "more guesses", "quit")
            sitting.ask_all(guesses=True)
    if sitting.done:
        left = totals(context, None if every else current_project(context)).candidates
        echo(f"\n{counted(left, 'candidate')} left. `consolidate undo` takes back the last answer.")
    if sitting.failed:
        raise typer.Exit(1)


class _Sitting:
    """One review. No question is shown twice in it."""

    def __init__(self, invocation: Invocation, context: Context, *, every: bool, commit: bool) -> None:
        self._invocation, self._context, self._every, self._commit = invocation, context, every, commit
        self.done: set[_Key] = set()
        self.failed = self.has_had_enough = False

    def ask_all(self, *, guesses: bool) -> None:
        """Ask until none is left, with a pause after every few candidates."""
        asked = 0
        # Read afresh for each question, since an answer can settle, reorder or bring others.
        while left := self._left(guesses):
            if _is_about_candidates(left[0]):
                rest = {key for each in filter(_is_about_candidates, left) for key in _keys(each)}
                should_pause = asked and asked % REVIEWED_AT_ONCE == 0
                if should_pause and choose(f"\n{len(rest)} more. Go on?", "yes", "no") == "no":
                    self.done |= rest
                    self.has_had_enough = True
                    continue
                asked += 1
            self.done |= _keys(left[0])
            self.failed |= not ask(self._invocation, left[0], commit=self._commit, keys=candidate_keys)

    def _left(self, guesses: bool) -> list[Question]:
        found = waiting(self._context, everywhere=self._every, guesses=guesses)
        return [part for each in found for part in _unasked(each, self.done)]


def _guesses(context: Context, *, every: bool) -> str | None:
    found = list_candidates(context, everywhere=every)
    count = sum(each.status == "open" and not each.asked for each in found)
    return f"Held back as unlikely: {counted(count, 'more guess', 'more guesses')}." if count else None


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


def _keys(question: Question) -> set[_Key]:
    return {(each.project, each.id) for each in question.parts or [question]}


def _unasked(question: Question, done: set[_Key]) -> list[Question]:
    if done.isdisjoint(_keys(question)):
        return [question]
    return [each for each in question.parts if done.isdisjoint(_keys(each))]


def _is_about_candidates(question: Question) -> bool:
    return isinstance(question, CandidateQuestion | ConflictQuestion)
