"""The files that an audit looks at, and the tools for which it does."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from consolidate import tools
from consolidate.core.context import Context
from consolidate.core.workspace import current_worktree, project_here
from consolidate.errors import UsageError
from consolidate.lessons.files.loaded import LoadedFile, loaded_files, read_limited
from consolidate.lessons.files.sites import Site
from consolidate.lessons.files.statements import Statement
from consolidate.lessons.writing import site_at
from consolidate.store import lessons
from consolidate.system import git
from consolidate.system.files import resolve
from consolidate.tools.loading import Loading

_NO_HOME = Path("/nonexistent")


@dataclass(frozen=True)
class Survey:
    context: Context
    project: str
    worktree: Path
    site: Site
    readers: list[Loading]
    files: list[LoadedFile]

    @cached_property
    def lines(self) -> dict[Path, tuple[Statement, ...]]:
        return {each.path: each.statements() for each in self.files}

    @cached_property
    def by_path(self) -> dict[Path, LoadedFile]:
        return {each.path: each for each in self.files}

    @cached_property
    def everyones(self) -> dict[Path, LoadedFile]:
        """What any tool would load here, since teammates may use others."""
        return {each.path: each for each in loaded_files(self.site, self.site.readers())}

    @cached_property
    def _adopted(self) -> set[str]:
        return {each.text for each in lessons.active(self.context.store, self.project) if each.origin}

    def is_lesson(self, line: Statement) -> bool:
        """A lesson's line is not moved along with a section, as it would be lost track of."""
        return bool(line.line_id) or line.text in self._adopted

    @cached_property
    def own_files(self) -> list[LoadedFile]:
        """Those in the worktree, whose words are about it."""
        return [
            each for each in self.files if each.path.is_relative_to(self.worktree) and not each.user_level
        ]

    @cached_property
    def project_files(self) -> list[str]:
        """Every file of the project that git does not ignore."""
        return git.listed_files(self.worktree, untracked=True)

    def shown(self, path: Path) -> str:
        if path.is_relative_to(self.worktree):
            return path.relative_to(self.worktree).as_posix()
        home = resolve(self.context.home)
        return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else str(path)

    def place(self, line: Statement) -> str:
        return f"{self.shown(line.path)}:{line.line}"


def survey(context: Context, *, project: str | None = None, for_team: bool = False) -> Survey:
    """`for_team` goes by the repository alone, so that every machine finds the same."""
    project = project or project_here(context)
    folder = current_worktree(context, project) or context.project_root(project)
    if folder is None:
        raise UsageError(f"{project} has no folder on this machine. Give one with --project.")
    worktree = resolve(folder)
    site = Site(str(worktree), _NO_HOME, {}) if for_team else site_at(context, project, str(worktree))
    readers = site.in_use()
    if not any(each.tool.name in site.sessions_from or each.folder.is_dir() for each in readers):
        readers = _shown_by_files(site, worktree)
    files = loaded_files(site, readers)
    files = [each for each in files if each.path.is_relative_to(worktree)] if for_team else files
    for file in files:
        if file.has_rules:
            read_limited(file.path)  # Refuses a file that is too large, before any time goes into the others.
    return Survey(context, project, worktree, site, readers, files)


def titles(names: Iterable[str]) -> str:
    return ", ".join(tools.named(name).title for name in names)


def _shown_by_files(site: Site, worktree: Path) -> list[Loading]:
    """AGENTS.md is no one tool's sign. It stands for the tools that would cut it short."""
    names = {each.tool.name for each in site.in_use()}
    if (common := worktree / "AGENTS.md").exists():
        names |= {each.tool.name for each in site.readers(resolve(common)) if each.tool.byte_limit(each)}
    return [each for each in site.readers() if each.tool.name in names]
