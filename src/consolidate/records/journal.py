"""The log of changes that can be undone."""

from typing import Any

from msgspec import field

from consolidate.records.base import Record


class Entry(Record):
    project: str
    action: str
    subject: str
    """The id of what was changed."""
    detail: dict[str, Any] = field(default_factory=dict)
    """What undoing needs to know of the state before."""
    at: str
