"""Searching memories."""

import heapq
import os
from collections.abc import Sequence
from dataclasses import dataclass

from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.errors import DeferredError, ModelError, UsageError
from consolidate.memory.notes import cleaned
from consolidate.memory.search import ranking
from consolidate.memory.search.lines import line_of
from consolidate.memory.search.ranking import Hit
from consolidate.store import feedback as ratings
from consolidate.store import memories, memory_index, projects
from consolidate.system.files import append_row
from consolidate.text import terms

DEFAULT_LIMIT = 10
MAX_LIMIT = 100
MAX_QUERY_CHARACTERS = 100_000
_SHORTLIST = 200


@dataclass(frozen=True)
class SearchAnswer:
    id: str
    question: str
    hits: list[Hit]
    notes: list[str]
    """What the person should hear, such as that the embedder could not be reached."""
    weak: set[int]
    """The numbers of the memories that match only faintly."""


def search(context: Context, query: str, *, limit: int = DEFAULT_LIMIT) -> SearchAnswer:
    """Search the current project, or else each project. Finding a memory is not yet a use of it."""
    query = checked_query(query, limit)
    scope = current_project(context)
    hits: list[Hit] = []
    shifts: dict[int, float] = {}
    notes: list[str] = []
    for project in [scope] if scope else projects.names(context.store):
        found = _relevant(context, project, query, notes)
        votes = ratings.votes(context.store, project, [hit.memory.id for hit in found])
        shifts |= {m.number: ranking.feedback_shift(query, votes[m.id]) for m, _ in found if m.id in votes}
        hits += found
    weak = {memory.number for memory, score in hits if score + shifts.get(memory.number, 0) < ranking.WEAK}
    answer = SearchAnswer(
        os.urandom(6).hex(), query, ranking.ranked(hits, shifts, limit), list(dict.fromkeys(notes)), weak
    )
    with context.store.transaction():
        save_answer(context, answer, offered=answer.hits[:1])
        if context.settings.memory.query_log and not context.store.scratch:
            row = {"ts": context.now(), "question": query, "answer_id": answer.id, "project": scope}
            append_row(context.folders.query_log, row | {"chunk_ids": [m.id for m, _ in answer.hits]})
    return answer


def checked_query(query: str, limit: int) -> str:
    if not 1 <= limit <= MAX_LIMIT:
        raise UsageError(f"A limit of {limit} is out of range. Give one from 1 to {MAX_LIMIT}.")
    return cleaned(query, "The query", MAX_QUERY_CHARACTERS)


def save_answer(context: Context, answer: SearchAnswer, *, offered: Sequence[Hit]) -> None:
    shown, given = ([hit.memory.number for hit in hits] for hits in (answer.hits, offered))
    project = current_project(context)
    context.store.apply(
        ratings.SavedAnswer(answer.id, project, answer.question, shown, given, context.clock())
    )


def answer_reply(answer: SearchAnswer) -> Reply:
    return {"answer_id": answer.id, "results": [hit_reply(answer, hit) for hit in answer.hits]}


def hit_reply(answer: SearchAnswer, hit: Hit) -> Reply:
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
        "line": line_of(memory, answer.question),
        "weak": memory.number in answer.weak,
    }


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
