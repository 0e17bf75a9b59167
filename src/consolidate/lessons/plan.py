"""Working out what would bring a project's lessons and its instruction files into step.

Files are read in every worktree, but change only where the person has asked: where a placement is pending.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from consolidate.core.context import Context
from consolidate.errors import TargetError
from consolidate.lessons.files import instructions
from consolidate.lessons.files.block import MAX_RULE_LENGTH
from consolidate.lessons.files.block_edits import BlockEdits
from consolidate.lessons.files.instructions import Site
from consolidate.records.files import FileChange
from consolidate.records.lessons import USER_SITE, Lesson, LessonStatus, Placement, PlacementState
from consolidate.store import lessons
from consolidate.system import git
from consolidate.system.redaction import redact


@dataclass
class Plan:
    before: list[Placement]
    after: list[Placement] = field(default_factory=list)
    saved: list[Placement] = field(default_factory=list)
    dropped: list[Placement] = field(default_factory=list)
    edits: list[Lesson] = field(default_factory=list)
    """Each wording that was typed into a file, in the order in which they become versions."""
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
        self._context, store = context, context.store
        with store.transaction(write=False):
            self._lessons = {lesson.id: lesson for lesson in lessons.kept_by(store, project)}
            self._wordings = lessons.versions(store, project)
            self._plan = Plan(lessons.placements(store, project))
            self._blocks = BlockEdits(made=lessons.made_paths(store))
        root = context.project_root(project)
        self._worktrees = [str(each) for each in (root, *git.linked_worktrees(root))] if root else []
        self._hidden: list[Path] = []

    def plan(self) -> Plan:
        plan = self._plan
        if not self._lessons:
            return plan
        by_site: dict[str, list[Placement]] = {name: [] for name in self._worktrees}
        if any(lesson.user_line for lesson in self._lessons.values()):
            by_site[USER_SITE] = []
        for placement in plan.before:
            by_site.setdefault(placement.worktree, []).append(placement)
        for name, placed in by_site.items():
            if (site := Site(name, self._context.home, self._context.env)).exists():
                self._visit(site, placed)
        self._track_lost_lines()
        before, after = set(plan.before), set(plan.after)
        plan.saved = [each for each in plan.after if each not in before]
        plan.dropped = [each for each in plan.before if each not in after]
        plan.files = [*instructions.keep_untracked(self._hidden), *self._blocks.changes()]
        plan.made = self._blocks.new_paths()
        return plan

    def _visit(self, site: Site, placed: Sequence[Placement]) -> None:
        used = {Path(each.path) for each in placed if each.path}
        files = site.files(used)
        holders, by_lesson = defaultdict(list), defaultdict(list)
        for path in files:
            for line_id in self._blocks.readable_lines(path):
                holders[line_id].append(path)
        for placement in placed:
            by_lesson[placement.lesson].append(placement)
        for key, lesson in list(self._lessons.items()):
            own = by_lesson[key]
            try:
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
        lines = {path: self._take_in(lesson.id, path, last_seen.get(str(path))) for path in holders}
        lesson = self._lessons[lesson.id]
        active = lesson.status is LessonStatus.ACTIVE
        requests = [each for each in own if each.state is PlacementState.PENDING]
        if requests:
            wanted = self._destinations(site, lesson, requests, holders) if active else []
            # `lines` are masked, so one that still holds a secret would pass for up to date.
            on_disk = {path: self._blocks.lines(path)[lesson.line_id] for path in lines}
            self._blocks.place(lesson.line_id, lesson.text, wanted, on_disk)
            if lesson.personal and not lesson.user_line:
                self._hidden += wanted
            lines = dict.fromkeys(wanted, lesson.text)
        elif not active and lines and not own:
            self._plan.notes.append(
                f"Lesson {lesson.id} is {lesson.status}, but {holders[0]} still has its line. "
                f"`consolidate retire {lesson.id}` in that worktree removes it."
            )
        asked = bool(requests) or any(each.asked for each in own)
        if active and asked and not lines and not requests:
            return [each.model_copy(update={"state": PlacementState.MISSING}) for each in own[:1]]
        here = partial(Placement, project=lesson.project, lesson=lesson.id, worktree=site.name, asked=asked)
        return [
            here(path=str(path), written=line, state=PlacementState.WRITTEN) for path, line in lines.items()
        ]

    def _take_in(self, key: str, path: Path, last_seen: str | None) -> str:
        """Return a lesson's line, and make it the lesson's wording if somebody has edited it."""
        lesson = self._lessons[key]
        line = self._blocks.lines(path)[lesson.line_id]
        if line in (last_seen, lesson.text):
            return line
        line = redact(line)
        committed = partial(self._blocks.committed_line, path, lesson.line_id)
        if line != lesson.text and _is_hand_edit(
            line, last_seen=last_seen, wordings=self._wordings[key], committed=committed
        ):
            self._lessons[key] = lesson.model_copy(update={"text": line})
            self._plan.edits.append(self._lessons[key])
            self._plan.notes.append(f"Lesson {key} was edited in {path}, and that is now its wording.")
        return line

    def _destinations(
        self, site: Site, lesson: Lesson, requests: list[Placement], holders: list[Path]
    ) -> list[Path]:
        if bool(lesson.user_line) != (site.name == USER_SITE):
            return []
        named = [Path(each.path) for each in requests if each.path]
        if lesson.user_line:
            return [*holders, *named] or site.choose(personal=True)
        worktree = Path(site.name)
        fitting = instructions.possible_files(worktree, personal=lesson.personal)
        paths = [path for path in (*holders, *named) if path in fitting]
        paths = paths or site.choose(personal=lesson.personal)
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
                self._plan.after.append(placement.model_copy(update={"state": PlacementState.MISSING}))


def _is_hand_edit(
    line: str, *, last_seen: str | None, wordings: Collection[str], committed: Callable[[], str | None]
) -> bool:
    """Say whether somebody has reworded a line, by a three-way merge. `committed` gives the line in git's HEAD."""
    if line == last_seen or len(line) > MAX_RULE_LENGTH:
        return False
    if line not in wordings:
        return True
    # Switching branches can bring back an earlier wording. It is an edit only if HEAD does not have it.
    return last_seen is not None and line != committed()
