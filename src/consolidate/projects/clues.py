"""The evidence that a folder that is gone was part of a given repository."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path

from consolidate.core.context import Context
from consolidate.projects.moves import differ, holds_traces
from consolidate.sources import layouts
from consolidate.system import git
from consolidate.text.patterns import lazy

_HOME_FOLDER = lazy(r"/root|(?:[A-Za-z]:)?[\\/](?:Users|home)[\\/][^\\/]+")


class Strength(IntEnum):
    """The strongest first. All up to HISTORY are sure."""

    PROOF = 0
    INSIDE = 1
    LAYOUT_AND_HISTORY = 2
    HISTORY = 3
    LAYOUT = 4
    HINT = 5


@dataclass(eq=False)
class Folder:
    """A project in the store, or a repository nearby that could become one. Git is asked only when needed."""

    name: str
    aliases: list[str]
    remotes: set[str]
    is_repository: bool
    is_lost: bool = False
    was_repository: bool = False
    """Seen with a git folder of its own, so it was no worktree."""
    branches: set[str] = field(default_factory=set)
    commits: set[str] = field(default_factory=set)
    """Those that transcripts recorded."""
    stored_first_commit: str | None = None
    last_turn: str = ""
    pool: layouts.Pool | None = None

    @cached_property
    def folder_name(self) -> str:
        return layouts.parts(self.name)[-1]

    @cached_property
    def above(self) -> set[str]:
        return set(layouts.folders_above(self.name))

    @cached_property
    def siblings(self) -> list[layouts.Sibling]:
        """The worktree layouts that its path fits. A parent that still exists counts only as a folder of worktrees."""
        found = layouts.siblings(self.name)
        return [
            each
            for each in found
            if each.is_pool or each.folder == self.name or not os.path.isdir(each.folder)  # noqa: PTH112
        ]

    @cached_property
    def topics(self) -> set[str]:
        return set(filter(layouts.is_topic, self.branches))

    @cached_property
    def was_on_trunk(self) -> bool:
        return any(map(layouts.is_long_lived, self.branches))

    @property
    def may_have_worktrees(self) -> bool:
        """False for a plain folder, and for one that is itself a worktree."""
        is_worktree = self.pool is not None and (self.pool.explicit or not self.was_on_trunk)
        return self.is_repository or (self.is_lost and not is_worktree)

    @cached_property
    def all_branches(self) -> set[str]:
        return self.branches | (git.known_branches(Path(self.name)) if self.is_repository else set())

    @cached_property
    def worktrees(self) -> set[str]:
        return set(map(str, git.listed_worktrees(Path(self.name)))) if self.is_repository else set()

    @cached_property
    def first_commit(self) -> str | None:
        return self.stored_first_commit or (git.first_commit(Path(self.name)) if self.is_repository else None)

    def had_remote_of(self, other: "Folder") -> bool:
        return any(f"{remote}/" in self.aliases for remote in other.remotes)

    def conflicts_with(self, other: "Folder") -> bool:
        shared = self.remotes & other.remotes or other.had_remote_of(self)
        return bool(self.remotes and other.remotes and not shared) or bool(
            self.first_commit and differ(self.first_commit, other.first_commit)
        )


class Clues:
    def __init__(self, context: Context, recorded_commits: set[str]) -> None:
        """Each repository is asked about all of `recorded_commits` at once."""
        self._context, self._recorded_commits = context, recorded_commits
        self._commits_in: dict[str, set[str]] = {}

    def strongest(self, lost: Folder, other: Folder) -> tuple[Strength, str] | None:
        found = self._of_a_move(lost, other) if lost.was_repository else self._of_a_worktree(lost, other)
        return next(found, None)

    def _of_a_move(self, lost: Folder, other: Folder) -> Iterator[tuple[Strength, str]]:
        """Yield only doubtful clues, to ask the person about. `moves` has followed the sure moves already."""
        if other.is_repository and not lost.conflicts_with(other):
            if self._left_traces(lost, other):
                yield Strength.LAYOUT, "its lessons or documents are there"
            if lost.first_commit and lost.first_commit == other.first_commit:
                yield Strength.HINT, "they have the same first commit"

    def _of_a_worktree(self, lost: Folder, other: Folder) -> Iterator[tuple[Strength, str]]:
        # Of two that are both gone, the one that was used last stays.
        outranks = (
            not other.is_lost
            or other.was_repository
            or (other.last_turn, other.name) > (lost.last_turn, lost.name)
        )
        if lost.name in other.worktrees or lost.above & other.worktrees:
            yield Strength.PROOF, "git lists it as a worktree"
        if lost.remotes & other.remotes and outranks:
            yield Strength.PROOF, "it had the same remote"
        if lost.conflicts_with(other):
            return
        if self._is_inside(lost, other):
            yield Strength.INSIDE, "it was a subfolder"
        beside = [each for each in lost.siblings if each.owner in other.aliases]
        if any(each.is_pool and each.folder != lost.name for each in beside):
            yield Strength.LAYOUT_AND_HISTORY, "it was in the repository's folder of worktrees"
        laid_out = other.may_have_worktrees and bool(
            beside
            or (lost.pool and lost.pool.repository == other.folder_name)
            or (other.is_repository and other.folder_name in layouts.parts(lost.name)[-2:])
        )
        if not (laid_out or outranks):
            return
        branches = lost.topics and lost.topics & other.all_branches
        commits = bool(lost.commits) and lost.commits <= self._commits_of(other)
        former_remote = other.had_remote_of(lost)
        # A copy of a template shares its commits too, but is on a long-lived branch, which a worktree seldom is.
        off_trunk = not lost.was_on_trunk
        if laid_out and (branches or (off_trunk and (commits or former_remote))):
            yield Strength.LAYOUT_AND_HISTORY, "its path and its history fit"
        suffixes = [each.suffix for each in beside if off_trunk or len(layouts.words(each.suffix)) > 1]
        if laid_out and any(layouts.is_named_after(name, each) for name in suffixes for each in lost.topics):
            yield Strength.LAYOUT_AND_HISTORY, "it was named after the repository and its own branch"
        distinctive = any(map(layouts.is_distinctive, branches))
        if other.is_repository and off_trunk:
            if any(
                layouts.is_unique(each) or layouts.is_named_after(lost.folder_name, each) for each in branches
            ):
                yield Strength.HISTORY, "the repository has or had its branch"
            if commits and (
                former_remote or not all(map((other.first_commit or "").startswith, lost.commits))
            ):
                yield Strength.HISTORY, "the repository has its commits"
        if laid_out and (beside or other.is_repository):
            yield Strength.LAYOUT, "its path has the repository's name"
        if former_remote:
            yield Strength.HINT, "it had the repository's former remote"
        if commits or distinctive or (branches and other.is_repository):
            yield Strength.HINT, "they share a branch or a commit"
        if other.is_repository and self._left_traces(lost, other):
            yield Strength.HINT, "its lessons or documents are there"

    def _left_traces(self, lost: Folder, other: Folder) -> bool:
        return holds_traces(self._context.store, lost.name, other.name)

    def _is_inside(self, lost: Folder, other: Folder) -> bool:
        """A repository of dotfiles does not own the folders below it, and neither does a plain folder."""
        above = lost.above.intersection(other.aliases)
        if all(_HOME_FOLDER.fullmatch(each) or each == str(self._context.home) for each in above):
            return False
        shared = (lost.branches & other.branches) - {layouts.DETACHED}
        return other.was_repository or other.is_repository or bool(shared)

    def _commits_of(self, other: Folder) -> set[str]:
        if other.name not in self._commits_in:
            has = (
                git.known_commits(Path(other.name), self._recorded_commits) if other.is_repository else set()
            )
            self._commits_in[other.name] = has | other.commits
        return self._commits_in[other.name]
