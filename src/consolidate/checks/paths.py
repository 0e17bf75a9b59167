"""Paths as checks see them, and globs in the style of `.gitignore`. pathspec takes too long to import in the hook."""

from __future__ import annotations

import os
import posixpath

from consolidate.hook_files.cues import literal_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from consolidate.tools.calls import Action

_STAYS = ("$PWD", "$(pwd)", "$(git rev-parse --show-toplevel)", "$CLAUDE_PROJECT_DIR")
_AGENT_WORKTREES = ("/.claude/worktrees/", "/.worktrees/")
_globs: dict[str, tuple[str, bool, list[str]]] = {}


def slashed(path: str) -> str:
    """Write a Windows path as any other."""
    return path[0].upper() + path[1:].replace("\\", "/") if path[1:2] == ":" else path


def absolute(folder: str | None, path: str) -> str | None:
    """Return where a path leads from a folder, or None if only running would tell."""
    for name in _STAYS if path[:1] == "$" else ():
        path = "." + path.removeprefix(name) if path.startswith(name) else path
    if path == "-" or path[:1] in ("$", "`"):
        return None
    if path == "~" or path.startswith("~/"):
        return os.path.expanduser(path).replace("\\", "/")  # noqa: PTH111
    if path[:1] == "/" or path[1:3] == ":/":
        return posixpath.normpath(path)
    return None if folder is None else posixpath.normpath(posixpath.join(folder, path))


def checkout_of(path: str, root: str) -> str | None:
    """Return the top of the checkout that holds an absolute path, if that is the project's or lies in it."""
    for folder in _AGENT_WORKTREES:
        before, found, rest = path.partition(folder)
        if found and f"{root}/".startswith(before + "/"):
            return before + folder + rest.partition("/")[0]
    return root if root and f"{path}/".startswith(root.rstrip("/") + "/") else None


def from_root(path: str, root: str) -> str | None:
    """Return a path from the project's root. Outside that, one in the home folder starts with `~/`."""
    if top := checkout_of(path, root):
        return path[len(top) :].strip("/") or None
    home = slashed(os.path.expanduser("~"))  # noqa: PTH111
    return "~" + path[len(home) :] if path.startswith(home + "/") else None


def located(path: str, folder: str, root: str) -> str | None:
    """Return from the project's root a path that is absolute or starts at `folder`, which is empty if unknown."""
    whole = path if path[:1] == "/" else f"{folder}/{path}" if folder and path[:1].isalnum() else ""
    # Most paths lie in the project, and have no `..`, `//` or worktree to resolve.
    if root and whole.startswith(root + "/") and not ("/." in whole or "//" in whole or ":" in path):
        return whole[len(root) :].strip("/") or None
    found = absolute(folder or None, path)
    return from_root(found, root) if found else None


def of_action(action: Action, root: str) -> str | None:
    """Return the file of an edit or a read, from the project's root."""
    return located(slashed(action.text), slashed(action.folder or root), slashed(root))


def matches(globs: Sequence[str], path: str) -> bool:
    """The last glob that fits decides, and one that starts with `!` says no."""
    marked, is_in_home = f"\0/{path}/", path[:2] == "~/"
    for glob in reversed(globs):
        needle, for_home, wanted = _globs.get(glob) or _compile(glob)
        if needle in marked and for_home == is_in_home and (not wanted or _fits(wanted, path.split("/"))):
            return glob[0] != "!"
    return False


def _compile(glob: str) -> tuple[str, bool, list[str]]:
    """Return what a marked path must hold, whether it lies in the home folder, and the parts to fit as well."""
    body = glob.removeprefix("!").removesuffix("/")
    wanted = body.removeprefix("./").lstrip("/").split("/") if "/" in body else ["**", body]
    if len(wanted) == 2 and wanted[0] == "**":
        needle = f"/{wanted[1]}/".removeprefix("/*").removesuffix("*/")
    else:
        needle = f"\0/{'/'.join(wanted).removesuffix('/**')}/"
    # For most globs, such as `*.py`, `vendor/` or `src/**`, holding it is all there is to fitting.
    found = (literal_of(body), wanted) if _is_pattern(needle) else (needle, [])
    _globs[glob] = found[0], body.startswith("~/"), found[1]
    return _globs[glob]


def is_on(globs: Sequence[str], branch: str | None) -> bool:
    """The last glob that fits decides, and one that starts with `!` says no. An unknown branch fits none."""
    for glob in reversed(globs) if branch else ():
        if _name_fits(glob.removeprefix("!"), branch or ""):
            return glob[0] != "!"
    return False


def _is_pattern(glob: str) -> bool:
    return "*" in glob or "?" in glob or "[" in glob


def _name_fits(glob: str, name: str) -> bool:
    if not _is_pattern(glob):
        return glob == name
    from fnmatch import fnmatchcase

    return fnmatchcase(name, glob)


def _fits(wanted: list[str], parts: list[str]) -> bool:
    """Tell whether the glob's parts fit the path, or a folder above it."""
    reached = {0}
    for glob in wanted:
        if glob == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and _name_fits(glob, parts[at])}
        if not reached:
            return False
    return True
