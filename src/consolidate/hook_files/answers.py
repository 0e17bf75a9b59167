"""The words that answer the one question. A bare "yes" is not among them, since it may mean "go ahead"."""

import re

HOW_TO_ANSWER = (
    "To answer, type `rule y` (just for you), `rule y team` (shared), `rule y: better wording` or `rule n`. "
    "Or just carry on."
)
NEXT = "rule next"
"""Asks for another question."""
_ORDER = r"(?i)rule[^\S\n]+(next|allow)[.!`'\"]*[^\S\n]*(?:\n|\Z)"
_OPENING = "`'\" \t\r\n"
_ANSWER = (
    r"(?i)rule[^\S\n]+(?:(?P<yes>y|yes)(?P<team>(?:[^\S\n]|,)+team)?|n|no)"
    r"[^\S\n]*+(?:[:：]\s*+(?P<wording>.*)|[.!`'\"]*[^\S\n]*(?:\n|\Z))"
)


class TypedAnswer:
    def __init__(self, yes: bool, team: bool, wording: str | None, end: int) -> None:
        self.yes = yes
        self.team = team
        self.wording = wording
        self.end = end
        """Where the rest of the turn starts."""
        self.form = f"{'y' if yes else 'n'}{' team' if team else ''}{':' if wording else ''}"
        """The answer without the person's own words."""


def parse(turn: str) -> TypedAnswer | None:
    """Read an answer from the first line of what was typed. The task may follow on the next."""
    text = turn.lstrip(_OPENING)
    if text[:4].lower() != "rule" or not (match := re.match(_ANSWER, text)):
        return None
    # A quotation mark that opened the line also closes it, and is no part of the wording.
    start, yes = len(turn) - len(text), bool(match["yes"])
    wording = (match["wording"] or "").strip().removesuffix(turn[:start].strip()).strip()
    return TypedAnswer(yes, bool(match["team"]), wording if wording and yes else None, start + match.end())


def wants_next(turn: str) -> bool:
    return bool((order := re.match(_ORDER, turn.lstrip(_OPENING))) and order[1].lower() == "next")


def task_start(turn: str) -> int:
    """Return where the words for the agent start. What is said to our hook is evidence of nothing."""
    if (text := turn.lstrip(_OPENING))[:4].lower() == "rule" and (order := re.match(_ORDER, text)):
        return len(turn) - len(text) + order.end()
    return answer.end if (answer := parse(turn)) else 0
