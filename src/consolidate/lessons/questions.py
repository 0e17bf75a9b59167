"""The questions about lessons: is this a rule, which of two opposites is, and what to do about a missing line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from consolidate.core.context import Context
from consolidate.core.question_issues import MISSING_LINE
from consolidate.core.questions import Answer, AnswerResult, IssueQuestion, Line, Question, quoted
from consolidate.errors import TargetError, UsageError
from consolidate.lessons import editing, verdicts
from consolidate.lessons.editing import HOME_PATH_NOTE, sounds_personal
from consolidate.lessons.files.block import render_line
from consolidate.lessons.follow_ups import ASKING_MODEL, SameAsQuestion, SendQuestion
from consolidate.lessons.overlaps import candidate_overlap
from consolidate.lessons.recurring import recurrence
from consolidate.lessons.replies import result_of
from consolidate.lessons.secret_warnings import secret_warning
from consolidate.lessons.suggested_scope import suggested_scope
from consolidate.lessons.writing import files_for, refresh
from consolidate.mining.drafting.drafted import SUPERSEDES
from consolidate.mining.drafting.offer import model_at_hand
from consolidate.records.candidates import Candidate, CandidateStatus
from consolidate.store import candidates
from consolidate.text.digests import digest
from consolidate.text.headline import is_fragment
from consolidate.text.terminal import counted, shorten

SHOWN_QUOTES = 4
KEEP_BOTH = "keep both"
DUPLICATE = "duplicate of a lesson"
WORD_IT = "word it for me"


class CandidateQuestion(Question):
    kind = "candidate"

    def __init__(self, context: Context, candidate: Candidate, opposites: Sequence[Candidate] = ()) -> None:
        self.context, self.candidate, self._opposites = context, candidate, opposites
        self.id, self.project = candidate.id, candidate.project
        self.asked = candidate.asked

    def worded(self, text: str) -> Self:
        """Return the same question about a new wording, which a yes then takes."""
        question = type(self)(self.context, self.candidate.replace(headline=text), self._opposites)
        question.unsaved_wording = text
        return question

    @classmethod
    def waiting(cls, context: Context, project: str | None) -> Iterator[Question]:
        """A candidate that has an opposite is asked together with it."""
        found = candidates.find(context.store, project, status=CandidateStatus.OPEN)
        by_id = {(each.project, each.id): each for each in found}
        left = {}
        for key, each in by_id.items():
            opposites = (by_id.get((each.project, other)) for other in each.standing.opposites)
            # An unlikely guess is no reason to doubt a likely rule.
            left[key] = cls(
                context, each, [other for other in opposites if other and other.asked == each.asked]
            )
        while left:
            first = left.pop(next(iter(left)))
            rival = next((key for key in left if by_id[key] in first._opposites), None)
            yield first if rival is None else ConflictQuestion(first, left.pop(rival))

    @property
    def title(self) -> str:
        return self.candidate.question

    def details(self) -> Iterator[Line]:
        standing = self.candidate.standing
        yield from self.quotes()
        for other in self._opposites:
            yield Line(
                f'In {counted(other.sessions, "session")} you said the reverse: "{other.headline}" ({other.id})'
            )
        for line in self.candidate.trace:
            if line.startswith(SUPERSEDES):
                yield Line(f'It takes the place of what you said earlier: "{line.removeprefix(SUPERSEDES)}"')
        if old := standing.contradicts:
            if old.replaces:
                yield Line(f"Yes retires lesson {old.lesson}, which you have stopped repeating.", "warning")
            yield Line(f"Keep both adds it as it is, and leaves lesson {old.lesson} alone.", "hint")
        if standing.written:
            yield Line(f"Already written, still repeated. {standing.written.path} says:", "warning")
            yield quoted(standing.written.text)
            yield Line("Yes tracks it as a lesson, and writes nothing. An edit changes that line.", "hint")
            return
        yield from self.offer[0]
        if self.wording("yes"):
            yield Line(
                "That may not read as a rule on its own, so yes in a review lets you reword it first.", "hint"
            )

    def quotes(self) -> Iterator[Line]:
        """Pick quotes from different sessions, from the first to the latest."""
        evidence = self.candidate.evidence
        shown = list({entry.moment.session: entry for entry in evidence}.values())
        if len(shown) > SHOWN_QUOTES:
            shown = [shown[step * (len(shown) - 1) // (SHOWN_QUOTES - 1)] for step in range(SHOWN_QUOTES)]
        for entry in shown:
            yield Line(
                f"{(entry.moment.ts or 'undated')[:10]:10}  {shorten(entry.quote, 160)}", role="evidence"
            )
        if more := len(evidence) - len(shown):
            yield Line(f"and {counted(more, 'more quote')}", "hint", "evidence")

    @cached_property
    def offer(self) -> tuple[list[Line], tuple[str, ...]]:
        """The exact line and file that a yes would write, and the other audiences that it could have."""
        try:
            lesson = verdicts.lesson_from(self.context, self.candidate)
            files = " and ".join(map(str, files_for(self.context, lesson)))
        except (TargetError, UsageError) as error:
            return [Line(str(error), "warning")], ("personal",)
        overlap = candidate_overlap(self.context, self.candidate, lesson.text)
        if overlap and overlap.covers:
            return [Line(overlap.warning), Line("Yes tracks that line, and writes nothing.", "hint")], ()
        intro = f"Yes adds to {files}:" if files else "The project has no folder here, so yes only saves:"
        lines = [
            Line(intro, "hint", "caption"),
            Line(render_line(lesson.id, lesson.text), "added", "preview"),
        ]
        if overlap:
            lines.append(Line(overlap.warning, "warning"))
        if warning := secret_warning(lesson):
            lines.append(Line(f"{warning} Edit it first, or keep it personal.", "warning"))
        if lesson.personal:
            lines.append(Line(HOME_PATH_NOTE, "hint"))
        elif sounds_personal(lesson.text):
            hint = "This sounds like a rule for you alone. Answer personal to keep it from the team."
            lines.append(Line(hint, "hint"))
        audiences: tuple[str, ...] = () if lesson.personal else ("personal",)
        if scope := suggested_scope(self.context, self.candidate):
            hint = f"It came up only during work on {scope}. Folder only (accept --paths) limits it to that."
            lines.append(Line(hint, "hint"))
            audiences += ("folder only",)
        if not (elsewhere := recurrence(self.context, lesson.project, self.candidate.headline).wordings):
            return lines, audiences
        lines.append(Line(f"You say this in {counted(len(elsewhere), 'other project')} too:", "hint"))
        lines += [quoted(f"{project}: {shorten(text, 100)}") for project, text in elsewhere.items()]
        lines.append(
            Line("All projects (accept --user) settles it everywhere, in your user-level file.", "hint")
        )
        return lines, (*audiences, "all projects")

    @property
    def choices(self) -> tuple[str, ...]:
        standing = self.candidate.standing
        both = (KEEP_BOTH,) if standing.contradicts else ()
        return ("yes", "no", "edit", *both, *(() if standing.written else self.offer[1]), *self.follow_ups)

    @cached_property
    def _model(self) -> tuple[str, bool] | None:
        context, project = self.context, self.candidate.project
        if self.candidate.standing.written or context.dry_run or project not in context.projects():
            return None
        return model_at_hand(context, project)

    @cached_property
    def follow_ups(self) -> dict[str, Question]:
        found: dict[str, Question] = {}
        if verdicts.has_lessons(self.context, self.candidate.project):
            found[DUPLICATE] = SameAsQuestion(self, self.candidate)
        if self._model:
            found[WORD_IT] = SendQuestion(self, self.candidate, self._model[0], self.worded)
        return found

    def delay(self, choice: str) -> str | None:
        return ASKING_MODEL if self._sends_at_once(choice) else None

    def _sends_at_once(self, choice: str) -> bool:
        return choice == WORD_IT and self._model is not None and self._model[1]

    def wording(self, choice: str) -> str | None:
        """Ask for a wording on edit, and also for an exception or a fragment, which is no rule as it stands."""
        candidate = verdicts.without_contradiction(self.candidate) if choice == KEEP_BOTH else self.candidate
        standing = candidate.standing
        is_exception = standing.contradicts is not None and not standing.contradicts.replaces
        is_unfit = standing.written is None and (is_exception or is_fragment(candidate.headline))
        accepts = choice not in ("no", DUPLICATE, WORD_IT)
        return candidate.rule if choice == "edit" or (is_unfit and accepts) else None

    @property
    def command(self) -> str:
        return f"consolidate accept|reject {self.id}"

    def answer(self, answer: Answer) -> AnswerResult:
        if follow_up := self.follow_ups.get(answer.choice):
            if self._sends_at_once(answer.choice):
                return follow_up.answer(Answer("yes"))
            return AnswerResult(ask_next=[follow_up])
        if answer.choice == "no":
            verdicts.reject(self.context, self.id, project=self.project)
            return AnswerResult()
        keep_both = answer.choice == KEEP_BOTH
        candidate = verdicts.without_contradiction(self.candidate) if keep_both else self.candidate
        scope = suggested_scope(self.context, self.candidate) if answer.choice == "folder only" else None
        written = verdicts.accept(
            self.context,
            self.id,
            project=self.project,
            text=answer.wording or (candidate.rule if self.unsaved_wording else None),
            personal=answer.choice == "personal",
            user=answer.choice == "all projects",
            paths=[scope] if scope else (),
            commit=answer.commit,
            keep_both=keep_both,
        )
        return result_of(self.context, written)


class ConflictQuestion(Question):
    """Two opposite candidates as one choice. Choosing one rejects the other."""

    kind = "conflict"

    def __init__(self, one: CandidateQuestion, other: CandidateQuestion) -> None:
        self.context, self.id, self.project = one.context, digest(one.id, other.id), one.project
        self.asked = one.asked
        self._sides = {"1": one, "2": other}

    @classmethod
    def waiting(cls, context: Context, project: str | None) -> Iterator[Question]:
        return (each for each in CandidateQuestion.waiting(context, project) if isinstance(each, cls))

    @property
    def title(self) -> str:
        return "You have said both. Which is the rule?"

    @property
    def subject(self) -> str:
        return " or ".join(f'"{side.candidate.headline}"' for side in self._sides.values())

    def details(self) -> Iterator[Line]:
        for number, side in self._sides.items():
            yield Line(
                f'{number}. "{side.candidate.headline}", in {counted(side.candidate.sessions, "session")}'
            )
            yield from side.quotes()
            yield from side.offer[0]
        yield Line("Edit lets you reword the first and keeps it, and then asks about the second.", "hint")

    @property
    def choices(self) -> tuple[str, ...]:
        return (*self._sides, KEEP_BOTH, "neither", "edit", "ask each")

    def wording(self, choice: str) -> str | None:
        if choice == "edit":
            return self._sides["1"].wording(choice)
        return self._sides[choice].wording("yes") if choice in self._sides else None

    @property
    def parts(self) -> Sequence[Question]:
        return list(self._sides.values())

    def answer(self, answer: Answer) -> AnswerResult:
        if answer.choice == "ask each":
            return AnswerResult(ask_next=self.parts)
        first, second = self._sides.values()
        if answer.choice == "edit":
            return replace(first.answer(answer), ask_next=[second])
        if answer.choice == KEEP_BOTH:
            one, other = first.answer(answer), second.answer(answer._replace(wording=None))
            return AnswerResult(
                [*one.lines, *other.lines], [*one.reports, *other.reports], one.failed or other.failed
            )
        chosen = self._sides.get(answer.choice)
        outcome = chosen.answer(answer._replace(choice="yes")) if chosen else AnswerResult()
        with self.context.store.transaction():
            for side in self._sides.values():
                if side is not chosen:
                    side.answer(Answer("no"))
        return outcome


class MissingLineQuestion(IssueQuestion):
    kind = MISSING_LINE
    choices = ("retire", "write it again", "leave it")

    def is_moot(self) -> bool:
        # The person may be back on the branch that has the line.
        refresh(self.context, self.payload["project"])
        return self.context.queue.unfinished(self.issue.agent, self.issue.item) is None

    @property
    def title(self) -> str:
        place = self.payload["path"] or self.payload["worktree"]
        return f"This lesson is no longer in {place}. It may be only on another branch."

    def details(self) -> Iterator[Line]:
        yield quoted(editing.find_lesson(self.context, self.payload["lesson"], self.project).text)

    def answer(self, answer: Answer) -> AnswerResult:
        if answer.choice == "leave it":
            return self.leave()
        context, worktree = self.context, Path(self.payload["worktree"])
        # The answer is about the worktree in the question, wherever it is given.
        if worktree.is_absolute() and worktree.is_dir():
            context = replace(context, project_folder=worktree)
        change = editing.retire if answer.choice == "retire" else editing.restore
        return result_of(
            context, change(context, self.payload["lesson"], project=self.project, commit=answer.commit)
        )
