"""Comparing a new lesson with the lines that are loaded already."""

import os
from dataclasses import dataclass, replace

from consolidate.core.context import Context
from consolidate.errors import TargetError, UsageError
from consolidate.lessons.files import adopted, instructions
from consolidate.lessons.files.block import MAX_RULE_LENGTH, clean_rule
from consolidate.lessons.files.loaded import LoadedFile, loaded_files, read_limited
from consolidate.lessons.files.markdown import MarkdownFile
from consolidate.lessons.files.sites import Site
from consolidate.lessons.files.statements import Statement
from consolidate.lessons.writing import answering_site
from consolidate.records.candidates import Candidate, WrittenRule
from consolidate.records.lessons import Lesson
from consolidate.store import lessons
from consolidate.system import git
from consolidate.system.files import resolve
from consolidate.system.redaction import redact
from consolidate.text.terminal import shorten


@dataclass(frozen=True)
class Overlap:
    project: str
    statement: Statement
    file: LoadedFile
    site: Site
    contradicts: bool = False
    covers: bool = False
    """True if the line says all that the lesson does, to every tool that the lesson is for."""
    reworded: bool = False
    """True if the lesson's words are meant to replace the line's."""

    @property
    def place(self) -> str:
        return f"{self.statement.path}:{self.statement.line}"

    @property
    def warning(self) -> str:
        verb = "contradicts" if self.contradicts else "is much like"
        return f'This rule {verb} {self.place}: "{shorten(self.statement.text, 200)}"'


def find_overlap(context: Context, lesson: Lesson) -> Overlap | None:
    """Return the loaded line that says the same as a lesson, or else one that says the reverse."""
    from consolidate.lessons.comparing.relations import related_to

    if (site := answering_site(context, lesson)) is None:
        return None
    readers = site.in_use() or site.readers()
    files = {each.path: each for each in loaded_files(site, readers, nested=False)}
    said = [line for file in files.values() for line in _lines_of(file) if line.line_id != lesson.line_id]
    theirs = {each.tool.name for each in readers if each.tool.name in site.sessions_from}
    found = []
    for pair in related_to(lesson.text, said):
        line, file = pair.one, files[pair.one.path]
        is_read = bool(file.always) and theirs.issubset(file.always) and _is_within_limit(site, line)
        found.append(
            Overlap(
                lesson.project,
                line,
                file,
                site,
                pair.kind == "conflict",
                is_read and pair.one_covers and _is_fit(line),
            )
        )
    return min(found, key=lambda each: (not each.covers, not each.contradicts), default=None)


def overlap_of(
    context: Context, candidate: Candidate, lesson: Lesson, *, moved: bool = False
) -> Overlap | None:
    """The same for a candidate's lesson. One that is `moved` to a file of the person's choice adopts no line."""
    written, opposite = candidate.standing.written, candidate.standing.contradicts
    found = (written and _find_written(context, lesson, written)) or find_overlap(context, lesson)
    if found is None:
        return None
    known = lesson_at(context, lesson.project, found.statement)
    if known and opposite and known.id == opposite.lesson:
        return None  # The question itself is about that lesson.
    return replace(found, covers=False) if moved or known else found


def candidate_overlap(context: Context, candidate: Candidate, text: str | None) -> Overlap | None:
    """Return what a plain yes, or one with this wording, would repeat or contradict."""
    lesson = Lesson(
        id=candidate.id, project=candidate.project, text=text or candidate.rule, created_at=context.now()
    )
    return overlap_of(context, candidate, lesson)


def _find_written(context: Context, lesson: Lesson, written: WrittenRule) -> Overlap | None:
    """Return the line that a candidate was found in, if it is still there. A new wording is for that line."""
    if (site := answering_site(context, lesson)) is None:
        return None
    files = loaded_files(site, site.in_use() or site.readers(), nested=False)
    # The question may have been worked out in another worktree.
    for file in sorted(files, key=lambda each: str(each.path) != written.path):
        for line in _lines_of(file):
            if line.text == written.text and _is_fit(line):
                return Overlap(
                    lesson.project, line, file, site, covers=True, reworded=lesson.text != line.text
                )
    return None


def as_adopted(lesson: Lesson, overlap: Overlap) -> Lesson:
    """Return a lesson that stands for an existing line, with its words and for those who load its file."""
    line, file, site = overlap.statement, overlap.file, overlap.site
    if redact(line.text) != line.text:
        raise UsageError(f"{line.path}:{line.line} seems to hold a secret. Take that out first.")
    lesson = lesson.replace(text=clean_rule(line.text))
    if line.line_id:
        lesson = lesson.replace(id=line.line_id)
    else:
        top = resolve(site.home) if file.user_level or not site.worktree else site.worktree
        name = os.path.relpath(line.path, top).replace(os.sep, "/")
        lesson = lesson.replace(origin=adopted.origin_of(read_limited(line.path), line, name))
    if file.user_level or not site.worktree:
        return lesson.replace(personal=True, user_line=lesson.id)
    is_shared = line.path.is_relative_to(site.worktree) and not git.is_ignored(line.path)
    return lesson.replace(personal=instructions.is_personal(line.path) or not (is_shared or line.line_id))


def lesson_at(context: Context, project: str, line: Statement) -> Lesson | None:
    """Return the active lesson whose line this is."""
    known = [each for each in lessons.active(context.store) if each.project == project or each.user_line]
    found = [
        each
        for each in known
        if each.line_id == line.line_id
        or (not line.line_id and each.text == line.text and _is_adopted_from(context, each, line))
    ]
    return max(found, key=lambda each: each.project == project, default=None)


def _is_adopted_from(context: Context, lesson: Lesson, line: Statement) -> bool:
    origin = lessons.original(context.store, lesson).origin
    if origin is None or not line.path.as_posix().endswith("/" + origin.path.rpartition("../")[2]):
        return False
    found = adopted.find_line(read_limited(line.path), line.path, origin, [lesson.text])
    return found is not None and found.start == line.start


def _lines_of(file: LoadedFile) -> list[Statement]:
    try:
        return [each for each in file.statements() if each.is_prose]
    except TargetError:  # The write says what is wrong, if the lesson is to go to that file.
        return []


def _is_fit(line: Statement) -> bool:
    return len(line.text) <= MAX_RULE_LENGTH and redact(line.text) == line.text


def _is_within_limit(site: Site, line: Statement) -> bool:
    limit = site.byte_limit(line.path)
    return limit is None or MarkdownFile.parse(read_limited(line.path), line.path).size(line.stop) <= limit
