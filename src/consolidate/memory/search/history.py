"""Searching what the person typed: by words, and then by meaning."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.errors import UsageError
from consolidate.memory.search.queries import DEFAULT_LIMIT, checked_query
from consolidate.records.turns import Turn
from consolidate.store import turn_index
from consolidate.store.database import Store
from consolidate.text import terms
from consolidate.text.terminal import shorten

RECENT_TURNS = 1000
"""Meaning is compared with these and with the best matches by words. No vector of a turn is stored."""
MIN_COSINE = 0.3
_BRIEF_CHARACTERS = 2000
_SHORTLIST = 200
_COMPARED_CHARACTERS = 400


class Found(NamedTuple):
    turn: Turn
    after: str
    """What the agent said next."""
    weak: bool
    """Whether it lacks some of the query's words."""


def history(
    context: Context, query: str, *, limit: int = DEFAULT_LIMIT, everywhere: bool = False
) -> list[Found]:
    """Search the current project, or else all but the excluded ones. Turns with every word come first."""
    store, query = context.store, checked_query(query, limit)
    if not (wanted := terms.query_terms(query)):
        raise UsageError("The query holds no word. Give some words that you may have typed.")
    here = None if everywhere else current_project(context)
    scope = [
        name
        for name in replace(context, project_folder=None, project_name=None).projects()
        if here in (None, name)
    ]
    while behind := turn_index.behind(store, scope):
        store.apply(turn_index.next_batch(store, behind[0]))
    with store.transaction(write=False):
        whole = _with_every_word(store, scope, query, wanted)
        rest = _nearest(store, scope, query, wanted, whole) if len(whole) < limit else []
        ranked = [*((turn, False) for turn in whole), *((turn, True) for turn in rest)]
        return [Found(turn, turn_index.following(store, turn), weak) for turn, weak in ranked[:limit]]


def found_reply(found: Found) -> Reply:
    turn = found.turn
    return {
        "project": turn.project,
        "session": turn.session,
        "ts": turn.ts,
        "text": turn.typed_text,
        "agent_before": turn.agent_said,
        "agent_after": found.after,
        "weak": found.weak,
    }


def brief_replies(found: Sequence[Found], query: str, characters: int) -> list[Reply]:
    """Return the results with their texts cut, so that together they stay within so many characters."""
    room = max(40, min(_BRIEF_CHARACTERS, characters // max(1, len(found)) // 3))
    return [
        found_reply(each)
        | {
            "text": terms.preview(each.turn.typed_text, query, room),
            "agent_before": each.turn.agent_said[-room // 2 :],
            "agent_after": shorten(each.after, room // 2),
        }
        for each in found
    ]


def _with_every_word(store: Store, scope: Sequence[str], query: str, wanted: Sequence[str]) -> list[Turn]:
    """The query as it stands comes before its words in another order."""
    # A compound name is a term beside its parts, and "rate-limit" should find "rate limit" and "limit the rate".
    words = [term for term in wanted if len(terms.words(term)) == 1] or wanted
    numbers = turn_index.best(store, scope, words, every=True, limit=_SHORTLIST)
    found = turn_index.by_number(store, numbers)
    typed = [found[number] for number in numbers if number in found and _was_typed(found[number], words)]
    return sorted(typed, key=lambda turn: not terms.contains(turn.typed_text, query.strip("\"'`?")))


def _was_typed(turn: Turn, words: Sequence[str]) -> bool:
    """The index has pasted text too, because who typed what can be judged anew."""
    untyped = terms.fold(" ".join(turn.text[part.start : part.end] for part in turn.untyped))
    return not untyped or all(word in terms.fold(turn.typed_text) for word in words if word in untyped)


def _nearest(
    store: Store, scope: Sequence[str], query: str, wanted: Sequence[str], shown: Sequence[Turn]
) -> list[Turn]:
    numbers = {
        *turn_index.best(store, scope, wanted, every=False, limit=_SHORTLIST),
        *turn_index.latest(store, scope, RECENT_TURNS),
    }
    found = {n: turn for n, turn in turn_index.by_number(store, numbers).items() if turn not in shown}
    if not found:
        return []
    from consolidate.inference.static import StaticEmbedder

    # Always the embedder that ships with the package: a search sends no turn to a server.
    vectors = StaticEmbedder().embed([query, *(_compared(turn.typed_text, query) for turn in found.values())])
    cosines = dict(zip(found, (vectors[1:] @ vectors[0]).tolist(), strict=True))
    shares = _shares(store, wanted, found)
    scores = {n: cosines[n] + shares[n] / 2 for n in found if cosines[n] >= MIN_COSINE or shares[n] >= 1 / 2}
    return [found[number] for number in sorted(scores, key=lambda n: (-scores[n], -n))]


def _compared(text: str, query: str) -> str:
    if len(text) <= _COMPARED_CHARACTERS:
        return " ".join(text.split())
    return terms.excerpt(text, query, _COMPARED_CHARACTERS)[:_COMPARED_CHARACTERS]


def _shares(store: Store, wanted: Sequence[str], found: dict[int, Turn]) -> dict[int, float]:
    """Return how much of the query each turn holds, with rare words counting for more."""
    size, shares, total = turn_index.size(store), dict.fromkeys(found, 0.0), 0.0
    for term in wanted:
        holders, count = turn_index.holding(store, term, found)
        weight = math.log(1 + size / max(1, count))
        total += weight
        for number in holders:
            shares[number] += weight * _was_typed(found[number], [term])
    return {number: share / total for number, share in shares.items()}
