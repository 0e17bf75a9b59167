"""Actions: each tool call once, however many files hold a copy."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import groupby, starmap
from operator import attrgetter

from consolidate.records.actions import PastAction
from consolidate.records.turns import Project
from consolidate.store import projects
from consolidate.store.database import Change, Store

TOPIC = "actions"
"""The revision that rises with them."""
# In the order of the record's fields.
_COLUMNS = (
    "kind",
    "text",
    "folder",
    "branch",
    "ok",
    "key",
    "project",
    "session",
    "ts",
    "root",
    "turn",
    "place",
)
_values = attrgetter(*_COLUMNS)
_SAVE = f"""INSERT INTO actions ({", ".join(_COLUMNS)}, file) VALUES ({"?, " * len(_COLUMNS)}?)
    ON CONFLICT DO UPDATE SET ok = coalesce(excluded.ok, ok), file = coalesce(file, excluded.file)
    WHERE ok IS NOT coalesce(excluded.ok, ok) OR file IS NULL"""


def by_session(
    store: Store, project: str, sessions: Collection[str] | None = None
) -> dict[str, list[PastAction]]:
    """Return each session's actions in order, with a `stop` wherever the agent ended a turn in which it acted."""
    prompts = defaultdict(list)
    only = "" if sessions is None else "AND session IN (SELECT value FROM json_each(?))"
    with store.transaction(write=False):
        rows = store.execute(
            f"SELECT {', '.join(_COLUMNS)} FROM actions WHERE project = ? {only} ORDER BY session, ts, turn, place",
            (project,) if sessions is None else (project, json.dumps(list(sessions))),
        )
        # After any other kind of turn the agent had not stopped by itself.
        sql = "SELECT session, ts FROM turns WHERE project = ? AND via = 'prompt' AND ts NOT NULL ORDER BY ts"
        for session, ts in store.execute(sql, (project,)):
            prompts[session].append(ts)
    return {
        session: _with_stops(own, prompts[session])
        for session, own in groupby(starmap(PastAction, rows), attrgetter("session"))
    }


def _with_stops(actions: Iterable[PastAction], prompts: list[str]) -> list[PastAction]:
    ended: list[PastAction] = []
    turn = 0
    for action in actions:
        action.ok = None if action.ok is None else action.ok == 1
        if turn < len(prompts) and prompts[turn] <= (ts := action.ts or ""):
            turn = bisect_right(prompts, ts)
            ended += [_stop_after(last) for last in ended[-1:]]
        ended.append(action)
    return [*ended, _stop_after(ended[-1])]


def _stop_after(last: PastAction) -> PastAction:
    stop = PastAction(*_values(last))
    stop.kind, stop.text, stop.ok, stop.key = "stop", "", None, f"{last.key}:stop"
    return stop


def session_states(store: Store, project: str) -> dict[str, str]:
    """Return for each session that has actions what changes when it goes on."""
    rows = store.execute(
        """SELECT session, count(*) || ' ' || count(*) FILTER (WHERE NOT ok) || ' ' ||
            (SELECT count(*) FROM turns WHERE project = ?1 AND turns.session = actions.session)
        FROM actions WHERE project = ?1 GROUP BY session""",
        (project,),
    )
    return dict(rows)


def state(store: Store, project: str) -> tuple[int, int]:
    """Return what changes with a project's actions, also when some are erased."""
    count = store.value("SELECT count(*) FROM actions WHERE project = ?", (project,))
    return projects.revision(store, project, TOPIC), count


def files(store: Store, project: str, sessions: Collection[str] | None = None) -> set[str]:
    """Return the transcripts that a project's actions came from, in these sessions or in all, by id or path."""
    rows = store.execute(
        "SELECT DISTINCT session, file FROM actions WHERE project = ? AND file NOT NULL", (project,)
    )
    return {file for session, file in rows if sessions is None or session in sessions}


def keys_of_session(store: Store, session: str) -> list[str]:
    return store.column("SELECT key FROM actions WHERE session = ?", (session,))


class SaveActions(Change):
    project: Project
    actions: Sequence[PastAction]
    file: str

    def apply(self, store: Store) -> None:
        name = projects.register(store, self.project)
        before = store.value("SELECT total_changes()")
        store.execute_many(
            _SAVE, [(*_values(replace(each, project=name)), self.file) for each in self.actions]
        )
        if store.value("SELECT total_changes()") != before:
            projects.revise(store, name, TOPIC)
