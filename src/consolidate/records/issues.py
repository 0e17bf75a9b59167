"""Work items, before and after they are filed."""

from enum import IntEnum, StrEnum
from typing import Any

from msgspec import field

from consolidate.records.base import Record
from consolidate.records.exported import Exported

PERSON = "person"
"""Stands in the place of an agent's name on issues that only the person can settle."""


class Status(StrEnum):
    OPEN = "open"
    IN_PROGRESS = "in_progress"
    BLOCKED = "blocked"
    CLOSED = "closed"


class Priority(IntEnum):
    URGENT = 0
    HIGH = 1
    NORMAL = 2
    LOW = 3
    IDLE = 4


class Work(Exported):
    """An item that needs an agent's attention. Filed in the queue, it becomes an issue."""

    agent: str
    item: str
    payload: dict[str, Any] = field(default_factory=dict)
    labels: tuple[str, ...] = ()
    priority: Priority = Priority.NORMAL
    needs: tuple[int, ...] = ()
    """Issues that must close first."""
    project: str | None = None
    """Only a run that covers this project takes the work. It defaults to the payload's `project`."""


def project_work(agent: str, project: str, **payload: object) -> Work:
    """Return the work of an agent whose item is a whole project."""
    return Work(agent=agent, item=project, project=project, payload=payload)


class Event(Record):
    at: str
    event: str
    detail: str | None = None


class Issue(Work):
    id: int
    status: Status
    attempts: int
    """Failures since it was filed, renewed or retried."""
    created_at: str
    result: dict[str, Any] | None
    error: str | None
    history: tuple[Event, ...]
