"""lesson-writer: keeps a project's instruction files and its lessons in step, in both directions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from consolidate.agents import names
from consolidate.agents.base import OUTWARD_RATE_LIMIT, ConsolidationAgent
from consolidate.agents.questions import missing_line_question
from consolidate.agents.results import Result, View
from consolidate.agents.rulebook import with_rules
from consolidate.errors import TargetError
from consolidate.records.base import digest
from consolidate.records.files import FileChange
from consolidate.records.issues import Work
from consolidate.records.lessons import Lesson, LessonStatus, Placement, PlacementState
from consolidate.sources.discovery import fingerprint
from consolidate.store import lessons, projects
from consolidate.targets import block, merge
from consolidate.targets.files import read_file
from consolidate.targets.instructions import choose_target, keep_untracked

VIEWS: tuple[View, ...] = ()


@dataclass
class _Plan:
    lessons: dict[str, Lesson]
    wordings: dict[str, list[str]]
    edited: set[str] = field(default_factory=set)
    saved: list[Placement] = field(default_factory=list)
    dropped: list[Placement] = field(default_factory=list)
    files: list[FileChange] = field(default_factory=list)


class LessonWriter(ConsolidationAgent):
    name = names.LESSON_WRITER
    rate_limit = OUTWARD_RATE_LIMIT

    def scan(self) -> Iterator[Work]:
        for project in self.context.projects():
            try:
                plan = self._plan(project)
                has_work = bool(plan.edited or plan.saved or plan.dropped)
            except TargetError:
                has_work = True
            if has_work:
                # Mending a broken file is new input, which opens a blocked issue again.
                paths = sorted({each.path for each in lessons.placements(self.store, project) if each.path})
                state = digest(*(fingerprint(Path(path)) for path in paths))
                yield Work(agent=self.name, item=project, payload={"files": state})

    def process_item(self, work: Work) -> Result:
        project = work.item
        guard = projects.ExpectRevision(project, "lessons", projects.revision(self.store, project, "lessons"))
        plan = self._plan(project)
        missing = [each for each in plan.saved if each.state is PlacementState.MISSING]
        found = [each for each in (*plan.saved, *plan.dropped) if each not in missing]
        result = Result(
            summary={
                "written": [str(change.path) for change in plan.files],
                "edited": sorted(plan.edited),
                "missing": [each.lesson for each in missing],
            },
            changes=[
                guard,
                *(lessons.SaveLesson(plan.lessons[key], self.context.now()) for key in sorted(plan.edited)),
                lessons.SavePlacements(plan.saved, plan.dropped),
            ],
            files=plan.files,
            views=VIEWS,
            follow_ups=[missing_line_question(each) for each in missing],
            settles=[missing_line_question(each).item for each in found],
            notes=[
                f"Lesson {key} was edited by hand, and that is now its wording."
                for key in sorted(plan.edited)
            ]
            + [
                f"Lesson {each.lesson} is no longer in {each.path}. `consolidate review` asks about it."
                for each in missing
            ],
        )
        return with_rules(self.context, project, plan.lessons.values(), result)

    def _plan(self, project: str) -> _Plan:
        with self.store.transaction(write=False):
            known = {lesson.id: lesson for lesson in lessons.find(self.store, project)}
            plan = _Plan(known, lessons.versions(self.store, project))
            placements = lessons.placements(self.store, project)
        by_file = defaultdict(list)
        for placement in placements:
            if not Path(placement.worktree).is_dir():
                plan.dropped.append(placement)
            else:
                by_file[self._file_for(placement, known[placement.lesson])].append(placement)
        for path, placed in by_file.items():
            self._merge(plan, path, placed)
        return plan

    def _file_for(self, placement: Placement, lesson: Lesson) -> Path:
        if placement.path is not None:
            return Path(placement.path)
        context = self.context
        return choose_target(
            Path(placement.worktree), personal=lesson.personal, home=context.home, env=context.env
        ).path

    def _merge(self, plan: _Plan, path: Path, placed: list[Placement]) -> None:
        from consolidate.sources.redaction import redact

        before = read_file(path)
        lines = block.read_block(before, path)
        put, drop = {}, []
        for placement in placed:
            key = placement.lesson
            line = redact(lines[key]) if key in lines else None
            if text := merge.edited_text(placement, line, plan.wordings[key]):
                plan.lessons[key] = plan.lessons[key].model_copy(update={"text": text})
                plan.edited.add(key)
            lesson = plan.lessons[key]
            step = merge.next_step(lesson, placement, line)
            if step is merge.Step.PUT:
                line = put[key] = lesson.text
            elif step is merge.Step.DROP:
                drop.append(key)
            if lesson.status is not LessonStatus.ACTIVE:
                plan.dropped.append(placement)
                continue
            state = PlacementState.MISSING if step is merge.Step.ASK else PlacementState.WRITTEN
            seen = placement.model_copy(
                update={"path": str(path), "written": line or placement.written, "state": state}
            )
            if seen != placement:
                plan.saved.append(seen)
        if put or drop:
            if any(plan.lessons[key].personal for key in put) and (hide := keep_untracked(path)):
                plan.files.append(hide)
            after = block.edit_block(before, path, put=put, drop=drop)
            plan.files.append(FileChange(path=path, before=before, after=after))
