"""The names and paths of the instruction files in a worktree."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from consolidate import tools
from consolidate.errors import TargetError, UsageError
from consolidate.lessons.files.block import has_block
from consolidate.lessons.files.scopes import SCOPED_PREFIX
from consolidate.records.files import FileChange
from consolidate.system import git
from consolidate.system.files import peek, read_file, resolve

_SCOPED = [tool.scoped_file.format(f"{SCOPED_PREFIX}*") for tool in tools.every() if tool.scoped_file]
_SHARED = [each for tool in tools.every() for each in tool.shared_files.items()]
_PERSONAL = [each for tool in tools.every() for each in tool.personal_files.items()]
# The order decides between files that serve the person's tools equally well. Main files come before those in a
# folder of rules, and our own personal files before a target that also has one of the person's.
SHARED_FILES: dict[str, tuple[str, ...]] = {"agents": ("AGENTS.md", "AGENTS.override.md")}
SHARED_FILES |= sorted(_SHARED, key=lambda each: "/rules/" in each[1][0])
MARKDOWN = (".md", ".mdc", ".markdown", ".txt", *(Path(name).name for _, names in _SHARED for name in names))
"""How the name of a file ends that can hold rules."""
PERSONAL_FILES = dict(sorted(_PERSONAL, key=lambda each: len(each[1])))
SCOPING_TOOLS = {
    target: tool.name
    for tool in tools.every()
    for target, names in tool.shared_files.items()
    if tool.scoped_file and "/" in names[0]
}
"""The tool of each target that stands for its folder of rules, where a scoped rule gets a file of its own."""


def main_files(worktree: Path, *, personal: bool) -> list[Path]:
    """Return the files among which a lesson's is chosen: those that exist, and those that may be made."""
    present = [file for name in _names(personal) if (file := follow(worktree / name)).is_file()]
    if personal:
        own = [resolve(worktree / names[0]) for names in PERSONAL_FILES.values()]
        return [*own, *(path for path in present if has_block(path))]
    # An override file that git ignores is one person's own.
    present = [each for each in present if each.name != "AGENTS.override.md" or not git.is_ignored(each)]
    return list(dict.fromkeys([*present, *(follow(worktree / names[0]) for names in SHARED_FILES.values())]))


def named_path(worktree: Path, name: str, *, personal: bool, cwd: Path) -> Path:
    """Return the file that the person asked for, by a tool's name or by its path."""
    if name not in SHARED_FILES and not name.lower().endswith(MARKDOWN):
        raise UsageError(
            f"--to {name!r} is not one of {', '.join(SHARED_FILES)}, nor the path of a Markdown file."
        )
    if personal and name not in PERSONAL_FILES:
        raise UsageError(
            f"The target {name} has no personal file. Those that do: {', '.join(PERSONAL_FILES)}."
        )
    worktree = resolve(worktree)
    if name not in SHARED_FILES:
        path = follow((cwd if resolve(cwd).is_relative_to(worktree) else worktree) / os.path.expanduser(name))  # noqa: PTH111 (never raises)
        if not is_inside(path, worktree) or is_personal(path):
            raise UsageError(
                f"--to {name} is not among the shared files of {worktree}. Give a path inside it."
            )
        return path
    names = (PERSONAL_FILES if personal else SHARED_FILES)[name]
    files = [follow(worktree / each) for each in names]
    # If the target is one file name in several folders, prefer the copy that has content.
    if len({Path(each).name for each in names}) == 1:
        files.sort(key=lambda file: not peek(file))
    return confined(files[0], worktree)


def possible_files(worktree: Path, more: Iterable[Path] = ()) -> list[Path]:
    """Return the files of a worktree that may hold lessons: the usual ones, and any of `more` inside it."""
    worktree = resolve(worktree)
    usual = [worktree / name for name in (*_names(False), *_names(True))]
    scoped = [path for pattern in _SCOPED for path in sorted(worktree.glob(pattern))]
    return [
        path for path in dict.fromkeys(map(follow, [*usual, *scoped, *more])) if is_inside(path, worktree)
    ]


def is_personal(path: Path) -> bool:
    return ".local." in path.name


def is_linked_to(path: Path) -> bool:
    """Say whether another instruction file is a link to this one."""
    root = git.repository_of(path) or path.parent
    return any(root / name != path and follow(root / name) == path for name in _names(False))


def keep_untracked(paths: Iterable[Path]) -> list[FileChange]:
    """Return the changes that hide files from git, in their own clone alone."""
    patterns = defaultdict(list)
    for path in dict.fromkeys(paths):
        if (root := git.repository_of(path)) and not git.is_ignored(path):
            patterns[git.git_path(root, "info/exclude")].append(os.fsencode(git.ignore_pattern(path, root)))
    changes = []
    for exclude, wanted in patterns.items():
        before = read_file(exclude)
        old = before or b""
        if new := b"".join(each + b"\n" for each in dict.fromkeys(wanted) if each not in old.splitlines()):
            gap = b"\n" if old and not old.endswith(b"\n") else b""
            changes.append(FileChange(path=exclude, before=before, after=old + gap + new))
    return changes


def _names(personal: bool) -> list[str]:
    return [name for names in (PERSONAL_FILES if personal else SHARED_FILES).values() for name in names]


def is_inside(path: Path, worktree: Path) -> bool:
    return path.is_relative_to(worktree) and ".git" not in map(str.lower, path.relative_to(worktree).parts)


def confined(path: Path, worktree: Path) -> Path:
    if not is_inside(path, worktree):
        raise TargetError(
            f"The instruction file leads to {path}, which is not among the files of {worktree}. "
            "Replace the link with a file, or name another target with --to."
        )
    return path


def follow(path: Path) -> Path:
    """Resolve a link, also one that git on Windows checked out as a file holding its target's name."""
    path = resolve(path)
    name = peek(path) if os.path.isfile(path) and path.stat().st_size < 100 else ""  # noqa: PTH113 (never raises)
    if name.endswith(".md") and name.isprintable() and (path.parent / name).is_file():
        return resolve(path.parent / name)
    return path
