"""Showing a question of any kind, and asking it at a terminal."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from consolidate.cli import keyboard
from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import columns, echo, echo_err, print_lines, say
from consolidate.cli.printing.reports import print_result
from consolidate.core.questions import Answer, AnswerResult, Question
from consolidate.errors import ModelError, NotFoundError, SettingsError, TargetError, UsageError
from consolidate.text.terminal import fill, printable

Key = Callable[[], AnswerResult | None]
"""A choice that only a terminal offers. If it returns None, the question is asked again."""
Keys = Callable[[Question], Mapping[str, Key]]


class Quit(Exception):  # noqa: N818 - it is no error
    """The person wants no more questions."""


def show(question: Question) -> None:
    echo(
        f"\n{' '.join(each.id for each in question.parts or [question])}  {question.project or ''}", dim=True
    )
    say(question.title, bold=True)
    print_lines(question.details())


def show_with_command(question: Question) -> None:
    show(question)
    echo(f"{question.prompt or 'To answer:'} {question.command}")


def ask(invocation: Invocation, question: Question, *, commit: bool, keys: Keys = lambda _: {}) -> bool:
    """Ask, act on the answer, and tell whether that went well."""
    # Every kind of question, and with them numpy: too slow for the commands that only `choose`.
    from consolidate.service import questions

    show(question)
    extra = keys(question)
    while (choice := choose(question.prompt, *question.choices, *extra, "skip", "quit")) != "skip":
        try:
            if choice in extra:
                outcome = extra[choice]()
            else:
                if delay := question.delay(choice):
                    echo(delay, dim=True)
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


def choose(question: str, *choices: str, with_enter: bool = False) -> str:
    """Return the choice that the person names by its first letter. There is no default.

    `with_enter` is for a choice that cannot be taken back, where one stray key should not be enough.
    """
    menu = [f"[{choice[0]}]{choice[1:]}," for choice in choices]
    menu[-1] = f"{menu[-1][:-1]}: "
    prompt = printable(fill([question, *menu] if question else menu, columns()))
    named = {name: choice for choice in reversed((*choices, "quit")) for name in (choice, choice[0])}
    with _quitting():
        if keyboard.takes_single_keys() and not with_enter:
            typed = keyboard.read_key(prompt, named)
            echo(named[typed])
        else:
            while (typed := input(prompt).strip().lower()) not in named:
                echo(f"Type one of {', '.join(choice[0] for choice in choices)}.")
    if named[typed] == "quit":
        raise Quit
    return named[typed]


def edit_line(label: str, text: str) -> str:
    """Let the person edit a line. An empty one keeps it as it was."""
    with _quitting():
        return keyboard.read_line(f"{label}: ", printable(text)).strip() or text


@contextmanager
def _quitting() -> Iterator[None]:
    try:
        yield
    except (EOFError, KeyboardInterrupt):
        echo()
        raise Quit from None
