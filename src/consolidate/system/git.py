"""What writing lessons needs from git."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from consolidate.errors import TargetError
from consolidate.system.files import peek, resolve

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}
_NAMED_BRANCH = re.compile(
    r"^checkout: moving from (\S+) to (\S+)|^merge (\S+):|^Branch: renamed (\S+) to |^Merged in (\S+)"
    r"|^Merge branch '([^']+)'(?: .*into '?([^\s']+))?|^Merge remote-tracking branch '[^/]+/([^']+)'"
    r"|^Merge pull request #\d+ from [^/\s]+/(\S+)"
)
_RECENT_ENTRIES = 20_000
_COMMITS_AT_ONCE = 400


def commit_files(root: Path, paths: Sequence[Path], message: str) -> str | None:
    """Commit these files and leave staged work as it is. Return the hash, or None if nothing changed."""
    not_committed = f"{' and '.join(map(str, paths))}: written, but not committed"
    # A repository further up, such as one of dotfiles, is not the project's.
    if repository_of(root) != root:
        raise TargetError(f"{not_committed}, because {root} is not a git repository. Run `git init` there.")
    for name, operation in _UNFINISHED.items():
        if git_path(root, name).exists():
            raise TargetError(f"{not_committed}, because a {operation} is under way. Finish it first.")
    if any(is_ignored(path) for path in paths):
        raise TargetError(f"{not_committed}, because git ignores it. Add it with `git add -f`.")
    status = ("--no-optional-locks", "status", "--porcelain", "--untracked-files=all", "--")
    states = {spec: _git(root, *status, spec) for spec in (_pathspec(path, root) for path in paths)}
    changed = [spec for spec, state in states.items() if state]
    if not changed:
        return None
    new = [spec for spec in changed if states[spec].startswith("??")]
    try:
        if new:
            _git(root, "add", "--intent-to-add", "--", *new)
        _git(root, "commit", "--quiet", "--only", "--message", message, "--", *changed)
    except TargetError as error:
        if new:
            with suppress(TargetError):
                _git(root, "rm", "--cached", "--quiet", "--", *new)
        raise TargetError(f"{not_committed}. Commit it by hand. {error}") from error
    return _git(root, "rev-parse", "HEAD")


def repository_of(path: Path) -> Path | None:
    """Return the top folder of the worktree that holds a path, which need not exist."""
    for folder in (path, *path.parents):
        if os.path.lexists(folder / ".git" / "HEAD") or peek(folder / ".git").startswith("gitdir:"):
            return folder
    return None


def linked_worktrees(root: Path) -> list[Path]:
    """Return a repository's other worktrees. Every run asks, so this reads git's files and starts nothing."""
    return [folder for folder in listed_worktrees(root) if peek(folder / ".git").startswith("gitdir:")]


def listed_worktrees(root: Path) -> list[Path]:
    """Return the linked worktrees, and also those that were deleted and that git has not pruned yet."""
    pointers = sorted(
        file for name in (".git", ".bare", ".") for file in (root / name).glob("worktrees/*/gitdir")
    )
    return [resolve(pointer.parent / peek(pointer).strip()).parent for pointer in pointers]


def first_commit(root: Path) -> str | None:
    """A shallow clone does not know its first commit, and an empty repository has none."""
    found = _lines(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
    return found[-1] if found and _lines(root, "rev-parse", "--is-shallow-repository") != ["true"] else None


def known_branches(root: Path) -> set[str]:
    """Return the branches that a repository has, and those that its reflogs and merge messages still name."""
    refs = _lines(root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")
    log = ("log", "--no-show-signature", f"--max-count={_RECENT_ENTRIES}")
    messages = [
        *_lines(root, *log, "--walk-reflogs", "--all", "--format=%gs"),
        *_lines(root, *log, "--merges", "--all", "--format=%s"),
    ]
    named = {name for text in messages for found in _NAMED_BRANCH.findall(text) for name in found if name}
    return {re.sub("^refs/(heads|remotes/[^/]+)/", "", name) for name in (*refs, *named)}


def known_commits(root: Path, commits: Iterable[str]) -> set[str]:
    """Return those of the commits, given in full or shortened, that a repository has."""
    wanted = sorted(each for each in commits if re.fullmatch("[0-9a-f]{7,64}", each))
    # With --missing, a partial clone does not ask its server for them.
    options = ("--no-walk", "--ignore-missing", "--missing=allow-any")
    found = [
        line
        for start in range(0, len(wanted), _COMMITS_AT_ONCE)
        for line in _lines(root, "rev-list", *options, *wanted[start : start + _COMMITS_AT_ONCE], "--")
    ]
    return {each for each in wanted if any(full.startswith(each) for full in found)}


def committed(path: Path) -> bytes | None:
    """Return a file as HEAD has it, or None outside a repository."""
    if (root := repository_of(path)) is None:
        return None
    text = _git(root, "cat-file", "blob", f"HEAD:{path.relative_to(root).as_posix()}")
    return text.encode("utf-8", "surrogateescape")


def git_path(root: Path, name: str) -> Path:
    """Return where git keeps one of its own files, some of which all worktrees share."""
    return resolve(root / _git(root, "rev-parse", "--git-path", name))


def is_tracked(path: Path) -> bool:
    root = repository_of(path)
    return root is not None and bool(_git(root, "ls-files", "--", _pathspec(path, root)))


def is_ignored(path: Path) -> bool:
    root = repository_of(path)
    return root is not None and bool(_git(root, "check-ignore", "--", str(path), fine=(0, 1)))


def ignore_pattern(path: Path, root: Path) -> str:
    """Return the line of an ignore file that matches this path and no other."""
    return "/" + re.sub(r"([\\*?\[ ])", r"\\\1", path.relative_to(root).as_posix())


def _pathspec(path: Path, root: Path) -> str:
    return ":(literal)" + path.relative_to(root).as_posix()


def _lines(root: Path, *arguments: str) -> list[str]:
    """For questions that only gather evidence: where git cannot answer, there is none."""
    try:
        return _git(root, *arguments).splitlines()
    except TargetError:
        return []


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
