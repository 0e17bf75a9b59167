"""What writing lessons needs from git. Every question goes to git itself, which knows its own settings."""

import os
import re
from contextlib import suppress
from pathlib import Path

from consolidate.errors import TargetError
from consolidate.targets.files import resolve

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


def commit_file(path: Path, message: str) -> str | None:
    """Commit one file and leave staged work as it is. Return the hash, or None if nothing changed."""
    path = resolve(path)
    root = worktree_of(path)
    if root is None:
        raise TargetError(f"{path} is not in a git repository. Run `git init`, or leave out --commit.")
    for name, operation in _UNFINISHED.items():
        if git_path(root, name).exists():
            raise TargetError(
                f"{path} was not committed: a {operation} is under way in {root}. Finish it first."
            )
    if is_ignored(path):
        raise TargetError(f"{path} was not committed, because git ignores it. Add it with `git add -f`.")
    spec = _pathspec(path, root)
    if not _git(root, "--no-optional-locks", "status", "--porcelain", "--untracked-files=all", "--", spec):
        return None
    new = path.exists() and not is_tracked(path)
    try:
        if new:
            _git(root, "add", "--intent-to-add", "--", spec)
        _git(root, "commit", "--quiet", "--only", "--message", message, "--", spec)
    except TargetError as error:
        if new:
            with suppress(TargetError):
                _git(root, "rm", "--cached", "--quiet", "--", spec)
        raise TargetError(f"{path} is written but not committed. Commit it by hand. {error}") from error
    return _git(root, "rev-parse", "HEAD")


def worktree_of(path: Path) -> Path | None:
    """Return the top folder of the worktree that holds a path, which need not exist."""
    return next((folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git")), None)


def git_path(root: Path, name: str) -> Path:
    """Return where git keeps one of its own files, some of which all worktrees share."""
    return resolve(root / _git(root, "rev-parse", "--git-path", name))


def is_tracked(path: Path) -> bool:
    root = worktree_of(path)
    return root is not None and bool(_git(root, "ls-files", "--", _pathspec(path, root)))


def is_ignored(path: Path) -> bool:
    root = worktree_of(path)
    return root is not None and bool(_git(root, "check-ignore", "--", str(path), fine=(0, 1)))


def ignore_pattern(path: Path, root: Path) -> str:
    """Return the line of an ignore file that matches this path and no other."""
    return "/" + re.sub(r"([\\*?\[ ])", r"\\\1", path.relative_to(root).as_posix())


def _pathspec(path: Path, root: Path) -> str:
    return ":(literal)" + path.relative_to(root).as_posix()


def _git(root: Path, *arguments: str, fine: tuple[int, ...] = (0,)) -> str:
    try:
        # GitPython raises ImportError when it finds no git program.
        from git import CommandError, Git
    except ImportError as error:
        raise TargetError("git was not found. Install it, or put it on PATH.") from error
    try:
        status, output, complaint = Git(root).execute(
            ["git", *arguments], with_extended_output=True, with_exceptions=False
        )
    except CommandError as error:
        raise TargetError("git could not be started. Install it, or put it on PATH.") from error
    if status not in fine:
        said = (complaint or output).strip() or "nothing, as when a hook refuses"
        raise TargetError(f"git failed in {root} and said: {said}")
    return str(output)
