"""Asking the person at a terminal."""

from consolidate.cli.printing.output import echo
from consolidate.text.terminal import printable


class Quit(Exception):  # noqa: N818 - it is no error
    """The person wants no more questions."""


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
    try:
        import readline
    except ImportError:
        return _input(f"{label}: ").strip() or text
    readline.set_startup_hook(lambda: readline.insert_text(printable(text)))
    try:
        return _input(f"{label}: ").strip() or text
    finally:
        readline.set_startup_hook()


def _input(prompt: str) -> str:
    try:
        return input(prompt)
    except (EOFError, KeyboardInterrupt):
        echo()
        raise Quit from None
