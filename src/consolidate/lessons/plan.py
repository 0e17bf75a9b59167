"""Working out what would bring a project's lessons and its instruction files into step.

Files are read in every worktree, but change only where the person has asked: where a placement is pending.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from consolidate.core.context import Context
from consolidate.core.workspace import current_worktree
from consolidate.errors import TargetError
from consolidate.lessons import team
from consolidate.lessons.adopted_lines import merge_adopted
from consolidate.lessons.files import instructions
from consolidate.lessons.files.block import MAX_RULE_LENGTH, committed_lines
from consolidate.lessons.files.block_edits import BlockEdits
from consolidate.lessons.files.sites import Site
from consolidate.records.files import FileChange
from consolidate.records.lessons import (
    USER_SITE,
    Lesson,
    LessonStatus,
    Placement,
    PlacementState,
    split_scope,
)
from consolidate.store import lessons
from consolidate.system import git
from consolidate.system.redaction import redact
from consolidate.text.terminal import counted


@dataclass
class Plan:
    before: list[Placement]
    after: list[Placement] = field(default_factory=list)
    saved: list[Placement] = field(default_factory=list)
    dropped: list[Placement] = field(default_factory=list)
    edits: list[Lesson] = field(default_factory=list)
    """What was typed into a file or came with a commit, in the order in which it is saved."""
    files: list[FileChange] = field(default_factory=list)
    made: list[Path] = field(default_factory=list)
    """Files and folders that did not exist."""
    notes: list[str] = field(default_factory=list)
    obstacles: dict[tuple[str, str], str] = field(default_factory=dict)
    """Why a lesson was left as it is in a worktree, by lesson and worktree. The others go ahead."""


def plan_project(context: Context, project: str) -> Plan:
    return _Planner(context, project).plan()


class _Planner:
    def __init__(self, context: Context, project: str) -> None:
        self._context, self._project, store = context, project, context.store
        with store.transaction(write=False):
            self._lessons = {lesson.id: lesson for lesson in lessons.kept_by(store, project)}
            self._wordings = lessons.versions(store, project)
            self._plan = Plan(lessons.placements(store, project))
            self._blocks = BlockEdits(made=lessons.made_paths(store))
        root = context.project_root(project)
        self._worktrees = [str(each) for each in (root, *git.linked_worktrees(root))] if root else []
        self._here = current_worktree(context, project)
        self._hidden: list[Path] = []

    def plan(self) -> Plan:
        plan = self._plan
        by_site: dict[str, list[Placement]] = {name: [] for name in self._worktrees}
        if any(lesson.user_line for lesson in self._lessons.values()):
            by_site[USER_SITE] = []
        for placement in plan.before:
            by_site.setdefault(placement.worktree, []).append(placement)
        sites = (Site(name, self._context.home, self._context.env) for name in by_site)
        found = [(site, self._search(site, by_site[site.name])) for site in sites if site.exists()]
        for site, files in found:
            self._visit(site, files, by_site[site.name])
        self._track_lost_lines()
        before, after = set(plan.before), set(plan.after)
        plan.saved = [each for each in plan.after if each not in before]
        plan.dropped = [each for each in plan.before if each not in after]
        plan.files = [*instructions.keep_untracked(self._hidden), *self._blocks.changes()]
        plan.made = self._blocks.new_paths()
        return plan

    def _search(self, site: Site, placed: Sequence[Placement]) -> list[Path]:
        """Return the files that may hold lessons, and take in the lessons that teammates have committed to them."""
        used = [Path(each.path) for each in placed if each.path]
        if site.worktree is None:
            return site.files(used)
        if site.worktree == self._here:
            used += team.searched_files(site)
        files = site.files(used)
        found = team.new_lessons(self._context, self._project, files, self._blocks, known=self._lessons)
        if new := {lesson.id: lesson for lesson in found}:
            self._plan.notes.append(f"Took in {counted(len(new), 'lesson')} that {site.name} has committed.")
        for lesson in new.values():
            self._save(lesson)
        return files

    def _visit(self, site: Site, files: Sequence[Path], placed: Sequence[Placement]) -> None:
        holders, by_lesson = defaultdict(list), defaultdict(list)
        for path in files:
            for line_id in self._blocks.readable_lines(path):
                holders[line_id].append(path)
        for placement in placed:
            by_lesson[placement.lesson].append(placement)
        for key, lesson in list(self._lessons.items()):
            own = by_lesson[key]
            try:
                if lesson.origin:
                    self._plan.after += self._merge_adopted(site, lesson, own)
                    continue
                # A line in a file that cannot be read is not missing. This raises for such a file.
                for path in {Path(each.path) for each in own if each.path}.intersection(files):
                    self._blocks.lines(path)
                self._plan.after += self._merge(site, lesson, own, holders[lesson.line_id])
            except TargetError as error:
                self._plan.after += own
                self._plan.obstacles[key, site.name] = str(error)

    def _merge(
        self, site: Site, lesson: Lesson, own: list[Placement], holders: list[Path]
    ) -> list[Placement]:
        """Return a lesson's placements at one site, once hand edits are taken in and requests are met."""
        last_seen = {each.path: each.written for each in own}
        lines = {path: self._take_in(site, lesson.id, path, last_seen.get(str(path))) for path in holders}
        requests = [each for each in own if each.state is PlacementState.PENDING]
        if site.worktree and not (requests or lesson.personal):
            self._follow_status(site.worktree, self._lessons[lesson.id], own, holders)
        lesson = self._lessons[lesson.id]
        active = lesson.status is LessonStatus.ACTIVE
        if requests:
            site = replace(site, sessions_from=lessons.recent_tools(self._context.store, self._project))
            wanted = self._destinations(site, lesson, requests, lines) if active else []
            # `lines` are masked, so one that still holds a secret would pass for up to date.
            on_disk = {path: self._blocks.lines(path)[lesson.line_id] for path in lines}
            follows = {Path(each.path): each.follows for each in requests if each.path}
            self._blocks.place(lesson.line_id, lesson.line, wanted, on_disk, site, follows)
            if lesson.personal and not lesson.user_line:
                self._hidden += wanted
            lines = dict.fromkeys(wanted, lesson.line)
        elif not active and lines and not own:
            self._plan.notes.append(
                f"Lesson {lesson.id} is {lesson.status}, but {holders[0]} still has its line. "
                f"`consolidate retire {lesson.id}` in that worktree removes it."
            )
        return _placements(site, lesson, own, lines)

    def _merge_adopted(self, site: Site, lesson: Lesson, own: list[Placement]) -> list[Placement]:
        if bool(lesson.user_line) != (site.worktree is None):
            return []
        merged, lines = merge_adopted(
            self._blocks, site, lesson, self._wordings.get(lesson.id, ()), own, self._plan.notes
        )
        if merged.text != lesson.text:
            self._take_edit(merged, next(iter(lines), site.name))
        elif merged != lesson:
            self._save(merged)
        return _placements(site, merged, own, lines)

    def _take_in(self, site: Site, key: str, path: Path, last_seen: str | None) -> str:
        """Return a lesson's line, and make it the lesson's wording if somebody has edited it."""
        lesson = self._lessons[key]
        line = self._blocks.lines(path)[lesson.line_id]
        if line in (last_seen, lesson.line):
            return line
        line = redact(line)
        paths, text = split_scope(line)
        if (
            line in (last_seen, lesson.line)
            or len(text) > MAX_RULE_LENGTH
            or not _may_reword(site, lesson, path)
        ):
            return line
        if _is_edit(
            lesson, path, line, is_known=text in self._wordings.get(key, ()), was_here=bool(last_seen)
        ):
            self._take_edit(lesson.replace(text=text, paths=paths), path)
        return line

    def _follow_status(
        self, worktree: Path, lesson: Lesson, own: list[Placement], holders: list[Path]
    ) -> None:
        """Retire a team's lesson whose line a commit has removed, and restore it if a later one brings that back."""
        notes = self._plan.notes
        if lesson.status is LessonStatus.ACTIVE and not holders:
            if commit := team.retiring_commit(
                worktree, [Path(each.path) for each in own if each.path], lesson
            ):
                self._save(lesson.replace(status=LessonStatus.RETIRED, retired_in=commit))
                notes.append(f"Lesson {lesson.id} is retired, because commit {commit[:10]} removed its line.")
        elif (
            lesson.status is LessonStatus.RETIRED and holders and team.is_restored(worktree, holders, lesson)
        ):
            self._save(lesson.replace(status=LessonStatus.ACTIVE))
            notes.append(f"Lesson {lesson.id} is active again, because a commit brought its line back.")

    def _take_edit(self, lesson: Lesson, place: Path | str) -> None:
        self._plan.notes.append(f"Lesson {lesson.id} was edited in {place}, and that is now its wording.")
        self._save(lesson)

    def _save(self, lesson: Lesson) -> None:
        self._lessons[lesson.id] = lesson
        self._plan.edits.append(lesson)

    def _destinations(
        self, site: Site, lesson: Lesson, requests: list[Placement], lines: dict[Path, str]
    ) -> list[Path]:
        if bool(lesson.user_line) != (site.name == USER_SITE):
            return []
        named = [Path(each.path) for each in requests if each.path]
        if lesson.user_line:
            return [*lines, *named] or site.choose(personal=True)
        # Another scope needs other files.
        holders = [path for path, line in lines.items() if split_scope(line)[0] == lesson.paths]
        inside = site.files(named)
        paths = [*holders, *(path for path in named if path in inside)]
        paths = [path for path in paths if instructions.is_personal(path) == lesson.personal]
        paths = paths or site.choose(personal=lesson.personal, paths=lesson.paths)
        if lesson.personal and (path := next(filter(git.is_tracked, paths), None)):
            raise TargetError(
                f"git tracks {path}, so it cannot hold personal lessons. Run `git rm --cached` on it."
            )
        return paths

    def _track_lost_lines(self) -> None:
        """Keep track of a lesson whose last line went with a branch, or with its whole worktree."""
        placed = {each.lesson for each in self._plan.after}
        for placement in self._plan.before:
            is_active = self._lessons[placement.lesson].status is LessonStatus.ACTIVE
            if placement.lesson in placed or not is_active:
                continue
            placed.add(placement.lesson)
            if not self._worktrees and not Path(placement.worktree).is_dir():
                # The whole project is out of reach, as on a drive that is not mounted.
                self._plan.after.append(placement)
            else:
                self._plan.after.append(placement.replace(state=PlacementState.MISSING))


def _placements(site: Site, lesson: Lesson, own: list[Placement], lines: dict[Path, str]) -> list[Placement]:
    requested = any(each.state is PlacementState.PENDING for each in own)
    asked = requested or any(each.asked for each in own)
    if lesson.status is LessonStatus.ACTIVE and asked and not lines and not requested:
        return [each.replace(state=PlacementState.MISSING) for each in own[:1]]
    here = partial(Placement, project=lesson.project, lesson=lesson.id, worktree=site.name, asked=asked)
    return [here(path=str(path), written=line, state=PlacementState.WRITTEN) for path, line in lines.items()]


def _may_reword(site: Site, lesson: Lesson, path: Path) -> bool:
    """What a repository brings changes only the team's lessons."""
    if lesson.user_line:
        return site.worktree is None
    return not lesson.personal or (instructions.is_personal(path) and not git.is_tracked(path))


def _is_edit(lesson: Lesson, path: Path, line: str, *, is_known: bool, was_here: bool) -> bool:
    """Tell a rewording from an earlier wording that a switch of branches has brought back."""
    if committed_lines(path).get(lesson.line_id) != line:
        return was_here or not is_known
    supersedes = team.supersedes(path, lesson)
    return not is_known if supersedes is None else supersedes
