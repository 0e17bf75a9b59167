"""The question about a lesson that was reworded on two machines, each without knowledge of the other."""

from collections.abc import Iterator
from typing import Self

from consolidate.core.context import Context
from consolidate.core.questions import Answer, AnswerResult, Line, Question, quoted
from consolidate.lessons.editing import reword
from consolidate.lessons.replies import result_of
from consolidate.records.lessons import Lesson
from consolidate.store.travel import lessons as travelling

_CHOICES = ("first", "other", "reword")


class RivalWordingQuestion(Question):
    """It has no issue: it follows from the lesson, so an answer on one machine ends it on all."""

    kind = "rival-wording"
    prompt = "Which is it?"

    def __init__(self, context: Context, lesson: Lesson, rivals: list[str]) -> None:
        self.context, self._lesson, self._rivals = context, lesson, rivals
        self.id, self.project = f"wording-{lesson.line_id}", lesson.project

    @classmethod
    def waiting(cls, context: Context, project: str | None) -> Iterator[Self]:
        return (cls(context, *found) for found in travelling.rivals(context.store, project))

    @property
    def title(self) -> str:
        return f"Lesson {self._lesson.id} was reworded on {len(self._rivals) + 1} machines."

    @property
    def lesson(self) -> str:
        return self._lesson.id

    def details(self) -> Iterator[Line]:
        yield quoted(f"first: {self._lesson.text}")
        yield from (quoted(f"other: {text}") for text in self._rivals)
        yield Line("The first is in force until you answer. Every wording stays among its versions.", "hint")

    @property
    def choices(self) -> tuple[str, ...]:
        return _CHOICES

    def wording(self, choice: str) -> str | None:
        if choice == "other" and len(self._rivals) > 1:
            return self._rivals[0]
        return self._lesson.text if choice == "reword" else None

    def answer(self, answer: Answer) -> AnswerResult:
        context, lesson = self.context, self._lesson
        text = answer.wording or (self._rivals[0] if answer.choice == "other" else lesson.text)
        written = reword(context, lesson.id, text, project=lesson.project, commit=answer.commit)
        if written.lesson.text == lesson.text:
            with context.store.transaction():
                travelling.confirm(context.store, written.lesson, context.now())
        return result_of(context, written)
