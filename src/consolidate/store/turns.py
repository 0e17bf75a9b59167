"""Turns: each utterance once, however many files hold a copy."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from consolidate.records.moments import Moment
from consolidate.records.turns import Distance, Project, Turn, UntypedPart, Via
from consolidate.store import authorship, moments, projects
from consolidate.store.database import Change, Store
from consolidate.text.secrets.values import MASK

_COLUMNS = (
    *("project", "key", "session", "turn", "ts", "text", "agent_said", "via", "tool"),
    *("model", "input_tokens", "output_tokens", "distance"),
)
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM"
_SAVE = f"""
    INSERT INTO turns ({", ".join(_COLUMNS)}) VALUES ({", ".join("?" * len(_COLUMNS))})
    ON CONFLICT DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _COLUMNS[2:])}
"""
# A queued prompt enters the history when it is typed, and the session when its turn comes.
_SAME_PROMPT_SECONDS = 600


def of_project(store: Store, project: str, where: str = "1", *values: object) -> list[Turn]:
    """Return the turns of which something counts, oldest first. In `where`, the project is ?1."""
    with store.transaction(write=False):
        parts = authorship.uncounted(store, project)
        rows = store.rows(f"{_SELECT} typed_turns WHERE project = ?1 AND {where}", (project, *values))
    return [_turn(row, parts.get(row["key"], ())) for row in sorted(rows, key=_oldest_first)]


def of_sessions(store: Store, project: str, sessions: Collection[str]) -> list[Turn]:
    return of_project(
        store, project, "session IN (SELECT value FROM json_each(?2))", json.dumps(list(sessions))
    )


def as_stored(store: Store, project: str) -> list[Turn]:
    """Return every turn, oldest first, with no word on who typed it."""
    rows = store.rows(f"{_SELECT} turns WHERE project = ?", (project,))
    return [_turn(row) for row in sorted(rows, key=_oldest_first)]


def _oldest_first(row: dict[str, Any]) -> tuple[str, str, int, str]:
    """Asked for this order, SQLite would walk the whole project by time to find a few keys."""
    return row["ts"] or "", row["session"], row["turn"], row["key"]


def _turn(row: dict[str, Any], untyped: Sequence[UntypedPart] = ()) -> Turn:
    return Turn(via=Via(row.pop("via")), untyped=tuple(untyped), **row)


def has_nearer_copy(store: Store, project: str, turn: Turn) -> bool:
    """Tell whether saving this turn would only add to the aliases of one that is stored."""
    return turn.distance > Distance.ORIGINAL and any(
        copy[1] < turn.distance for copy in _by_aliases(store, project, (turn.key, *turn.aliases))
    )


def count_long(store: Store, project: str, characters: int) -> int:
    """Count the turns of at least this length, up to two."""
    sql = "SELECT 1 FROM turns WHERE project = ? AND length(text) >= ? LIMIT 2"
    return len(store.execute(sql, (project, characters)))


def count(store: Store, project: str | None = None) -> tuple[int, int]:
    """Return the numbers of turns and of sessions."""
    [(turns, sessions)] = store.execute(
        """SELECT coalesce(sum(turns), 0), count(*) FROM (
            SELECT count(*) AS turns FROM turns WHERE ?1 IS NULL OR project = ?1 GROUP BY project, session)""",
        (project,),
    )
    return turns, sessions


def latest(store: Store) -> dict[str, str | None]:
    """Return the time of each project's last turn."""
    return dict(store.execute("SELECT project, max(ts) FROM turns GROUP BY project"))


def project_aliases(store: Store) -> dict[str, list[str]]:
    """Return every name under which each project's turns have come."""
    aliases = defaultdict(list)
    for project, alias in store.execute("SELECT project, alias FROM project_aliases ORDER BY project, alias"):
        aliases[project].append(alias)
    return dict(aliases)


