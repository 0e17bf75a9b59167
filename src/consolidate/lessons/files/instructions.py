"""Choosing the instruction file that the person's tools really load."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from consolidate.errors import TargetError, UsageError
from consolidate.lessons.files.block import has_block
from consolidate.lessons.files.tools import TOOLS, ClaudeCode, Tool
from consolidate.records.files import FileChange
from consolidate.records.lessons import TargetName
from consolidate.system import git
from consolidate.system.files import peek, read_file, resolve
from consolidate.text.encoding import decode
from consolidate.text.encoding_notes import encoding_name

# In order of preference, which decides between files that serve the person's tools equally well.
SHARED_FILES = {
    TargetName.AGENTS: ("AGENTS.md", "AGENTS.override.md"),
    TargetName.CLAUDE: ("CLAUDE.md", ".claude/CLAUDE.md"),
    TargetName.GEMINI: ("GEMINI.md",),
    TargetName.COPILOT: (".github/copilot-instructions.md",),
    TargetName.CLAUDE_RULES: (".claude/rules/consolidate.md",),
    TargetName.CURSOR: (".cursor/rules/consolidate.mdc", ".cursorrules"),
}
# Each is loaded in addition to the shared file. CLAUDE.local.md switches AGENTS.md off, so it is never made.
PERSONAL_FILES = {
    TargetName.CLAUDE_RULES: (".claude/rules/consolidate.local.md",),
    TargetName.CURSOR: (".cursor/rules/consolidate.local.mdc",),
    TargetName.COPILOT: (".github/instructions/consolidate.local.instructions.md",),
    TargetName.CLAUDE: (".claude/rules/consolidate.local.md", "CLAUDE.local.md"),
}


@dataclass(frozen=True)
class Target:
    path: Path
    """With symbolic links resolved."""
    loaded_by: tuple[str, ...]
    """Those of the person's tools that load the file; if they have none, all that would."""
    warnings: tuple[str, ...]
    """Each tool of theirs that will miss the file or a part of it, with the remedy."""


def choose_path(worktree: Path, *, personal: bool, home: Path, env: Mapping[str, str]) -> Path:
    """Return the file for a worktree's shared or personal lessons. It may not exist yet."""
    worktree = resolve(worktree)
    if not worktree.is_dir():
        raise TargetError(
            f"The project's folder {worktree} does not exist. Give its new place with --project."
        )
    present = [file for name in _names(personal) if (file := _follow(worktree / name)).is_file()]
    path = next((path for path in present if _holds_block(path)), None)
    if path is None:
        if personal:
            candidates = [resolve(worktree / names[0]) for names in PERSONAL_FILES.values()]
        else:
            # An override file that git ignores is one person's own.
            candidates = [p for p in present if p.name != "AGENTS.override.md" or not git.is_ignored(p)]
            candidates.append(_follow(worktree / "AGENTS.md"))
        path = max(candidates, key=lambda path: _merit(path, _tools(path, worktree, home, env)))
    return _confined(path, worktree)


def named_path(worktree: Path, name: TargetName, *, personal: bool) -> Path:
    """Return the file that the person asked for by name."""
    if personal and name not in PERSONAL_FILES:
        raise UsageError(
            f"The target {name} has no personal file. Those that do: {', '.join(PERSONAL_FILES)}."
        )
    files = [_follow(worktree / each) for each in (PERSONAL_FILES if personal else SHARED_FILES)[name]]
    if name is TargetName.CLAUDE and not personal:
        files.sort(key=lambda file: not peek(file))
    return _confined(files[0], resolve(worktree))


def possible_files(worktree: Path, *, personal: bool | None = None) -> list[Path]:
    """Return the files of a worktree that may hold lessons: shared ones, personal ones, or both."""
    worktree = resolve(worktree)
    names = [*_names(False), *_names(True)] if personal is None else _names(personal)
    return [
        path for path in dict.fromkeys(_follow(worktree / name) for name in names) if _inside(path, worktree)
    ]


