"""How much the store holds."""

from typing import NamedTuple

from consolidate.core.context import Context
from consolidate.store import candidates, moments, turns


class Totals(NamedTuple):
    turns: int
    sessions: int
    moments: int
    candidates: int
    """The open ones."""


def totals(context: Context, project: str | None = None) -> Totals:
    store = context.store
    return Totals(
        *turns.count(store, project), moments.count(store, project), candidates.count_open(store, project)
    )
