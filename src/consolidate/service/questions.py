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
    found = _waiting(context, None if everywhere else current_project(context), of)
    return [question for question in found if guesses or question.asked]


def find(context: Context, key: str) -> Question:
    """Return an open question by its id, looking in the current project first."""
    for project in dict.fromkeys((current_project(context), None)):
        for question in _waiting(context, project):
            for each in (question, *question.parts):
                if each.id == key:
                    return each
                if found := next((other for other in each.follow_ups.values() if other.id == key), None):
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
    return outcome_reply(find(context, key), given)


def outcome_reply(question: Question, given: Answer) -> Reply:
    """Answer for a caller that has no exit code to learn of a failure from."""
    outcome = answer(question, given)
    said = [line.text for line in outcome.lines]
    for report in outcome.reports:
        said += [*(failure.cause for failure in report.failures), *report.notes]
    if outcome.failed:
        raise ConsolidateError(" ".join(said))
    further = list(map(question_reply, outcome.ask_next))
    return {"id": question.id, "outcome": "\n".join(said), "ask_next": further}


def _waiting(context: Context, project: str | None, of: type = Question) -> Iterator[Question]:
    seen = set()
    for kind in KINDS:
        if not issubclass(kind, of):
            continue
        for question in kind.waiting(context, project):
            if (question.project, question.id) not in seen:
                seen.add((question.project, question.id))
                yield question
