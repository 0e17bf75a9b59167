"""Which notes have faded far enough to be looked at."""

from collections import defaultdict
from collections.abc import Iterator

from consolidate.core import names
from consolidate.core.context import Context
from consolidate.memory import decay
from consolidate.memory.decay import Urgency
from consolidate.records.issues import Priority, Work
from consolidate.store import memories, upkeep

_PRIORITIES = {Urgency.HIGH: Priority.URGENT, Urgency.MEDIUM: Priority.NORMAL, Urgency.LOW: Priority.LOW}


def fading_notes(context: Context) -> Iterator[Work]:
    now, model = context.clock(), context.settings.memory.decay_model
    for project in context.projects():
        batches = defaultdict(list)
        for number in upkeep.due(context.store, project, now, model):
            batches[number // memories.BATCH].append(number)
        for batch, numbers in sorted(batches.items()):
            groups = defaultdict(list)
            for _, note in sorted(memories.by_number(context.store, numbers).items()):
                groups[decay.urgency(decay.score(note, now, model))].append(note.id)
            for urgency, ids in groups.items():
                yield Work(
                    agent=names.DECAY_ANALYZER,
                    item=f"{urgency}:{project}:{batch}",
                    payload={"project": project, "memory_ids": ids},
                    labels=(f"urgency:{urgency}",),
                    priority=_PRIORITIES[urgency],
                )
