"""Lines past a tool's limit, and files that none of the tools in use loads."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

from consolidate.audit.findings import Finding, Fix
from consolidate.audit.moves import append, move_lines
from consolidate.audit.survey import Survey, titles
from consolidate.lessons.files.block import lift_block
from consolidate.lessons.files.generators import is_generated, source_of
from consolidate.lessons.files.instructions import follow, is_inside, is_personal, possible_files
from consolidate.lessons.files.loaded import LoadedFile, read_limited
from consolidate.lessons.files.markdown import MarkdownFile
from consolidate.lessons.files.statements import Statement, code_line
from consolidate.records.files import FileChange
from consolidate.text.terminal import counted

_POINTER = "The rest of these instructions is in `{0}`. Read it before you start: @{0}"
_MIRROR = 0.8
"""A file of which this much is loaded from others is a copy for another tool."""


def unread_findings(survey: Survey) -> Iterator[Finding]:
    for file in survey.own_files:
        yield from _past_limit(survey, file)
    globs = (glob for each in survey.readers for glob in each.tool.rule_files)
    rules = [path for glob in globs for path in survey.worktree.glob(glob)]
    others = possible_files(
        survey.worktree, [*rules, *(e.path for e in survey.everyones.values() if e.has_rules)]
    )
    loaded = {line.text for lines in survey.lines.values() for line in lines}
    sources = {source_of(path, survey.worktree) for path in survey.by_path}
    phrases = {phrase for text in loaded for phrase in pairwise(["", *text.split()])}
    for path in others:
        if path.is_file() and path not in survey.by_path and path not in sources and survey.readers:
            yield from _unloaded(survey, path, loaded, phrases)


def _past_limit(survey: Survey, file: LoadedFile) -> Iterator[Finding]:
    readers = [replace(each, path=file.path) for each in survey.readers if each.tool.name in file.tools]
    limits = {each.tool.title: limit for each in readers if (limit := each.tool.byte_limit(each)) is not None}
    content, limit = read_limited(file.path), min(limits.values(), default=None)
    if limit is None or len(content) <= limit:
        return
    parsed = MarkdownFile.parse(content, file.path)
    mark = len(parsed.saved.mark)
    ends = list(accumulate((len(parsed.saved.encode(line)) - mark for line in parsed.lines), initial=mark))
    said = survey.lines[file.path]
    if not (lost := [line for line in said if ends[line.stop] > limit]):
        return
    first = lost[0]
    if first.kind == "code":
        cut = (
            at for at in range(first.start, first.stop) if ends[at + 1] > limit and parsed.lines[at].strip()
        )
        first = code_line(parsed, first, next(cut, first.start))
    why = (
        f"{' and '.join(limits)} reads {limit:,} bytes of this file's {len(content):,}, "
        f"so it misses {counted(len(parsed.lines) - first.start, 'line')} from here on."
    )
    rest = file.path.with_name(f"{file.path.stem}.more.md")
    pointer = _POINTER.format(rest.name)
    fitting = [
        line for line in said if ends[line.start] + len(pointer) + 2 < limit and line.kind == "heading"
    ]
    fixes = []
    if any(line.line_id for line in lost):
        lifted = FileChange(path=file.path, before=content, after=lift_block(content, file.path, limit))
        fixes = [Fix("Move the block of lessons up.", lambda: [lifted])] if lifted.after != content else []
    elif fitting[1:] and not any(survey.is_lesson(line) for line in said if line.start > fitting[-1].start):
        move = partial(move_lines, file.path, fitting[-1].start, len(parsed.lines), {rest: ()}, pointer)
        fixes = [Fix(f"Move the end to {survey.shown(rest)}, and tell agents to read that.", move)]
    yield Finding("unread", first, why, fixes=fixes if not rest.is_symlink() else [])


def _unloaded(
    survey: Survey, path: Path, loaded: set[str], phrases: set[tuple[str, str]]
) -> Iterator[Finding]:
    said = [line for line in LoadedFile(path).statements() if line.is_prose]
    # A file that only sends another tool to the loaded one says nothing of its own.
    own = [line for line in said if not _is_copy(line.text, phrases) and not _points_at_loaded(survey, line)]
    shown = survey.shown(path)
    is_nested = "/" in shown and not shown.startswith(".")
    is_named = any(shown in text for text in loaded)
    if len(own) <= (1 - _MIRROR) * len(said) or (is_nested and is_named):
        return
    names = [each.tool.name for each in survey.readers]
    why = f"None of the tools in use here ({titles(names)}) loads this file."
    why += " Another file names it, but the agent has to open it by itself." if is_named else ""
    fixes = list(_import_fixes(survey, path, is_nested=is_nested))[:1]
    yield Finding("unread", own[0], why, fixes=fixes)


def _is_copy(text: str, phrases: set[tuple[str, str]]) -> bool:
    """A copy often has the other tool's name in place of the first's."""
    own = list(pairwise(["", *text.split()]))
    return 3 * sum(phrase in phrases for phrase in own) >= 2 * len(own)


def _points_at_loaded(survey: Survey, line: Statement) -> bool:
    return any(path.name in line.text for path in survey.by_path if path.name != line.path.name)


def _import_fixes(survey: Survey, path: Path, *, is_nested: bool) -> Iterator[Fix]:
    for reader in survey.readers:
        own = [name for names in reader.tool.shared_files.values() for name in names]
        if not reader.tool.import_line(reader) or is_personal(path) or " " in survey.shown(path):
            continue
        hosts = [follow((path.parent if is_nested else survey.worktree) / name) for name in own]
        host = next((each for each in hosts if each in survey.by_path), hosts[0])
        if is_inside(host, survey.worktree) and not is_generated(host):
            relative = Path(os.path.relpath(path, host.parent))
            line = reader.tool.import_line(replace(reader, path=relative))
            yield Fix(f"Import it in {survey.shown(host)}.", partial(_imported, host, line))


def _imported(host: Path, line: str) -> list[FileChange]:
    return [append(host, f"{line}\n")]
