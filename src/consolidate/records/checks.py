"""Checks, and what they have found."""

import json
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, ValidationError, model_validator

from consolidate.errors import UsageError
from consolidate.records.base import Record
from consolidate.text.digests import digest
from consolidate.text.terminal import printable

MAX_ITEMS = 50
MAX_LENGTH = 200
OCCASIONS = ("run", "edit", "read", "stop")
_ONLY_WITH = {"with": "run", "without": "run", "except": "run", "text": "run", "files": "run", "adds": "edit"}


def _plain(text: str) -> str:
    if not text.strip() or "\n" in text or printable(text) != text:
        raise ValueError("must be one line of plain text")
    return text


def _command(text: str) -> str:
    if text.strip().startswith("-") or any(mark in text for mark in ("&&", "|", ";", "^", ".*", "\\")):
        raise ValueError(
            "must be the leading words of one command, such as git push, and no regular expression"
        )
    return " ".join(text.split())


_Text = Annotated[str, StringConstraints(max_length=MAX_LENGTH), AfterValidator(_plain)]
_Texts = Annotated[list[_Text], Field(min_length=1, max_length=MAX_ITEMS)]
_Names = Annotated[
    list[Annotated[_Text, AfterValidator(str.strip)]], Field(min_length=1, max_length=MAX_ITEMS)
]
_Commands = Annotated[
    list[Annotated[_Text, AfterValidator(_command)]], Field(min_length=1, max_length=MAX_ITEMS)
]


class _Form(Record):
    """The closed form of a check. docs/checks.md says what each key means."""

    run: _Commands | None = None
    edit: _Names | None = None
    read: _Names | None = None
    stop: Literal[True] | None = None
    with_: _Names | None = Field(None, alias="with")
    without: _Names | None = None
    except_: _Commands | None = Field(None, alias="except")
    text: _Texts | None = None
    files: _Names | None = None
    branch: _Names | None = None
    adds: _Texts | None = None
    changed: _Names | None = None
    unless_ran: _Commands | None = None
    unless_changed: _Names | None = None
    unless_read: _Names | None = None
    advice: Literal[True] | None = None

    @model_validator(mode="after")
    def _has_one_occasion(self) -> Self:
        given = self.model_dump(by_alias=True, exclude_none=True)
        if len(given.keys() & OCCASIONS) != 1:
            raise ValueError("it needs exactly one of run, edit, read and stop")
        for key, occasion in _ONLY_WITH.items():
            if key in given and occasion not in given:
                raise ValueError(f"{key} goes only with {occasion}")
        return self


KEYS = [field.alias or name for name, field in _Form.model_fields.items()]


def definition_from(given: object) -> dict[str, Any]:
    """Return a check's definition with its keys in order, or raise `UsageError` with what is wrong."""
    if not isinstance(given, dict):
        raise UsageError('a check is a JSON object, such as {"run": ["git push"], "with": ["--force"]}')
    try:
        return _Form.model_validate(given, strict=True).model_dump(by_alias=True, exclude_none=True)
    except ValidationError as error:
        fault = error.errors()[0]
        key, cause = "".join(map(str, fault["loc"][:1]))[:40], fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            raise UsageError(f"{key!r} is no key of a check. The keys are {', '.join(KEYS)}") from None
        cause = "must be a list of strings" if fault["type"] in ("list_type", "string_type") else cause
        raise UsageError(f"{key}: {cause}" if key else cause) from None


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
    """A digest of the session's state when it was counted. Empty if text was needed and its transcript is gone."""
    occasions: int
    broken: int
    asked: int
    objected: bool
    examples: tuple[Example, ...]
