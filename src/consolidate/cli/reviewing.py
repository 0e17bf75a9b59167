"""A review at a terminal: the questions one by one, a pause after every few, and a way back."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import NamedTuple

import typer

from consolidate.cli.asking import Key, Quit, ask, choose
from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import echo
from consolidate.cli.printing.reports import print_reports
from consolidate.core.context import Context
from consolidate.core.questions import Question
from consolidate.core.totals import totals
from consolidate.core.workspace import current_project
from consolidate.lessons.questions import CandidateQuestion, ConflictQuestion
from consolidate.lessons.verdicts import list_candidates
from consolidate.mining.standing import REVIEWED_AT_ONCE
from consolidate.service.going_back import Checkpoint
from consolidate.service.questions import each_waiting
from consolidate.text.terminal import counted

_Id = tuple[str | None, str]


def has_questions(context: Context, *, every: bool) -> bool:
    """Findings do not count, since it takes an audit to tell."""
    return any(each_waiting(context, everywhere=every, findings=False))


def review_nearest(invocation: Invocation, context: Context, *, findings: bool = True) -> None:
    """Review the project at hand or, if only other projects have questions, those."""
    if has_questions(context, every=False):
        review_in_terminal(invocation, context, every=False, findings=findings)
    elif not context.named_project and has_questions(context, every=True):
        review_in_terminal(invocation, context, every=True)
    elif findings:
        review_in_terminal(invocation, context, every=False)


def review_in_terminal(
    invocation: Invocation,
    context: Context,
    *,
    every: bool,
    more: bool = False,
    commit: bool = False,
    findings: bool = True,
) -> None:
    sitting = _Sitting(invocation, context, every=every, commit=commit, findings=findings)
    with suppress(Quit):
        sitting.ask_all(guesses=more)
        if not sitting.done:
            say_nothing_waits(context)
        if not (more or sitting.has_had_enough) and (guesses := held_back(context, every=every)):
            choose(f"\n{guesses}", "more guesses", "quit")
            sitting.ask_all(guesses=True)
    if sitting.done:
        left = totals(context, None if every else current_project(context)).candidates
        echo(f"\n{counted(left, 'candidate')} left. `consolidate undo` takes back the last answer.")
    if sitting.failed:
        raise typer.Exit(1)


class _Step(NamedTuple):
    ids: set[_Id]
    checkpoint: Checkpoint


class _WentBack(Exception):  # noqa: N818 - it is no error
    pass


class _Sitting:
    """One review. No question is shown twice in it, unless the person goes back."""

    def __init__(
        self, invocation: Invocation, context: Context, *, every: bool, commit: bool, findings: bool
    ) -> None:
        self._invocation, self._context, self._every, self._commit = invocation, context, every, commit
        self._findings = findings
        self._steps: list[_Step] = []
        """The last is the question on the screen."""
        self._again: set[_Id] = set()
        self.done: set[_Id] = set()
        self.failed = self.has_had_enough = False

    def ask_all(self, *, guesses: bool) -> None:
        """Ask until none is left, with a pause after every few candidates."""
        seen: set[_Id] = set()
        asked = 0
        # Read afresh for each question, since an answer can settle, reorder or bring others.
        while question := self._next(guesses):
            if is_about_candidates(question) and seen.isdisjoint(_ids(question)):
                if asked and asked % REVIEWED_AT_ONCE == 0 and not self._goes_on(guesses):
                    continue
                asked += 1
            seen |= _ids(question)
            self._ask(question)

    def _goes_on(self, guesses: bool) -> bool:
        rest = {key for each in self._left(guesses, CandidateQuestion) for key in _ids(each)}
        if choose(f"\n{len(rest)} more. Go on?", "yes", "no") == "no":
            self.done |= rest
            self.has_had_enough = True
            return False
        return True

    def _ask(self, question: Question) -> None:
        step, self._again = _Step(_ids(question), Checkpoint(self._context)), set()
        self._steps.append(step)
        self.done |= step.ids
        with suppress(_WentBack):
            keys = partial(self._keys, question)
            self.failed |= not ask(self._invocation, question, commit=self._commit, keys=keys)
            step.checkpoint.close()

    def _keys(self, asked: Question, shown: Question) -> dict[str, Key]:
        """From a question that followed an answer, back leads to the one that was answered."""
        steps = 2 if shown is asked else 1
        key = "< back" if any(choice.startswith("b") for choice in shown.choices) else "back"
        return {key: partial(self._go_back, steps)} if len(self._steps) >= steps else {}

    def _go_back(self, steps: int) -> None:
        for undone in self._steps[-steps].checkpoint.go_back():
            echo(f"Took back {undone.text}.")
            print_reports(self._invocation, [each.report for each in undone.written])
            self.failed |= any(each.failed for each in undone.written)
        for _ in range(steps):
            self._again = self._steps.pop().ids
            self.done -= self._again
        raise _WentBack

    def _next(self, guesses: bool) -> Question | None:
        again = (each for each in self._left(guesses) if self._again & _ids(each)) if self._again else ()
        return next(chain(again, self._left(guesses)), None)

    def _left(self, guesses: bool, of: type = Question) -> Iterator[Question]:
        found = each_waiting(
            self._context, everywhere=self._every, of=of, guesses=guesses, findings=self._findings
        )
        return (part for each in found for part in _unasked(each, self.done))


def held_back(context: Context, *, every: bool) -> str | None:
    found = list_candidates(context, everywhere=every)
    count = sum(each.status == "open" and not each.asked for each in found)
    return f"Held back as unlikely: {counted(count, 'more guess', 'more guesses')}." if count else None


def say_nothing_waits(context: Context) -> None:
    others = totals(context).candidates
    hint = f"--all asks about {counted(others, 'candidate')} of other projects" if others else None
    echo(f"Nothing to review. {hint or '`consolidate run --all` looks for new rules'}.")


def _ids(question: Question) -> set[_Id]:
    return {(each.project, each.id) for each in question.parts or [question]}


def _unasked(question: Question, done: set[_Id]) -> list[Question]:
    if done.isdisjoint(_ids(question)):
        return [question]
    return [each for each in question.parts if done.isdisjoint(_ids(each))]


def is_about_candidates(question: Question) -> bool:
    return isinstance(question, CandidateQuestion | ConflictQuestion)
