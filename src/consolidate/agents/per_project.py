"""A base for agents whose item is a whole project."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace

from consolidate.agents.base import ConsolidationAgent
from consolidate.core.results import Result
from consolidate.records.issues import Work, project_work
from consolidate.store import projects


class ProjectAgent(ConsolidationAgent):
    """Works on a project whenever its inputs differ from those of the last time."""

    @abstractmethod
    def inputs(self, project: str) -> str | None:
        """Return the revisions and settings that the result depends on, or return None if there is no data."""

    @abstractmethod
    def process_project(self, project: str) -> Result: ...

    def scan(self) -> Iterator[Work]:
        seen = projects.progress(self.store, self.name)
        for project in self.context.projects():
            if (inputs := self.inputs(project)) not in (None, seen.get(project)):
                yield project_work(self.name, project, inputs=inputs)

    def process_item(self, work: Work) -> Result:
        # Read before the data, so that a change in between leads to another pass and is never missed.
        inputs = self.inputs(work.item)
        if inputs is None:
            return Result(summary={})
        result = self.process_project(work.item)
        return replace(result, changes=[*result.changes, projects.SaveProgress(work.item, self.name, inputs)])
