"""Moments and their clusters."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from consolidate.records.moments import Cluster, Moment
from consolidate.store import projects
from consolidate.store.authorship import counts_as_typed
from consolidate.store.database import Change, Store

_TYPED = counts_as_typed("moments", "record")
_IS_RULING = """CASE record ->> 'kind' WHEN 'memo_reply' THEN record ->> 'outcome' IS NOT NULL
    ELSE record ->> 'kind' NOT IN ('none', 'over_escalation') END"""


def rulings(store: Store, project: str, ids: Collection[str] | None = None) -> list[Moment]:
    """Return the project's rulings, or those with these ids, in the order of time, session, turn and span."""
    if ids is None:
        records = store.column(f"SELECT record FROM moments WHERE project = ? AND {_TYPED}", (project,))
    else:
        sql = f"""SELECT record FROM json_each(?) CROSS JOIN moments
            WHERE project = ? AND moments.id = value AND {_TYPED}"""
        records = store.column(sql, (json.dumps(list(ids)), project))
    return sorted((m for m in map(Moment.from_json, records) if m.is_ruling), key=lambda m: m.order)


def wordings(store: Store, project: str, least_confidence: float) -> list[tuple[str, str, float]]:
    """Return the id, headline and confidence of each ruling, which is far cheaper than reading the moments."""
    sql = f"""SELECT id, record ->> 'headline', coalesce(record ->> 'confidence', 1) AS confidence FROM moments
        WHERE project = ? AND {_TYPED} AND {_IS_RULING} AND (turn_key IS NULL OR confidence >= ?)"""
    return store.execute(sql, (project, least_confidence))


def turn_texts(store: Store, project: str, found: Iterable[Moment]) -> dict[str, str]:
    """Return the text of each of these moments' turns, by its key."""
    keys = json.dumps(list({moment.turn_key for moment in found}))
    sql = "SELECT turns.key, text FROM json_each(?) CROSS JOIN turns WHERE project = ? AND turns.key = value"
    return dict(store.execute(sql, (keys, project)))


def count(store: Store, project: str | None = None) -> int:
    return int(store.value("SELECT count(*) FROM moments WHERE ?1 IS NULL OR project = ?1", (project,)))


def clusters(store: Store, project: str, *, least_size: int = 1) -> list[Cluster]:
    """Return the project's clusters, best first. A smaller one is returned too if it has a rank."""
    sql = "SELECT record FROM clusters WHERE project = ? AND (size >= ? OR record ->> 'rank' > 0)"
    records = store.column(sql, (project, least_size))
    return sorted(map(Cluster.from_json, records), key=lambda c: (-c.rank, c.moment_ids))


def memberships(store: Store, project: str) -> dict[str, int]:
    """Return the number of each clustered moment's cluster."""
    sql = "SELECT value, clusters.id FROM clusters, json_each(record, ?) WHERE project = ?"
    return dict(row for ids in ("$.moment_ids", "$.twin_ids") for row in store.execute(sql, (ids, project)))


def mined_before(store: Store, miner: int) -> list[str]:
    """Return the projects with moments from an older miner."""
    return store.column("SELECT name FROM projects WHERE miner < ? ORDER BY name", (miner,))


def save(store: Store, project: str, moments: Sequence[Moment]) -> bool:
    """Add or update moments under the project's stored name, and tell whether anything changed."""
    changed = False
    for moment in moments:
        key = moment.id if moment.turn_key else _free_id(store, project, moment)
        if (moment.project, moment.id) != (project, key):
            moment = moment.replace(project=project, id=key)
        record = moment.to_short_json()
        changed |= bool(
            store.execute(
                """INSERT INTO moments VALUES (?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET record = excluded.record WHERE record != excluded.record RETURNING 1""",
                (project, key, moment.turn_key, record),
            )
        )
    return changed


def _free_id(store: Store, project: str, moment: Moment) -> str:
    """Two moment logs may both count from 1, and the second must not overwrite the rulings of the first."""
    sql = "SELECT record ->> 'session' FROM moments WHERE project = ? AND id = ?"
    holder = store.value(sql, (project, moment.id))
    return moment.id if holder in (None, moment.session) else f"{moment.id}@{moment.session}"


def replace_in_turn(store: Store, project: str, key: str, moments: Sequence[Moment]) -> bool:
    """Make these the moments of the turn stored under `key`, which may be the key of another copy."""
    rekeyed = [
        moment.replace(turn_key=key, id=key + moment.id.removeprefix(moment.turn_key or ""))
        for moment in moments
    ]
    removed = store.execute(
        """DELETE FROM moments WHERE project = ? AND turn_key = ? AND id NOT IN (SELECT value FROM json_each(?))
        RETURNING 1""",
        (project, key, json.dumps([moment.id for moment in rekeyed])),
    )
    return save(store, project, rekeyed) or bool(removed)


class RebuildMoments(Change):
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


class ReplaceClusters(Change):
    project: str
    clusters: Sequence[Cluster]
    only: Collection[int] | None = None
    """The numbers of the clusters to replace, if not all."""

    def apply(self, store: Store) -> None:
        if self.only is None:
            store.execute("DELETE FROM clusters WHERE project = ?", (self.project,))
        else:
            store.execute_many("DELETE FROM clusters WHERE id = ?", [(number,) for number in self.only])
        store.execute_many(
            "INSERT INTO clusters (project, size, record) VALUES (?, ?, ?)",
            ((self.project, len(c.moment_ids), c.to_short_json()) for c in self.clusters),
        )
        projects.revise(store, self.project, "clusters")
