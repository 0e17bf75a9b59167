"""Checks, and what they have found."""

import json
from collections.abc import Callable
from enum import StrEnum
from typing import Any, Literal

from consolidate.errors import UsageError
from consolidate.records.base import Record
from consolidate.text.digests import digest
from consolidate.text.terminal import printable

MAX_ITEMS = 50
MAX_LENGTH = 200
OCCASIONS = ("run", "edit", "read", "stop")
_ONLY_WITH = {"with": "run", "without": "run", "except": "run", "text": "run", "files": "run", "adds": "edit"}


def _text(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise ValueError(f"each string may have at most {MAX_LENGTH} characters")
    if not text.strip() or "\n" in text or printable(text) != text:
        raise ValueError("must be one line of plain text")
    return text


def _name(text: str) -> str:
    return _text(text).strip()


def _command(text: str) -> str:
    if _name(text).startswith("-") or any(mark in text for mark in ("&&", "|", ";", "^", ".*", "\\")):
        raise ValueError(
            "must be the leading words of one command, such as git push, and no regular expression"
        )
    return " ".join(text.split())


KEYS: dict[str, Callable[[str], str] | None] = {
    "run": _command,
    "edit": _name,
    "read": _name,
    "stop": None,
    "with": _name,
    "without": _name,
    "except": _command,
    "text": _text,
    "files": _name,
    "branch": _name,
    "adds": _text,
    "changed": _name,
    "unless_ran": _command,
    "unless_changed": _name,
    "unless_read": _name,
    "advice": None,
}
"""The closed form of a check: what reads each string of a key's list, or None for a key that is just `true`."""


def _value(key: str, value: object) -> object:
    if (read := KEYS[key]) is None:
        if value is not True:
            raise ValueError("must be true")
        return value
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise ValueError("must be a list of strings")
    if not 1 <= len(value) <= MAX_ITEMS:
        raise ValueError(f"must have from 1 to {MAX_ITEMS} strings")
    return list(map(read, value))


def definition_from(given: object) -> dict[str, Any]:
    """Return a check's definition with its keys in order, or raise `UsageError` with what is wrong."""
    if not isinstance(given, dict):
        raise UsageError('a check is a JSON object, such as {"run": ["git push"], "with": ["--force"]}')
    for key in given:
        if key not in KEYS:
            raise UsageError(f"{key[:40]!r} is no key of a check. The keys are {', '.join(KEYS)}")
    definition = {}
    for key in (key for key in KEYS if given.get(key) is not None):
        try:
            definition[key] = _value(key, given[key])
        except ValueError as error:
            raise UsageError(f"{key}: {error}") from None
    if len(definition.keys() & OCCASIONS) != 1:
        raise UsageError("it needs exactly one of run, edit, read and stop")
    for key, occasion in _ONLY_WITH.items():
        if key in definition and occasion not in definition:
            raise UsageError(f"{key} goes only with {occasion}")
    return definition


def check_id(lesson: str, definition: dict[str, Any]) -> str:
    """A changed check is a new one, so no yes ever carries over to it."""
    return digest(lesson, json.dumps(definition, sort_keys=True))


class CheckMode(StrEnum):
    WATCH = "watch"
    ONCE = "once"
    BLOCK = "block"


class CheckStatus(StrEnum):
    ACTIVE = "active"
    REMOVED = "removed"
    """By this person."""
    WITHDRAWN = "withdrawn"
    """Its line has left the team's file. It comes back with the line."""


class Check(Record):
    project: str
    id: str
    lesson: str
    definition: dict[str, Any]
    mode: CheckMode = CheckMode.WATCH
    status: CheckStatus = CheckStatus.ACTIVE
    own: bool = True
    """False for a teammate's."""
    shared: bool = False
    """Whether its line has been in the team's file."""
    created_at: str
    changed_at: str


class CheckEvent(Record):
    """A breach that a hook saw."""

    project: str
    check_id: str
    session: str
    ts: str
    outcome: Literal["stopped", "asked", "allowed"]
    target: str


class Example(Record):
    """One breach in a past session."""

    session: str
    ts: str | None
    action: str
    target: str
    """The check's own command, or the path."""
    asked: bool
    """Whether the person's prompt had asked for it."""
    objected: bool
    """Whether they objected in their next message."""


class Tally(Record):
    """What one check found in one session, either before or since its lesson was adopted."""

    session: str
    since: bool
    stamp: str
    """What the count depended on."""
    occasions: int
    unread_on: str = ""
    """The day on which text was needed and its transcript was not found. It is looked for again the next."""
    broken: int = 0
    asked: int = 0
    objected: bool = False
    examples: tuple[Example, ...] = ()
