"""Showing a question of any kind, and asking it."""

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import echo, echo_err
from consolidate.cli.printing.reports import print_result
from consolidate.cli.review.asking import choose, edit_line
from consolidate.core.questions import Answer, Question
from consolidate.errors import NotFoundError, TargetError, UsageError
from consolidate.service import questions

_COLORS = {"added": "green", "warning": "yellow"}


def show(question: Question) -> None:
    echo(
        f"\n{' '.join(each.id for each in question.parts or [question])}  {question.project or ''}", dim=True
    )
    echo(question.title, bold=True)
    for line in question.details():
        echo(line.text, dim=line.style == "hint", color=_COLORS.get(line.style))


def show_with_command(question: Question) -> None:
    show(question)
    echo(f"{question.prompt or 'To answer:'} {question.command}")


def ask(invocation: Invocation, question: Question, *, commit: bool) -> bool:
    """Ask, act on the answer, and tell whether that went well."""
    show(question)
    while (choice := choose(question.prompt, *question.choices, "skip", "quit")) != "skip":
        draft = question.wording(choice)
        try:
            outcome = questions.answer(question, Answer(choice, draft and edit_line("Rule", draft), commit))
        except (NotFoundError, TargetError, UsageError) as error:
            echo_err(str(error), color="red")
            if not isinstance(error, UsageError):
                return False
        else:
            print_result(invocation, outcome)
            further = [ask(invocation, each, commit=commit) for each in outcome.ask_next]
            return all(further) and not outcome.failed
    return True
