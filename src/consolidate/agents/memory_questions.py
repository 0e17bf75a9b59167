"""The questions about memories that go to the person."""

from collections.abc import Sequence

from consolidate.records.base import digest
from consolidate.records.issues import PERSON, Priority, Work

CONTRADICTION = "contradiction"
CORRECTION = "correction"


def contradiction_question(project: str, ids: Sequence[str]) -> Work:
    return Work(
        agent=PERSON,
        item=f"{CONTRADICTION}:{digest(project, *sorted(ids))}",
        payload={"project": project, "memory_ids": list(ids)},
        labels=(CONTRADICTION,),
    )


def correction_question(project: str, correction_id: str) -> Work:
    return Work(
        agent=PERSON,
        item=f"{CORRECTION}:{correction_id}",
        payload={"project": project, "correction": correction_id},
        labels=(CORRECTION,),
        priority=Priority.HIGH,
    )
