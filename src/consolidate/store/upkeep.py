"""What the upkeep agents have yet to look at, and what they keep between runs.

Notes are taken in batches, since an issue for each would cost more than the work. A batch is a range of
numbers, so it is the same item on every scan.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from consolidate.records.memories import Memory, MemoryCluster
from consolidate.store import memories, projects
from consolidate.store.database import Change, Store
from consolidate.store.memories import BATCH

Stage = Literal["clustered", "related"]

_LIVE_NOTE = "kind = 'note' AND status != 'archived'"
_UNSEEN_INDEX = {"clustered": "memories_to_cluster", "related": "memories_to_relate"}


def unseen_batches(store: Store, project: str, stage: Stage) -> list[tuple[int, int]]:
    """Return each batch that has new notes, with the last of their numbers."""
    return store.execute(
        f"""SELECT number / {BATCH}, max(number) FROM memories INDEXED BY {_UNSEEN_INDEX[stage]}
        WHERE project = ? AND NOT {stage} AND {_LIVE_NOTE} GROUP BY 1""",
        (project,),
    )


def unseen(store: Store, project: str, stage: Stage, batch: int) -> list[Memory]:
    return memories.select(
        store,
        f"project = ? AND number BETWEEN ? AND ? AND NOT {stage} AND {_LIVE_NOTE} ORDER BY number",
        (project, batch * BATCH, (batch + 1) * BATCH - 1),
    )


def due(store: Store, project: str, now: float, model: str) -> list[int]:
    """Return the notes that have crossed a threshold, or whose times were worked out by another model."""
    return store.column(
        """SELECT number FROM memories WHERE project = ?1 AND check_at <= ?2
        UNION ALL SELECT number FROM memories INDEXED BY memories_by_decay_model
            WHERE project = ?1 AND check_at IS NOT NULL AND decay_model < ?3
        UNION ALL SELECT number FROM memories INDEXED BY memories_by_decay_model
            WHERE project = ?1 AND check_at IS NOT NULL AND decay_model > ?3""",
        (project, now, model),
    )


def posted(store: Store, keys: Iterable[int], depth: int, *, merged: bool = False) -> dict[int, list[int]]:
    """Return the latest live memories under each key, and with `merged` the sources of merges too."""
    # Keys are hashes, so a batch touches pages all over the index, and the default cache holds only 2 MB.
    store.execute("PRAGMA cache_size = -65536")
    found = defaultdict(list)
    for key, number in store.execute(
        f"""SELECT wanted.value, latest.value FROM json_each(?1) AS wanted, json_each((
            SELECT json_group_array(memory) FROM (
                SELECT memory FROM memory_postings CROSS JOIN memories ON number = memory
                WHERE memory_postings.key = wanted.value AND (reason IS NULL OR ?2 AND reason = 'merged')
                ORDER BY memory DESC LIMIT {int(depth)}))) AS latest""",
        (json.dumps(sorted(set(keys))), merged),
    ):
        found[key].append(number)
    return found


class Post(Change):
    """Enter memories in the inverted index, and note that a stage has seen them."""

    stage: Stage
    keys: Mapping[int, Sequence[int]]

    def apply(self, store: Store) -> None:
        seen = store.column(
            f"UPDATE memories SET {self.stage} = 1 WHERE number IN (SELECT value FROM json_each(?)) RETURNING number",
            (json.dumps(list(self.keys)),),
        )
        store.execute_many(
            "INSERT OR IGNORE INTO memory_postings VALUES (?, ?)",
            sorted((key, number) for number in seen for key in self.keys[number]),
        )


class MarkClustered(Change):
    """A merged memory needs no clustering: its sources have had theirs, and it is found through them."""

    memory: Memory

    def apply(self, store: Store) -> None:
        sql = "UPDATE memories SET clustered = 1 WHERE id = ? AND project = ?"
        store.execute(sql, (self.memory.id, self.memory.project))


def reported(store: Store, project: str, ids: Iterable[str]) -> set[str]:
    sql = "SELECT id FROM memory_clusters WHERE project = ? AND id IN (SELECT value FROM json_each(?))"
    return set(store.column(sql, (project, json.dumps(list(ids)))))


class SaveClusters(Change):
    project: str
    clusters: Sequence[MemoryCluster]

    def apply(self, store: Store) -> None:
        store.execute_many(
            "INSERT OR IGNORE INTO memory_clusters VALUES (?, ?, ?, ?, ?, ?, ?5 = 'merge')",
            [
                (self.project, c.id, json.dumps(c.memory_ids), c.cohesion, c.action, c.confidence)
                for c in self.clusters
            ],
        )


def pending_merges(store: Store, project: str) -> list[MemoryCluster]:
    rows = store.rows(
        """SELECT id, memory_ids, cohesion, action, confidence FROM memory_clusters INDEXED BY merges_to_make
        WHERE project = ? AND pending ORDER BY rowid""",
        (project,),
    )
    return [MemoryCluster.from_dict(row | {"memory_ids": json.loads(row["memory_ids"])}) for row in rows]


class SettleMerge(Change):
    project: str
    cluster: str

    def apply(self, store: Store) -> None:
        store.execute(
            "UPDATE memory_clusters SET pending = 0 WHERE project = ? AND id = ?",
            (self.project, self.cluster),
        )


class Revise(Change):
    """Pairs with `ExpectRevision`, so that two batches worked on at once do not miss each other's notes."""

    project: str
    stage: Stage

    def apply(self, store: Store) -> None:
        projects.revise(store, self.project, self.stage)
