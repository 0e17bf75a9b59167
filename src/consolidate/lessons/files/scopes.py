"""The globs that scope a rule, and the files that tools load only for them."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from consolidate import tools
from consolidate.errors import UsageError
from consolidate.text.digests import digest
from consolidate.text.patterns import lazy

SCOPED_PREFIX = "consolidate-"
MOST_GLOBS = 20
_BRACES = lazy(r"\{([^{}]*)\}")
_UNFIT = lazy(r"""^(?:[/~!]|\w:)|[`"'{}<>]""")
_WILD = lazy(r"[*?\[]")


def clean_globs(given: Iterable[str], worktree: Path | None) -> tuple[str, ...]:
    """Return globs in the one form that all tools read alike: from the root, and without braces or commas."""
    globs: list[str] = []
    waiting = [each.strip().replace("\\", "/") for each in given]
    while waiting and len(globs) + len(waiting) <= MOST_GLOBS:
        if braces := _BRACES.search(glob := waiting.pop(0)):
            waiting[:0] = [
                glob[: braces.start()] + each + glob[braces.end() :] for each in braces[1].split(",")
            ]
        elif "," in glob:
            waiting[:0] = [each.strip() for each in glob.split(",")]
        else:
            globs.append(_clean(glob, worktree))
    if waiting:
        raise UsageError(f"--paths takes at most {MOST_GLOBS} globs. Name a folder that holds them all.")
    return () if {"**", "**/*"}.intersection(globs) else tuple(sorted(set(globs)))


def folder_of(glob: str) -> str:
    """Return the deepest folder that holds all that a glob matches, which is empty for the root."""
    return _WILD.split(glob)[0].rpartition("/")[0]


def file_stem(globs: Sequence[str], *, personal: bool) -> str:
    """Name the file for one scope alike on every machine."""
    words = "-".join(re.findall("[a-z0-9]+", globs[0].lower()))[:40]
    return f"{SCOPED_PREFIX}{words}-{digest(*globs, length=4)}{'.local' if personal else ''}"


def header_for(path: Path, globs: Sequence[str]) -> list[str]:
    """Return the front matter that scopes a new file, which is none unless it is a tool's file for that."""
    for tool in tools.every():
        if globs and tool.scoped_file and path.match(tool.scoped_file.format("*")):
            is_general = path.name.startswith("consolidate.")
            return [] if is_general else tool.scope_header(list(globs))
    return []


def _clean(given: str, worktree: Path | None) -> str:
    glob = given.removeprefix(f"{worktree.as_posix()}/") if worktree else given
    parts = PurePosixPath(glob).parts
    if not parts or ".." in parts or _UNFIT.search(glob) or not glob.isprintable():
        raise UsageError(
            f"--paths {given!r} is no glob inside the project. Give one such as 'src/api/**' or '*.sql'."
        )
    path = "/".join(parts)
    if glob.endswith("/") or (worktree and os.path.isdir(worktree / path)):  # noqa: PTH112 (never raises)
        return f"{path}/**"
    return f"**/{path}" if len(parts) == 1 and _WILD.search(path) and path != "**" else path
