"""What an id stands for. A person copies whichever one was on the screen, and cannot tell their kinds apart."""

from collections.abc import Callable
from contextlib import suppress

from consolidate.checks.editing import active_lesson, find_check
from consolidate.core import issues
from consolidate.core.context import Context
from consolidate.core.questions import IssueQuestion, Question
from consolidate.core.workspace import ambiguous
from consolidate.errors import ConsolidateError, NotFoundError
from consolidate.lessons.adoption import adopt
from consolidate.lessons.editing import find_lesson
from consolidate.lessons.verdicts import find_candidate
from consolidate.records.candidates import Candidate
from consolidate.records.issues import PERSON, Issue, Status
from consolidate.records.lessons import Lesson

Subject = Candidate | Lesson | Question


def subject_of(context: Context, wanted: str, expected: Callable[[Context, str], Subject]) -> Subject:
    """Look among the expected kind, and then among the others."""
    issue = _issue(context, wanted)
    # A question's whole number comes before the first letters of another id, of which more can be typed.
    if issue and issue.status is Status.OPEN and (question := _question(context, wanted)):
        return question
    try:
        return expected(context, wanted)
    except NotFoundError:
        for find in (find_lesson, find_candidate, lambda *given: find_check(*given).lesson):
            with suppress(NotFoundError):
                return find(context, wanted)
        if issue and (lesson := issue.payload.get("lesson")):
            return find_lesson(context, lesson, issue.project)
        if question := _question(context, wanted):
            return question
        raise


def lesson_to_enforce(context: Context, wanted: str, notify: Callable[[str], None]) -> Lesson:
    """Return the lesson that an id leads to. The line of a finding is adopted, since only a lesson has checks."""
    found = subject_of(context, wanted, active_lesson)
    if isinstance(found, Lesson):
        return active_lesson(context, found.id, found.project)
    if isinstance(found, Candidate):
        raise ConsolidateError(f"{found.id} is no lesson yet. `consolidate accept {found.id}` makes it one.")
    if found.lesson:
        return active_lesson(context, found.lesson, found.project)
    from consolidate.audit.questions import FindingQuestion

    if not (isinstance(found, FindingQuestion) and (line := found.line_to_adopt)):
        raise ConsolidateError(f"{found.id} is a question about no lesson. To answer it: {found.command}")
    lesson = adopt(context, line.path, line.line).lesson
    notify(
        f"That line {'would be' if context.dry_run else 'is now'} lesson {lesson.id}, and stays where it is."
    )
    return lesson


def _issue(context: Context, wanted: str) -> Issue | None:
    asked = issues.list_issues(context, agent=PERSON) if wanted.isdigit() else []
    return next((each for each in asked if str(each.id) == wanted), None)


def _question(context: Context, wanted: str) -> Question | None:
    # Every kind of question, and with them numpy: too slow for an id of the expected kind.
    from consolidate.service.questions import answerable

    begun = {}
    for each in answerable(context):
        if each.id == wanted:
            return each
        # The first digits of an issue's number name another issue.
        if wanted and each.id.startswith(wanted) and not isinstance(each, IssueQuestion):
            begun[each.id, each.project or ""] = each
    if len(begun) > 1:
        raise ambiguous(wanted, list(begun))
    return next(iter(begun.values()), None)
