"""What an agent declares for one item, and what a run of an agent reports."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from consolidate.records.files import FileChange
from consolidate.records.issues import Work
from consolidate.store.database import Change, Store

View = Callable[[Store], Mapping[Path, bytes]]
"""Renders files that mirror the store, by their paths inside its folder."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """An item's effects. They are applied together or not at all."""

    summary: Mapping[str, Any]
    """Kept on the closed issue as the audit record: ids and counts, none of the person's words."""
    changes: Sequence[Change] = ()
    files: Sequence[FileChange] = ()
    views: Sequence[View] = ()
    """Rendered after the commit."""
    follow_ups: Sequence[Work] = ()
    settles: Sequence[str] = ()
    """Items of the person's issues that need no answer any more."""
    confidence: float | None = None
    """How sure the agent is of a change that nobody confirms. None for changes that need no gate."""
    notes: Sequence[str] = ()
    """Things that the person should hear, although nothing failed."""
    job: Callable[[], "Report"] | None = None
    """Work too long for one transaction, done before the rest. It commits step by step, and is safe to repeat."""


@dataclass(frozen=True)
class Failure:
    issue: int | None
    item: str
    cause: str


@dataclass
class Report:
    name: str
    processed: int = 0
    deferred: int = 0
    blocked: int = 0
    rate_limited: bool = False
    failures: list[Failure] = field(default_factory=list)
    files: list[FileChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def include(self, other: "Report") -> None:
        """Take in what a part of the work has to tell, and say nothing twice."""
        self.failures = list(dict.fromkeys([*self.failures, *other.failures]))
        self.notes = list(dict.fromkeys([*self.notes, *other.notes]))
        self.files += other.files


Reply = dict[str, Any]


def report_reply(report: Report) -> Reply:
    return {
        "name": report.name,
        "processed": report.processed,
        "failed": len(report.failures),
        "deferred": report.deferred,
    }


Progress = Callable[[str, int, int], None]
"""Told an agent's name, the items that it has finished, and their total."""
