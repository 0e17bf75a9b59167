"""Lessons, their versions and their placements."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from consolidate.records.lessons import Lesson, Placement
from consolidate.store import projects
from consolidate.store.database import Store


def find(store: Store, project: str | None = None, *, id_prefix: str = "") -> list[Lesson]:
    """Return the matching lessons of every status, oldest first."""
    rows = store.rows(
        """SELECT * FROM lessons WHERE (?1 IS NULL OR project = ?1) AND substr(id, 1, length(?2)) = ?2
        ORDER BY rowid""",
        (project, id_prefix),
    )
    return [Lesson.model_validate(row) for row in rows]


def versions(store: Store, project: str) -> dict[str, list[str]]:
    """Return every wording that each lesson has had, oldest first."""
    wordings = defaultdict(list)
    for lesson, text in store.execute(
        "SELECT lesson, text FROM lesson_versions WHERE project = ? ORDER BY version", (project,)
    ):
        wordings[lesson].append(text)
    return dict(wordings)


def placements(store: Store, project: str, lesson: str | None = None) -> list[Placement]:
    rows = store.rows(
        "SELECT * FROM placements WHERE project = ?1 AND (?2 IS NULL OR lesson = ?2) ORDER BY rowid",
        (project, lesson),
    )
    return [Placement.model_validate(row) for row in rows]


@dataclass(frozen=True)
class SaveLesson:
    """Add or update a lesson. A changed text becomes the next version."""

    lesson: Lesson
    at: str

    def apply(self, store: Store) -> None:
        values = self.lesson.model_dump() | {"at": self.at}
        store.execute(
            """INSERT INTO lessons VALUES (:project, :id, :text, 1, :status, :personal, :created_at)
            ON CONFLICT DO UPDATE SET version = version + (text != :text), text = :text, status = :status,
                personal = :personal, created_at = :created_at;
            INSERT OR IGNORE INTO lesson_versions
            SELECT project, id, version, text, :at FROM lessons WHERE project = :project AND id = :id""",
            values,
        )
        projects.revise(store, self.lesson.project, "lessons")


@dataclass(frozen=True)
class SavePlacements:
    saved: Sequence[Placement] = ()
    dropped: Sequence[Placement] = ()

    def apply(self, store: Store) -> None:
        store.execute_many(
            "DELETE FROM placements WHERE project = ? AND lesson = ? AND worktree = ?",
            [(placement.project, placement.lesson, placement.worktree) for placement in self.dropped],
        )
        store.execute_many(
            """INSERT INTO placements VALUES (:project, :lesson, :worktree, :path, :written, :state)
            ON CONFLICT DO UPDATE SET path = :path, written = :written, state = :state""",
            [placement.model_dump() for placement in self.saved],
        )
