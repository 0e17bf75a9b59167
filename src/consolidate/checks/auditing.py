"""Brings a project's checks up to date: with the team's file, with the hooks' reports, and with new sessions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from consolidate.checks import team_file
from consolidate.checks.conduct import Conduct, Counts
from consolidate.checks.replay import Subject, replay
from consolidate.core import views
from consolidate.core.context import Context
from consolidate.core.results import Result
from consolidate.core.workspace import current_project
from consolidate.hook_files import checks as hook_files
from consolidate.hook_files import files
from consolidate.lessons.editing import take_in_files
from consolidate.records.checks import Check, CheckEvent, CheckStatus, Tally
from consolidate.records.files import FileChange
from consolidate.records.lessons import Lesson
from consolidate.store import candidates, checks, lessons, projects
from consolidate.store.database import Change, Store
from consolidate.system.files import write_file
from consolidate.text.timestamps import timestamp


class Audit:
    """A project's checks as they will stand once the team's file is taken in."""

    def __init__(self, context: Context, project: str) -> None:
        self._context, self._store, self.project = context, context.store, project
        self._guards = [
            projects.ExpectRevision.current(self._store, project, each) for each in (checks.TOPIC, "lessons")
        ]
        self.team = team_file.plan(context, project)
        self.lessons = {each.line_id: each for each in lessons.active(self._store, project)}
        current = {each.id: each for each in (*checks.active(self._store, project), *self.team.checks)}
        paired = (
            (each, self.lesson_of(each)) for each in current.values() if each.status is CheckStatus.ACTIVE
        )
        self.checks = [(check, lesson) for check, lesson in paired if lesson]

    def lesson_of(self, check: Check) -> Lesson | None:
        """A user-level lesson's check may come from another project, whose copy this one may not have yet."""
        lesson = lessons.get(self._store, check.project, check.lesson)
        return lesson and self.lessons.get(lesson.line_id, lesson if check.project != self.project else None)

    @cached_property
    def events(self) -> list[CheckEvent]:
        return list(dict.fromkeys([*checks.events(self._store, self.project), *self._reported.values()]))

    def conduct(self, proposed: Sequence[tuple[Check, Lesson]] = ()) -> list[Conduct]:
        """Replay the checks, and any that are only proposed, over the sessions that have changed."""
        paired = [*self.checks, *proposed]
        stated = candidates.owned_moments(self._store, self.project, typed=True) if paired else {}
        subjects = [
            Subject(
                check.id, check.definition, lesson.created_at, {m.turn_key for m in stated.get(lesson.id, ())}
            )
            for check, lesson in paired
        ]
        tallies = replay(self._context, self.project, subjects, self._known)
        events = defaultdict(list)
        for event in self.events:
            events[event.check_id].append(event)
        return [
            Conduct(check, lesson, Counts(tallies[check.id]), events[check.id]) for check, lesson in paired
        ]

    def result(self, found: Sequence[Conduct]) -> Result:
        tallies = {each.check.id: each.total.tallies for each in found}
        return Result(
            summary={"checks": len(self.checks), "faults": len(self.team.faults)},
            changes=[
                *self._guards,
                checks.SaveChecks(self.team.checks),
                _TakeEvents(self._reported),
                checks.SaveTallies(self.project, tallies, self._known),
            ],
            files=self.team.files,
            views=[views.checks_in_force],
            notes=self.team.faults,
        )

    @cached_property
    def _known(self) -> Mapping[str, Sequence[Tally]]:
        return checks.tallies(self._store, self.project)

    @cached_property
    def _reported(self) -> dict[str, CheckEvent]:
        found = {}
        for path, fields in hook_files.reported(str(self._store.folder)).items():
            # One that a power failure cut short is only a count.
            with suppress(ValueError):
                project, check, session, time, outcome, target = fields
                if self.project in (project, projects.owner(self._store, project)):
                    event = {"check_id": check, "session": session, "outcome": outcome, "target": target}
                    found[path] = CheckEvent.from_dict(
                        event | {"project": self.project, "ts": timestamp(int(time))}
                    )
        return found


class _TakeEvents(Change):
    reported: Mapping[str, CheckEvent]

    def apply(self, store: Store) -> None:
        store.apply(checks.SaveEvents(list(self.reported.values())))
        for path in () if store.scratch else self.reported:
            store.after_commit(path, partial(files.remove, path))


@dataclass(frozen=True)
class Overview:
    conduct: list[Conduct]
    faults: list[str]
    """Of the team's file."""
    files: Sequence[FileChange] = ()


def overview(context: Context, *, everywhere: bool = False) -> Overview:
    """Bring the current project's checks up to date, or those of all, and return them."""
    take_in_files(context)
    known = projects.names(context.store)
    here = None if everywhere else current_project(context)
    found = [update(context, name) for name in known if here in (None, name)]
    return Overview(
        [each for one in found for each in one.conduct], [each for one in found for each in one.faults]
    )


def update(context: Context, project: str) -> Overview:
    audit = Audit(context, project)
    conduct = audit.conduct()
    result = audit.result(conduct)
    # If another process was quicker, it has done the same.
    with suppress(projects.StaleError), context.store.transaction():
        context.store.apply(*result.changes)
        for change in () if context.dry_run else result.files:
            write_file(change)
        views.render(context.store, *result.views)
    return Overview(conduct, audit.team.faults, result.files)
