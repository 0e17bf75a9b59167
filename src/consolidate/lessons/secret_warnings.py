"""Warning of a rule that may hold a secret, and of a line in a file that does."""

from collections.abc import Sequence
from pathlib import Path

from consolidate.lessons.files.block_edits import BlockEdits
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.store import lessons
from consolidate.store.database import Store
from consolidate.system.redaction import redact


def secret_warning(lesson: Lesson) -> str | None:
    from consolidate.text.secrets.suspicion import may_hold_secret

    if lesson.personal or not may_hold_secret(lesson.text):
        return None
    return "Warning: this rule looks as if it holds a secret, and its file is shared."


def lines_with_secrets(store: Store, found: Sequence[Lesson]) -> list[str]:
    """Name the files whose line for a lesson holds what the store has masked."""
    blocks, warnings = BlockEdits(), []
    for lesson in found:
        for placement in lessons.placements(store, lesson.project, lesson.id):
            line = placement.path and blocks.readable_lines(Path(placement.path)).get(lesson.line_id)
            if line and line != placement.written and redact(line) != line:
                command = "restore" if lesson.status is LessonStatus.ACTIVE else "retire"
                warnings.append(
                    f"The line of lesson {lesson.id} in {placement.path} holds a secret. "
                    f"`consolidate {command} {lesson.id}` there takes it out. "
                    "If the file was shared, change the secret."
                )
    return list(dict.fromkeys(warnings))