def is_linked_to(path: Path) -> bool:
    """Say whether another instruction file is a link to this one."""
    root = git.repository_of(path) or path.parent
    return any(root / name != path and _follow(root / name) == path for name in _names(False))


def check_audience(path: Path, *, personal: bool) -> None:
    if personal and git.is_tracked(path):
        raise TargetError(
            f"git tracks {path}, so it cannot hold personal lessons. Run `git rm --cached` on it."
        )


def possible_user_files(home: Path, env: Mapping[str, str]) -> list[Path]:
    return [path for tool in _tools(home, None, home, env) if (path := tool.user_path())]


def choose_user_files(home: Path, env: Mapping[str, str]) -> list[Path]:
    """Return a user-level file for each of the person's tools, unless it loads another tool's."""
    chosen: list[Path] = []
    for tool in _tools(home, None, home, env):
        if tool.installed() and (path := tool.user_path()) and not _loads_any(tool, chosen):
            chosen.append(path)
    return chosen


def describe_targets(
    paths: Sequence[Path], worktree: Path | None, *, home: Path, env: Mapping[str, str]
) -> list[Target]:
    """Say who loads the files that hold one lesson, which are user-level files if there is no worktree.

    Sizes are those on disk, so ask after writing.
    """
    targets = []
    for path in paths:
        tools = _tools(path, worktree and resolve(worktree), home, env)
        theirs = _theirs(tools)
        content = read_file(path) or b""
        loading = [tool for tool in theirs or tools if tool.loads()]
        missed = [tool for tool in theirs if not _loads_any(tool, paths)] if path == paths[0] else []
        warnings = [_miss(tool, worktree) for tool in missed]
        warnings += filter(None, (tool.size_warning(content) for tool in loading))
        if (encoding := decode(content).encoding) != "utf-8":
            warnings.append(
                f"{path.name} is not in UTF-8, which is what coding tools expect. "
                f"It was read as {encoding_name(encoding)}. Save it as UTF-8."
            )
        targets.append(Target(path, tuple(map(_label, loading)), tuple(warnings)))
    return targets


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


def _inside(path: Path, worktree: Path) -> bool:
    return path.is_relative_to(worktree) and ".git" not in map(str.lower, path.relative_to(worktree).parts)


def _confined(path: Path, worktree: Path) -> Path:
    if not _inside(path, worktree):
        raise TargetError(
            f"The instruction file leads to {path}, which is not among the files of {worktree}. "
            "Replace the link with a file, or name another target with --to."
        )
    return path


def _loads_any(tool: Tool, paths: Iterable[Path]) -> bool:
    return any(replace(tool, path=path).loads() for path in paths)


def _miss(tool: Tool, worktree: Path | None) -> str:
    if worktree is None:
        remedy = (
            "`consolidate restore ID` writes one." if tool.user_file else "Teach it in each project instead."
        )
        return f"{tool.name} loads no user-level file with this lesson. {remedy}"
    if tool.shown in _names(True):
        # Importing it from a shared file would break that file for everybody else.
        if tool.target in PERSONAL_FILES:
            return f"{tool.name} will not load {tool.shown}. `--to {tool.target}` writes its personal file."
        remedy = " `--user` reaches it, in every project." if tool.user_file else ""
        return f"{tool.name} will not load {tool.shown}, and has no personal file for one project.{remedy}"
    return f"{tool.name} will not load {tool.shown}. {tool.remedy()}"


def _follow(path: Path) -> Path:
    """Resolve a link, also one that git on Windows checked out as a file holding its target's name."""
    path = resolve(path)
    name = peek(path)
    if name.endswith(".md") and len(name) < 100 and name.isprintable() and (path.parent / name).is_file():
        return resolve(path.parent / name)
    return path


def _holds_block(path: Path) -> bool:
    return "consolidate:" in peek(path).lower() and has_block(read_file(path), path)


def _tools(path: Path, worktree: Path | None, home: Path, env: Mapping[str, str]) -> list[Tool]:
    # A user-level file is one that is loaded even where there is no project at all.
    return [tool(worktree or Path(os.devnull).absolute(), path, home, env) for tool in TOOLS]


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
