"""What `forget` leaves behind, so that nothing it erased is read again."""

from typing import Literal

from consolidate.records.base import Record

Subject = Literal["session", "project", "phrase", "turn", "mark"]
"""A mark is what other machines know a project by."""


class Tombstone(Record):
    """Recognises something without holding it."""

    subject: Subject
    digest: str
    origin: str
    """The digest of the session, project or phrase that the person named."""
    length: int = 0
    checksum: int = 0
    """For a phrase, these two pick out the few places in a text that are worth a digest."""
