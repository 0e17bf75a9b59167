"""Which project a folder belongs to, from git's own files. Nothing here runs git or creates a folder."""

import os
import re
from pathlib import Path

from consolidate.records.turns import Project

_AGENT_WORKTREE = re.compile(r"[\\/](?:\.claude[\\/]worktrees|\.worktrees)[\\/].+", re.DOTALL)
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_ORIGIN = re.compile(
    r'^\s*\[remote\s+"origin"\][^\[]*?^\s*url\s*=\s*"?([^"\n]+)', re.MULTILINE | re.IGNORECASE
)
_URL = re.compile(r"[A-Za-z][\w+.-]*://(?:.*@)?([^/:@]+)(?::\d*)?/+([^?#]+)")
_SCP = re.compile(r"(?:[^/]*@)?([^/:@\\]{2,}):(?!//)/?([^@]+)\Z")


def project_of(folder: Path | str) -> Project:
    """Return the project that holds a folder.

    A string is a folder as a transcript spells it: it may be gone, or belong to another system.
    """
    if isinstance(folder, str) and not Path(folder).is_absolute():
        return _elsewhere(folder)
    path = _resolve(Path(folder))
    top = _top(path)
    if top is None:
        name = _AGENT_WORKTREE.sub("", str(path)) or str(path)
        return Project(name=name, root=name)
    common = _common_folder(top)
    if common is None:
        main = Path(_AGENT_WORKTREE.sub("", str(top)))
        return project_of(main) if main != top else Project(name=str(top), root=str(top))
    main = top
    if common != _resolve(_git_folder(top)):
        # A linked worktree. The main one holds the hidden git folder, and a bare repository has none.
        main = common.parent if common.name.startswith(".") else common
    origin = _ORIGIN.search(_read(common / "config"))
    alias = remote_alias(origin[1].strip(), main) if origin else None
    return Project(name=str(main), root=str(main), aliases=(alias,) if alias else ())


def worktree_of(folder: Path) -> Path:
    """Return the top of the worktree that holds a folder, or else the folder."""
    path = _resolve(folder)
    return _top(path) or path


def remote_alias(url: str, base: Path | None = None) -> str | None:
    """Spell a remote the same way over SSH and HTTPS, without credentials. A local one is its folder."""
    if match := _URL.match(url) or _SCP.match(url):
        return f"{match[1].lower()}/{match[2].rstrip('/').removesuffix('.git')}"
    url = url.removeprefix("file://")
    if base is None or "://" in url or "@" in url:
        return None
    folder = _resolve(base / url)
    return str(folder.parent if folder.name == ".git" else folder)


def _elsewhere(folder: str) -> Project:
    name = _AGENT_WORKTREE.sub("", folder) or folder
    if _WINDOWS_PATH.match(name):
        # Editors and shells disagree on the drive letter's case and on the slashes.
        return Project(name=name, root=name, aliases=(name.replace("\\", "/").rstrip("/").casefold(),))
    return Project(name=name, root=name if name.startswith("/") else None)


def _resolve(path: Path) -> Path:
    try:
        return Path(os.path.realpath(path))
    except ValueError:  # The file system cannot spell this name, so it is not a link.
        return path


def _top(path: Path) -> Path | None:
    home = _resolve(Path(os.path.expanduser("~")))  # noqa: PTH111 (Path.home raises where there is none)
    for folder in (path, *path.parents):
        # A repository of dotfiles at the home folder does not own the folders below it.
        if folder != path and home.is_relative_to(folder):
            return None
        if os.path.exists(folder / ".git"):  # noqa: PTH110 (Path.exists raises without permission)
            return folder
    return None


def _git_folder(top: Path) -> Path:
    pointer = _read(top / ".git")
    return top / (pointer.removeprefix("gitdir:").strip() if pointer.startswith("gitdir:") else ".git")


def _common_folder(top: Path) -> Path | None:
    """Return the git folder that all of a repository's worktrees share, or None if it is gone."""
    own = _git_folder(top)
    return _resolve(own / _read(own / "commondir").strip()) if os.path.isdir(own) else None  # noqa: PTH112


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except (OSError, ValueError):
        return ""
