"""The question whether to enforce a lesson, and the key that leads to it from the questions about lessons."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from consolidate.checks import editing, wording
from consolidate.checks.conduct import Conduct, example_line
from consolidate.checks.proposing.habits import Habits
from consolidate.checks.proposing.shapes import propose
from consolidate.core import issues
from consolidate.core.context import Context
from consolidate.core.question_issues import question
from consolidate.core.questions import Answer, AnswerResult, IssueQuestion, Line, quoted
from consolidate.records.checks import CheckMode
from consolidate.records.files import FileChange
from consolidate.records.issues import Issue, Work
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.rewrite.questions import IgnoredLessonQuestion, RemindableCandidateQuestion
from consolidate.store import checks, lessons
from consolidate.text.terminal import counted

ENFORCE = "enforce"
NEW, BROKEN, OVERRIDDEN, SHARED = "new", "broken", "overridden", "shared"
"""Why it is asked."""
_KEY = "check"
_HINT = Line("Check also shows how the agent could be held to it, and what that would have stopped.", "hint")


def enforce_question(lesson: Lesson, why: str, count: int = 0, key: str = "") -> Work:
    item = f"{lesson.id}:{why}{key}:{lesson.project}"
    return question(ENFORCE, item, project=lesson.project, lesson=lesson.id, why=why, count=count)


def describe(found: Sequence[Conduct]) -> Iterator[Line]:
    """Show checks as they would act, and what they would have done."""
    for each in found:
        yield quoted(wording.sentence(each.check.definition, each.strongest_mode), "added")
        yield Line(each.history())
        for example in () if each.is_advice else each.total.shown:
            yield Line(example_line(example), "hint", "evidence")
        if each.is_wide:
            yield quoted(
                "It would fire on nearly everything. Make sure that it says what you mean.", "warning"
            )
    if any(each.is_advice for each in found):
        yield Line("No action shows whether this lesson is followed, so it can remind but not block.", "hint")


def outcome(
    context: Context, found: editing.Offer, mode: CheckMode | None, files: Sequence[FileChange]
) -> list[Line]:
    """Say what a choice of mode did. None is for a removal."""
    if mode is CheckMode.BLOCK and found.is_advice:
        mode = CheckMode.ONCE
    said = {
        CheckMode.BLOCK: "enforced. Asking for the action, or typing `rule allow`, lets it through.",
        CheckMode.ONCE: "set to remind the agent once a session.",
        CheckMode.WATCH: "watched: breaches are counted, and nothing is stopped.",
        None: "without that check.",
    }[mode]
    lines = [Line(f"Lesson {found.lesson.id} {'would be' if context.dry_run else 'is now'} {said}")]
    if mode in (CheckMode.BLOCK, CheckMode.ONCE):
        lines.append(Line("It works through the hooks of `consolidate install`.", "hint"))
    verb = "would change" if context.dry_run else "has changed. Commit it to share that with your team"
    return lines + [Line(f"{each.path} {verb}.", "hint") for each in files]


class EnforceQuestion(IssueQuestion):
    kind = ENFORCE
    prompt = "Enforce it?"

    def __init__(self, context: Context, issue: Issue) -> None:
        super().__init__(context, issue)
        self._lesson = lessons.get(context.store, self.payload["project"], self.payload["lesson"])

    @cached_property
    def _offer(self) -> editing.Offer:
        lesson = editing.active_lesson(self.context, self.payload["lesson"], self.project)
        return editing.offer(self.context, lesson, once=True, model="")

    def is_moot(self) -> bool:
        if self._lesson is None or self._lesson.status is not LessonStatus.ACTIVE:
            return True
        own = _checks_of(self.context, self._lesson)
        if any(changed > self.issue.created_at for changed, _ in own.values()):
            return True
        modes = {mode for _, mode in own.values()}
        return {OVERRIDDEN: modes <= {"watch"}, SHARED: "watch" not in modes}.get(
            self.payload["why"], modes == {"block"}
        )

    @property
    def title(self) -> str:
        sessions = counted(self.payload["count"], "session")
        return {
            NEW: "The agent can be held to this lesson:",
            BROKEN: f"The agent has broken this lesson in {sessions} since it was written:",
            OVERRIDDEN: f"You have overridden the check of this lesson in {sessions}:",
            SHARED: "A teammate has added or changed a check for this lesson:",
        }[self.payload["why"]]

    def details(self) -> Iterator[Line]:
        yield quoted(self._offer.lesson.text)
        yield from describe(self._offer.conduct)
        yield Line("Yes stops each breach. Once stops the first in a session. Watch only counts.", "hint")

    @property
    def choices(self) -> tuple[str, ...]:
        return (*(() if self._offer.is_advice else ("yes",)), "once", "watch", "no check")

    def answer(self, answer: Answer) -> AnswerResult:
        found = self._offer
        mode = {"yes": CheckMode.BLOCK, "once": CheckMode.ONCE, "watch": CheckMode.WATCH}.get(answer.choice)
        with self.context.store.transaction():
            files = (
                editing.set_mode(self.context, found, mode)
                if mode
                else editing.remove(self.context, found.conduct)
            )
            self.leave(answer.choice)
        return AnswerResult(outcome(self.context, found, mode, files))


class CheckableCandidateQuestion(RemindableCandidateQuestion):
    @cached_property
    def _is_checkable(self) -> bool:
        return bool(propose(self.candidate.rule, Habits()))

    def details(self) -> Iterator[Line]:
        yield from super().details()
        yield from [_HINT] if self._is_checkable else []

    @property
    def choices(self) -> tuple[str, ...]:
        return (*super().choices, _KEY) if self._is_checkable else super().choices

    def answer(self, answer: Answer) -> AnswerResult:
        if answer.choice != _KEY:
            return super().answer(answer)
        result = super().answer(answer._replace(choice="yes"))
        lesson = lessons.get(self.context.store, self.candidate.project, self.id)
        return _then_offer(self.context, lesson, result) if lesson and not result.failed else result


class CheckableIgnoredQuestion(IgnoredLessonQuestion):
    @property
    def choices(self) -> tuple[str, ...]:
        return (*super().choices, "check the agent's actions")

    def answer(self, answer: Answer) -> AnswerResult:
        if not answer.choice.startswith(_KEY):
            return super().answer(answer)
        lesson = editing.active_lesson(self.context, self.payload["lesson"], self.project)
        self.leave(answer.choice)
        return _then_offer(self.context, lesson, AnswerResult())


def most_broken(context: Context, project: str) -> EnforceQuestion | None:
    """Replay the lessons that could have a check, and ask about the one that the agent broke in most sessions."""
    checkable = (each for each in lessons.active(context.store, project) if propose(each.text, Habits()))
    broken = [
        (max(each.total.sessions for each in found.conduct), found.lesson)
        for found in (editing.offer(context, lesson, once=True, model="") for lesson in checkable)
        if found.is_new and not (found.is_advice or any(each.is_wide for each in found.conduct))
    ]
    sessions, lesson = max(broken, key=lambda pair: pair[0], default=(0, None))
    return _offer_for(context, lesson) if lesson and sessions else None


def _then_offer(context: Context, lesson: Lesson, result: AnswerResult) -> AnswerResult:
    return replace(result, ask_next=[*result.ask_next, _offer_for(context, lesson)])


def _offer_for(context: Context, lesson: Lesson) -> EnforceQuestion:
    """The offer is an issue, so that it can be answered later, or on the page."""
    return EnforceQuestion(context, issues.get(context, context.queue.create(enforce_question(lesson, NEW))))


def _checks_of(context: Context, lesson: Lesson) -> dict[str, tuple[str, str]]:
    found = checks.active(context.store, lesson.project)
    return {
        each.id: (each.changed_at, each.mode) for each in found if each.lesson in (lesson.id, lesson.line_id)
    }
