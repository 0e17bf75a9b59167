"""Choosing the instruction file that the person's tools really load."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from consolidate.errors import TargetError
from consolidate.records.files import FileChange
from consolidate.targets import git
from consolidate.targets.block import has_block
from consolidate.targets.files import read_file, resolve
from consolidate.targets.tools import TOOLS, ClaudeCode, Tool, peek
from consolidate.text.encoding import sniff

# In order of preference, which decides between files that serve the person's tools equally well.
SHARED_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "AGENTS.override.md",
    "GEMINI.md",
    ".github/copilot-instructions.md",
    ".claude/rules/consolidate.md",
    ".cursor/rules/consolidate.mdc",
    ".cursorrules",
)
PERSONAL_FILES = tuple(tool.personal_file for tool in TOOLS if tool.personal_file)


@dataclass(frozen=True)
class Target:
    path: Path
    """With symbolic links resolved."""
    loaded_by: tuple[str, ...]
    """Those of the person's tools that load the file; if they have none, all that would."""
    warnings: tuple[str, ...]
    """Each tool of theirs that will miss the file or a part of it, with the remedy."""


def choose_target(worktree: Path, *, personal: bool, home: Path, env: Mapping[str, str]) -> Target:
    """Return the file for a worktree's shared or personal lessons. It may not exist yet."""
    worktree = resolve(worktree)
    if not worktree.is_dir():
        raise TargetError(
            f"The project's folder {worktree} does not exist. Give its new place with --project."
        )
    names = (*PERSONAL_FILES, "CLAUDE.local.md") if personal else SHARED_FILES
    present = [file for name in names if (file := _follow(worktree / name)).is_file()]
    path = next((path for path in present if _holds_block(path)), None)
    if path is None:
        if personal:
            candidates = [resolve(worktree / name) for name in PERSONAL_FILES]
        else:
            # An override file that git ignores is one person's own.
            candidates = [p for p in present if p.name != "AGENTS.override.md" or not git.is_ignored(p)]
            candidates.append(_follow(worktree / "AGENTS.md"))
        path = max(candidates, key=lambda path: _merit(path, _tools(path, worktree, home, env)))
    target = describe_target(path, worktree, home=home, env=env)
    if personal and git.is_tracked(path):
        raise TargetError(
            f"git tracks {path}, so it cannot hold personal lessons. Run `git rm --cached` on it."
        )
    return target


def describe_target(path: Path, worktree: Path, *, home: Path, env: Mapping[str, str]) -> Target:
    """Say who loads a file. Sizes are those on disk, so ask after writing it."""
    worktree = resolve(worktree)
    real = _follow(worktree / path)
    if not real.is_relative_to(worktree) or ".git" in map(str.lower, real.relative_to(worktree).parts):
        raise TargetError(
            f"The instruction file leads to {real}, which is not among the files of {worktree}. "
            "Replace the link with a file, or point it at one inside the project."
        )
    tools = _tools(real, worktree, home, env)
    theirs = _theirs(tools)
    content = read_file(real) or b""
    loading = [tool for tool in theirs or tools if tool.loads()]
    warnings = [
        f"{tool.name} will not load {tool.shown}. {tool.remedy()}" for tool in theirs if tool not in loading
    ]
    warnings += filter(None, (tool.size_warning(content) for tool in loading))
    if sniff(content)[0] != "utf-8":
        warnings.append(f"{real.name} is not in UTF-8, which is what coding tools expect. Save it as UTF-8.")
    return Target(real, tuple(map(_label, loading)), tuple(warnings))


def keep_untracked(path: Path) -> FileChange | None:
    """Return the change that hides a file from git in this clone alone, or None if none is needed."""
    path = resolve(path)
    root = git.worktree_of(path)
    if root is None or git.is_ignored(path):
        return None
    exclude = git.git_path(root, "info/exclude")
    before = read_file(exclude)
    pattern = os.fsencode(git.ignore_pattern(path, root))
    old = before or b""
    if pattern in old.splitlines():
        return None
    gap = b"\n" if old and not old.endswith(b"\n") else b""
    return FileChange(path=exclude, before=before, after=old + gap + pattern + b"\n")


def _follow(path: Path) -> Path:
    """Resolve a link, also one that git on Windows checked out as a file holding its target's name."""
    path = resolve(path)
    name = peek(path)
    if name.endswith(".md") and len(name) < 100 and name.isprintable() and (path.parent / name).is_file():
        return resolve(path.parent / name)
    return path


def _holds_block(path: Path) -> bool:
    return "consolidate:" in peek(path).lower() and has_block(read_file(path), path)


def _tools(path: Path, worktree: Path, home: Path, env: Mapping[str, str]) -> list[Tool]:
    return [tool(worktree, path, home, env) for tool in TOOLS]


def _theirs(tools: list[Tool]) -> list[Tool]:
    """Return the tools that this person has used or, on a fresh machine, those that the project shows."""
    return [tool for tool in tools if tool.installed()] or [tool for tool in tools if tool.used_here()]


def _merit(path: Path, tools: list[Tool]) -> tuple[bool, bool, int]:
    """A file that is in use beats a new one, which could switch it off; then the more tools the better."""
    readers = sum(tool.loads() for tool in _theirs(tools))
    return readers > 0, path.is_file() if readers else path.name == "AGENTS.md", readers


def _label(tool: Tool) -> str:
    old_versions_miss_it = isinstance(tool, ClaudeCode) and tool.needs_fallback()
    return f"{tool.name} (2.1.277 or later)" if old_versions_miss_it else tool.name
