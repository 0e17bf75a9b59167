"""The paths that the indexer follows, and its manifest of the files that it has read."""

from collections.abc import Sequence

from consolidate.records.memories import Memory
from consolidate.records.turns import Project
from consolidate.store import memories, memory_index, projects
from consolidate.store.database import Change, Store


def roots(store: Store, project: str) -> list[str]:
    return store.column("SELECT path FROM document_roots WHERE project = ?", (project,))


def follow(store: Store, project: str, path: str) -> None:
    store.execute("INSERT OR IGNORE INTO document_roots VALUES (?, ?)", (project, path))


def unfollow(store: Store, project: str, path: str) -> None:
    store.execute("DELETE FROM document_roots WHERE project = ? AND path = ?", (project, path))


def manifest(store: Store, project: str) -> dict[str, str]:
    return dict(store.execute("SELECT path, fingerprint FROM documents WHERE project = ?", (project,)))


def chunks_of(store: Store, project: str, path: str) -> list[Memory]:
    return memories.select(store, "project = ? AND source = ? AND kind != 'note'", (project, path))


def count_chunks(store: Store, project: str) -> int:
    return int(store.value("SELECT count(*) FROM memories WHERE project = ? AND kind != 'note'", (project,)))


class SaveDocument(Change):
    """Make a file's chunks these. One that it already has stays as it is, with its uses."""

    project: str
    path: str
    fingerprint: str | None
    """None for a file that has gone."""
    chunks: Sequence[Memory] = ()

    def apply(self, store: Store) -> None:
        if self.fingerprint is None:
            store.execute("DELETE FROM documents WHERE project = ? AND path = ?", (self.project, self.path))
        else:
            # A correction can be the first thing that the store learns of a project.
            projects.register(store, Project(name=self.project, root=self.project))
            sql = "INSERT OR REPLACE INTO documents VALUES (?, ?, ?)"
            store.execute(sql, (self.project, self.path, self.fingerprint))
        old = {chunk.id: chunk for chunk in chunks_of(store, self.project, self.path)}
        new = {chunk.id: chunk for chunk in self.chunks}
        store.apply(
            memories.DropMemories([chunk for key, chunk in old.items() if key not in new]),
            memories.AddMemories([chunk for key, chunk in new.items() if key not in old]),
        )


def reset(store: Store, project: str) -> None:
    """Rebuild the full-text index, and have the agents read every file and note again."""
    memory_index.clear(store, project)
    memory_index.add(store, ((memory.number, memory) for memory in memories.each(store, project)))
    store.execute(
        """UPDATE documents SET fingerprint = '' WHERE project = :project;
        UPDATE memories SET clustered = 0, related = 0 WHERE project = :project""",
        {"project": project},
    )