class SaveTurns(Change):
    """Add one project's turns with their moments. Moments without a turn are added as they are."""

    project: Project
    turns: Sequence[Turn]
    moments: Sequence[Moment]
    miner: int
    """The version of the miner that found the moments."""

    def apply(self, store: Store) -> None:
        name = projects.register(store, self.project)
        store.execute(
            "UPDATE projects SET miner = min(coalesce(miner, ?1), ?1) WHERE name = ?2", (self.miner, name)
        )
        by_turn = defaultdict(list)
        for moment in self.moments:
            by_turn[moment.turn_key].append(moment)
        changed = moments.save(store, name, by_turn[None])
        saved_any = False
        for turn in self.turns:
            key, is_new = _save_nearest_copy(store, name, turn)
            if key is None:
                continue
            saved_any = True
            store.execute("DELETE FROM left_out WHERE key IN (?, ?)", (key, turn.key))
            if is_new and not turn.untyped:
                changed |= moments.save(store, name, by_turn[key])
            elif store.value(
                "SELECT text = ? FROM turns WHERE project = ? AND key = ?", (turn.text, name, key)
            ):
                changed |= moments.replace_in_turn(store, name, key, by_turn[turn.key])
                changed |= authorship.mark_parts(store, name, key, turn.untyped)
            else:
                changed |= authorship.mark_parts(store, name, key, ())
        if saved_any:
            projects.revise(store, name, "turns")
        if changed:
            projects.revise(store, name, "moments")


def _save_nearest_copy(store: Store, project: str, turn: Turn) -> tuple[str | None, bool]:
    """Save the turn unless a nearer copy is there. Return the key that it was saved under, and whether it is new.

    Copies are ranked by what they hold and not by arrival, so the order of reading does not matter.
    The key stays that of the first copy, because verdicts refer to it.
    """
    aliases = (turn.key, *turn.aliases)
    former = turn.unmasked.keys if turn.unmasked else ()
    copies = sorted(_by_aliases(store, project, (*aliases, *former)), key=lambda c: c[1:])
    known = copies[0] if copies else _by_time(store, project, turn) or _masked_again(store, project, turn)
    key = known[0] if known else turn.key
    # This copy can show two stored turns to be one, as a fork does for its parent and its prompt history.
    for other, *_ in copies[1:]:
        store.execute("UPDATE turn_aliases SET key = ? WHERE project = ? AND key = ?", (key, project, other))
        store.execute("DELETE FROM turns WHERE project = ? AND key = ?", (project, other))
        projects.revise(store, project, "moments")
    # A reader that finds more than it did gives the same turn a later place in its session.
    is_nearer = known is None or (turn.distance, turn.session) <= known[1:3]
    if known and (turn.distance, turn.session) == known[1:3]:
        # An older reader may have kept more of the message, and evidence points into that text.
        text = store.value("SELECT text FROM turns WHERE project = ? AND key = ?", (project, key))
        turn = replace(turn, text=text) if len(text.split()) > len(turn.text.split()) else turn
    if is_nearer:
        store.execute(_SAVE, (project, key, *(getattr(turn, name) for name in _COLUMNS[2:])))
    store.execute_many(
        "INSERT OR IGNORE INTO turn_aliases VALUES (?, ?, ?)", [(project, a, key) for a in aliases]
    )
    return key if is_nearer else None, known is None


def _by_aliases(store: Store, project: str, aliases: Sequence[str]) -> set[tuple[str, int, str, int]]:
    sql = f"""SELECT key, distance, session, turn FROM turn_aliases CROSS JOIN turns USING (project, key)
        WHERE project = ? AND alias IN ({", ".join("?" * len(aliases))})"""
    return set(store.execute(sql, (project, *aliases)))


def _masked_again(store: Store, project: str, turn: Turn) -> tuple[str, int, str, int] | None:
    """Keys come from the masked text, so a turn in which more is masked than before has new ones.

    `Turn.unmasked` finds it too, but only if nothing in it was masked before.
    """
    if MASK not in turn.text:
        return None
    found = store.execute(
        """SELECT key, distance, session, turn FROM turns
        WHERE project = ?1 AND session = ?2 AND (turn = ?3 OR ts = ?4) AND instr(text, ?5)""",
        (project, turn.session, turn.turn, turn.ts, turn.text),
    )
    return found[0] if found else None


def _by_time(store: Store, project: str, turn: Turn) -> tuple[str, int, str, int] | None:
    """Pair an entry that names no session with the turn that has its words and is nearest in time."""
    # Written out, so that the index of sessionless turns is used.
    other = f"distance {'<' if turn.distance == Distance.SESSIONLESS else '='} {Distance.SESSIONLESS:d}"
    found = store.execute(
        f"""SELECT text, key, distance, session, turn FROM turns WHERE project = ?1 AND {other}
            AND ts BETWEEN strftime('%FT%TZ', ?2, -?3 || ' seconds') AND strftime('%FT%TZ', ?2, ?3 || ' seconds')
        ORDER BY abs(unixepoch(ts) - unixepoch(?2)), session, turn""",
        (project, turn.ts, _SAME_PROMPT_SECONDS),
    )
    return next((row[1:] for row in found if row[0].split() == turn.text.split()), None)
