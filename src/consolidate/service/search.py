"""Searching memories, and rating what was found."""

import heapq
import os
from collections.abc import Sequence
from dataclasses import dataclass

from consolidate.agents.context import Context
from consolidate.agents.memory_questions import correction_question
from consolidate.errors import DeferredError, ModelError, NotFoundError, UsageError
from consolidate.memory import ranking
from consolidate.memory.ranking import Hit
from consolidate.records.base import digest
from consolidate.records.memories import Memory, Reason
from consolidate.service.memories import cleaned, count_use
from consolidate.service.replies import Reply
from consolidate.service.workspace import current_project, project_to_write
from consolidate.store import feedback as ratings
from consolidate.store import memories, memory_index, projects
from consolidate.targets.logs import append_row
from consolidate.text import terms

DEFAULT_LIMIT = 10
MAX_LIMIT = 100
MAX_QUERY_CHARACTERS = 100_000
_SHORTLIST = 200


@dataclass(frozen=True)
class Answer:
    id: str
    question: str
    hits: list[Hit]
    notes: list[str]
    """What the person should hear, such as that the embedder could not be reached."""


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


def search(context: Context, query: str, *, limit: int = DEFAULT_LIMIT) -> Answer:
    """Search the current project, or else each project. Finding a memory is not yet a use of it."""
    if not 1 <= limit <= MAX_LIMIT:
        raise UsageError(f"A limit of {limit} is out of range. Give one from 1 to {MAX_LIMIT}.")
    query = cleaned(query, "The query", MAX_QUERY_CHARACTERS)
    scope = current_project(context)
    hits: list[Hit] = []
    shifts: dict[int, float] = {}
    notes: list[str] = []
    for project in [scope] if scope else projects.names(context.store):
        found = _relevant(context, project, query, notes)
        votes = ratings.votes(context.store, project, [hit.memory.id for hit in found])
        shifts |= {m.number: ranking.feedback_shift(query, votes[m.id]) for m, _ in found if m.id in votes}
        hits += found
    answer = Answer(
        os.urandom(6).hex(), query, ranking.ranked(hits, shifts, limit), list(dict.fromkeys(notes))
    )
    with context.store.transaction():
        save_answer(context, answer, offered=answer.hits[:1])
        if context.settings.memory.query_log and not context.store.scratch:
            row = {"ts": context.now(), "question": query, "answer_id": answer.id, "project": scope}
            append_row(context.folders.query_log, row | {"chunk_ids": [m.id for m, _ in answer.hits]})
    return answer


def save_answer(context: Context, answer: Answer, *, offered: Sequence[Hit]) -> None:
    shown, given = ([hit.memory.number for hit in hits] for hits in (answer.hits, offered))
    project = current_project(context)
    context.store.apply(
        ratings.SavedAnswer(answer.id, project, answer.question, shown, given, context.clock())
    )


def answer_reply(answer: Answer) -> Reply:
    return {"answer_id": answer.id, "results": [hit_reply(hit) for hit in answer.hits]}


def hit_reply(hit: Hit) -> Reply:
    memory = hit.memory
    return {
        "id": memory.id,
        "text": memory.content,
        "source": memory.source or memory.kind.value,
        "score": round(hit.score, 4),
        "kind": memory.kind.value,
        "status": memory.status.value,
        "title": memory.title,
        "project": memory.project,
    }


def feedback(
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


def feedback_reply(given: Feedback) -> Reply:
    return dict(vars(given))


def cosines(context: Context, project: str, query: str) -> dict[int, float]:
    """Compare the query with every memory, a page at a time. New vectors are cached, but not the query's."""
    import numpy as np

    from consolidate.inference.vectors import embed_cached

    store, model = context.store, context.embedding_model
    found: dict[int, float] = {}
    asked = None
    for page in memory_index.texts(store, project):
        if asked is None:
            [asked], _ = embed_cached(store, model, [query], dry_run=context.dry_run)
        vectors, cache = embed_cached(store, model, [text for _, text in page], dry_run=context.dry_run)
        if cache.vectors:
            store.apply(cache)
        if vectors.shape[1] != len(asked):
            raise ModelError("The embedder has changed under its name. `consolidate reindex` embeds afresh.")
        lengths = np.maximum(np.linalg.norm(vectors, axis=1) * np.linalg.norm(asked), 1e-12)
        found.update(zip((number for number, _ in page), (vectors @ asked / lengths).tolist(), strict=True))
    return found


def _relevant(context: Context, project: str, query: str, notes: list[str]) -> list[Hit]:
    store = context.store
    if not (wanted := terms.query_terms(query)) or not (size := memory_index.size(store, project)):
        return []
    by_words = ranking.word_scores([memory_index.matches(store, project, term) for term in wanted], size)
    try:
        by_meaning = cosines(context, project, query)
    except (ModelError, DeferredError) as error:
        notes.append(f"Searched by words alone. {error}")
        by_meaning = {}
    relevance = ranking.fused(by_words, by_meaning)
    shortlist = {
        *heapq.nlargest(_SHORTLIST, relevance, key=relevance.__getitem__),
        *heapq.nlargest(_SHORTLIST, by_words, key=by_words.__getitem__),
        *(relevance.keys() & memory_index.corrections(store, project)),
    }
    found = memories.by_number(store, shortlist).values()
    return [ranking.with_exact_bonus(query, memory, relevance[memory.number]) for memory in found]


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
