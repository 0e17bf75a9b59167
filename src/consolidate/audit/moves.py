"""Moving lines to other files, word for word but for their links."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from consolidate.audit.links import relinked
from consolidate.lessons.files.block import front_matter
from consolidate.lessons.files.markdown import MarkdownFile, line_end
from consolidate.records.files import FileChange
from consolidate.system.files import read_file


def move_lines(
    path: Path, start: int, stop: int, to: Mapping[Path, Sequence[str]], pointer: str
) -> list[FileChange]:
    """Append some lines to other files, each with the front matter that a new one needs, and leave a pointer."""
    before = read_file(path) or b""
    file = MarkdownFile.parse(before, path)
    text = "".join(file.text(at, at + 1) for at in range(start, stop))
    ending = file.newline * 2 if stop < len(file.lines) else line_end(file.lines[-1])
    file.lines[start:stop] = [file.write(pointer) + ending] if pointer else []
    # The copies come first, so that a crash in between loses nothing.
    copies = [append(each, relinked(text, path, each), header) for each, header in to.items()]
    return [*copies, FileChange(path=path, before=before, after=file.to_bytes())]


def append(path: Path, text: str, header: Sequence[str] = ()) -> FileChange:
    before = read_file(path)
    file = MarkdownFile.parse(before or b"", path)
    lines, newline = file.lines, file.newline
    if lines:
        text = text.replace("\r\n", "\n").replace("\n", newline)
    lines += [] if lines else front_matter(path, header)
    if lines:
        lines.append(newline if line_end(lines[-1]) else newline * 2)
    lines.append(file.write(text))
    return FileChange(path=path, before=before, after=file.to_bytes())
