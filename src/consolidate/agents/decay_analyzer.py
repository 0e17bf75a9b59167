"""decay-analyzer: judges notes as they fade, and archives those that have expired."""

from collections.abc import Iterator

from consolidate.agents.base import ConsolidationAgent
from consolidate.core import names
from consolidate.core.results import Result
from consolidate.memory import decay
from consolidate.memory.decay import Action
from consolidate.memory.upkeep.fading import fading_notes
from consolidate.records.issues import Work
from consolidate.records.memories import Memory, Reason
from consolidate.store import memories
from consolidate.store.memory_changes import LoggedChange


class DecayAnalyzer(ConsolidationAgent):
    """Its item is the notes of one batch and one urgency. It sees a note once for each threshold crossed."""

    name = names.DECAY_ANALYZER

    def scan(self) -> Iterator[Work]:
        return fading_notes(self.context)

    def process_item(self, work: Work) -> Result:
        project = work.payload["project"]
        now, model = self.context.clock(), self.context.settings.memory.decay_model
        judged, promoted = [], []
        kept: list[tuple[Memory, Memory]] = []
        expired: list[tuple[Memory, Memory]] = []
        for note in memories.by_id(self.store, project, work.payload["memory_ids"]).values():
            if note.check_at is None:
                continue
            score = decay.score(note, now, model)
            action = decay.action(note, score)
            if score < decay.FADING:
                urgency = decay.urgency(score)
                judged.append(
                    {"memory_id": note.id, "score": round(score, 6), "urgency": urgency, "action": action}
                )
            if action is Action.PROMOTE and note.use_count and self.context.settings.memory.vault:
                promoted.append(
                    Work(
                        agent=names.LTM_PROMOTER,
                        item=f"memory:{note.id}:{project}",
                        payload={"project": project, "memory": note.id, "criteria": ["strength_threshold"]},
                    )
                )
            if score < decay.EXPIRED and action is Action.GC:
                expired.append((note, note.archived(Reason.EXPIRED)))
            else:
                kept.append((note, decay.timed(note, model, score)))
        return Result(
            summary={"memories": judged, "archived": len(expired)},
            changes=[
                memories.UpdateState(kept),
                LoggedChange(project=project, action="expire", at=self.context.now(), changed=expired),
            ],
            follow_ups=promoted,
        )
