"""Everything an agent works with, passed in so that tests and dry-runs can swap any of it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Protocol

from consolidate.core.results import Progress, Report
from consolidate.errors import UsageError
from consolidate.inference.embedders import EmbeddingModel, choose_model
from consolidate.queue.queue import Claim, Clock, Queue, system_clock
from consolidate.records.turns import Project
from consolidate.settings import MemorySettings, Settings
from consolidate.sources.admission import is_excluded
from consolidate.sources.projects import project_of
from consolidate.store import projects, turns
from consolidate.store.database import Store
from consolidate.text.file_names import file_stem
from consolidate.text.timestamps import timestamp


class Agent(Protocol):
    """What a feature needs of an agent in order to have its work done now."""

    lease_seconds: ClassVar[float]

    def run(self, progress: Progress | None = None, stop: Callable[[], bool] = ...) -> Report: ...

    def work_on(self, claim: Claim, report: Report) -> bool: ...


@dataclass(frozen=True)
class Folders:
    """Where the files that belong to memory are kept."""

    store: Path
    settings: MemorySettings

    @property
    def corrections(self) -> Path:
        return self._placed(self.settings.corrections)

    def corrections_of(self, project: str) -> Path:
        return self.corrections / file_stem(project)

    @property
    def feedback_log(self) -> Path:
        return self._placed(self.settings.logs) / "feedback.jsonl"

    @property
    def query_log(self) -> Path:
        return self._placed(self.settings.logs) / "queries.jsonl"

    @property
    def vault(self) -> Path | None:
        return self._placed(vault) if (vault := self.settings.vault) and vault != Path() else None

    def _placed(self, path: Path) -> Path:
        return Path(os.path.realpath(self.store / os.path.expanduser(path)))  # noqa: PTH111 (never raises)


@dataclass(frozen=True, kw_only=True)
class Context:
    store: Store
    agents: Mapping[str, Callable[["Context"], Agent]] = field(default_factory=dict)
    """By name, in the order of a run."""
    home: Path
    cwd: Path
    env: Mapping[str, str] = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings)
    clock: Clock = system_clock
    project_folder: Path | None = None
    """The folder that `--project` named."""
    project_name: str | None = None
    """Stands in for the folder where `--project` names a project that has none on this machine."""
    sources: tuple[Path, ...] = ()
    """Files and folders to read in place of the discovered ones."""
    dry_run: bool = False
    answer: str | None = None
    """Set while one answer of the person's is acted on, so that its changes are one entry of the journal."""
    embedder: EmbeddingModel | None = None
    """Replaces the one that the settings name."""

    @cached_property
    def queue(self) -> Queue:
        return Queue(self.store, self.clock)

    @cached_property
    def embedding_model(self) -> EmbeddingModel:
        return self.embedder or choose_model(self.settings.embedder, self.env)

    @cached_property
    def named_project(self) -> Project | None:
        if self.project_name is not None:
            return Project(name=self.project_name)
        return None if self.project_folder is None else project_of(self.project_folder)

    @property
    def folders(self) -> Folders:
        return Folders(self.store.folder, self.settings.memory)

    def agent(self, name: str) -> Agent:
        if name not in self.agents:
            raise UsageError(f"There is no agent {name}. The agents are {', '.join(self.agents)}.")
        return self.agents[name](self)

    def projects(self) -> list[str]:
        """Return the projects that a run works on: all but the excluded ones, unless `--project` narrows it."""
        if self.named_project is None:
            names = projects.names(self.store)
        else:
            names = [name] if (name := projects.find(self.store, self.named_project)) else []
        if not (patterns := self.settings.sources.exclude):
            return names
        aliases = turns.project_aliases(self.store)
        known = (Project(name=name, aliases=tuple(aliases.get(name, ()))) for name in names)
        return [project.name for project in known if not is_excluded(project, patterns, self.home)]

    def withheld(self) -> set[str]:
        """Return the other projects. Work that was queued for them stays in the queue."""
        if self.named_project is None and not self.settings.sources.exclude:
            return set()
        return set(projects.names(self.store)).difference(self.projects())

    def project_root(self, project: str) -> Path | None:
        """Return the project's folder, if it is on this machine."""
        root = Path(projects.roots(self.store).get(project, ""))
        return root if root.is_absolute() and root.is_dir() else None

    def now(self) -> str:
        return timestamp(self.clock())
