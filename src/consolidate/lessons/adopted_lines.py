"""Keeping an adopted lesson in step with its line, which stays in the one file where it was adopted."""

import os
from collections.abc import Sequence
from pathlib import Path

from consolidate.errors import TargetError
from consolidate.lessons.files import adopted, instructions
from consolidate.lessons.files.block import MAX_RULE_LENGTH
from consolidate.lessons.files.block_edits import BlockEdits
from consolidate.lessons.files.sites import Site
from consolidate.lessons.files.statements import Statement, nested_in, read_statements
from consolidate.records.lessons import Lesson, LessonStatus, Origin, Placement, PlacementState
from consolidate.system import git
from consolidate.system.files import resolve
from consolidate.system.redaction import redact
from consolidate.text.terminal import counted


def merge_adopted(
    edits: BlockEdits,
    site: Site,
    lesson: Lesson,
    wordings: Sequence[str],
    placed: Sequence[Placement],
    notes: list[str],
) -> tuple[Lesson, dict[Path, str]]:
    """Take in an edit of the line, or make the one that was asked for. Return the lesson, and its line by file."""
    origin, active = lesson.origin, lesson.status is LessonStatus.ACTIVE
    requested = any(each.state is PlacementState.PENDING for each in placed)
    if origin is None or not (active or requested):
        return lesson, {}
    path = file_of(site, origin)
    content = edits.content(path)
    last_seen = [each.written for each in placed if each.written]
    found = adopted.find_line(content, path, origin, [lesson.text, *wordings, *last_seen])
    if found is None:
        if not (requested and active):
            return lesson, {}
        edits.set_content(path, adopted.put_back(content, path, origin, lesson.text))
        return lesson, {path: lesson.text}
    line = redact(found.text)
    if lesson.status is LessonStatus.UNDONE:
        # Taking back an adoption leaves the line to its author, without a wording that came with the adoption.
        if line != lesson.text and line in last_seen:
            edits.set_content(path, adopted.reworded(content, found, lesson.text, origin))
        return lesson, {}
    # Switching branches can bring back an earlier wording. It is an edit only if HEAD does not have it.
    is_changed = line not in (lesson.text, *last_seen) and len(line) <= MAX_RULE_LENGTH
    if is_changed and (line not in wordings or (last_seen and not _is_committed(path, line))):
        lesson = lesson.replace(text=line)
    if not requested:
        return lesson, {path: line}
    if active:
        if line != lesson.text:
            edits.set_content(path, adopted.reworded(content, found, lesson.text, origin))
        return lesson, {path: lesson.text}
    lesson = ready_for_removal(lesson, content, found)
    edits.set_content(path, adopted.without(content, [found]))
    if nested := nested_in(found, read_statements(content, path)):
        notes.append(
            f"{counted(len(nested), 'line')} under {path}:{found.line} went with it. "
            f"`consolidate restore {lesson.id}` brings all back."
        )
    return lesson, {}


def ready_for_removal(lesson: Lesson, content: bytes, line: Statement) -> Lesson:
    """Return a lesson that knows how its line stands now, so that it can be put back so."""
    if lesson.origin is None:
        return lesson
    origin = adopted.before_removal(content, line, lesson.origin)
    if redact(origin.nested) != origin.nested:
        raise TargetError(
            f"The lines under {line.path}:{line.line} seem to hold a secret, which `undo` would have to keep. "
            "Take that out first."
        )
    if redact(line.text) != line.text:
        origin = origin.replace(source=lesson.origin.source)
    return lesson.replace(origin=origin)


def file_of(site: Site, origin: Origin) -> Path:
    top = site.worktree or resolve(site.home)
    named = Path(os.path.normpath(top / origin.path))
    path = resolve(named)
    return instructions.confined(path, top) if site.worktree and path != named else path


def _is_committed(path: Path, line: str) -> bool:
    try:
        return any(each.text == line for each in read_statements(git.committed(path) or b"", path))
    except TargetError:
        return False
