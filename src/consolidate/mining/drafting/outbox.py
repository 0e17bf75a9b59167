"""Packets as issues. A payload lists its turns or rules and never changes, so numbers mean the same to every worker."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from consolidate.core import names
from consolidate.core.context import Context
from consolidate.mining.drafting.packets import due_for_merging
from consolidate.mining.drafting.packing import pack
from consolidate.queue import queries
from consolidate.records.issues import Issue, Priority, Status, Work
from consolidate.sources.projects import project_of
from consolidate.store import drafts, projects
from consolidate.text.digests import digest


def unfinished(context: Context) -> list[Issue]:
    return queries.find(context.store, context.clock(), agent=names.RULE_DRAFTER, unfinished=True)


class Outbox:
    """The packets of some projects for one model, as `--with` names it. Whoever calls `draft next` has no name."""

    def __init__(
        self, context: Context, model: str, budget: int, scope: Sequence[str], *, merges: bool = True
    ) -> None:
        self._context, self._budget, self._scope, self._merges = context, budget, scope, merges
        self._here = projects.find(context.store, project_of(context.cwd))
        # A command line can hold a secret, so issues get only its digest.
        self._recipient = digest(model, str(budget))

    def new_packets(self) -> Iterator[Work]:
        """Pack the turns that no model has read and no issue holds. What a cap cuts off should matter least."""
        store, held = self._context.store, _held(self._context)
        for project in self._scope:
            turns = [turn for turn in drafts.undrafted_turns(store, project) if turn.key not in held[project]]
            packed = pack(turns, self._budget, with_agent=bool(self._context.settings.drafting.agent_words))
            yield from (self._work(project, keys, turns=keys) for keys in reversed(packed))
            if not packed:
                yield from self.merging_pass(project)

    def merging_pass(self, project: str) -> Iterator[Work]:
        """Name the pass that ends a project, once its other packets are done and if there is anything to merge."""
        waiting = [issue for issue in unfinished(self._context) if issue.project == project]
        if self._merges and all(
            issue.status is Status.BLOCKED and issue.payload["turns"] for issue in waiting
        ):
            rules, lessons = due_for_merging(self._context.store, project, self._budget)
            if rules:
                yield self._work(project, [*rules, *lessons], turns=[], rules=rules, lessons=lessons)

    def withdraw_misfits(self) -> None:
        """Close the packets that wait for another model or size, even if blocked, so that they are packed afresh."""
        store, queue = self._context.store, self._context.queue
        with store.transaction():
            queue.recover(names.RULE_DRAFTER)
            existing = set(projects.names(store))
            for issue in unfinished(self._context):
                if issue.project not in existing:
                    queue.dismiss(issue.id, "its project is gone")
                misfit = issue.project in self._scope and not self.holds(issue)
                if misfit and issue.status is not Status.IN_PROGRESS:
                    queue.dismiss(issue.id, "packed again for another model")

    def holds(self, issue: Issue) -> bool:
        return issue.project in self._scope and issue.payload["recipient"] == self._recipient

    def others(self) -> set[int]:
        """Return the packets that this model must leave alone: consent for one project is none for another."""
        return {issue.id for issue in unfinished(self._context) if not self.holds(issue)}

    def _work(self, project: str, keys: Sequence[str], **content: list[str]) -> Work:
        return Work(
            agent=names.RULE_DRAFTER,
            item=f"{project}#{digest(*keys, length=8)}",
            payload={"project": project, "recipient": self._recipient, "budget": self._budget, **content},
            priority=Priority.HIGH if project == self._here else Priority.NORMAL,
        )


def not_held(context: Context, found: Sequence[Work]) -> list[Work]:
    """Leave out the packets with turns that another process has packed meanwhile."""
    held = _held(context)
    return [work for work in found if held[work.payload["project"]].isdisjoint(work.payload["turns"])]


def _held(context: Context) -> dict[str, set[str]]:
    held = defaultdict(set)
    for issue in unfinished(context):
        held[issue.payload["project"]].update(issue.payload["turns"])
    return held
