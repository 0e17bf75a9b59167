"""The full-text index of turns."""

import json
from collections.abc import Collection, Mapping, Sequence

from consolidate.records.turns import Turn
from consolidate.store import projects, turns
from consolidate.store.database import Change, Store
from consolidate.text import terms

BATCH = 20_000
_PROGRESS = "turn-index"
_IN_SCOPE = "project IN (SELECT value FROM json_each(:scope))"


def behind(store: Store, scope: Collection[str]) -> list[str]:
    """Return the projects whose turns have changed since they were indexed."""
    seen = projects.progress(store, _PROGRESS)
    return [name for name in scope if seen.get(name, "0") != str(projects.revision(store, name, "turns"))]


class IndexTurns(Change):
    project: str
    revision: int
    words: Mapping[str, tuple[str, str]]
    """Each turn's text and its words, by its key. A turn that has changed or gone meanwhile is passed over."""
    is_last: bool

    def apply(self, store: Store) -> None:
        first = store.value("SELECT coalesce(max(number), 0) FROM turn_numbers")
        store.execute_many(
            """INSERT OR IGNORE INTO turn_numbers (project, turn_key)
            SELECT project, key FROM turns WHERE project = ? AND key = ? AND text = ?""",
            ((self.project, key, text) for key, (text, _) in self.words.items()),
        )
        added = store.execute("SELECT number, turn_key FROM turn_numbers WHERE number > ?", (first,))
        store.execute_many(
            "INSERT INTO turn_index (rowid, words) VALUES (?, ?)",
            ((number, self.words[key][1]) for number, key in added),
        )
        if self.is_last:
            store.apply(projects.SaveProgress(self.project, _PROGRESS, str(self.revision)))


def next_batch(store: Store, project: str) -> IndexTurns:
    """Prepare some of the turns that are not indexed."""
    with store.transaction(write=False):
        revision = projects.revision(store, project, "turns")
        found = store.execute(
            """SELECT key, text FROM turns WHERE rowid IN (
                SELECT rowid FROM turns WHERE project = ?1 AND NOT EXISTS (
                    SELECT 1 FROM turn_numbers AS own WHERE own.project = ?1 AND turn_key = key) LIMIT ?2)
            ORDER BY ts""",
            (project, BATCH),
        )
    words = {key: (text, terms.indexed(text)) for key, text in found}
    return IndexTurns(project, revision, words, is_last=len(found) < BATCH)


def best(
    store: Store, scope: Collection[str], wanted: Sequence[str], *, every: bool, limit: int
) -> list[int]:
    """Return the numbers of the turns that hold every term, or any, the best by BM25 first."""
    return store.column(
        f"""SELECT number FROM turn_index CROSS JOIN turn_numbers ON number = turn_index.rowid
        WHERE turn_index MATCH :query AND +{_IN_SCOPE} ORDER BY bm25(turn_index), number DESC LIMIT :limit""",
        {"query": _query(wanted, every=every), "scope": json.dumps(list(scope)), "limit": limit},
    )


def holding(store: Store, term: str, numbers: Collection[int]) -> tuple[set[int], int]:
    """Return those of the turns that hold a term, and how many of all turns do."""
    found = store.column("SELECT rowid FROM turn_index WHERE turn_index MATCH ?", (terms.phrase(term),))
    return set(numbers).intersection(found), len(found)


def size(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM turn_numbers"))


def latest(store: Store, scope: Collection[str], limit: int) -> list[int]:
    # The inner query reads only the index of times, and stops early in each project.
    return store.column(
        f"""SELECT number FROM (
            SELECT rowid AS id FROM turns WHERE {_IN_SCOPE} ORDER BY ts DESC LIMIT :limit
        ) CROSS JOIN turns ON turns.rowid = id
        CROSS JOIN turn_numbers AS own ON own.project = turns.project AND turn_key = key""",
        {"scope": json.dumps(list(scope)), "limit": limit},
    )


def by_number(store: Store, numbers: Collection[int]) -> dict[int, Turn]:
    """Return the turns of which something counts as typed."""
    rows = store.execute(
        """SELECT project, json_group_object(turn_key, number) FROM turn_numbers
        WHERE number IN (SELECT value FROM json_each(?)) GROUP BY project""",
        (json.dumps(list(numbers)),),
    )
    found: dict[int, Turn] = {}
    for project, listed in rows:
        number_of = json.loads(listed)
        where = "key IN (SELECT each.key FROM json_each(?2) AS each)"
        found |= {number_of[turn.key]: turn for turn in turns.of_project(store, project, where, listed)}
    return found


def following(store: Store, turn: Turn) -> str:
    """Return what the agent said after a turn, which is kept with the next."""
    sql = "SELECT agent_said FROM turns WHERE project = ? AND session = ? AND turn > ? ORDER BY turn LIMIT 1"
    return str(store.value(sql, (turn.project, turn.session, turn.turn)) or "")


def _query(wanted: Sequence[str], *, every: bool) -> str:
    return (" AND " if every else " OR ").join(map(terms.phrase, wanted))
