"""lesson-writer: keeps a project's instruction files and its lessons in step, in both directions."""

from collections.abc import Iterator
from pathlib import Path

from consolidate.agents.base import OUTWARD_RATE_LIMIT, ConsolidationAgent
from consolidate.core import names, views
from consolidate.core.question_issues import missing_line_question
from consolidate.core.results import Result
from consolidate.errors import TargetError
from consolidate.lessons import team
from consolidate.lessons.plan import Plan, plan_project
from consolidate.records.issues import Work, project_work
from consolidate.records.lessons import PlacementState
from consolidate.records.turns import Project
from consolidate.rewrite.rulebook import with_rules
from consolidate.sources.discovery import fingerprint
from consolidate.store import lessons, projects
from consolidate.store.database import Change, Store
from consolidate.text.digests import digest

_NEW_CLONE = "new clone"


class LessonWriter(ConsolidationAgent):
    name = names.LESSON_WRITER
    rate_limit = OUTWARD_RATE_LIMIT

    def scan(self) -> Iterator[Work]:
        if new := team.unknown_project(self.context):
            yield Work(agent=self.name, item=_NEW_CLONE, payload={"project": new.name})
        for project in self.context.projects():
            try:
                plan = plan_project(self.context, project)
            except (TargetError, OSError):
                # It fails again as an item, alone and with its cause, and the other projects go ahead.
                yield project_work(self.name, project)
                continue
            # An issue that a broken file held up is named again once the file is mended, so that it closes.
            unfinished = self.context.queue.unfinished(self.name, project) is not None
            if unfinished or plan.obstacles or self._can_advance(project, plan):
                yield self._work(project, plan)

    def process_item(self, work: Work) -> Result:
        if work.item == _NEW_CLONE:
            return self._add_project()
        project, now = work.item, self.context.now()
        guard = projects.ExpectRevision.current(self.store, project, "lessons")
        plan = plan_project(self.context, project)
        # What can be done is done first. The obstacle then fails a follow-up issue of its own.
        if plan.obstacles and not self._can_advance(project, plan):
            raise TargetError(" ".join(dict.fromkeys(plan.obstacles.values())))
        missing = [each for each in plan.saved if each.state is PlacementState.MISSING]
        questions = [missing_line_question(each) for each in missing]
        answered = [
            missing_line_question(each) for each in plan.dropped if each.state is not PlacementState.WRITTEN
        ]
        removed = [change.path for change in plan.files if change.remove]
        result = Result(
            summary={
                "written": [str(change.path) for change in plan.files],
                "edited": [lesson.id for lesson in plan.edits],
                "missing": [each.lesson for each in missing],
            },
            changes=[
                guard,
                *(lessons.SaveLesson(lesson, now) for lesson in plan.edits),
                lessons.SavePlacements(plan.saved, plan.dropped),
                lessons.SaveMadePaths(project, plan.made, removed),
                _CatchUp(project, now),
            ],
            files=plan.files,
            views=[views.overview],
            follow_ups=[*questions, *([self._work(project, plan)] if plan.obstacles else [])],
            settles=[question.item for question in answered if question not in questions],
            notes=[
                *plan.notes,
                *(
                    f"Lesson {each.lesson} is no longer in {each.path or each.worktree}. "
                    "`consolidate review` asks about it."
                    for each in missing
                ),
            ],
        )
        known = [
            *lessons.find(self.store, project),
            *lessons.missing_copies(self.store, project),
            *plan.edits,
        ]
        return with_rules(self.context, project, list({each.id: each for each in known}.values()), result)

    def _add_project(self) -> Result:
        """A fresh clone has no transcripts, so nothing else would make it a project."""
        if (new := team.unknown_project(self.context)) is None:
            return Result(summary={})
        return Result(summary={}, changes=[_Register(new)], follow_ups=[project_work(self.name, new.name)])

    def _can_advance(self, project: str, plan: Plan) -> bool:
        rendered = projects.progress(self.store, self.name).get(project, "0")
        changed = rendered != str(projects.revision(self.store, project, "lessons"))
        return changed or bool(
            plan.edits or plan.saved or plan.dropped or lessons.missing_copies(self.store, project)
        )

    def _work(self, project: str, plan: Plan) -> Work:
        # Mending a file changes the payload. That is new input, which opens a blocked issue again.
        paths = sorted({each.path for each in plan.before if each.path})
        state = digest(*(fingerprint(Path(path)) for path in paths), *sorted(plan.obstacles.values()))
        return project_work(self.name, project, files=state)


class _Register(Change):
    project: Project

    def apply(self, store: Store) -> None:
        projects.register(store, self.project)


class _CatchUp(Change):
    """Copies the user-level lessons, and notes the revision that the compiled rules then show.

    Both are looked up under the write lock, since the project's guard does not cover another's lessons.
    """

    project: str
    at: str

    def apply(self, store: Store) -> None:
        for copy in lessons.missing_copies(store, self.project):
            store.apply(lessons.SaveLesson(copy, self.at))
        revision = projects.revision(store, self.project, "lessons")
        store.apply(projects.SaveProgress(self.project, names.LESSON_WRITER, str(revision)))
