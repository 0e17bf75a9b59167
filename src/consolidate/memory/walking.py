"""Finding the documents under a path."""

import os
import stat
from collections.abc import Collection, Iterator
from pathlib import Path

from consolidate.memory.documents import TYPES

_SKIPPED = {
    "node_modules",
    "__pycache__",
    "site-packages",
    "venv",
    "package-lock.json",
    "npm-shrinkwrap.json",
}


def walk(root: Path, excluded: Collection[Path] = ()) -> Iterator[Path]:
    """Yield a file itself, or a folder's documents. Hidden and installed ones are not the project's own.

    A folder that cannot be listed is yielded too, so that reading it fails and names it.
    """
    if not os.path.isdir(root):  # noqa: PTH112 (Path.is_dir raises without permission)
        yield root
        return
    unlisted: list[OSError] = []
    for folder, folders, files in os.walk(root, onerror=unlisted.append):
        folders[:] = sorted(
            name for name in folders if _is_wanted(name) and Path(folder, name) not in excluded
        )
        for path in (Path(folder, name) for name in sorted(files) if _is_wanted(name)):
            # A link in a cloned repository could lead to any of the person's files.
            if path.suffix.lower() in TYPES and not (path.is_symlink() and _leaves(path, root)):
                yield path
    yield from (Path(error.filename) for error in unlisted)


def fingerprint(path: Path) -> str | None:
    """Spell what changes whenever a file does, or return None if it is not there."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return f"error {error.errno}"
    return f"{stat.S_IFMT(status.st_mode)}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _is_wanted(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in _SKIPPED


def _leaves(link: Path, root: Path) -> bool:
    return not Path(os.path.realpath(link)).is_relative_to(root)
