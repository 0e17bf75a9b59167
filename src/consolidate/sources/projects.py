"""Which project a folder belongs to. The hook asks the same of text/repositories.py, without the records."""

from pathlib import Path

from consolidate.records.turns import Project
from consolidate.text.repositories import foreign, locate, origin_alias, resolve, top_of


def project_of(folder: Path | str) -> Project:
    """Return the project that holds a folder.

    A string is a folder as a transcript spells it: it may be gone, or belong to another system.
    """
    root: str | None
    if isinstance(folder, str) and not Path(folder).is_absolute():
        name, alias = foreign(folder)
        root = name if alias or name.startswith("/") else None
    else:
        name, git_folder = locate(str(folder))
        root, alias = name, origin_alias(name, git_folder)
    return Project(name=name, root=root, aliases=(alias,) if alias else ())


def worktree_of(folder: Path) -> Path:
    """Return the top of the worktree that holds a folder, or else the folder."""
    path = resolve(str(folder))
    return Path(top_of(path) or path)
