"""Projects, and how far each agent has got with each."""

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, Self

from consolidate.errors import ConsolidateError
from consolidate.records.turns import Project
from consolidate.store.database import Change, Store
from consolidate.text.digests import digest
from consolidate.text.repositories import is_remote

Hint = Literal["branch", "commit", "remote", "apart"]

LOCAL_ID = "local-"
"""The prefix of a random project id, used until a remote or first commit gives one that all clones share."""


def find(store: Store, project: Project) -> str | None:
    """Return the name under which the store knows this project, by its own name or else an alias."""
    owners = (owner(store, alias) for alias in (project.name, *project.aliases))
    return next(filter(None, owners), None)


def register(store: Store, project: Project) -> str:
    """Add the project if it is new, and return the name under which the store knows it."""
    with store.transaction():
        name = find(store, project) or project.name
        add(store, name, project.root)
        add_aliases(store, name, [project.name, *project.aliases])
        add_hints(store, name, "branch", project.branches)
        add_hints(store, name, "commit", project.commits)
        # A folder that is known by its name can turn out to have another project's remote.
        add_hints(store, name, "remote", [each for each in project.aliases if owner(store, each) != name])
    return name


def add(store: Store, name: str, root: str | None) -> None:
    sql = "INSERT OR IGNORE INTO projects (name, root, id) VALUES (?, ?, ?)"
    store.execute(sql, (name, root, LOCAL_ID + os.urandom(8).hex()))


def remove_if_empty(store: Store, name: str) -> None:
    store.execute(
        """DELETE FROM projects WHERE name = ?1 AND NOT EXISTS (
            SELECT 1 FROM turns WHERE project = ?1 UNION ALL SELECT 1 FROM moments WHERE project = ?1
            UNION ALL SELECT 1 FROM memories WHERE project = ?1
            UNION ALL SELECT 1 FROM lessons WHERE project = ?1 AND status != 'undone'
            UNION ALL SELECT 1 FROM document_roots WHERE project = ?1
            UNION ALL SELECT 1 FROM journal WHERE project = ?1 AND NOT undone)""",
        (name,),
    )


def owner(store: Store, alias: str | None) -> str | None:
    name: str | None = store.value("SELECT project FROM project_aliases WHERE alias = ?", (alias,))
    return name


def aliases_of(store: Store, project: str | None) -> list[str]:
    return store.column("SELECT alias FROM project_aliases WHERE project = ? ORDER BY alias", (project,))


def all_aliases(store: Store) -> list[str]:
    return store.column("SELECT alias FROM project_aliases ORDER BY alias")


def add_aliases(store: Store, project: str, aliases: Iterable[str]) -> None:
    store.execute_many(
        "INSERT OR IGNORE INTO project_aliases VALUES (?, ?)", [(alias, project) for alias in aliases]
    )


def retire_alias(store: Store, project: str, alias: str) -> None:
    """Free a folder or a remote for another project.

    It stays with a slash added. Nothing is looked up in that form, but `sources.exclude` still matches it.
    """
    if store.execute(
        "DELETE FROM project_aliases WHERE project = ? AND alias = ? RETURNING 1", (project, alias)
    ):
        add_aliases(store, project, [f"{alias}/"])


def misfiled_turns(store: Store) -> list[tuple[str, str]]:
    """Return the project and key of each turn that was read again after another repository took its folder."""
    return store.execute(
        """SELECT copy.project, copy.key FROM project_aliases AS retired
        CROSS JOIN project_aliases AS taken
            ON taken.alias = rtrim(retired.alias, '/') AND taken.project != retired.project
        CROSS JOIN checkouts ON root = taken.alias
        CROSS JOIN turns AS copy ON copy.project = taken.project
        CROSS JOIN turns AS first ON first.project = retired.project AND first.key = copy.key
        WHERE retired.alias LIKE '%/' AND NOT EXISTS (
            SELECT 1 FROM project_aliases WHERE project = taken.project AND alias LIKE '%/'
                AND rtrim(alias, '/') IN (SELECT alias FROM project_aliases WHERE project = retired.project))"""
    )


