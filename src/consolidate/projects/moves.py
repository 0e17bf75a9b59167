"""What to do about a repository that has moved, changed its remote, or left its folder to another."""

# Names come from transcripts, and pathlib raises on those that no file can have.
# ruff: noqa: PTH112, PTH120

import os
from contextlib import suppress
from pathlib import Path

from consolidate.core.context import Context
from consolidate.core.results import Result
from consolidate.errors import TargetError
from consolidate.lessons.files import block, instructions
from consolidate.projects.exclusion import is_excluded
from consolidate.projects.following import is_current, is_rooted
from consolidate.projects.merge import Merge, rename, render_views
from consolidate.records.turns import Project
from consolidate.sources.projects import Repository, repositories_in, repository_at
from consolidate.store import checkouts, documents, lessons, projects, sessions
from consolidate.store.checkouts import Checkout
from consolidate.store.database import Change, Store
from consolidate.system import git
from consolidate.system.files import read_file
from consolidate.text.digests import digest
from consolidate.text.repositories import is_remote


def plan(context: Context, root: str) -> Result:
    """Work out the next step for one folder. There are no changes if it needs none."""
    store = context.store
    guard = ExpectUnchanged(state(store))
    step = _Folder(context, root).next_step()
    if step is None:
        return Result(summary={})
    event, changes, note = step
    return Result(
        summary={"event": event},
        changes=[guard, *changes],
        views=[render_views],
        notes=[note] if note else [],
    )


def state(store: Store) -> str:
    return digest(*projects.names(store), *map(repr, checkouts.by_root(store).values()))


class ExpectUnchanged(Change):
    """Stops a decision from being applied once a project has come, gone or moved."""

    state: str

    def apply(self, store: Store) -> None:
        if state(store) != self.state:
            raise projects.StaleError("The projects changed meanwhile.")


class Move(Change):
    context: Context
    project: str
    old: str
    new: str

    def apply(self, store: Store) -> None:
        checkouts.move(store, self.project, self.old, self.new)
        if projects.roots(store).get(self.project) == self.old:
            rename(self.context, self.project, self.new)


def holds_traces(store: Store, project: str, new: str, old: str = "") -> bool:
    """Whether a folder has a line of one of the project's lessons, or the very file of one of its documents."""
    old = old or project
    if ids := {lesson.id for lesson in lessons.find(store, project) if not lesson.user_line}:
        for path in instructions.possible_files(Path(new)):
            with suppress(TargetError):
                if not ids.isdisjoint(block.read_block(read_file(path), path)):
                    return True
    from consolidate.memory.documents.walking import fingerprint

    # A fingerprint includes the inode's time, which a copy does not have.
    return any(
        seen.partition(":")[2] == fingerprint(Path(new + path.removeprefix(old)))
        for path, seen in documents.manifest(store, project).items()
        if path.startswith(old + os.sep)
    )


def may_join(context: Context, source: str, into: Project) -> bool:
    """Refuse to join an excluded project to an included one, or two that the person has kept apart."""
    leaks = is_excluded(context, Project(name=source)) and not is_excluded(context, into)
    return not leaks and not projects.are_apart(context.store, source, into.name)


def differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and one != other)


class _RetireAlias(Change):
    project: str
    alias: str

    def apply(self, store: Store) -> None:
        projects.retire_alias(store, self.project, self.alias)


_Step = tuple[str, list[Change], str]
"""What happened, the changes, and a note."""


