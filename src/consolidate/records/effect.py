"""Whether the person has stopped having to say a lesson."""

from enum import StrEnum

from consolidate.records.base import Record


class EffectVerdict(StrEnum):
    WORKING = "working"
    IGNORED = "ignored"
    TOO_EARLY = "too_early"


class Session(Record):
    """When a session's first and last turns were typed. Both are empty where the transcript has no times."""

    id: str
    first: str
    last: str


class Share(Record):
    """In how many of a period's sessions a lesson was said."""

    said: int
    sessions: int
    low: float
    high: float
    """The bounds of the 95% interval for the true share."""


class Effect(Record):
    verdict: EffectVerdict
    repeats_since: int
    """Sessions in which it was said after adoption."""
    complaints_since: int
    """Those of them in which the agent was corrected."""
    requests_since: int
    """The others, in which it was only asked for, perhaps from habit."""
    before: Share
    after: Share
    sessions_needed: int | None
    """Further sessions without a repeat until it reads `working`. None if no likely number would do."""
    avoidable: int
    """Sessions in which it was said before adoption, although it could already have been confirmed."""
    counted: str = ""
    """How the repeats were counted, in a sentence."""
    outlook: str = ""
    """For `too_early`, what would settle it, in a sentence."""
