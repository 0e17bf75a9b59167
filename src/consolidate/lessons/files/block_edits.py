"""Several files' blocks, read once and edited in memory until the changes are asked for."""

from collections.abc import Collection, Mapping
from pathlib import Path

from consolidate.errors import TargetError
from consolidate.lessons.files import instructions
from consolidate.lessons.files.block import edit_block, read_block
from consolidate.records.files import FileChange
from consolidate.system import git
from consolidate.system.files import check_writable, read_file


class BlockEdits:
    def __init__(self, made: Collection[Path] = ()) -> None:
        """`made` holds the files and folders that were created for lessons. They go with their last rule."""
        self._made = made
        self._before: dict[Path, bytes | None] = {}
        self._after: dict[Path, bytes] = {}
        self._lines: dict[Path, dict[str, str]] = {}

    def lines(self, path: Path) -> dict[str, str]:
        """Return a file's rules as they are on disk."""
        if path not in self._lines:
            self._before[path] = read_file(path)
            self._lines[path] = read_block(self._before[path], path)
        return self._lines[path]

    def readable_lines(self, path: Path) -> dict[str, str]:
        """Return none for a broken file: it may be one that holds no lesson of ours."""
        try:
            return self.lines(path)
        except TargetError:
            return {}

    def committed_line(self, path: Path, line_id: str) -> str | None:
        try:
            return read_block(git.committed(path), path).get(line_id)
        except TargetError:
            return None

    def place(self, line_id: str, text: str, wanted: Collection[Path], held: Mapping[Path, str]) -> None:
        """Put a rule in the wanted files and take it out of the others that hold it: in all or in none."""
        edited = {}
        for path in dict.fromkeys([*wanted, *held]):
            if path in wanted and held.get(path) == text:
                continue
            self.lines(path)
            check_writable(path)
            content = self._after.get(path, self._before[path])
            edited[path] = edit_block(
                content, path, put={line_id: text}, drop=() if path in wanted else [line_id]
            )
        self._after |= edited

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
