"""The questions about memories that go to the person."""

from consolidate.records.issues import PERSON, Priority, Work
from consolidate.records.memories import MemoryCluster

CONTRADICTION = "contradiction"
CORRECTION = "correction"


def contradiction_question(project: str, cluster: MemoryCluster) -> Work:
    return Work(
        agent=PERSON,
        item=f"{CONTRADICTION}:{cluster.id}",
        payload={"project": project, "memory_ids": list(cluster.memory_ids)},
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
