"""Packets of turns for a model to read, and the rules that it drafts from them."""

from enum import StrEnum

from consolidate.records.base import Record


class Message(Record):
    """A turn as a packet shows it."""

    n: int
    turn_key: str
    session: str
    turn: int
    text: str


class KnownAs(StrEnum):
    """What has become of a known rule, in the word that the model is shown."""

    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    DRAFTED = "drafted"
    GUESSED = "guessed"
    """An open candidate from local clustering."""


class KnownRule(Record):
    id: str
    text: str
    known_as: KnownAs


class Hint(Record):
    """A local cluster that reaches into a packet."""

    headline: str
    numbers: tuple[int, ...]


class Packet(Record):
    project: str
    messages: tuple[Message, ...]
    known: tuple[KnownRule, ...] = ()
    hints: tuple[Hint, ...] = ()


class Draft(Record):
    """One rule of a reply, after validation."""

    text: str
    evidence: tuple[int, ...]
    known: str | None = None


class DraftedRule(Record):
    """A rule that a model worded, with the turns that it cited in any packet."""

    id: str
    text: str
    restates: str | None = None
    """The lesson or candidate that the model named as the same rule."""
    turn_keys: tuple[str, ...]
