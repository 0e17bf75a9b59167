"""Packets for a model to read, and the rules that it drafts from them."""

from enum import StrEnum

from consolidate.records.base import Record


class Message(Record):
    """A turn as a packet shows it. In a merging pass it is a drafted rule, and has no session."""

    n: int
    key: str
    """Of the turn or the rule."""
    session: str | None = None
    turn: int | None = None
    text: str
    day: str = ""
    agent_said: str = ""
    notes: tuple[str, ...] = ()
    """What the prompt says of a drafted rule's evidence."""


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
    merging: bool = False


class Draft(Record):
    """One rule of a reply, after validation."""

    text: str
    evidence: tuple[int, ...]
    known: str | None = None
    supersedes: tuple[int, ...] = ()
    sure: int | None = None
    """From 0 to 100: how plainly the person showed that they want it. A worker need not say."""


class DraftedRule(Record):
    """A rule that a model worded, with the turns that it cited in any packet."""

    id: str
    text: str
    restates: str | None = None
    """The lesson or candidate that the model named as the same rule."""
    turn_keys: tuple[str, ...]
    merged_into: str | None = None
    """The rule that a merging pass put in its place."""
    superseded_by: str | None = None
    """The later rule that, by a merging pass, is a change of mind."""
    sure: int | None = None
    """The highest that any reply gave."""


class Occasion(StrEnum):
    """A kind of run for which the person is asked, once, whether a model may draft."""

    TERMINAL = "terminal"
    BACKGROUND = "background"


class Consent(Record):
    """What the person has allowed for one occasion."""

    model: str = ""
    """Empty without a yes."""
    projects: tuple[str, ...] | None = ()
    """None for all."""
    is_final: bool = False
    """True once they have said no, or yes for all projects."""

    def covers(self, project: str) -> bool:
        return self.projects is None or project in self.projects
