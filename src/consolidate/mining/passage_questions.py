"""The person's word on a recurring passage: their own prompt, or a program's."""

from consolidate.core import names
from consolidate.core.commit import settle
from consolidate.core.context import Context
from consolidate.core.journal import log_action
from consolidate.core.questions import passage_question
from consolidate.core.results import Report
from consolidate.errors import NotFoundError
from consolidate.records.issues import Issue, project_work
from consolidate.records.journal import Entry
from consolidate.records.turns import Passage
from consolidate.store import authorship


def asked_about(context: Context, issue: Issue) -> Passage | None:
    """Return the passage of a question, unless its turns have been forgotten."""
    found = authorship.passages(context.store, issue.payload["project"])
    return next((passage for passage in found if passage.id == issue.payload["passage"]), None)


def answer(context: Context, issue: Issue, *, owned: bool) -> list[Report]:
    """Record the answer. The rules in a passage that is the person's own become candidates at once."""
    from consolidate.core.issues import file_and_process

    with context.store.transaction():
        if (passage := asked_about(context, issue)) is None:
            raise NotFoundError(
                f"The passage is no longer in the store. `consolidate issues close {issue.id}` drops it."
            )
        authorship.set_owner(context.store, passage.project, passage.id, owned)
        log_action(context, passage.project, "own" if owned else "disown", passage.id)
        settle(context, [issue.item])
    stages = (names.CLUSTER_DETECTOR, names.CANDIDATE_PROMOTER) if owned else ()
    return [file_and_process(context, project_work(agent, passage.project)) for agent in stages]


def revert(context: Context, entry: Entry) -> None:
    authorship.set_owner(context.store, entry.project, entry.subject, None)
    context.queue.create(passage_question(entry.project, entry.subject))
    context.queue.create(project_work(names.CLUSTER_DETECTOR, entry.project))
