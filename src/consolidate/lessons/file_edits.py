"""Changing the person's own lines in instruction files, so that `undo` can take it back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from consolidate.core.context import Context
from consolidate.core.journal import as_one_entry, log_action
from consolidate.core.results import Report
from consolidate.errors import TargetError, UsageError
from consolidate.lessons.adopted_lines import ready_for_removal
from consolidate.lessons.editing import stage_retirement
from consolidate.lessons.files import adopted
from consolidate.lessons.files.block import edit_block
from consolidate.lessons.files.patches import patch_of, reversal
from consolidate.lessons.files.statements import Statement, read_statements
from consolidate.lessons.overlaps import lesson_at
from consolidate.lessons.writing import write
from consolidate.records.files import FileChange
from consolidate.records.journal import Entry
from consolidate.system.files import check_writable, read_file, readable, write_file
from consolidate.system.redaction import redact

ACTION = "edit"


def removal(statements: Sequence[Statement]) -> FileChange:
    """Plan taking some lines out of one file."""
    path = statements[0].path
    before = after = read_file(path) or b""
    if own := [each for each in statements if not each.line_id]:
        after = adopted.without(after, own)
    after = edit_block(after, path, put={}, drop=[each.line_id for each in statements if each.line_id])
    return FileChange(path=path, before=before, after=after)


def edit_files(
    context: Context,
    project: str,
    subject: str,
    changes: Sequence[FileChange],
    removed: Sequence[Statement] = (),
) -> list[Report]:
    """Make the changes as one entry of the journal. A lesson whose line is among those `removed` is retired."""
    if context.store.scratch and not context.dry_run:
        raise UsageError("There is no store yet, so this could not be undone. Use `consolidate audit fix`.")
    context = context if context.answer else as_one_entry(context)
    patches = [patch_of(change) for change in changes]
    for change, patch in zip(changes, patches, strict=True):
        check_writable(change.path)
        lines = readable("".join(hunk["removed"] + hunk["added"] for hunk in patch["hunks"])).text
        if redact(lines) != lines:
            raise TargetError(
                f"Those lines of {change.path} seem to hold a secret, which `undo` would have to keep. "
                "Edit them by hand."
            )
    with context.store.transaction():
        log_action(context, project, ACTION, subject, patches=patches)
        held = [
            ready_for_removal(lesson, read_file(line.path) or b"", line)
            for line in removed
            if (lesson := lesson_at(context, project, line))
        ]
        retired = [stage_retirement(context, lesson) for lesson in held]
        _write(context, changes)
    return [Report(ACTION, files=list(changes)), *(write(context, lesson).report for lesson in retired)]


@contextmanager
def replacing(context: Context, project: str, old: Statement) -> Iterator[Context]:
    """Take a line out once the block has written the rule that replaces it. One `undo` takes back both."""
    context = as_one_entry(context)
    yield context
    now = read_statements(read_file(old.path) or b"", old.path)
    same = [each for each in now if (each.text, each.line_id) == (old.text, old.line_id)]
    if found := sorted(same, key=lambda each: (each.headings != old.headings, abs(each.start - old.start)))[
        :1
    ]:
        edit_files(context, project, f"{old.path.name}:{old.line}", [removal(found)], found)


def revert(context: Context, entry: Entry) -> None:
    _write(context, [reversal(patch) for patch in reversed(entry.detail["patches"])])


def _write(context: Context, changes: Sequence[FileChange]) -> None:
    for change in () if context.dry_run else changes:
        write_file(change)
