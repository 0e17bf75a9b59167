"""The questions whose answer can attach a lesson to prompts, and the one about a rule that misbehaves."""

from collections.abc import Iterator
from functools import cached_property

from consolidate.core.context import Context
from consolidate.core.question_issues import BAD_RULE, IGNORED
from consolidate.core.questions import Answer, AnswerResult, IssueQuestion, Line, quoted
from consolidate.errors import UsageError
from consolidate.lessons import editing
from consolidate.lessons.effect import LessonEffect, measure_lessons
from consolidate.lessons.questions import CandidateQuestion
from consolidate.lessons.replies import result_of
from consolidate.rewrite import rules
from consolidate.rewrite.rulebook import rules_folder
from consolidate.text.terminal import counted, shorten

SHOWN_QUOTES = 3


class RemindableCandidateQuestion(CandidateQuestion):
    """A rule that is written and still repeated needs more than another line."""

    def details(self) -> Iterator[Line]:
        yield from super().details()
        if self.candidate.standing.written:
            yield Line("Remind also adds it to the prompts that it concerns.", "hint")

    @property
    def choices(self) -> tuple[str, ...]:
        return (*super().choices, "remind") if self.candidate.standing.written else super().choices

    def answer(self, answer: Answer) -> AnswerResult:
        outcome = super().answer(answer)
        if answer.choice != "remind" or outcome.failed:
            return outcome
        attached = _attach(self.context, self.id, self.project)
        return AnswerResult([*outcome.lines, *attached.lines], outcome.reports, attached.failed)


class IgnoredLessonQuestion(IssueQuestion):
    kind = IGNORED

    @property
    def choices(self) -> tuple[str, ...]:
        return ("attach it to the prompts it concerns", "reword it", "leave it")

    @cached_property
    def _measured(self) -> LessonEffect:
        lesson = editing.find_lesson(self.context, self.payload["lesson"], self.project)
        return measure_lessons(self.context, [lesson])[0]

    @property
    def title(self) -> str:
        repeats = counted(self._measured.effect.repeats_since, "session")
        return f"You have had to repeat this lesson in {repeats} since it was written:"

    def details(self) -> Iterator[Line]:
        lesson = self._measured.lesson
        yield quoted(lesson.text, "added")
        since = [each for each in self._measured.timeline() if each["ts"] > lesson.created_at]
        for point in since[-SHOWN_QUOTES:]:
            yield Line(f"{point['ts'][:10]}  {shorten(point['quote'], 160)}", role="evidence")

    def wording(self, choice: str) -> str | None:
        return self._measured.lesson.text if choice == "reword it" else None

    def answer(self, answer: Answer) -> AnswerResult:
        lesson = self._measured.lesson
        if answer.choice == "leave it":
            return self.leave()
        if answer.choice == "reword it":
            text = answer.wording or lesson.text
            written = editing.reword(
                self.context, lesson.id, text, project=self.project, commit=answer.commit
            )
            outcome = result_of(self.context, written)
        else:
            outcome = _attach(self.context, lesson.id, self.project)
        if not outcome.failed:
            self.leave(answer.choice)
        return outcome


class BadRuleQuestion(IssueQuestion):
    kind = BAD_RULE
    choices = ("leave it",)

    @property
    def title(self) -> str:
        found = self.payload
        name = f"Rule {found['rule']}" if found["rule"] else "A rule"
        return f"{name} {found['fault']}, on {found['prompts']} of {found['of']} prompts."

    def details(self) -> Iterator[Line]:
        book = rules.current_rulebook(self.context, self.payload["project"])
        if rule := next((rule for rule in book.rules if rule.id == self.payload["rule"]), None):
            yield quoted(rule.text)
            yield Line(f"Edit it at {rules_folder(self.context.store, book.project) / rule.origin}")
        else:
            yield Line("`consolidate rewrite gate` names the place.")

    def answer(self, answer: Answer) -> AnswerResult:
        return self.leave()


def _attach(context: Context, lesson: str, project: str | None) -> AnswerResult:
    try:
        said = rules.describe_reminder(
            *rules.remind(context, lesson, project=project), dry_run=context.dry_run
        )
    except (rules.GateError, UsageError) as error:
        return AnswerResult([Line(str(error), "warning")], failed=True)
    return AnswerResult([Line(text) for text in said])
