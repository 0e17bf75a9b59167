"""Which project a folder belongs to. The hook asks the same of text/repositories.py, without the records."""

# Names come from transcripts, and pathlib raises on those that no file can have.
# ruff: noqa: PTH110, PTH112, PTH117, PTH118, PTH208

import os
from dataclasses import dataclass
from pathlib import Path

from consolidate.records.turns import Project
from consolidate.text.repositories import foreign, locate, origin_alias, resolve, stamp, top_of


@dataclass(frozen=True)
class Repository:
    """A repository on this machine, as its files are now."""

    root: str
    stamp: str | None
    origin: str | None
    started: bool
    """Whether it has commits."""


def project_of(folder: Path | str) -> Project:
    """Return the project that holds a folder.

    A string is a folder as a transcript writes it: it may be gone, or belong to another system.
    """
    root: str | None
    if isinstance(folder, str) and not Path(folder).is_absolute():
        name, alias = foreign(folder)
        root = name if alias or name.startswith("/") else None
    else:
        name, git_folder = locate(str(folder))
        root, alias = name, origin_alias(name, git_folder)
    return Project(name=name, root=root, aliases=(alias,) if alias else ())


def repository_around(folder: str) -> Repository | None:
    """Return the repository that a folder is in, or is a worktree of."""
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        return None
    # A bare repository is a project only through its worktrees.
    is_bare = all(os.path.exists(os.path.join(folder, name)) for name in ("worktrees", "objects", "HEAD"))
    root, git_folder = (folder, folder) if is_bare else locate(folder)
    if git_folder is None:
        return None
    started = any(os.path.exists(os.path.join(git_folder, name)) for name in ("logs", "packed-refs"))
    return Repository(root, stamp(git_folder), origin_alias(root, git_folder), started)


def repository_at(root: str | None) -> Repository | None:
    """Return the repository whose main folder this is."""
    found = repository_around(root or "")
    return found if found and found.root == root else None


def repositories_in(folder: str) -> list[Repository]:
    """Return the repositories of the clones and worktrees that lie directly in a folder."""
    try:
        children = [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except (OSError, ValueError):
        return []
    found = (repository_around(child) for child in children if os.path.exists(os.path.join(child, ".git")))
    return [each for each in found if each]


def worktree_of(folder: Path) -> Path:
    """Return the top of the worktree that holds a folder, or else the folder."""
    path = resolve(str(folder))
    return Path(top_of(path) or path)
