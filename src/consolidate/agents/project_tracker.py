"""project-tracker: keeps a repository one project when it moves, changes its remote or loses its worktrees."""

from collections.abc import Iterator, Sequence

from consolidate.agents.base import ConsolidationAgent
from consolidate.core import names
from consolidate.core.question_issues import same_project_question
from consolidate.core.results import Result
from consolidate.projects import following, moves
from consolidate.projects.listing import open_questions
from consolidate.projects.matching import Group, lost_projects, match
from consolidate.projects.merge import Merge, render_views
from consolidate.queue import queries
from consolidate.records.issues import Work
from consolidate.sources import layouts
from consolidate.sources.projects import repository_around
from consolidate.store import checkouts, merging, projects, turns
from consolidate.store.database import Change
from consolidate.text.digests import digest
from consolidate.text.terminal import counted

_LOST = "folders that are gone"
_MISFILED = "misfiled turns"


class ProjectTracker(ConsolidationAgent):
    name = names.PROJECT_TRACKER
    after = (names.MOMENT_EXTRACTOR,)
    # Moves are settled first, and each join can be evidence for another.
    passes = 3 * following.STEPS

    def scan(self) -> Iterator[Work]:
        if changed := following.changed_folders(self.store):
            yield from (Work(agent=self.name, item=root) for root in changed)
            return
        if projects.misfiled_turns(self.store):
            yield Work(agent=self.name, item=_MISFILED)
        lost = lost_projects(self.store)
        inputs, seen = self._inputs(lost), projects.progress(self.store, self._progress_key())
        if any(seen.get(name) != inputs for name in lost):
            yield Work(agent=self.name, item=_LOST, payload={"inputs": inputs})

    def process_item(self, work: Work) -> Result:
        if work.item == _MISFILED:
            return Result(summary={}, changes=[projects.DropMisfiledTurns()])
        return self._match() if work.item == _LOST else moves.plan(self.context, work.item)

    def _inputs(self, lost: Sequence[str]) -> str:
        hints, aliases = projects.count_hints(self.store), turns.project_aliases(self.store)
        own = (f"{name} {hints.get(name)} {len(aliases[name])}" for name in lost)
        return digest(moves.state(self.store), *own, *self.context.settings.sources.exclude)

    def _progress_key(self) -> str:
        """Return the key for saved progress. A repository new to the store has its own, as it may be the match."""
        here = repository_around(str(self.context.project_folder or self.context.cwd))
        is_new = here and not projects.owner(self.store, here.root)
        return f"{self.name} {digest(here.root)}" if here and is_new else self.name

    def _match(self) -> Result:
        context, store = self.context, self.store
        guard, lost = moves.ExpectUnchanged(moves.state(store)), lost_projects(store)
        inputs = self._inputs(lost)
        if renames := list(self._renames(lost)):
            return Result(summary={"renamed": len(renames)}, changes=[guard, *renames], views=[render_views])
        joins, doubts = match(context)
        if joins:
            return Result(
                summary={"joined": sum(len(group.sources) for group in joins)},
                changes=[guard, *(Merge(context, group.sources, group.into) for group in joins)],
                views=[render_views],
                notes=[
                    f"Joined {_listed(group)} to {group.into.name} ({group.reason}). "
                    "`consolidate undo`, with that --project, takes it back."
                    for group in joins
                ],
            )
        questions = {
            (work := same_project_question(g.sources, g.into.name, g.reason)).item: (work, g) for g in doubts
        }
        new = [pair for item, pair in questions.items() if not queries.asked_payloads(store, item)]
        changes: list[Change] = [guard, *map(projects.Identify, lost)]
        changes += [projects.SaveProgress(name, self._progress_key(), inputs) for name in lost]
        return Result(
            summary={"questions": len(new)},
            changes=changes,
            follow_ups=[work for work, _ in new],
            settles=[item for item in self._outdated(lost, doubts) if item not in questions],
            notes=[
                f"{_listed(g)} may belong to {g.into.name}. `consolidate review --all` asks." for _, g in new
            ],
        )

    def _renames(self, lost: Sequence[str]) -> Iterator[Change]:
        """Folders that met through a remote are named after the likeliest main one, not the first one read."""
        for name in lost:
            if not (checkouts.of_project(self.store, name) or merging.has_merges(self.store, name)):
                folders = [
                    each
                    for each in projects.aliases_of(self.store, name)
                    if each.startswith("/") and not each.endswith("/")
                ]
                best = min([name, *folders], key=lambda each: (bool(layouts.pool_of(each)), len(each), each))
                if best != name:
                    yield moves.Move(self.context, name, name, best)

    def _outdated(self, lost: Sequence[str], doubts: Sequence[Group]) -> Iterator[str]:
        """Name the open questions whose folders are back, have been merged, or are in a newer question."""
        unasked = set(lost).difference(*(group.sources for group in doubts))
        for issue in open_questions(self.context):
            if not unasked.issuperset(source["name"] for source in issue.payload["sources"]):
                yield issue.item


def _listed(group: Group) -> str:
    first, *rest = group.sources
    return f"{first} and {counted(len(rest), 'other folder')}" if rest else first
