"""Finding the documents under a path."""

import os
import re
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from consolidate.memory.documents.reading import TYPES
from consolidate.text.encoding_notes import text_of
from consolidate.text.repositories import top_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_Rules = list[tuple[Path, "GitIgnoreSpec"]]
"""The .gitignore files that apply, each with its folder. The deepest that matches decides."""

_SKIPPED = {
    "node_modules",
    "__pycache__",
    "site-packages",
    "venv",
    "package-lock.json",
    "npm-shrinkwrap.json",
}


def walk(root: Path, excluded: Collection[Path] = (), *, gitignore: bool = True) -> Iterator[Path]:
    """Yield a file itself, or a folder's documents. Hidden, ignored and installed ones are not the project's own.

    A folder that cannot be listed is yielded too, so that reading it fails and names it.
    """
    if not os.path.isdir(root):  # noqa: PTH112 (Path.is_dir raises without permission)
        yield root
        return
    unlisted: list[OSError] = []
    inherited = {root: _rules_above(root) if gitignore else []}
    for name, folders, files in os.walk(root, onerror=unlisted.append):
        folder = Path(name)
        rules = inherited.pop(folder) + (_rules_in(folder) if gitignore else [])
        below = (folder / name for name in sorted(folders) if _is_wanted(name))
        wanted = [path for path in below if path not in excluded and not _is_ignored(path, rules, "/")]
        folders[:] = [path.name for path in wanted]
        inherited |= dict.fromkeys(wanted, rules)
        for path in (folder / name for name in sorted(files) if _is_wanted(name)):
            if path.suffix.lower() in TYPES and not _is_ignored(path, rules) and not _escapes(path, root):
                yield path
    yield from (Path(error.filename) for error in unlisted)


def fingerprint(path: Path) -> str | None:
    """Return what changes whenever a file does, or return None if it is not there."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return f"error {error.errno}"
    return f"{stat.S_IFMT(status.st_mode)}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _is_wanted(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in _SKIPPED


def _escapes(path: Path, root: Path) -> bool:
    """A link in a cloned repository could lead to any of the person's files."""
    return path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root)


def _rules_above(root: Path) -> _Rules:
    """Return the .gitignore rules above a folder, or none if they ignore it: the person has named it anyway."""
    top = Path(top_of(str(root)) or root)
    rules: _Rules = []
    for folder in reversed([root, *root.parents]):
        if folder != top and folder.is_relative_to(top):
            rules += _rules_in(folder.parent)
            if _is_ignored(folder, rules, "/"):
                return []
    return rules


def _rules_in(folder: Path) -> _Rules:
    if not os.path.isfile(file := folder / ".gitignore") or not os.access(file, os.R_OK):  # noqa: PTH113
        return []
    from pathspec import GitIgnoreSpec

    lines = []
    for line in text_of(file, file.read_bytes()).splitlines():
        # Git passes over a malformed line too.
        with suppress(ValueError, re.error):
            GitIgnoreSpec.from_lines([line])
            lines.append(line)
    return [(folder, GitIgnoreSpec.from_lines(lines))]


def _is_ignored(path: Path, rules: _Rules, ending: str = "") -> bool:
    for folder, spec in reversed(rules):
        if (ignored := spec.check_file(path.relative_to(folder).as_posix() + ending).include) is not None:
            return ignored
    return False
