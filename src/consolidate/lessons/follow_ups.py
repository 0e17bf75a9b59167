"""The questions that a choice about a candidate leads to: which lesson it repeats, and whether a model may word it."""

from collections.abc import Callable, Iterator
from functools import cached_property

from consolidate.core.context import Context
from consolidate.core.questions import Answer, AnswerResult, Line, Question, quoted
from consolidate.lessons import verdicts
from consolidate.lessons.joining import nearest_lessons
from consolidate.lessons.replies import joined_result
from consolidate.records.candidates import Candidate
from consolidate.records.lessons import Lesson
from consolidate.text.digests import digest
from consolidate.text.terminal import counted, shorten

SHOWN_LESSONS = 5
ASKING_MODEL = "Asking your model…"


class _FollowUp(Question):
    """It never waits by itself, and declining it leads back to the question that it came from."""

    def __init__(self, origin: Question, candidate: Candidate) -> None:
        self.context, self.id, self.project = origin.context, digest(origin.id, self.kind), origin.project
        self._candidate, self._declined = candidate, AnswerResult(ask_next=[origin])

    @classmethod
    def waiting(cls, context: Context, project: str | None) -> Iterator[Question]:
        return iter(())


class SameAsQuestion(_FollowUp):
    kind = "same-as"
    title = "Which lesson says the same?"

    @cached_property
    def _lessons(self) -> dict[str, Lesson]:
        return {str(n): lesson for n, lesson in enumerate(nearest_lessons(self.context, self._candidate), 1)}

    def details(self) -> Iterator[Line]:
        for number in self.choices[:-1]:
            yield quoted(f"{number}. {shorten(self._lessons[number].text, 160)}")
        if len(self._lessons) > SHOWN_LESSONS:
            yield Line(f"For another: `consolidate accept {self._candidate.id} --same-as LESSON`", "hint")

    @property
    def choices(self) -> tuple[str, ...]:
        return (*list(self._lessons)[:SHOWN_LESSONS], "none")

    def answer(self, answer: Answer) -> AnswerResult:
        if (chosen := self._lessons.get(answer.choice)) is None:
            return self._declined
        lesson = verdicts.same_as(self.context, self._candidate.id, chosen.id, project=self.project)
        return joined_result(self.context, self._candidate, lesson)


class SendQuestion(_FollowUp):
    """Consent to one call, which words a candidate."""

    kind = "send"

    def __init__(
        self, origin: Question, candidate: Candidate, model: str, worded: Callable[[str], Question]
    ) -> None:
        super().__init__(origin, candidate)
        self._model, self._worded = model, worded

    @cached_property
    def _quotes(self) -> list[str]:
        from consolidate.mining.drafting.rewording import quotes_to_send

        return quotes_to_send(self.context, self._candidate)

    @property
    def title(self) -> str:
        return f"Send {counted(len(self._quotes), 'quoted turn')} to {self._model}, this once?"

    def details(self) -> Iterator[Line]:
        return (quoted(quote, "hint") for quote in self._quotes)

    def delay(self, choice: str) -> str | None:
        return ASKING_MODEL if choice == "yes" else None

    def answer(self, answer: Answer) -> AnswerResult:
        from consolidate.mining.drafting.rewording import reword

        if answer.choice == "no":
            return self._declined
        return AnswerResult(ask_next=[self._worded(reword(self.context, self._candidate, self._model))])
