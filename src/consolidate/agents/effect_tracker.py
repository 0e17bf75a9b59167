"""effect-tracker: tells the person about a lesson that they still have to repeat."""

from consolidate.agents.per_project import ProjectAgent
from consolidate.core import names
from consolidate.core.question_issues import ignored_question
from consolidate.core.results import Result
from consolidate.lessons.effect import measure_lessons
from consolidate.queue import queries
from consolidate.records.effect import EffectVerdict
from consolidate.records.issues import Work
from consolidate.records.lessons import LessonStatus
from consolidate.store import lessons, projects


class EffectTracker(ProjectAgent):
    name = names.EFFECT_TRACKER
    after = (names.CANDIDATE_PROMOTER,)

    def inputs(self, project: str) -> str | None:
        if not projects.revision(self.store, project, "lessons"):
            return None
        topics = ("lessons", "turns", "clusters")
        attached = projects.progress(self.store, names.CANDIDATE_PROMOTER).get(project)
        return f"{[projects.revision(self.store, project, topic) for topic in topics]} {attached}"

    def process_project(self, project: str) -> Result:
        questions, settled, notes = [], [], []
        for lesson, effect, *_ in measure_lessons(self.context, lessons.find(self.store, project)):
            question = ignored_question(project, lesson.id, effect.repeats_since)
            if lesson.status is not LessonStatus.ACTIVE or effect.verdict is not EffectVerdict.IGNORED:
                settled.append(question.item)
            elif self._is_worth_asking(question):
                questions.append(question)
                notes.append(
                    f"You have repeated lesson {lesson.id} in {effect.repeats_since} sessions since it was written. "
                    "`consolidate review` offers to reword it or attach it to prompts."
                )
        return Result(
            summary={"ignored": [question.payload["lesson"] for question in questions]},
            follow_ups=questions,
            settles=settled,
            notes=notes,
        )

    def _is_worth_asking(self, question: Work) -> bool:
        """Ask again only when the repeats have doubled, so that a habit does not become a daily question."""
        asked = queries.asked_payloads(self.store, question.item)
        return all(question.payload["repeats"] >= 2 * payload["repeats"] for payload in asked)
