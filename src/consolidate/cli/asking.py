"""Showing a question of any kind, and asking it at a terminal."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import echo, echo_err
from consolidate.cli.printing.reports import print_result
from consolidate.core.questions import Answer, AnswerResult, Question
from consolidate.errors import ModelError, NotFoundError, SettingsError, TargetError, UsageError
from consolidate.service import questions
from consolidate.text.terminal import printable

Key = Callable[[], AnswerResult | None]
"""A choice that only a terminal offers. If it returns None, the question is asked again."""
Keys = Callable[[Question], Mapping[str, Key]]

_COLORS = {"added": "green", "warning": "yellow"}


class Quit(Exception):  # noqa: N818 - it is no error
    """The person wants no more questions."""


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


def ask(invocation: Invocation, question: Question, *, commit: bool, keys: Keys = lambda _: {}) -> bool:
    """Ask, act on the answer, and tell whether that went well."""
    show(question)
    extra = keys(question)
    while (choice := choose(question.prompt, *question.choices, *extra, "skip", "quit")) != "skip":
        try:
            if choice in extra:
                outcome = extra[choice]()
            else:
                draft = question.wording(choice)
                outcome = questions.answer(
                    question, Answer(choice, draft and edit_line("Rule", draft), commit)
                )
        except (NotFoundError, TargetError) as error:
            echo_err(str(error), color="red")
            return False
        except (ModelError, SettingsError, UsageError) as error:
            echo_err(str(error), color="red")
            continue
        if outcome:
            print_result(invocation, outcome)
            further = [ask(invocation, each, commit=commit, keys=keys) for each in outcome.ask_next]
            return all(further) and not outcome.failed
    return True


def choose(question: str, *choices: str) -> str:
    """Return the choice that the person names by its first letter or in full. There is no default."""
    menu = ", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices)
    while True:
        answer = _input(printable(f"{question} {menu}: ".lstrip(" "))).strip().lower()
        for choice in (*choices, "quit"):
            if answer in (choice, choice[0]):
                if choice == "quit":
                    raise Quit
                return choice
        echo(f"Type one of {', '.join(choice[0] for choice in choices)}.")


def edit_line(label: str, text: str) -> str:
    """Let the person edit a line. Where it cannot be filled in for them, an empty answer keeps it."""
    with ExitStack() as stack:
        with suppress(ImportError):
            import readline

            readline.set_startup_hook(lambda: readline.insert_text(printable(text)))
            stack.callback(readline.set_startup_hook)
        return _input(f"{label}: ").strip() or text


def _input(prompt: str) -> str:
    try:
        return input(prompt)
    except (EOFError, KeyboardInterrupt):
        echo()
        raise Quit from None
