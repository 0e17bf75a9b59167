"""What stays out of the store: excluded projects, and whatever the person asked to forget."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from consolidate.records.actions import PastAction
from consolidate.records.moments import Moment
from consolidate.records.tombstones import Subject, Tombstone
from consolidate.records.turns import Project, Turn
from consolidate.text.digests import digest
from consolidate.text.paths import names_project

_CHECKSUMS = 256


def is_excluded(project: Project, patterns: Sequence[str], home: Path) -> bool:
    return names_project(patterns, (project.name, *project.aliases), home)


def fold(text: str) -> str:
    """Normalise a text so that a phrase is found in it whatever the case and the spacing."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def mark(subject: Subject, name: str) -> str:
    return digest("forget", subject, fold(name) if subject == "phrase" else name, length=32)


def tombstone(subject: Subject, name: str, origin: str | None = None) -> Tombstone:
    phrase = fold(name) if subject == "phrase" else ""
    own = mark(subject, name)
    checksum = sum(map(ord, phrase)) % _CHECKSUMS
    return Tombstone(subject=subject, digest=own, origin=origin or own, length=len(phrase), checksum=checksum)


class Tombstones:
    def __init__(self, tombstones: Iterable[Tombstone]) -> None:
        stones = list(tombstones)
        self._digests = {stone.digest for stone in stones}
        self._phrases = {(stone.length, stone.checksum) for stone in stones if stone.subject == "phrase"}

    def __bool__(self) -> bool:
        return bool(self._digests)

    def has(self, subject: Subject, *names: str) -> bool:
        return bool(self._digests) and any(mark(subject, name) in self._digests for name in names)

    def is_in(self, text: str) -> bool:
        if not self._phrases:
            return False
        import numpy as np

        text = fold(text)
        # The low byte of each character, summed in a byte, which wraps round as the checksum does.
        low_bytes = np.frombuffer(f"\0{text}".encode("utf-32-le", "surrogatepass"), np.uint8)[::4]
        sums = low_bytes.cumsum(dtype=np.uint8)
        return any(
            self.has("phrase", text[start : start + length])
            for length, checksum in self._phrases
            if length <= len(text)
            for start in (sums[length:] - sums[: len(sums) - length] == checksum).nonzero()[0].tolist()
        )

    def turns(self, turns: Iterable[Turn]) -> list[Turn]:
        """Return the turns that may be kept."""
        return [
            replace(turn, agent_said="") if self.is_in(turn.agent_said) else turn
            for turn in turns
            if not (
                self.has("session", turn.session)
                or self.has("turn", turn.key, *turn.aliases)
                or self.is_in(turn.text)
                or (
                    turn.unmasked
                    and (self.has("turn", *turn.unmasked.keys) or self.is_in(turn.unmasked.text))
                )
            )
        ]

    def actions(self, actions: Iterable[PastAction]) -> list[PastAction]:
        return [
            each
            for each in actions
            if not (self.has("session", each.session) or self.has("turn", each.key))
            and not (self.is_in(each.text) or self.is_in(each.branch or ""))
        ]

    def moments(self, moments: Iterable[Moment]) -> list[Moment]:
        return [m for m in moments if not (self.has("session", m.session) or self.is_in(m.headline))]
