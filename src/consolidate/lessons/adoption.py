"""Making a lesson of a line that is written already."""

import os
import re
from dataclasses import replace
from pathlib import Path

from consolidate.core.context import Context
from consolidate.errors import UsageError
from consolidate.lessons.editing import new_lesson, project_to_teach, stage_new, take_in_files
from consolidate.lessons.files.instructions import follow, is_inside
from consolidate.lessons.files.loaded import LoadedFile, loaded_files
from consolidate.lessons.overlaps import Overlap
from consolidate.lessons.writing import WriteResult, answering_site, write
from consolidate.sources.projects import worktree_of
from consolidate.text.patterns import lazy

_NO_RULE = {"heading": "is a heading", "row": "is in a table", "code": "is code"}
_PLACE = lazy(r"(.+):(\d{1,9})", re.DOTALL)


def parse_place(context: Context, place: str) -> tuple[Path, int]:
    """Read PATH:LINE. The path is from `--project`, the current folder or the top of the worktree."""
    if not (found := _PLACE.fullmatch(place)):
        raise UsageError(f"{place!r} names no line. Give PATH:LINE, such as AGENTS.md:12.")
    name = os.path.expanduser(found[1])  # noqa: PTH111 (never raises)
    folders = filter(None, (context.project_folder, context.cwd, worktree_of(context.cwd)))
    path = next((folder / name for folder in folders if os.path.isfile(folder / name)), None)  # noqa: PTH113
    if path is None:
        raise UsageError(f"There is no file {found[1]}. `consolidate audit` lists the instruction files.")
    return follow(path), int(found[2])


def adopt(context: Context, path: Path, number: int) -> WriteResult:
    """Track the bullet or paragraph on a line, where it stands. The file does not change."""
    take_in_files(context)
    project = project_to_teach(context, user=False)
    lesson = new_lesson(context, project, f"{path}:{number}")
    site = answering_site(context, lesson)
    files = loaded_files(site, site.readers()) if site else []
    file = next((each for each in files if each.path == path and each.has_rules), None)
    if not (site and site.worktree and (file or is_inside(path, site.worktree))):
        raise UsageError(f"{path} is not in this project, and no tool loads it here. Give --project DIR.")
    file = file or LoadedFile(path)
    line = next((each for each in file.statements() if each.start < number <= each.stop), None)
    if line is None or not line.is_prose:
        what = _NO_RULE[line.kind] if line else "has no text"
        raise UsageError(f"{path}:{number} {what}. Give the line of a bullet or a paragraph.")
    with context.store.transaction():
        lesson = stage_new(
            context,
            new_lesson(context, project, line.text),
            "adopt",
            Overlap(project, line, file, site, covers=True),
        )
    return replace(write(context, lesson), already_in=f"{path}:{line.line}")
