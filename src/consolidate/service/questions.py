"""Every kind of question for the person: listing them, and acting on an answer."""

from collections.abc import Iterator

from consolidate.audit.questions import FindingQuestion
from consolidate.checks.questions import CheckableCandidateQuestion, CheckableIgnoredQuestion, EnforceQuestion
from consolidate.core import journal
from consolidate.core.context import Context
from consolidate.core.questions import Answer, AnswerResult, Question, ReferralQuestion
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.errors import ConsolidateError, NotFoundError, UsageError
from consolidate.lessons.questions import MissingLineQuestion
from consolidate.memory.questions import ContradictionQuestion, CorrectionQuestion, MergeQuestion
from consolidate.mining.passage_questions import PassageQuestion
from consolidate.projects.questions import SameProjectQuestion
from consolidate.rewrite.questions import BadRuleQuestion
from consolidate.service.sync.questions import RivalWordingQuestion

# In the order of asking: a yes to the first two brings candidates, and a lesson in trouble matters more than a new one.
# Of two kinds that claim an issue, the first has it.
KINDS: tuple[type[Question], ...] = (
    SameProjectQuestion,
    PassageQuestion,
    RivalWordingQuestion,
    MissingLineQuestion,
    EnforceQuestion,
    CheckableIgnoredQuestion,
    BadRuleQuestion,
    CheckableCandidateQuestion,
    CorrectionQuestion,
    ContradictionQuestion,
    MergeQuestion,
    ReferralQuestion,
    FindingQuestion,
)


def waiting(
    context: Context, *, everywhere: bool = False, of: type = Question, guesses: bool = False
) -> list[Question]:
    """Return the open questions of the current project, or of all. `of` narrows them to a class of kinds."""
    return list(each_waiting(context, everywhere=everywhere, of=of, guesses=guesses))


def each_waiting(
    context: Context,
    *,
    everywhere: bool = False,
    of: type = Question,
    guesses: bool = False,
    findings: bool = True,
) -> Iterator[Question]:
    """Yield what `waiting` lists. Findings take an audit, which runs only if the caller gets that far."""
    project, seen = None if everywhere else current_project(context), set()
    for kind in KINDS:
        if issubclass(kind, of) and (findings or kind is not FindingQuestion):
            for question in kind.waiting(context, project):
                if (question.project, question.id) not in seen and (guesses or question.asked):
                    seen.add((question.project, question.id))
                    yield question


def answerable(context: Context) -> Iterator[Question]:
    """Yield every question that has an id to answer it by, those of the current project first."""
    for project in dict.fromkeys((current_project(context), None)):
        for kind in KINDS:
            for question in kind.answerable(context, project):
                for each in (question, *question.parts):
                    yield each
                    yield from each.follow_ups.values()


def find(context: Context, key: str) -> Question:
    if found := next((each for each in answerable(context) if each.id == key), None):
        return found
    raise NotFoundError(f"{key} is not an open question. `consolidate review` shows them.")


def answer(question: Question, given: Answer) -> AnswerResult:
    """Act on an answer, so that one `undo` takes all of it back. The first word of a choice will do."""
    wanted = given.choice.strip().lower()
    chosen = next((choice for choice in question.choices if wanted in (choice, choice.split()[0])), None)
    if chosen is None:
        raise UsageError(
            f"{given.choice!r} does not answer {question.id}. Give {' or '.join(question.choices)}."
        )
    context = journal.as_one_entry(question.context)
    for each in (question, *question.parts):
        each.context = context
    return question.answer(given._replace(choice=chosen))


def question_reply(question: Question) -> Reply:
    return {
        "id": question.id,
        "kind": question.kind,
        "text": question.text,
        "title": question.title,
        "prompt": question.prompt,
        "subject": question.subject,
        "choices": list(question.choices),
        "project": question.project,
        "details": [line._asdict() for line in question.details()],
        "wordings": {
            choice: text
            for choice in question.choices
            if (text := question.wording(choice) or question.unsaved_wording)
        },
    }


def answer_reply(context: Context, key: str, given: Answer) -> Reply:
    """Answer for a caller that has no exit code to learn of a failure from."""
    outcome = answer(question := find(context, key), given)
    said = [line.text for line in outcome.lines]
    for report in outcome.reports:
        said += [*(failure.cause for failure in report.failures), *report.notes]
    if outcome.failed:
        raise ConsolidateError(" ".join(said))
    further = list(map(question_reply, outcome.ask_next))
    return {"id": question.id, "outcome": "\n".join(said), "ask_next": further}
