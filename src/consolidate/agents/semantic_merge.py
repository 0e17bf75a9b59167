"""semantic-merge: makes one memory from a cluster, and archives its sources."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from consolidate.agents.base import ConsolidationAgent
from consolidate.core import names
from consolidate.core.question_issues import contradiction_question
from consolidate.core.results import Result
from consolidate.memory import decay
from consolidate.memory.upkeep import merging
from consolidate.memory.upkeep.batches import merge_work
from consolidate.records.issues import Work
from consolidate.records.memories import CONSOLIDATED_FROM, RELATED, Memory, Reason, Relation
from consolidate.store import memories, relations, upkeep
from consolidate.store.memory_changes import LoggedChange


class SemanticMerge(ConsolidationAgent):
    name = names.SEMANTIC_MERGE

    def scan(self) -> Iterator[Work]:
        for project in self.context.projects():
            for cluster in upkeep.pending_merges(self.store, project):
                yield merge_work(project, cluster)

    def process_item(self, work: Work) -> Result:
        project, now = work.payload["project"], self.context.clock()
        # Since the issue was filed, its notes may have been merged with others, parted or archived.
        sources = [
            note for note in memories.current(self.store, project, work.payload["memory_ids"]) if note.live
        ]
        ids = [source.id for source in sources]
        summary = {"project": project, "source_ids": ids, "new_memory_id": None}
        settled = upkeep.SettleMerge(project, work.item)
        if len(sources) < 2 or not merging.may_all_merge(sources):
            return Result(summary=summary, changes=[settled])
        if rivals := _rivals(sources):
            return Result(
                summary=summary,
                changes=[settled],
                follow_ups=[contradiction_question(project, [m.id for m in rivals])],
            )
        merged = merging.merged(sources, work.payload["cohesion"])
        if memories.get(
            self.store, project, merged.id
        ):  # Another machine made it, and its sources will follow.
            return Result(summary=summary, changes=[settled])
        lineage = [
            Relation.between(project, merged.id, CONSOLIDATED_FROM, each, created_at=now) for each in ids
        ]
        change = LoggedChange(
            project=project,
            action="merge",
            at=self.context.now(),
            added=[self._timed(merged, sources)],
            changed=[(source, source.archived(Reason.MERGED, merged.id)) for source in sources],
            relations=[*lineage, *self._inherited_links(merged, ids)],
        )
        return Result(
            summary=summary
            | {
                "new_memory_id": merged.id,
                "relation_ids": [relation.id for relation in lineage],
                "entities_preserved": len(merged.entities),
            },
            changes=[change, upkeep.MarkClustered(merged), settled],
            confidence=work.payload["confidence"],
        )

    def _timed(self, merged: Memory, sources: Sequence[Memory]) -> Memory:
        """Schedule its decay checks, skipping thresholds already passed unless a source is due for a check."""
        now, model = self.context.clock(), self.context.settings.memory.decay_model
        if any(source.check_at is not None and source.check_at <= now for source in sources):
            return decay.timed(merged, model)
        return decay.timed(merged, model, decay.score(merged, now, model))

    def _inherited_links(self, merged: Memory, ids: Sequence[str]) -> Iterator[Relation]:
        for old in relations.touching(self.store, merged.project, ids):
            outside = set(old.pair).difference(ids)
            if outside and old.relation_type == RELATED:
                kept = old.to_dict(only={"strength", "confidence", "reasoning", "metadata", "created_at"})
                yield Relation.between(merged.project, merged.id, RELATED, outside.pop(), **kept)


def _rivals(sources: Sequence[Memory]) -> tuple[Memory, Memory] | None:
    """Find two sources that contradict each other. One that is itself merged is read text by text."""
    from consolidate.memory.upkeep.comparison import Likeness, compare
    from consolidate.memory.upkeep.statements import read

    wordings = {merging.comparable(source.content): source for source in sources}.values()
    parts = [(source, [read(part) for part in merging.parts(source)]) for source in wordings]
    for (a, ours), (b, theirs) in combinations(parts, 2):
        if any(compare(one, other) is Likeness.CONFLICT for one in ours for other in theirs):
            return a, b
    return None