class DropMisfiledTurns(Change):
    def apply(self, store: Store) -> None:
        found = misfiled_turns(store)
        store.execute_many("DELETE FROM turns WHERE project = ? AND key = ?", found)
        for project in {project for project, _ in found}:
            revise(store, project, "turns")
            revise(store, project, "moments")


def hints(store: Store, kind: Hint) -> defaultdict[str, set[str]]:
    found = defaultdict(set)
    for project, text in store.execute("SELECT project, text FROM project_hints WHERE kind = ?", (kind,)):
        found[project].add(text)
    return found


def count_hints(store: Store) -> dict[str, int]:
    return dict(store.execute("SELECT project, count(*) FROM project_hints GROUP BY project"))


def add_hints(store: Store, project: str, kind: Hint, texts: Iterable[str]) -> None:
    store.execute_many(
        "INSERT OR IGNORE INTO project_hints VALUES (?, ?, ?)", [(project, kind, text) for text in texts]
    )


def keep_apart(store: Store, project: str, other: str) -> None:
    """The other is kept as a digest, so that its name does not outlive `forget`."""
    add_hints(store, project, "apart", [digest(other)])


def are_apart(store: Store, one: str, other: str) -> bool:
    sql = "SELECT text FROM project_hints WHERE project = ? AND kind = 'apart'"
    for first, second in ((one, other), (other, one)):
        refused = set(store.column(sql, (first,)))
        if refused and not refused.isdisjoint(map(digest, [second, *aliases_of(store, second)])):
            return True
    return False


def ids(store: Store) -> dict[str, str]:
    return dict(store.execute("SELECT name, id FROM projects"))


def set_id(store: Store, project: str, project_id: str) -> None:
    store.execute("UPDATE projects SET id = ? WHERE name = ?", (project_id, project))


def identify(store: Store, project: str) -> None:
    """Replace a local id with one that a clone on another machine gets too. Such an id never changes again."""
    known = ids(store)
    if not known.get(project, "").startswith(LOCAL_ID):
        return
    clones = store.execute("SELECT alias, first_commit FROM checkouts WHERE project = ?", (project,))
    aliases = [*(origin for origin, _ in clones if origin), *aliases_of(store, project)]
    # The remote goes first, because forks and a template's copies share their first commit.
    facts = [
        *(f"remote {each}" for each in aliases if is_remote(each)),
        *(f"commit {c}" for _, c in clones if c),
    ]
    if facts:
        shared = digest(facts[0], length=16)
        set_id(store, project, os.urandom(8).hex() if shared in known.values() else shared)


class Identify(Change):
    project: str

    def apply(self, store: Store) -> None:
        identify(store, self.project)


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


def derive_again(store: Store, project: str) -> None:
    """Drop the project's clusters, and have the agents redo all that they derive from its rows."""
    store.execute("DELETE FROM clusters WHERE project = ?", (project,))
    for topic in ("turns", "moments", "verdicts", "lessons"):
        revise(store, project, topic)


def progress(store: Store, agent: str) -> dict[str, str]:
    """Return, for each project, the inputs that the agent last worked from."""
    return dict(store.execute("SELECT project, inputs FROM progress WHERE agent = ?", (agent,)))


class SaveProgress(Change):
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


class ExpectRevision(Change):
    """Stop a result from being applied over a change that it has not seen, such as the person's verdict."""

    project: str
    topic: str
    revision: int

    @classmethod
    def current(cls, store: Store, project: str, topic: str) -> Self:
        return cls(project, topic, revision(store, project, topic))

    def apply(self, store: Store) -> None:
        if revision(store, self.project, self.topic) != self.revision:
            raise StaleError(f"The {self.topic} of {self.project} changed meanwhile.")
