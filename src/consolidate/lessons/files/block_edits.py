"""Several instruction files, read once and edited in memory until the changes are asked for."""

from collections.abc import Collection, Mapping
from pathlib import Path

from consolidate.errors import TargetError
from consolidate.lessons.files import adopted, instructions
from consolidate.lessons.files.block import edit_block, lift_block, read_block
from consolidate.lessons.files.scopes import header_for
from consolidate.lessons.files.sites import Site
from consolidate.lessons.files.statements import Statement
from consolidate.records.files import FileChange
from consolidate.records.lessons import split_scope
from consolidate.system.files import check_writable, read_file


class BlockEdits:
    def __init__(self, made: Collection[Path] = ()) -> None:
        """`made` holds the files and folders that were created for lessons. They go with their last rule."""
        self._made = made
        self._before: dict[Path, bytes | None] = {}
        self._after: dict[Path, bytes] = {}
        self._lines: dict[Path, dict[str, str]] = {}

    def content(self, path: Path) -> bytes:
        """Return a file with the edits so far."""
        if path not in self._before:
            self._before[path] = read_file(path)
        return self._after.get(path, self._before[path] or b"")

    def set_content(self, path: Path, content: bytes) -> None:
        if content != self.content(path):
            check_writable(path)
            self._after[path] = content

    def lines(self, path: Path) -> dict[str, str]:
        """Return a file's rules as they are on disk."""
        if path not in self._lines:
            self.content(path)
            self._lines[path] = read_block(self._before[path], path)
        return self._lines[path]

    def readable_lines(self, path: Path) -> dict[str, str]:
        """Return none for a broken file: it may be one that holds no lesson of ours."""
        try:
            return self.lines(path)
        except TargetError:
            return {}

    def place(
        self,
        line_id: str,
        text: str,
        wanted: Collection[Path],
        held: Mapping[Path, str],
        site: Site | None = None,
        follows: Mapping[Path, str | None] | None = None,
    ) -> None:
        """Put a rule in the wanted files and take it out of the others that hold it: in all or in none."""
        edited = {}
        for path in dict.fromkeys([*wanted, *held]):
            self.lines(path)
            content = self.content(path)
            if path not in wanted:
                content = edit_block(content, path, put={}, drop=[line_id])
            elif held.get(path) != text:
                header = header_for(path, split_scope(text)[0])
                content = edit_block(
                    content,
                    path,
                    put={line_id: text},
                    drop=(),
                    header=header,
                    follows=(follows or {}).get(path),
                )
            if path in wanted and site and (limit := site.byte_limit(path)):
                content = lift_block(content, path, limit)
            if content != self.content(path):
                check_writable(path)
                edited[path] = content
        self._after |= edited

    def reword(self, line: Statement, text: str) -> None:
        """Change a line that has no id."""
        self.set_content(line.path, adopted.reworded(self.content(line.path), line, text))

    def changes(self) -> list[FileChange]:
        # A line that moves is written before it is removed, so that a crash between the two loses nothing.
        paths = sorted(self._after, key=lambda path: len(self._after[path]) < len(self._before[path] or b""))
        return [self._change(path) for path in paths if self._after[path] != self._before[path]]

    def new_paths(self) -> list[Path]:
        return [each for path in self._after for each in (path, *path.parents) if not each.exists()]

    def _change(self, path: Path) -> FileChange:
        before, after = self._before[path], self._after[path]
        if after or path not in self._made or instructions.is_linked_to(path):
            return FileChange(path=path, before=before, after=after)
        folders = tuple(folder for folder in path.parents if folder in self._made)
        return FileChange(path=path, before=before, after=after, remove=True, spare_folders=folders)
