"""What the first visit needs to know: whether it is the first, and what it has left to commit and to install."""

from collections.abc import Collection, Sequence
from pathlib import Path

from consolidate.checks import team_file
from consolidate.core.context import Context
from consolidate.core.workspace import current_project
from consolidate.service import install
from consolidate.service.doctor import has_hooks
from consolidate.sources.projects import worktree_of
from consolidate.store import lessons
from consolidate.system import git
from consolidate.system.files import replace_private

_MARK = "visited"


def is_first(context: Context) -> bool:
    return not (context.store.folder / _MARK).exists()


def note_first(context: Context) -> None:
    replace_private(context.store.folder / _MARK, b"")


def tools_without_hooks(context: Context) -> list[str]:
    used = install.choose(None, context.home, context.env)
    return [setup.tool.title for setup in used if not has_hooks(setup, context.store.folder)]


def uncommitted(context: Context) -> set[Path]:
    top = _worktree(context)
    return {top / name for name in git.changed_files(top)} if git.repository_of(top) == top else set()


def ours_among(context: Context, paths: Collection[Path]) -> list[Path]:
    """Choose the files that hold the project's lessons and checks."""
    placed = lessons.placements(context.store, current_project(context) or "")
    ours = {_worktree(context) / team_file.PATH, *(Path(each.path) for each in placed if each.path)}
    return sorted(ours.intersection(paths))


def commit(context: Context, paths: Sequence[Path]) -> str:
    return git.commit_files(_worktree(context), paths, "Add rules for coding agents") or ""


def _worktree(context: Context) -> Path:
    return worktree_of(context.project_folder or context.cwd)
