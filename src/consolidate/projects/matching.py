"""Working out which repository each folder that is gone belonged to.

All such folders are weighed together, from the store and the disk, so the order of reading does not matter.
"""

# Names come from transcripts, and pathlib raises on those that no file can have.
# ruff: noqa: PTH112, PTH113, PTH118

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from consolidate.core.context import Context
from consolidate.projects.clues import Clues, Folder, Strength
from consolidate.projects.exclusion import is_excluded, is_left_out
from consolidate.projects.moves import may_join
from consolidate.records.turns import Project
from consolidate.sources import layouts
from consolidate.sources.admission import Tombstones
from consolidate.sources.projects import repositories_in, repository_around, repository_at
from consolidate.store import checkouts, projects, tombstones, turns
from consolidate.store.database import Store
from consolidate.text.repositories import is_remote


@dataclass(frozen=True)
class Group:
    sources: list[str]
    into: Project
    reason: str


@dataclass(frozen=True)
class _Match:
    into: str
    sure: bool
    reason: str
    group: str = ""
    """Doubtful matches with one target and one group are one question. Without a group, each is its own."""


def lost_projects(store: Store) -> list[str]:
    """Return the projects whose folder is gone, or is no longer the worktree that it was."""
    branches = projects.hints(store, "branch")

    def had_git(name: str) -> bool:
        return bool(branches[name] - {layouts.DETACHED}) or os.path.isfile(os.path.join(name, ".git"))

    roots = projects.roots(store)
    return [
        name
        for name, root in roots.items()
        if not os.path.isdir(root) or (had_git(name) and not repository_at(root))
    ]


def match(context: Context) -> tuple[list[Group], list[Group]]:
    """Return the joins that are sure, and the questions."""
    matches = _Matcher(context).matches()
    joins, questions = defaultdict(list), defaultdict(list)
    for name, found in sorted(matches.items()):
        # The target may itself be about to join another.
        into, passed = found.into, {name}
        while into in matches and matches[into].sure and into not in passed:
            passed.add(into)
            into = matches[into].into
        if into in passed or not may_join(context, name, _project(into)):
            continue
        if found.sure:
            joins[into].append(name)
        elif not is_excluded(context, _project(into)):
            questions[into, found.group or name].append(name)

    def group(into: str, sources: list[str]) -> Group:
        return Group(sources, _project(into), "; ".join(sorted({matches[name].reason for name in sources})))

    asked = [group(into, sources) for (into, _), sources in questions.items()]
    return [group(into, sources) for into, sources in joins.items()], asked


def _project(name: str) -> Project:
    return Project(name=name, root=name)


def _stored_folders(store: Store) -> Iterator[Folder]:
    aliases, latest, clones = turns.project_aliases(store), turns.latest(store), checkouts.by_root(store)
    branches, commits, remotes = (projects.hints(store, kind) for kind in ("branch", "commit", "remote"))
    lost = set(lost_projects(store))
    for name, root in projects.roots(store).items():
        yield Folder(
            name=name,
            aliases=aliases[name],
            remotes=set(filter(is_remote, [*aliases[name], *remotes[name]])),
            is_repository=repository_at(root) is not None,
            is_lost=name in lost,
            was_repository=name in clones,
            branches=branches[name],
            commits=commits[name],
            stored_first_commit=clones[name].first_commit if name in clones else None,
            last_turn=latest.get(name) or "",
        )


def _nearby_folders(context: Context, lost: Sequence[Folder]) -> Iterator[Folder]:
    """Somebody who works only in worktrees has no session in the repository's own folder."""
    parents = {next(filter(os.path.isdir, layouts.folders_above(each.name)), "") for each in lost}
    found = [
        repository_around(str(context.project_folder or context.cwd)),
        *map(repository_at, sorted({sibling.owner for each in lost for sibling in each.siblings})),
        *(repository for folder in sorted(parents) for repository in repositories_in(folder)),
    ]
    forgotten = Tombstones(tombstones.find(context.store))
    for repository in dict.fromkeys(filter(None, found)):
        root, remotes = repository.root, tuple(filter(None, [repository.origin]))
        project = Project(name=root, root=root, aliases=remotes)
        is_forgotten = is_left_out(context, project, forgotten) and not is_excluded(context, project)
        if not (is_forgotten or projects.owner(context.store, root) or root == str(context.home)):
            yield Folder(root, [root], set(filter(is_remote, remotes)), is_repository=True)


