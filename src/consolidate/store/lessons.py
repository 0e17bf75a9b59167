"""Lessons, their versions and their placements."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from consolidate.records.lessons import Lesson, LessonStatus, Placement
from consolidate.store import projects
from consolidate.store.database import Change, Store


def find(store: Store, project: str | None = None, *, id_prefix: str = "") -> list[Lesson]:
    """Return the matching lessons of every status, oldest first."""
    rows = store.rows(
        """SELECT * FROM lessons WHERE (?1 IS NULL OR project = ?1) AND substr(id, 1, length(?2)) = ?2
        ORDER BY rowid""",
        (project, id_prefix),
    )
    return [_lesson(row) for row in rows]


def _lesson(row: dict[str, Any]) -> Lesson:
    return Lesson.from_dict(
        row | {name: json.loads(row[name]) for name in ("paths", "origin") if row.get(name)}
    )


def get(store: Store, project: str, lesson_id: str) -> Lesson | None:
    return next(iter(find(store, project, id_prefix=lesson_id)), None)


def active(store: Store, project: str | None = None) -> list[Lesson]:
    return [lesson for lesson in find(store, project) if lesson.status is LessonStatus.ACTIVE]


def kept_by(store: Store, project: str) -> list[Lesson]:
    """Return the lessons whose lines a project looks after: all but its copies of user-level ones."""
    return [lesson for lesson in find(store, project) if original(store, lesson).project == project]


def original(store: Store, lesson: Lesson) -> Lesson:
    """Return the lesson itself or, for a user-level one, the copy that has its placements."""
    return next(iter(copies(store, lesson)), lesson)


def copies(store: Store, lesson: Lesson) -> list[Lesson]:
    """Return a user-level lesson as each project has it, the original first."""
    if lesson.user_line is None:
        return []
    sql = "SELECT * FROM lessons WHERE user_line = ? ORDER BY id != user_line, rowid"
    return [_lesson(row) for row in store.rows(sql, (lesson.user_line,))]


def missing_copies(store: Store, project: str) -> list[Lesson]:
    """Return the active user-level lessons that a project does not have yet, as its own."""
    rows = store.rows(
        """SELECT ?1 AS project, user_line AS id, text, personal, min(created_at) AS created_at, user_line
        FROM lessons AS other WHERE user_line IS NOT NULL AND status = 'active' AND NOT EXISTS (
            SELECT 1 FROM lessons WHERE project = ?1 AND (user_line = other.user_line OR status != 'undone'
                AND id = other.user_line OR status = 'active' AND text = other.text))
        GROUP BY user_line""",
        (project,),
    )
    return [_lesson(row) for row in rows]


def made_paths(store: Store) -> set[Path]:
    # User-level files are shared between projects, so whichever empties one may remove it.
    return set(map(Path, store.column("SELECT path FROM made_paths")))


def versions(store: Store, project: str) -> dict[str, list[str]]:
    """Return every wording that each lesson has had, oldest first."""
    wordings = defaultdict(list)
    for lesson, text in store.execute(
        "SELECT lesson, text FROM lesson_versions WHERE project = ? ORDER BY version", (project,)
    ):
        wordings[lesson].append(text)
    return dict(wordings)


def placements(store: Store, project: str, lesson: str | None = None) -> list[Placement]:
    """Return a project's placements, or one lesson's, which for a copy are those of its original."""
    rows = store.rows(
        """SELECT * FROM placements WHERE project = ?1 AND (?2 IS NULL OR lesson = ?2) OR (project, lesson) IN (
            SELECT project, id FROM lessons
            WHERE user_line = (SELECT user_line FROM lessons WHERE project = ?1 AND id = ?2))
        ORDER BY rowid""",
        (project, lesson),
    )
    return [Placement.from_dict(row) for row in rows]


class SaveLesson(Change):
    """Add or update a lesson, and a user-level one's copies. A changed text becomes the next version."""

    lesson: Lesson
    at: str

    def apply(self, store: Store) -> None:
        shared = {"text": self.lesson.text, "status": self.lesson.status}
        known = copies(store, self.lesson)
        others = [changed for copy in known if (changed := copy.replace(**shared)) != copy]
        for lesson in (*others, self.lesson):
            origin = lesson.origin and lesson.origin.to_json()
            store.execute(
                """INSERT INTO lessons VALUES (:project, :id, :text, 1, :status, :personal, :created_at, :user_line,
                    :paths, :origin, :retired_in)
                ON CONFLICT DO UPDATE SET version = version + (text != :text), text = :text, status = :status,
                    personal = :personal, created_at = :created_at, user_line = :user_line, paths = :paths,
                    origin = :origin, retired_in = :retired_in;
                INSERT OR IGNORE INTO lesson_versions
                SELECT project, id, version, text, :at FROM lessons WHERE project = :project AND id = :id""",
                lesson.to_dict() | {"at": self.at, "paths": json.dumps(lesson.paths), "origin": origin},
            )
        for project in {lesson.project for lesson in (*others, self.lesson)}:
            projects.revise(store, project, "lessons")


class SavePlacements(Change):
    saved: Sequence[Placement] = ()
    dropped: Sequence[Placement] = ()

    def apply(self, store: Store) -> None:
        store.execute_many(
            "DELETE FROM placements WHERE project = ? AND lesson = ? AND worktree = ? AND path IS ?",
            [(each.project, each.lesson, each.worktree, each.path) for each in self.dropped],
        )
        store.execute_many(
            """INSERT OR REPLACE INTO placements
            VALUES (:project, :lesson, :worktree, :path, :written, :state, :asked, :follows)""",
            [placement.to_dict() for placement in self.saved],
        )


class SaveMadePaths(Change):
    project: str
    made: Sequence[Path]
    removed: Sequence[Path]

    def apply(self, store: Store) -> None:
        store.execute_many("DELETE FROM made_paths WHERE path = ?", [(str(path),) for path in self.removed])
        store.execute_many(
            "INSERT OR IGNORE INTO made_paths VALUES (?, ?)",
            [(self.project, str(path)) for path in self.made],
        )


def recent_tools(store: Store, project: str) -> frozenset[str]:
    """Return the tools that a project's sessions came from, in the 90 days up to its latest."""
    sql = """SELECT DISTINCT tool FROM turns WHERE project = ?1 AND (ts IS NULL
        OR ts >= (SELECT date(max(ts), '-90 days') FROM turns WHERE project = ?1))"""
    return frozenset(store.column(sql, (project,)))


def edits(store: Store, project: str) -> list[tuple[str, int | None, str, str, str]]:
    """Return the session, turn, root, folder and path of each edit that the agent made."""
    sql = "SELECT session, turn, root, folder, text FROM actions WHERE project = ? AND kind = 'edit'"
    return store.execute(sql, (project,))
