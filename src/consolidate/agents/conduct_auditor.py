"""conduct-auditor: keeps the checks' counts current, and asks about a broken lesson or a lifted check."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from consolidate.agents.per_project import ProjectAgent
from consolidate.checks import questions, replay
from consolidate.checks.auditing import Audit
from consolidate.checks.conduct import Conduct
from consolidate.checks.editing import new_check
from consolidate.checks.proposing.habits import Habits, habits_of
from consolidate.checks.proposing.shapes import propose
from consolidate.core import names
from consolidate.core.results import Result
from consolidate.hook_files import checks as hook_files
from consolidate.queue import queries
from consolidate.records.checks import Check, CheckMode
from consolidate.records.issues import Work
from consolidate.records.lessons import Lesson
from consolidate.store import actions, checks, projects
from consolidate.text.digests import digest

BROKEN_SESSIONS = 2
OVERRIDDEN_SESSIONS = 3


class ConductAuditor(ProjectAgent):
    name = names.CONDUCT_AUDITOR
    after = (names.MOMENT_EXTRACTOR, names.LESSON_WRITER, names.CANDIDATE_PROMOTER)

    def inputs(self, project: str) -> str | None:
        if not projects.revision(self.store, project, "lessons"):
            return None
        audit = Audit(self.context, project)
        acted, *others = (
            projects.revision(self.store, project, each) for each in (actions.TOPIC, "turns", "lessons")
        )
        if not (acted or audit.checks or audit.team.checks or audit.team.faults):
            return None
        # The checks as they will stand, so that taking in the team's file does not call for another pass.
        state = [(check.id, check.mode) for check, _ in audit.checks]
        return digest(f"{replay.VERSION} {acted} {others} {state} {len(audit.events)}", *audit.team.faults)

    def process_project(self, project: str) -> Result:
        audit = Audit(self.context, project)
        found = audit.conduct(self._proposals(audit))
        by_lesson = groupby(sorted(found, key=lambda each: each.lesson.id), lambda each: each.lesson.id)
        asked = [
            work for _, own in by_lesson for work in self._questions(list(own)) if self._is_worth_asking(work)
        ]
        if not self.store.scratch:
            hook_files.prune(str(self.store.folder), self.context.clock())
        result, tidy = (
            audit.result(found),
            checks.DropOtherTallies(project, [each.check.id for each in found]),
        )
        return replace(result, changes=[*result.changes, tidy], follow_ups=asked)

    def _proposals(self, audit: Audit) -> list[tuple[Check, Lesson]]:
        """A lesson that has never had a check is watched with the one that `enforce` would propose."""
        had = {each.lesson for each in checks.find(self.store, audit.project)} | {
            each.id for _, each in audit.checks
        }
        bare = [
            each for each in audit.lessons.values() if each.id not in had and propose(each.text, Habits())
        ]
        habits = habits_of(self.context, audit.project) if bare else Habits()
        return [
            (new_check(self.context, each, form), each)
            for each in bare
            for form in propose(each.text, habits, each.paths)
        ]

    def _questions(self, own: Sequence[Conduct]) -> Iterator[Work]:
        lesson = own[0].lesson
        watched = [each for each in own if each.check.mode is CheckMode.WATCH]
        lax = (each for each in own if each.check.mode is not each.strongest_mode and not each.is_advice)
        broken = len({session for each in lax for session in each.unchecked})
        overridden = max((each.overridden for each in own if each not in watched), default=0)
        if shared := [each.check.id for each in watched if not each.check.own]:
            yield questions.enforce_question(lesson, questions.SHARED, 1, key=digest(*shared))
        elif overridden >= OVERRIDDEN_SESSIONS:
            yield questions.enforce_question(lesson, questions.OVERRIDDEN, overridden)
        elif broken >= BROKEN_SESSIONS:
            yield questions.enforce_question(lesson, questions.BROKEN, broken)

    def _is_worth_asking(self, work: Work) -> bool:
        """Ask again only when the count has doubled, so that a habit does not become a daily question."""
        return all(
            work.payload["count"] >= 2 * each["count"]
            for each in queries.asked_payloads(self.store, work.item)
        )
