"""Projects, and how far each agent has got with each."""

from dataclasses import dataclass

from consolidate.errors import ConsolidateError
from consolidate.records.turns import Project
from consolidate.store.database import Store


def find(store: Store, project: Project) -> str | None:
    """Return the name under which the store knows this project, by its own name or else an alias."""
    for alias in (project.name, *project.aliases):
        if name := store.value("SELECT project FROM project_aliases WHERE alias = ?", (alias,)):
            return str(name)
    return None


def register(store: Store, project: Project) -> str:
    """Add the project if it is new, and return the name under which the store knows it."""
    with store.transaction():
        name = find(store, project) or project.name
        store.execute("INSERT OR IGNORE INTO projects (name, root) VALUES (?, ?)", (name, project.root))
        store.execute_many(
            "INSERT OR IGNORE INTO project_aliases VALUES (?, ?)",
            [(alias, name) for alias in (project.name, *project.aliases)],
        )
    return name


def names(store: Store) -> list[str]:
    return store.column("SELECT name FROM projects ORDER BY name")


def roots(store: Store) -> dict[str, str]:
    """Return the folder of each project that has one. It may be gone, or on another machine."""
    return dict(store.execute("SELECT name, root FROM projects WHERE root IS NOT NULL ORDER BY name"))


def revision(store: Store, project: str, topic: str) -> int:
    return int(
        store.value("SELECT revision FROM revisions WHERE project = ? AND topic = ?", (project, topic)) or 0
    )


def revise(store: Store, project: str, topic: str) -> None:
    """Note that a topic of the project (turns, moments, clusters, verdicts, lessons) has changed."""
    store.execute(
        "INSERT INTO revisions VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET revision = revision + 1",
        (project, topic),
    )


def progress(store: Store, agent: str) -> dict[str, str]:
    """Return, for each project, the inputs that the agent last worked from."""
    return dict(store.execute("SELECT project, inputs FROM progress WHERE agent = ?", (agent,)))


@dataclass(frozen=True)
class SaveProgress:
    project: str
    agent: str
    inputs: str

    def apply(self, store: Store) -> None:
        store.execute(
            "INSERT OR REPLACE INTO progress SELECT name, ?, ? FROM projects WHERE name = ?",
            (self.agent, self.inputs, self.project),
        )


class StaleError(ConsolidateError):
    """The project changed while a result was being worked out."""


@dataclass(frozen=True)
class ExpectRevision:
    """Stop a result from being applied over a change that it has not seen, such as the person's verdict."""

    project: str
    topic: str
    revision: int

    def apply(self, store: Store) -> None:
        if revision(store, self.project, self.topic) != self.revision:
            raise StaleError(f"The {self.topic} of {self.project} changed meanwhile.")