class _Folder:
    def __init__(self, context: Context, root: str) -> None:
        self._context, self._store, self._root = context, context.store, root
        self._repository = repository_at(root)
        self._known, self._roots = checkouts.by_root(self._store), projects.roots(self._store)
        self._seen = self._known.get(root)
        self._owner = projects.owner(self._store, root)

    def next_step(self) -> _Step | None:
        repository, seen, owner = self._repository, self._seen, self._owner
        if repository is None:
            return None if owner else self._arrival_by_traces()
        if seen and is_current(repository, self._known):
            if is_rooted(seen, self._known):
                return None
            return self._arrival(seen.project, seen.project)
        moved = checkouts.with_stamp(self._store, repository.stamp)
        if moved and moved != seen and getattr(repository_at(moved.root), "stamp", None) != moved.stamp:
            if seen or (owner not in (None, moved.project) and owner != self._root):
                return self._departure(str(owner))
            return self._arrival(moved.project, moved.root)
        if owner and not self._is_still(owner, repository):
            return self._departure(owner)
        claimant = owner or projects.owner(self._store, repository.origin)
        if not seen and self._is_gone(claimant) and self._may_replace(str(claimant), repository):
            return self._arrival(str(claimant), str(claimant))
        if not seen and claimant in (None, self._root) and (step := self._arrival_by_traces()):
            return step
        return self._record(owner, repository) if owner else None

    def _is_still(self, owner: str, repository: Repository) -> bool:
        """Whether the repository in this folder is the one that the project knows it for."""
        store, seen = self._store, self._seen
        clones = checkouts.of_project(store, owner)
        if (seen and seen.stamp == repository.stamp) or projects.owner(store, repository.origin) == owner:
            return True
        if seen is None:
            return owner == self._root or not clones or any(each.origin == self._root for each in clones)
        renamed = any(each.stamp == seen.stamp for each in repositories_in(os.path.dirname(self._root)))
        if renamed or differ(seen.origin, repository.origin):
            return False
        if holds_traces(store, owner, self._root, self._root):
            return True
        had_lines = any(
            each.worktree == self._root and each.written for each in lessons.placements(store, owner)
        )
        return not had_lines and seen.first_commit == git.first_commit(Path(self._root))

    def _is_gone(self, project: str | None) -> bool:
        if (root := self._roots.get(project or "")) is None:
            return False
        return not os.path.isdir(root) or (root in self._known and not repository_at(root))

    def _may_replace(self, project: str, repository: Repository) -> bool:
        """Whether a repository can be the project's new folder. If its clone is known, the remotes must match."""
        first = self._known.get(project)
        return first is None or (first.origin is not None and first.origin == repository.origin)

    def _arrival_by_traces(self) -> _Step | None:
        """Find the project of a folder that was moved by copying, or before the store knew its stamp."""
        gone = filter(self._is_gone, self._roots)
        found = [name for name in gone if holds_traces(self._store, name, self._root)]
        if len(found) != 1 or not self._continues(found[0]):
            return None
        [project] = found
        here = Project(name=self._root, root=self._root)
        if projects.are_apart(self._store, project, self._root):
            return None
        if self._owner is None:
            return self._arrival(project, project)
        if not may_join(self._context, project, here):
            return None
        note = f"{project} has moved to {self._root}, so the two are now one project. `consolidate undo` parts them."
        return "moved", [Merge(self._context, [project], here, moved=True)], note

    def _continues(self, project: str) -> bool:
        """Whether this folder continues the project. A template's copy has another remote or overlapping sessions."""
        store, before = self._store, self._known.get(project)
        # `--project` can stand in for a folder that is gone, and the lines that it then gets are no trace.
        if any(each.worktree == self._root for each in lessons.placements(store, project)):
            return False
        remotes = set(filter(is_remote, projects.aliases_of(store, project)))
        if remotes and getattr(self._repository, "origin", None) not in remotes:
            return False
        if before and before.first_commit and before.first_commit != git.first_commit(Path(self._root)):
            return False
        ended = max((each.last for each in sessions.of_project(store, project)), default="")
        return not any("" < each.first < ended for each in sessions.of_project(store, self._root))

    def _arrival(self, project: str, old: str) -> _Step:
        changes: list[Change] = [Move(self._context, project, old, self._root)]
        if self._owner == self._root != project and old != project:
            # A second clone moved, and what was read in its new folder is the project's too.
            changes.append(Merge(self._context, [self._root], Project(name=project)))
        had_data = old in self._known or lessons.find(self._store, project)
        note = f"{old} has moved to {self._root}, and its project has followed." if had_data else ""
        return "moved", changes, note

    def _departure(self, owner: str) -> _Step:
        changes: list[Change] = [_RetireAlias(owner, self._root)]
        if self._seen is None:
            return "reused", changes, ""
        aside = f"{self._root} (until {self._context.now()[:10]})"
        while projects.owner(self._store, aside):
            aside += "+"
        changes.append(Move(self._context, owner, self._root, aside))
        note = (
            f"{self._root} holds another repository now. What belongs to the one before is kept as {aside}."
        )
        return "replaced", changes, note

    def _record(self, owner: str, repository: Repository) -> _Step:
        seen = self._seen
        first = seen.first_commit if seen and seen.stamp == repository.stamp else None
        first = first or git.first_commit(Path(self._root))
        saved = Checkout(self._root, owner, repository.stamp, repository.origin, first, repository.started)
        other = projects.owner(self._store, repository.origin)
        if other is None or other == owner:
            return "seen", [saved], ""
        source, into = (other, owner) if self._is_gone(other) else (owner, other)
        unrelated = any(differ(each.first_commit, first) for each in checkouts.of_project(self._store, other))
        if unrelated or not may_join(self._context, source, Project(name=into)):
            return "seen", [saved], ""
        note = f"{source} has the remote of {into}, so the two are now one project. `consolidate undo` parts them."
        return "joined", [saved, Merge(self._context, [source], Project(name=into))], note
