"""Rating an answer, and proposing a correction of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from consolidate.core.context import Context
from consolidate.core.question_issues import correction_question
from consolidate.core.workspace import project_to_write
from consolidate.errors import NotFoundError, UsageError
from consolidate.memory.notes import cleaned, count_use
from consolidate.records.memories import Memory, Reason
from consolidate.store import feedback as ratings
from consolidate.store import memories
from consolidate.system.files import append_row
from consolidate.text import terms
from consolidate.text.digests import digest


@dataclass(frozen=True)
class Feedback:
    ts: str
    question: str
    answer_id: str
    rating: str
    comment: str | None
    chunk_ids: list[str]
    issue: int | None
    """The person's issue about the correction, if one was given."""


def rate(
    context: Context,
    answer_id: str,
    rating: str,
    *,
    chunks: Sequence[str] = (),
    comment: str | None = None,
    correction: str | None = None,
) -> Feedback:
    """Rate the results that `chunks` names, or else what was offered as the answer. An up counts as a use."""
    if rating not in ("up", "down"):
        raise UsageError(f"{rating!r} is not a rating. Give up or down.")
    if correction is not None and rating == "up":
        raise UsageError("A correction goes with a down. Rate the answer down, or leave the correction out.")
    if correction is not None and not (correction := cleaned(correction, "The correction")):
        raise UsageError("The correction is empty. Give the right answer, or leave it out.")
    comment = cleaned(comment or "", "The comment") or None
    store = context.store
    with store.transaction():
        if (answer := ratings.answer(store, terms.storable(answer_id))) is None:
            raise NotFoundError(
                f"There is no answer {answer_id}. Answers are kept for {ratings.ANSWER_DAYS} days, so search again."
            )
        known = memories.by_number(store, answer.shown)
        shown = [known[number] for number in answer.shown if number in known]
        named = list({(memory := _named(shown, chunk)).number: memory for chunk in chunks}.values())
        rated = named or [memory for memory in shown if memory.number in answer.offered]
        for memory in rated:
            _vote(context, memory, answer, up=rating == "up")
        issue = _propose(context, answer, rated, correction) if correction else None
        ids = [memory.id for memory in named or shown]
        given = Feedback(context.now(), answer.question, answer.id, rating, comment, ids, issue)
        if not store.scratch:
            append_row(context.folders.feedback_log, {k: v for k, v in vars(given).items() if k != "issue"})
    return given


def _named(shown: Sequence[Memory], wanted: str) -> Memory:
    matches = [m for m in shown if m.id == wanted] or [m for m in shown if wanted and m.id.startswith(wanted)]
    if len(matches) != 1:
        choices = ", ".join(memory.id for memory in shown) or "none"
        raise NotFoundError(f"{wanted} does not name one result of that answer. Its results are: {choices}.")
    return matches[0]


def _vote(context: Context, shown: Memory, answer: ratings.SavedAnswer, *, up: bool) -> None:
    ratings.vote(context.store, shown, answer, 1 if up else -1)
    for memory in memories.current(context.store, shown.project, [shown.id]):
        if up and memory.reason in (None, Reason.EXPIRED):
            count_use(context, memory)


def _propose(context: Context, answer: ratings.SavedAnswer, rated: Sequence[Memory], text: str) -> int:
    project = rated[0].project if rated else answer.project or project_to_write(context)
    key = digest(project, answer.question, text)
    module = rated[0].module if rated else None
    context.store.apply(ratings.ProposedCorrection(project, key, answer.question, text, module))
    return context.queue.create(correction_question(project, key))
