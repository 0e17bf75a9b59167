"""Lessons, with every wording that they have had.

A wording counts how often it was given and how often it was replaced, and a join takes the higher counts. One that
was given more often than replaced still stands. If several do, they were given without knowledge of each other.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.records.turns import Project
from consolidate.store import erasure, lessons, projects
from consolidate.store.database import Store
from consolidate.store.travel.kind import Key, Kind, Row, upsert

EVERY_PROJECT = Project(name="(every project)")
_STATUS_ORDER = (LessonStatus.RETIRED, LessonStatus.ACTIVE, LessonStatus.UNDONE)


class Lessons(Kind):
    def read(self, store: Store, project: str, key: Key) -> Row | None:
        row = super().read(store, project, key)
        return row and row | {"wordings": _wordings(store, project, row["id"], row["text"])}

    def censored(self, row: Row, holds: erasure.Predicate) -> Row | None:
        kept = [each for each in row["wordings"] if not holds(each["text"])]
        return super().censored(row | {"wordings": kept}, holds)

    def preference(self, row: Row, group: Sequence[str]) -> Any:
        """In doubt, a lesson is retired and private."""
        status = _STATUS_ORDER.index(row["status"]) if "status" in group else 0
        return status, "personal" in group and not row["personal"], super().preference(row, group)

    def join(self, ours: Row, theirs: Row) -> Row:
        wordings = {each["text"]: each for each in ours["wordings"]}
        for new in theirs["wordings"]:
            old = wordings.get(new["text"], new)
            counts = {name: max(old[name], new[name]) for name in ("given", "replaced")}
            wordings[new["text"]] = new | counts | {"at": min(old["at"], new["at"])}
        if not _standing(list(wordings.values())):
            # Each side has replaced the other's wording.
            for text in {ours["text"], theirs["text"]}:
                wordings[text] = wordings[text] | {"given": wordings[text]["given"] + 1}
        joined = sorted(wordings.values(), key=lambda each: each["text"])
        return super().join(ours, theirs) | {"wordings": joined, "text": min(_standing(joined))}

    def save(self, store: Store, project: str, row: Row) -> bool:
        # One that has since become a lesson for every project travels as such.
        if not store.value("SELECT 1 FROM lessons WHERE user_line = ?", (row["id"],)):
            _save(store, project, row)
        return True


class UserLessons(Lessons):
    """Each store makes its own copy for each project, so a lesson travels once, under the id of its line."""

    def read(self, store: Store, project: str, key: Key) -> Row | None:
        found = store.rows(
            "SELECT * FROM lessons WHERE user_line = ? ORDER BY version DESC, id != user_line, rowid LIMIT 1",
            key,
        )
        for fullest in found:
            wordings = _wordings(store, fullest["project"], fullest["id"], fullest["text"])
            return {name: fullest[name] for name in (*self.key, *self.columns)} | {"wordings": wordings}
        return None

    def save(self, store: Store, project: str, row: Row) -> bool:
        line = row["user_line"]
        copies = store.execute("SELECT project, id FROM lessons WHERE ?1 IN (user_line, id)", (line,))
        # Any other project may be excluded here, and its lines would then not be written.
        for name, key in copies or [(projects.register(store, EVERY_PROJECT), line)]:
            _save(store, name, row | {"id": key, "personal": 1})
        return True

    def remove(self, store: Store, project: str, key: Key) -> None:
        """The lesson is no longer for every project. One that was a project's before is that project's again."""
        for name, lesson in store.execute(
            """UPDATE lessons SET user_line = NULL, status = iif(EXISTS (
                SELECT 1 FROM record_versions AS own
                WHERE kind = 'lessons' AND own.project = lessons.project AND key = json_array(id)), status, 'undone')
            WHERE user_line = ? RETURNING project, id""",
            key,
        ):
            _note_arrival(store, name, lesson, private=True)


def rivals(store: Store, project: str | None) -> list[tuple[Lesson, list[str]]]:
    """Return each active lesson that has other wordings beside its own, with those. A user-level one comes once."""
    found: dict[tuple[str, ...], tuple[Lesson, list[str]]] = {}
    for name, key, text in store.execute("SELECT project, lesson, text FROM rival_wordings ORDER BY 1, 2, 3"):
        lesson = lessons.get(store, name, key)
        if lesson and lesson.status is LessonStatus.ACTIVE and (lesson.user_line or project in (None, name)):
            _, texts = found.setdefault(
                (lesson.user_line,) if lesson.user_line else (name, key), (lesson, [])
            )
            texts += {text} - {*texts}
    return list(found.values())


def confirm(store: Store, lesson: Lesson, at: str) -> None:
    """Give a lesson its present wording once more, now with knowledge of its rivals, which that replaces."""
    for each in lessons.copies(store, lesson) or [lesson]:
        store.execute(
            """UPDATE lessons SET version = version + 1 WHERE project = :project AND id = :id;
            INSERT INTO lesson_versions
            SELECT project, id, version, text, :at FROM lessons WHERE project = :project AND id = :id""",
            {"project": each.project, "id": each.id, "at": at},
        )


def arrivals(store: Store) -> list[tuple[str, str, bool]]:
    """Return the project and id of each lesson whose line has yet to follow a merge, and whether it is private."""
    return store.execute("SELECT project, lesson, private FROM arrived_lessons")


def drop_arrival(store: Store, project: str, lesson: str) -> None:
    store.execute("DELETE FROM arrived_lessons WHERE project = ? AND lesson = ?", (project, lesson))


def _wordings(store: Store, project: str, lesson: str, current: str) -> list[Row]:
    found = store.execute(
        """SELECT text, count(*), min(created_at), text = ?3 OR text IN (
            SELECT text FROM rival_wordings WHERE project = ?1 AND lesson = ?2)
        FROM lesson_versions WHERE project = ?1 AND lesson = ?2 GROUP BY text""",
        (project, lesson, current),
    )
    return [
        {"text": text, "given": given, "replaced": given - stands, "at": at}
        for text, given, at, stands in sorted(found)
    ]


def _standing(wordings: Sequence[Row]) -> list[str]:
    return [each["text"] for each in wordings if each["given"] > each["replaced"]]


def _save(store: Store, project: str, row: Row) -> None:
    key, standing = (project, row["id"]), _standing(row["wordings"])
    was_personal = store.value("SELECT personal FROM lessons WHERE project = ? AND id = ?", key)
    versions = store.execute(
        "SELECT text, created_at FROM lesson_versions WHERE project = ? AND lesson = ? ORDER BY version", key
    )
    had = Counter(text for text, _ in versions)
    for each in sorted(row["wordings"], key=lambda each: (each["text"] in standing, each["at"])):
        versions += [(each["text"], each["at"])] * (each["given"] - had[each["text"]])
    first = {each["text"]: each["at"] for each in row["wordings"]}
    versions = [(text, first.pop(text, at)) for text, at in versions]
    # The present wording is the last version.
    versions.append(versions.pop(max(at for at, (text, _) in enumerate(versions) if text == row["text"])))
    fields = {name: value for name, value in row.items() if name != "wordings"}
    upsert(store, "lessons", fields | {"project": project, "version": len(versions)})
    for table in ("lesson_versions", "rival_wordings"):
        store.execute(f"DELETE FROM {table} WHERE project = ? AND lesson = ?", key)
    store.execute_many(
        "INSERT INTO lesson_versions VALUES (?, ?, ?, ?, ?)",
        [(*key, number, *version) for number, version in enumerate(versions, 1)],
    )
    store.execute_many(
        "INSERT INTO rival_wordings VALUES (?, ?, ?)",
        [(*key, text) for text in standing if text != row["text"]],
    )
    _note_arrival(store, *key, private=bool(was_personal or row["personal"]))


def _note_arrival(store: Store, project: str, lesson: str, *, private: bool) -> None:
    store.execute(
        "INSERT INTO arrived_lessons VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET private = private OR ?3",
        (project, lesson, private),
    )
    projects.revise(store, project, "lessons")


def write_again(store: Store, is_gone: Callable[[str], bool]) -> None:
    """After a restore, have the private lessons whose files are gone written afresh, as on a new machine."""
    for project, lesson, path in store.execute(
        """SELECT project, lesson, path FROM placements JOIN lessons USING (project)
        WHERE id = lesson AND personal AND status = 'active' AND state = 'written'"""
    ):
        if is_gone(path):
            sql = "DELETE FROM placements WHERE project = ? AND lesson = ? AND path = ?"
            store.execute(sql, (project, lesson, path))
            _note_arrival(store, project, lesson, private=True)
