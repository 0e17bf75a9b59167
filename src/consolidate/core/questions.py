"""A question for the person. The terminal, the page and Python offer every kind through this one type."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, Self

from consolidate.core import issues
from consolidate.core.confidence import REFERRAL
from consolidate.core.context import Context
from consolidate.core.journal import log_action
from consolidate.core.results import Report
from consolidate.records.issues import PERSON, Issue, Status
from consolidate.records.journal import Entry
from consolidate.store import projects

Style = Literal["plain", "hint", "added", "warning"]
Role = Literal["prose", "quote", "evidence", "caption", "preview", "diff"]
"""`evidence` is a quote behind a count, `preview` what a yes would write, and a `caption` leads to that or a diff."""


class Line(NamedTuple):
    text: str
    style: Style = "plain"
    role: Role = "prose"

    @property
    def indented(self) -> str:
        """The text for a terminal, which can set a quote off in no other way."""
        return f"  {self.text}" if self.role in ("quote", "evidence", "preview") else self.text


def quoted(text: str, style: Style = "plain") -> Line:
    return Line(text, style, "quote")


class Answer(NamedTuple):
    choice: str
    wording: str | None = None
    commit: bool = False
    """Whether a changed instruction file is committed."""


@dataclass(frozen=True)
class AnswerResult:
    lines: Sequence[Line] = ()
    reports: Sequence[Report] = ()
    """Of the work that the answer set off."""
    failed: bool = False
    ask_next: Sequence["Question"] = ()


class Question(ABC):
    """To add a kind, write a subclass and list it in `service.questions.KINDS`."""

    kind: ClassVar[str]
    prompt: ClassVar[str] = ""
    """Follows the details, where the title is no question by itself."""
    asked: bool = True
    """False for a guess that is shown only to a person who wants more."""
    unsaved_wording: str | None = None
    """Words that it shows and the store lacks. Whoever answers by id sends them back as the wording."""
    context: Context
    id: str
    project: str | None

    @classmethod
    @abstractmethod
    def waiting(cls, context: Context, project: str | None) -> Iterator["Question"]:
        """Yield the open questions of this kind, in one project or in all, the most pressing first."""

    @classmethod
    def answerable(cls, context: Context, project: str | None) -> Iterator["Question"]:
        """Yield those that can be answered by their id, which may be more than a review asks."""
        return cls.waiting(context, project)

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    def text(self) -> str:
        return f"{self.title} {self.prompt}".rstrip()

    @property
    def subject(self) -> str:
        """What it is about, for a list. A title may only point to the details."""
        first = next(self.details(), None)
        return first.text if first and first.role == "quote" else self.title

    @property
    def lesson(self) -> str | None:
        """The id of the lesson that it is about."""
        return None

    @abstractmethod
    def details(self) -> Iterator[Line]: ...

    @property
    def choices(self) -> tuple[str, ...]:
        """Each starts with a letter of its own, and none with that of "skip" or "quit"."""
        return ("yes", "no")

    def wording(self, choice: str) -> str | None:
        """Return the words that the person should edit before this choice is acted on, if any."""
        return None

    @property
    def parts(self) -> Sequence["Question"]:
        """The questions that this one asks together."""
        return ()

    @property
    def follow_ups(self) -> Mapping[str, "Question"]:
        """The choices that settle nothing, each with the question that it leads to."""
        return {}

    def delay(self, choice: str) -> str | None:
        """Return what to show meanwhile, if acting on this choice takes a while."""
        return None

    @property
    def command(self) -> str:
        """How to answer without a terminal."""
        return f"consolidate issues answer {self.id} {'|'.join(each.split()[0] for each in self.choices)}"

    @abstractmethod
    def answer(self, answer: Answer) -> AnswerResult: ...


class IssueQuestion(Question):
    """A question that an agent filed as an issue for the person, with the kind as its label."""

    def __init__(self, context: Context, issue: Issue) -> None:
        self.context, self.issue, self.payload = context, issue, issue.payload
        self.id, self.project = str(issue.id), issue.project

    @classmethod
    def concerns(cls, issue: Issue) -> bool:
        return cls.kind in issue.labels

    @classmethod
    def waiting(cls, context: Context, project: str | None) -> Iterator[Self]:
        for issue in issues.list_issues(context, agent=PERSON, status=Status.OPEN):
            if cls.concerns(issue) and project in (None, issue.project or project):
                if (question := cls(context, issue)).is_moot():
                    question.close("settled")
                else:
                    yield question

    @property
    def lesson(self) -> str | None:
        return self.payload.get("lesson")

    def is_moot(self) -> bool:
        """Tell whether what it is about has changed so much that it needs no answer."""
        return False

    def close(self, reason: str) -> None:
        self.context.queue.dismiss(self.issue.id, reason)

    def leave(self, reason: str = "left as it is") -> AnswerResult:
        """Close it as an answer that changes nothing else, and that `undo` can ask again."""
        with self.context.store.transaction():
            self.close(reason)
            if self.project in projects.names(self.context.store):
                log_action(self.context, str(self.project), "leave", self.id)
        return AnswerResult([Line("Left as it is.")])


def ask_again(context: Context, entry: Entry) -> None:
    """Take back `leave`, unless the issue has been forgotten or pruned, or a newer one asks the same."""
    for issue in issues.list_issues(context, agent=PERSON, status=Status.CLOSED):
        if (
            str(issue.id) == entry.subject
            and issue.payload
            and not context.queue.unfinished(PERSON, issue.item)
        ):
            context.queue.retry(issue.id)


class ReferralQuestion(IssueQuestion):
    kind = REFERRAL
    prompt = "Make it?"

    @property
    def title(self) -> str:
        return f"{self.payload['work']['agent']} is unsure of a change to {self.payload['work']['item']}:"

    def details(self) -> Iterator[Line]:
        yield quoted(json.dumps(self.payload["proposed"], ensure_ascii=False))

    def answer(self, answer: Answer) -> AnswerResult:
        if answer.choice == "no":
            return self.leave("declined")
        report = issues.approve(self.context, self.issue.id)
        return AnswerResult(reports=[report], failed=bool(report.failures))
