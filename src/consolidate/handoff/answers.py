"""The words that answer the one question. A bare "yes" is not among them, since it may mean "go ahead"."""

import re

HOW_TO_ANSWER = (
    "To answer, type `rule y` (just for you), `rule y team` (shared), `rule y: better wording` or `rule n`. "
    "Or just carry on."
)
_OPENING = "`'\" \t\r\n"
_ANSWER = (
    r"(?i)rule[^\S\n]+(?:(?P<yes>y|yes)(?P<team>(?:[^\S\n]|,)+team)?|n|no)"
    r"[^\S\n]*+(?:[:：]\s*+(?P<wording>.*)|[.!`'\"]*[^\S\n]*(?:\n|\Z))"
)


class Answer:
    def __init__(self, yes: bool, team: bool, wording: str | None) -> None:
        self.yes = yes
        self.team = team
        self.wording = wording


def parse(turn: str) -> Answer | None:
    """Read an answer from the first line of what was typed. The task may follow on the next."""
    text = turn.lstrip(_OPENING)
    if text[:4].lower() != "rule" or not (match := re.match(_ANSWER, text)):
        return None
    # A quotation mark that opened the line also closes it, and is no part of the wording.
    quote = turn[: len(turn) - len(text)].strip()
    wording = (match["wording"] or "").strip().removesuffix(quote).strip()
    return Answer(bool(match["yes"]), bool(match["team"]), wording if wording and match["yes"] else None)
