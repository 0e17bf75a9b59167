"""What the person should hear about a file that a lesson went to."""

import re
from pathlib import Path

from consolidate.lessons.files import instructions
from consolidate.lessons.files.block import HEADING
from consolidate.lessons.files.generators import is_generated, source_of
from consolidate.text.encoding import decode
from consolidate.text.encoding_notes import encoding_name
from consolidate.text.patterns import lazy
from consolidate.tools.loading import FENCED, Loading

_HEADING = lazy(r"^#{1,2} +(.+)", re.MULTILINE)


def not_loaded(reader: Loading, worktree: Path | None) -> str:
    tool, shown = reader.tool, reader.shown
    if worktree is None:
        remedy = (
            "`consolidate restore ID` writes one." if tool.user_files else "Teach it in each project instead."
        )
        return f"{tool.title} loads no user-level file with this lesson. {remedy}"
    if instructions.is_personal(reader.path):
        # Importing it from a shared file would break that file for everybody else.
        if target := next(iter(tool.personal_files), None):
            return f"{tool.title} will not load {shown}. `--to {target}` writes its personal file."
        if tool.prompt_event:
            return f"{tool.title} will not load {shown}. It gets the rule through the hook of `consolidate install`."
        remedy = " `--user` reaches it, in every project." if tool.user_files else ""
        return f"{tool.title} will not load {shown}, and has no personal file for one project.{remedy}"
    return f"{tool.title} will not load {shown}. {tool.remedy(reader)}"


def about_file(path: Path, content: bytes, worktree: Path | None) -> list[str]:
    warnings = []
    if (encoding := decode(content).encoding) != "utf-8":
        warnings.append(
            f"{path.name} is not in UTF-8, which is what coding tools expect. "
            f"It was read as {encoding_name(encoding)}. Save it as UTF-8."
        )
    if is_generated(path) and not (worktree and source_of(path, worktree)):
        warnings.append(
            f"{path.name} says that it is generated, so the generator's next run may drop the rule. "
            "`consolidate restore ID --to PATH` writes it to the generator's source too."
        )
    return warnings


def too_long(reader: Loading, content: bytes) -> str | None:
    tool, said = reader.tool, reader.tool.over_limit(reader, len(content))
    lines = len(decode(content).text.splitlines()) if tool.advised_lines and not said else 0
    if (most := tool.advised_lines) and lines >= most:
        said = [f"{reader.shown} has {lines:,} lines, and {tool.title} advises fewer than {most}."]
    return " ".join([said[0], _advice(content), *said[1:]]) if said else None


def _advice(content: bytes) -> str:
    """Say how to shrink a file, by naming its largest section."""
    parts = _HEADING.split(FENCED.sub(lambda code: code[0].replace("#", " "), decode(content).text))
    sections = [(len(body), title.strip()) for title, body in zip(parts[1::2], parts[2::2], strict=True)]
    size, title = max([(len(parts[0]), ""), *sections])
    if not title or f"## {title}" == HEADING:
        return "Merge or retire rules (`consolidate lessons` lists them), or move text to a file of its own."
    return f'Move the section "{title[:60]}" ({size:,} characters) to a file of its own, or merge or retire rules.'
