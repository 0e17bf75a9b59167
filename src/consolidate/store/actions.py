"""Actions: each tool call once, however many files hold a copy."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby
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
_SAVE = f"""INSERT INTO actions ({", ".join(_COLUMNS)}, file) VALUES ({"?, " * len(_COLUMNS)}?)
    ON CONFLICT DO UPDATE SET ok = coalesce(excluded.ok, ok), file = coalesce(file, excluded.file)
    WHERE ok IS NOT coalesce(excluded.ok, ok) OR file IS NULL"""


def by_session(store: Store, project: str) -> dict[str, list[PastAction]]:
    """Return each session's actions in order, with a `stop` wherever the agent ended a turn in which it acted."""
    prompts = defaultdict(list)
    with store.transaction(write=False):
        rows = store.execute(
            f"SELECT {', '.join(_COLUMNS)} FROM actions WHERE project = ? ORDER BY session, ts, turn, place",
            (project,),
        )
        # After any other kind of turn the agent had not stopped by itself.
        sql = "SELECT session, ts FROM turns WHERE project = ? AND via = 'prompt' AND ts NOT NULL ORDER BY ts"
        for session, ts in store.execute(sql, (project,)):
            prompts[session].append(ts)
    found = [PastAction(*row) for row in rows]
    for action in found:
        action.ok = None if action.ok is None else bool(action.ok)
    return {
        session: _with_stops(list(own), prompts[session])
        for session, own in groupby(found, attrgetter("session"))
    }


def _with_stops(actions: list[PastAction], prompts: list[str]) -> list[PastAction]:
    ended: list[PastAction] = []
    for _, run in groupby(actions, lambda action: bisect_right(prompts, action.ts or "")):
        ended += run
        last = ended[-1]
        ended.append(replace(last, kind="stop", text="", ok=None, key=f"{last.key}:stop"))
    return ended


def state(store: Store, project: str) -> tuple[int, int]:
    """Return what changes with a project's actions, also when some are erased."""
    count = store.value("SELECT count(*) FROM actions WHERE project = ?", (project,))
    return projects.revision(store, project, TOPIC), count


def files(store: Store, project: str, sessions: Collection[str] | None = None) -> set[str]:
    """Return the ids of the transcripts that a project's actions came from, in these sessions or in all."""
    rows = store.execute("SELECT DISTINCT session, file FROM actions WHERE project = ?", (project,))
    return {file for session, file in rows if sessions is None or session in sessions}


def keys_of_session(store: Store, session: str) -> list[str]:
    return store.column("SELECT key FROM actions WHERE session = ?", (session,))


class SaveActions(Change):
    project: Project
    actions: Sequence[PastAction]
    file: str

    def apply(self, store: Store) -> None:
        name, values = projects.register(store, self.project), attrgetter(*_COLUMNS)
        before = store.value("SELECT total_changes()")
        store.execute_many(
            _SAVE, [(*values(replace(each, project=name)), self.file) for each in self.actions]
        )
        if store.value("SELECT total_changes()") != before:
            projects.revise(store, name, TOPIC)
