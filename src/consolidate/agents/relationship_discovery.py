"""relationship-discovery: links each new note to those that share its entities."""

import heapq
from collections.abc import Iterator, Mapping, Sequence

from consolidate.agents.base import ConsolidationAgent
from consolidate.core import names
from consolidate.core.results import Result
from consolidate.memory.upkeep import relating
from consolidate.records.issues import Priority, Work
from consolidate.records.memories import Memory, Relation
from consolidate.store import memories, projects, relations, upkeep
from consolidate.store.memory_changes import LoggedChange

DEPTH = 8
NEIGHBOURS = 12
MAX_LINKS = 8
"""From one new note. An entity that every note names would otherwise link all pairs."""


class RelationshipDiscovery(ConsolidationAgent):
    name = names.RELATIONSHIP_DISCOVERY

    def scan(self) -> Iterator[Work]:
        for project in self.context.projects():
            for batch, last in upkeep.unseen_batches(self.store, project, "related"):
                payload = {"project": project, "batch": batch, "last": last}
                yield Work(agent=self.name, item=f"{project}:{batch}", payload=payload, priority=Priority.LOW)

    def process_item(self, work: Work) -> Result:
        from consolidate.memory.upkeep import postings

        store, project = self.store, work.payload["project"]
        guard = projects.ExpectRevision.current(store, project, "related")
        new = {note.number: note for note in upkeep.unseen(store, project, "related", work.payload["batch"])}
        keys = {number: postings.label_keys(project, relating.labels(note)) for number, note in new.items()}
        posted = upkeep.posted(store, (key for own in keys.values() for key in own), DEPTH)
        near = postings.neighbours(keys, posted, depth=DEPTH, most=NEIGHBOURS)
        notes = new | memories.by_number(
            store, {other for others in near.values() for other in others} - new.keys()
        )
        # A link by shared entities replaces one by similar wording, which has a cosine in its metadata.
        existing = relations.touching(store, project, [note.id for note in new.values()])
        taken = {relation.pair for relation in existing if "cosine" not in relation.metadata}
        links = {link.link: link for link in self._links(notes, near) if link.pair not in taken}
        return Result(
            summary={"memories": len(new), "relations": len(links)},
            changes=[
                guard,
                upkeep.Revise(project, "related"),
                upkeep.Post("related", keys),
                LoggedChange(
                    project=project, action="link", at=self.context.now(), relations=list(links.values())
                ),
            ],
        )

    def _links(self, notes: Mapping[int, Memory], near: Mapping[int, Sequence[int]]) -> Iterator[Relation]:
        least, now = self.context.settings.memory.min_link_confidence, self.context.clock()
        labels = {number: relating.labels(note) for number, note in notes.items()}
        for number, others in near.items():
            scored = [
                (relating.confidence(labels[number], labels[other]), other)
                for other in others
                if other in notes
            ]
            for confidence, other in heapq.nlargest(MAX_LINKS, scored):
                if confidence >= least:
                    yield relating.by_labels(notes[number], notes[other], labels[number], labels[other], now)
