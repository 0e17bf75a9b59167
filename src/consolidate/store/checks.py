"""Checks, the breaches that hooks saw, and the replay's counts."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from consolidate.records.checks import Check, CheckEvent, Tally
from consolidate.store import projects
from consolidate.store.database import Change, Store

TOPIC = "checks"
_WITH_LESSONS = "checks JOIN lessons ON (lessons.project, lessons.id) = (checks.project, lesson)"
_ACTIVE = "checks.status = 'active' AND lessons.status = 'active'"


def find(store: Store, project: str | None = None) -> list[Check]:
    """Return the checks of every status, oldest first."""
    sql = "SELECT * FROM checks WHERE ?1 IS NULL OR project = ?1 ORDER BY rowid"
    return [_check(row) for row in store.rows(sql, (project,))]


def active(store: Store, project: str) -> list[Check]:
    """Return the checks of a project's active lessons, and those of user-level lessons from any project."""
    rows = store.rows(
        f"""SELECT checks.* FROM {_WITH_LESSONS}
        WHERE {_ACTIVE} AND (checks.project = ? OR user_line NOT NULL) ORDER BY checks.rowid""",
        (project,),
    )
    return [_check(row) for row in rows]


def enforced(store: Store, everywhere: str) -> dict[str, list[tuple[str, str, str, dict[str, Any]]]]:
    """Return what the hooks need, by project. The checks of user-level lessons are under `everywhere`."""
    found = defaultdict(list)
    for project, key, text, mode, definition in store.execute(
        f"""SELECT iif(user_line IS NULL, checks.project, ?), checks.id, text, mode, definition FROM {_WITH_LESSONS}
        WHERE {_ACTIVE} AND mode != 'watch' ORDER BY checks.rowid""",
        (everywhere,),
    ):
        found[project].append((key, text, mode, json.loads(definition)))
    return dict(found)


def events(store: Store, project: str) -> list[CheckEvent]:
    rows = store.rows("SELECT * FROM check_events WHERE project = ? ORDER BY ts", (project,))
    return [CheckEvent.from_dict(row) for row in rows]


def tallies(store: Store, project: str) -> dict[str, list[Tally]]:
    found = defaultdict(list)
    for key, record in store.execute(
        "SELECT check_id, record FROM check_counts WHERE project = ?", (project,)
    ):
        found[key].append(Tally.from_json(record))
    return found


def _check(row: dict[str, Any]) -> Check:
    return Check.from_dict(row | {"definition": json.loads(row["definition"])})


class SaveChecks(Change):
    checks: Sequence[Check]

    def apply(self, store: Store) -> None:
        store.execute_many(
            """INSERT INTO checks VALUES
                (:project, :id, :lesson, :definition, :mode, :status, :own, :shared, :created_at, :changed_at)
            ON CONFLICT DO UPDATE SET
                mode = :mode, status = :status, own = :own, shared = :shared, changed_at = :changed_at""",
            [
                each.to_dict() | {"definition": json.dumps(each.definition, ensure_ascii=False)}
                for each in self.checks
            ],
        )
        for project in {each.project for each in self.checks}:
            projects.revise(store, project, TOPIC)


class SaveEvents(Change):
    events: Sequence[CheckEvent]

    def apply(self, store: Store) -> None:
        store.execute_many(
            "INSERT OR IGNORE INTO check_events VALUES (:project, :check_id, :session, :ts, :outcome, :target)",
            map(CheckEvent.to_dict, self.events),
        )


class DropOtherTallies(Change):
    """Drop the tallies of checks that were only proposed, and no longer are."""

    project: str
    kept: Sequence[str]

    def apply(self, store: Store) -> None:
        store.execute(
            """DELETE FROM check_counts WHERE project = ?
            AND check_id NOT IN (SELECT value FROM json_each(?) UNION SELECT id FROM checks)""",
            (self.project, json.dumps(self.kept)),
        )


class SaveTallies(Change):
    """Write the tallies that differ from those `known`. Those of other checks stay, as `undo` may bring one back."""

    project: str
    tallies: Mapping[str, Sequence[Tally]]
    known: Mapping[str, Sequence[Tally]]

    def apply(self, store: Store) -> None:
        for key, tallies in self.tallies.items():
            old, new = set(self.known.get(key, ())), set(tallies)
            store.execute_many(
                "DELETE FROM check_counts WHERE (project, check_id, session, since) = (?, ?, ?, ?)",
                [(self.project, key, each.session, each.since) for each in old - new],
            )
            store.execute_many(
                "INSERT OR REPLACE INTO check_counts VALUES (?, ?, ?, ?, ?)",
                [(self.project, key, each.session, each.since, each.to_json()) for each in new - old],
            )
