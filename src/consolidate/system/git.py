"""What lessons and the audit need from git."""

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from consolidate.errors import TargetError
from consolidate.system.files import peek, resolve
from consolidate.text.patterns import lazy

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}
_NAMED_BRANCH = lazy(
    r"^checkout: moving from (\S+) to (\S+)|^merge (\S+):|^Branch: renamed (\S+) to |^Merged in (\S+)"
    r"|^Merge branch '([^']+)'(?: .*into '?([^\s']+))?|^Merge remote-tracking branch '[^/]+/([^']+)'"
    r"|^Merge pull request #\d+ from [^/\s]+/(\S+)"
)
# A partial clone would otherwise ask its server for what it lacks, and a pattern would depend on the locale.
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
_LOG = ("log", "--no-show-signature", "--no-textconv", "--no-follow", "--no-color")
_RECENT_ENTRIES = 20_000
_RECENT_COMMITS = 2000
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


def committed(path: Path, commit: str = "HEAD") -> bytes | None:
    """Return a file as a commit has it, or None outside a repository."""
    if (root := repository_of(path)) is None:
        return None
    text = _git(root, "cat-file", "blob", f"{commit}:{path.relative_to(root).as_posix()}")
    return text.encode("utf-8", "surrogateescape")


def commits_changing(path: Path, word: str, *, every_branch: bool = False, most: int = 20) -> list[str]:
    """Return the latest commits in this branch's history that changed a line with an alphanumeric word."""
    if (root := repository_of(path)) is None:
        return []
    where = ("--all" if every_branch else "HEAD", "--", _pathspec(path, root))
    return _lines(root, *_LOG, "--full-history", "--format=%H", f"--max-count={most}", f"-G{word}", *where)


def head_mentions(root: Path, text: str, *globs: str) -> bool:
    return bool(
        _lines(root, "grep", "--files-with-matches", "--fixed-strings", "-e", text, "HEAD", "--", *globs)
    )


def is_in_history(root: Path, commit: str) -> bool:
    return _lines(root, "merge-base", "--end-of-options", commit, "HEAD") == [commit]


def listed_files(root: Path, *globs: str, untracked: bool = False) -> list[str]:
    """Return the paths that git tracks, and with `untracked` all others that it does not ignore."""
    more = ("--others", "--exclude-standard") if untracked else ()
    return _names(root, "ls-files", "-z", "--cached", *more, "--", *globs)


def changed_files(root: Path) -> list[str]:
    """Return the paths that are new, or differ from the last commit."""
    status = ("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    return [entry.split(maxsplit=1)[1] for entry in _names(root, *status)]


def may_track(root: Path, names: Iterable[str]) -> bool:
    """Say whether a subfolder may have a tracked file of such a name. Every run asks, so this starts nothing."""
    folder = (
        root / peek(root / ".git").removeprefix("gitdir:").strip()
        if (root / ".git").is_file()
        else root / ".git"
    )
    try:
        index = (folder / "index").read_bytes()
    except OSError:
        return False
    # From version 4 on, the index shortens paths.
    return index[7:8] > b"\3" or any(f"/{name}".encode() in index for name in names)


def deleted_files(root: Path) -> dict[str, str]:
    """Return the files that recent commits of this branch removed or moved, each with the latest such commit."""
    changes = _changes(root, "--diff-filter=D", f"--max-count={_RECENT_COMMITS}", "HEAD", "--")
    return {name: commit for commit, name in reversed(changes)}


def changes_with(root: Path, text: str, files: Sequence[str]) -> list[tuple[str, str]]:
    """Return the commits that added or removed a line with a text, each with its file, the latest first."""
    pattern = text.replace(".", "[.]")
    return _changes(
        root, f"-G{pattern}", "HEAD", "--", *(f":(literal){each}" for each in files[:_COMMITS_AT_ONCE])
    )


def renames_in(root: Path, commit: str) -> dict[str, str]:
    options = (
        "-r",
        "-z",
        "--relative",
        "--no-commit-id",
        "--find-renames",
        "--diff-filter=R",
        "--name-status",
    )
    fields = _names(root, "diff-tree", *options, commit)
    return dict(zip(fields[1::3], fields[2::3], strict=False))


def written_at(path: Path, line: int) -> float | None:
    """Return when a commit added a line to a file that existed before, if one did."""
    root = repository_of(path)
    found = (
        _lines(root, "blame", "--porcelain", "--no-textconv", "-w", f"-L{line},{line}", "--", str(path))
        if root
        else []
    )
    fields = dict(each.partition(" ")[::2] for each in found)
    return (
        float(fields["author-time"]) if "previous" in fields and not found[0].startswith("0" * 40) else None
    )


def git_path(root: Path, name: str) -> Path:
    """Return where git keeps one of its own files, some of which all worktrees share."""
    return resolve(root / _git(root, "rev-parse", "--git-path", name))


def is_tracked(path: Path) -> bool:
    root = repository_of(path)
    return root is not None and bool(_git(root, "ls-files", "--", _pathspec(path, root)))


def is_ignored(path: Path, *, folder: bool = False) -> bool:
    """Say `folder` of one that may not exist, which git could not tell from a file."""
    root = repository_of(path)
    return root is not None and bool(_git(root, "check-ignore", "--", str(path) + "/" * folder, fine=(0, 1)))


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


def _changes(root: Path, *arguments: str) -> list[tuple[str, str]]:
    commit, found = "", []
    for field in _names(
        root, *_LOG, "-z", "--relative", "--no-renames", "--name-only", "--format=/%H", *arguments
    ):
        if field.startswith("/"):
            commit = field[1:]
        else:
            found.append((commit, field.removeprefix("\n")))
    return found


def _names(root: Path, *arguments: str) -> list[str]:
    """The same for output with `-z`, in which a file's name may hold any character."""
    return [name for name in "\n".join(_lines(root, *arguments)).split("\0") if name]


def _git(root: Path, *arguments: str, fine: tuple[int, ...] = (0,)) -> str:
    try:
        done = subprocess.run(
            ["git", "-C", root, *arguments],
            env=os.environ | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError as error:
        raise TargetError("git could not be started. Install it, or put it on PATH.") from error
    if done.returncode not in fine:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise TargetError(f"git failed in {root} and said: {said or 'nothing, as when a hook refuses'}")
    return done.stdout.decode("utf-8", "surrogateescape").removesuffix("\n")
