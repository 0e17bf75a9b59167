"""Moments and their clusters."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from consolidate.records.moments import Cluster, Moment
from consolidate.store import projects
from consolidate.store.database import Store


def rulings(store: Store, project: str) -> list[Moment]:
    """Return the project's rulings in the order of time, session, turn and span."""
    records = store.column("SELECT record FROM moments WHERE project = ?", (project,))
    return sorted((m for m in map(Moment.model_validate_json, records) if m.is_ruling), key=lambda m: m.order)


def count(store: Store, project: str | None = None) -> int:
    return int(store.value("SELECT count(*) FROM moments WHERE ?1 IS NULL OR project = ?1", (project,)))


def clusters(store: Store, project: str) -> list[Cluster]:
    records = store.column("SELECT record FROM clusters WHERE project = ? ORDER BY rowid", (project,))
    return [Cluster.model_validate_json(record) for record in records]


def mined_before(store: Store, miner: int) -> list[str]:
    """Return the projects with moments from an older miner."""
    return store.column("SELECT name FROM projects WHERE miner < ? ORDER BY name", (miner,))


def save(store: Store, project: str, moments: Sequence[Moment]) -> bool:
    """Add or update moments under the project's stored name, and tell whether anything changed."""
    changed = False
    for moment in moments:
        record = moment.model_copy(update={"project": project}).model_dump_json(exclude_defaults=True)
        changed |= bool(
            store.execute(
                """INSERT INTO moments VALUES (?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET record = excluded.record WHERE record != excluded.record RETURNING 1""",
                (project, moment.id, moment.turn_key, record),
            )
        )
    return changed


def replace_in_turn(store: Store, project: str, key: str, moments: Sequence[Moment]) -> bool:
    """Make these the moments of the turn stored under `key`, which may be the key of another copy."""
    rekeyed = [
        moment.model_copy(update={"turn_key": key, "id": key + moment.id.removeprefix(moment.turn_key or "")})
        for moment in moments
    ]
    removed = store.execute(
        """DELETE FROM moments WHERE project = ? AND turn_key = ? AND id NOT IN (SELECT value FROM json_each(?))
        RETURNING 1""",
        (project, key, json.dumps([moment.id for moment in rekeyed])),
    )
    return save(store, project, rekeyed) or bool(removed)


@dataclass(frozen=True)
class RebuildMoments:
    """Replace the moments of stored turns with what the current miner finds in them."""

    project: str
    turn_keys: Sequence[str]
    moments: Sequence[Moment]
    miner: int

    def apply(self, store: Store) -> None:
        store.execute("UPDATE projects SET miner = ? WHERE name = ?", (self.miner, self.project))
        by_turn = defaultdict(list)
        for moment in self.moments:
            by_turn[moment.turn_key].append(moment)
        for key in self.turn_keys:
            replace_in_turn(store, self.project, key, by_turn[key])
        projects.revise(store, self.project, "moments")


@dataclass(frozen=True)
class ReplaceClusters:
    project: str
    clusters: Sequence[Cluster]

    def apply(self, store: Store) -> None:
        store.execute("DELETE FROM clusters WHERE project = ?", (self.project,))
        store.execute_many(
            "INSERT INTO clusters VALUES (?, ?)", [(self.project, c.model_dump_json()) for c in self.clusters]
        )
        projects.revise(store, self.project, "clusters")
