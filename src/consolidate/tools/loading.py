"""What the tools' rules for loading instructions are made of. The hook never imports this."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from consolidate.tools.tool import Tool

FENCED = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.DOTALL | re.MULTILINE)
_CODE = re.compile(FENCED.pattern + r"|`[^`\n]*`|<!--.*?(?:-->|\Z)", FENCED.flags)
_IMPORT = re.compile(r"(?<!\S)@([\w./~-]{0,255}\w)")


@dataclass(frozen=True)
class Loading:
    """One tool with its own `folder`, started at the top of a worktree once `path` has been written."""

    tool: Tool
    worktree: Path
    path: Path
    home: Path
    folder: Path
    read: Callable[[Path], str]
    read_json: Callable[[Path], object]

    @property
    def shown(self) -> str:
        inside = self.path.is_relative_to(self.worktree)
        return self.path.relative_to(self.worktree).as_posix() if inside else str(self.path)

    def loads(self, paths: Iterable[Path]) -> bool:
        """Say whether the tool will load any of these files."""
        written = (replace(self, path=path) for path in paths)
        return any(here.is_path(file) for here in written for file in self.tool.files(here))

    def user_path(self) -> Path | None:
        files = [self.folder / name for name in self.tool.user_files]
        usable = [file for file in files if file == files[-1] or self.read(file).strip()]
        return self.resolve(usable[0]) if usable else None

    def resolve(self, file: Path) -> Path:
        return Path(os.path.realpath(file))

    def is_path(self, file: Path) -> bool:
        try:
            return file.samefile(self.path)
        except OSError:
            return self.resolve(file) == self.path

    def first(self, folder: Path, *names: str) -> list[Path]:
        """Return the first of some files that will exist, as a list of one or none."""
        return [file for name in names if self.is_path(file := folder / name) or file.is_file()][:1]

    def under(self, folder: Path, suffix: str) -> list[Path]:
        new = self.path.is_relative_to(self.resolve(folder)) and self.path.name.endswith(suffix)
        others = [file for file in sorted(folder.rglob("*" + suffix)) if not (new and self.is_path(file))]
        return [*others, self.path] if new else others

    def imported(self, files: Iterable[Path], hops: int) -> list[Path]:
        """Return some files and those that they import with `@path`."""
        level, seen = set(files), set[Path]()
        for _ in range(hops):
            seen |= level
            level = {
                self.resolve(self.home / name[2:] if name.startswith("~/") else file.parent / name)
                for file in level
                for name in _IMPORT.findall(_CODE.sub(" ", self.read(file)))
            } - seen
        return [*seen, *level]

    def declares(self, rule: Path, pattern: str) -> bool:
        """Say whether a line of a rule file's front matter starts with a pattern."""
        text = self.read(rule)
        return text.startswith("---") and bool(re.search(f"(?m)^(?:{pattern})", text.split("\n---")[0]))

    def names(self, setting: object) -> list[str]:
        values = setting if isinstance(setting, list) else [setting]
        return [value for value in values if isinstance(value, str) and value.isprintable()]