class _Matcher:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._known = {each.name: each for each in _stored_folders(context.store)}
        self._lost = [each for each in self._known.values() if each.is_lost]
        self._known |= {each.name: each for each in _nearby_folders(context, self._lost)}
        self._names = {
            each.folder_name
            for each in self._known.values()
            if each.is_repository or not layouts.pool_of(each.name)
        }
        for each in self._lost:
            each.pool = None if each.was_repository else layouts.pool_of(each.name, self._names)
        self._evidence = Clues(context, {commit for each in self._lost for commit in each.commits})

    def matches(self) -> dict[str, _Match]:
        own = {each.name: found for each in self._lost if (found := self._best(each))}
        sure = {name: found.into for name, found in own.items() if found.sure}
        for pool in dict.fromkeys(each.pool for each in self._lost if each.pool):
            members = [each for each in self._lost if each.pool == pool]
            if shared := self._match_pool(pool, members, sure):
                into = self._known.get(shared.into)
                fitting = (each for each in members if not (into and each.conflicts_with(into)))
                own |= {each.name: shared for each in fitting if each.name not in sure}
        return own

    def _best(self, lost: Folder) -> _Match | None:
        """Return the one strongest match. Two that are equally strong are a doubt."""
        ranked = [
            (*found, other)
            for other in self._known.values()
            if other is not lost
            and (found := self._evidence.strongest(lost, other))
            and may_join(self._context, lost.name, _project(other.name))
        ]
        if not ranked:
            return None
        # Of a folder's ancestors, and of the names that it begins with, the longest is the nearest.
        strength, reason, into = min(ranked, key=lambda each: (each[0], -len(each[2].name), each[2].name))
        has_rival = any(
            equal == strength and not into.name.startswith(other.name) and not into.remotes & other.remotes
            for equal, _, other in ranked
        )
        by_layout = strength <= Strength.LAYOUT and not lost.was_repository
        return _Match(
            into.name, strength <= Strength.HISTORY and not has_rival, reason, "layout" if by_layout else ""
        )

    def _match_pool(
        self, pool: layouts.Pool, members: Sequence[Folder], sure: dict[str, str]
    ) -> _Match | None:
        """Return what holds for those of a pool's worktrees that have no proof of their own."""
        others = [each for each in self._known.values() if each not in members]
        # The project that earlier worktrees of the pool were joined into, for want of their repository.
        stand_in = next(
            (
                each
                for each in others
                if each.name == pool.folder and each.is_lost and self._has_member(each.aliases, pool)
            ),
            None,
        )
        others = [each for each in others if each is not stand_in]
        proven = [
            each.name
            for each in others
            if each.name in (sure.get(member.name) for member in members)
            or self._has_member(
                [*each.worktrees, *(alias for alias in each.aliases if alias != each.name)], pool
            )
        ]
        namesakes = [
            each for each in others if each.folder_name == pool.repository and each.may_have_worktrees
        ]
        # One repository has one remote, and a worktree is seldom on a trunk.
        on_trunk = sum(each.was_on_trunk for each in members)
        is_uniform = len({frozenset(each.remotes) for each in members if each.remotes}) < 2
        is_uniform &= pool.explicit or on_trunk < len(members)
        is_sure = is_uniform and len(namesakes) < 2 and len(proven) < 2
        reason = "it was among the repository's worktrees"
        if proven:
            return _Match(min(proven), is_sure, reason, pool.folder)
        if main := next(
            (each for each in namesakes if not any(m.conflicts_with(each) for m in members)), None
        ):
            # If the repository is here and did not match the recorded commits or branches, the match is in doubt.
            has_history = any(each.commits or each.topics or each.was_on_trunk for each in members)
            is_sure = is_sure and not (main.is_repository and has_history) and (pool.explicit or not on_trunk)
            return _Match(main.name, is_sure, reason, pool.folder)
        if stand_in or (len(members) > 1 and is_uniform and not repository_at(pool.folder)):
            named_after_branch = any(
                layouts.is_named_after(name, branch)
                for each in members
                for name in layouts.parts(each.name[len(pool.folder) :])
                for branch in each.topics
            )
            has_signs = bool(stand_in) or pool.explicit or named_after_branch
            return _Match(
                pool.folder, is_sure and has_signs, "they were worktrees in one folder", pool.folder
            )
        return None

    def _has_member(self, paths: Sequence[str], pool: layouts.Pool) -> bool:
        return any(pool.repository in path and layouts.pool_of(path, self._names) == pool for path in paths)
