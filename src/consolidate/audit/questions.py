"""A finding as a question: shall it be mended so?"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from consolidate.audit.auditing import Audit, apply_fix, audit, dismiss
from consolidate.audit.findings import Finding, Fix
from consolidate.audit.survey import Survey
from consolidate.core.context import Context
from consolidate.core.questions import Answer, AnswerResult, Line, Question, quoted
from consolidate.core.workspace import current_project
from consolidate.errors import TargetError, UsageError
from consolidate.lessons.files.statements import Statement
from consolidate.lessons.overlaps import lesson_at
from consolidate.system.files import diff
from consolidate.system.redaction import redact
from consolidate.text.terminal import counted, shorten

IN_ONE_REVIEW = 3
_DIFF_LINES = 30


class FindingQuestion(Question):
    kind = "finding"

    def __init__(self, survey: Survey, finding: Finding, *, whole: bool = False) -> None:
        """Without `whole`, a long diff is cut short."""
        self.context, self.id, self.project = survey.context, finding.id, survey.project
        self._survey, self._finding, self._whole = survey, finding, whole

    @classmethod
    def waiting(cls, context: Context, project: str | None) -> Iterator[Question]:
        """Only the project at hand is audited. If that cannot be done, `audit` says what is in the way."""
        if project:
            with suppress(TargetError, UsageError):
                yield from islice(cls.worth_asking(audit(context, project=project)), IN_ONE_REVIEW)

    @classmethod
    def worth_asking(cls, done: Audit) -> Iterator[Question]:
        mendable = (each for each in done.sure_findings if each.fixes and not _is_asked_elsewhere(each))
        return (cls(done.survey, each) for each in mendable)

    @classmethod
    def answerable(cls, context: Context, project: str | None) -> Iterator[Question]:
        """Any finding, also in a folder that is no project yet."""
        if project == current_project(context):
            with suppress(TargetError, UsageError):
                yield from cls.every(audit(context))

    @classmethod
    def every(cls, done: Audit) -> Iterator[Question]:
        return (cls(done.survey, each, whole=True) for each in done.findings)

    @property
    def title(self) -> str:
        return f"{self._finding.kind.capitalize()} at {self._survey.place(self._finding.line)}:"

    @property
    def choices(self) -> tuple[str, ...]:
        return {0: ("no",), 1: ("yes", "no")}.get(len(self._finding.fixes), ("1", "2", "keep both"))

    @property
    def lesson(self) -> str | None:
        found = lesson_at(self.context, self._survey.project, self._finding.line)
        return found.id if found else None

    @property
    def line_to_adopt(self) -> Statement | None:
        """The line, if making it a lesson is what mends the finding."""
        return self._finding.line if any(fix.adopts for fix in self._finding.fixes) else None

    @property
    def command(self) -> str:
        if not self._finding.fixes:
            return f"consolidate audit dismiss {self.id}"
        return f"consolidate audit fix {self.id} {'--keep 1|2' if len(self._finding.fixes) > 1 else '--yes'}"

    def details(self) -> Iterator[Line]:
        finding = self._finding
        lines = [line for line in (finding.line, finding.other) if line]
        yield from (quoted(shorten(redact(line.text), 300)) for line in lines)
        yield Line(finding.why)
        yield from (Line(each, "hint", "evidence") for each in finding.evidence)
        for number, fix in enumerate(finding.fixes, 1):
            if finding.fixes[1:]:
                which, place = ("first", "second")[number - 1], self._survey.place(lines[number - 1])
                yield Line(f"{number}. The {which} stays, at {place}:", role="caption")
            else:
                yield Line(fix.summary)
            yield from self._diff(fix)

    def answer(self, answer: Answer) -> AnswerResult:
        if answer.choice in ("no", "keep both"):
            dismiss(self.context, self._survey, self._finding)
            return AnswerResult([Line("Left as it is, and not shown again.")])
        # An earlier answer of this review may have shifted the lines.
        now = audit(self.context, project=self.project)
        finding = now.find(self.id)
        if len(finding.fixes) != len(self._finding.fixes):
            raise TargetError("The files have changed. `consolidate audit` shows how they stand.")
        return apply_fix(self.context, now.survey, finding, finding.fixes[answer.choice == "2"])

    def _diff(self, fix: Fix) -> Iterator[Line]:
        lines = redact("".join(map(diff, fix.changes()))).splitlines()
        shown = lines if self._whole else lines[:_DIFF_LINES]
        yield from (
            Line(line, "added" if line[:1] == "+" else "warning" if line[:1] == "-" else "hint", "diff")
            for line in shown
        )
        if hidden := len(lines) - len(shown):
            yield Line(
                f"and {counted(hidden, 'more line')}, which `consolidate audit fix {self.id}` shows", "hint"
            )


def _is_asked_elsewhere(finding: Finding) -> bool:
    """A repeated line is a candidate already, and two lessons conflict only where someone chose to keep both."""
    both_are_lessons = bool(finding.line.line_id and finding.other and finding.other.line_id)
    return finding.kind == "repeated" or (finding.kind == "conflict" and both_are_lessons)
