"""Turns, and the records that cite them: moments of a log, evidence and drafted rules."""

import json
from collections.abc import Mapping, Sequence

from consolidate.records.moments import Moment
from consolidate.records.turns import Omission, Project, Turn, UntypedPart, Via
from consolidate.store import authorship, erasure, turns
from consolidate.store.database import Store
from consolidate.store.travel.kind import Key, Kind, Row, canonical, turn_key, upsert

UNMINED = 0
"""As a project's miner, it has the next run mine all its turns, in case the merge is cut off before it does."""

ANSWERED = """({row}.owner IN (SELECT id FROM candidates WHERE project = {row}.project AND status != 'open')
    OR {row}.owner IN (SELECT id FROM lessons WHERE project = {row}.project AND status != 'undone'))"""


class Turns(Kind):
    """A turn with its aliases, and the parts that its transcript marks as not typed."""

    def read(self, store: Store, project: str, key: Key) -> Row | None:
        if (row := super().read(store, project, key)) is None:
            return None
        [(aliases, parts)] = store.execute(
            """SELECT (SELECT json_group_array(alias) FROM turn_aliases WHERE project = ?1 AND key = ?2),
                (SELECT json_group_array(json_array(start, end, reason, passage)) FROM untyped_parts
                WHERE project = ?1 AND turn_key = ?2 AND marked = 1)""",
            (project, *key),
        )
        return row | {"aliases": sorted({*json.loads(aliases), *key}), "untyped": json.loads(parts)}

    def localised(self, store: Store, project: str, row: Row) -> Row:
        known = (turn_key(store, project, alias) for alias in (row["key"], *row["aliases"]))
        return row | {"key": next(filter(None, known), row["key"])}

    def censored(self, row: Row, holds: erasure.Predicate) -> Row | None:
        if holds(row["text"]):
            return None
        return row | {"agent_said": ""} if holds(row["agent_said"]) else row

    def join(self, ours: Row, theirs: Row) -> Row:
        nearest = min(ours, theirs, key=_rank)
        return nearest | {"aliases": sorted({*ours["aliases"], *theirs["aliases"]})}

    def write(self, store: Store, project: str, rows: Sequence[Row]) -> list[Row]:
        store.apply(turns.SaveTurns(Project(name=project), [as_turn(project, r) for r in rows], (), UNMINED))
        return []


def as_turn(project: str, row: Row) -> Turn:
    parts = tuple(
        UntypedPart(start, end, Omission(why), passage) for start, end, why, passage in row["untyped"]
    )
    fields: Row = row | {"aliases": tuple(row["aliases"]), "untyped": parts, "via": Via(row["via"])}
    return Turn(project=project, **fields)


def miner(store: Store, project: str) -> int | None:
    version: int | None = store.value("SELECT miner FROM projects WHERE name = ?", (project,))
    return version


def stored(store: Store, project: str, texts: Mapping[str, str]) -> list[str]:
    """Return those of the keys under which the store has just this text."""
    sql = """SELECT turns.key FROM json_each(?) AS given CROSS JOIN turns
        WHERE project = ? AND turns.key = given.key AND text = value"""
    return store.column(sql, (canonical(texts), project))


def _rank(turn: Row) -> tuple[object, ...]:
    """Agrees with `SaveTurns`: the copy nearest to the tool's own record, and then the one that holds more."""
    holds = (len(turn["text"].split()), len(turn["untyped"]), len(turn["agent_said"]), turn["turn"])
    return turn["distance"], turn["session"], [-each for each in holds], canonical(turn | {"aliases": None})


class Moments(Kind):
    """A row with a moment as JSON in its last column. The moment names its project by a path, which stays."""

    def read(self, store: Store, project: str, key: Key) -> Row | None:
        if (row := super().read(store, project, key)) is None:
            return None
        moment = Moment.from_json(row.pop(self.columns[-1]))
        return row | {"moment": moment.to_dict(without={"project"})}

    def save(self, store: Store, project: str, row: Row) -> bool:
        moment = Moment.from_dict(row["moment"] | {"project": project})
        others = {name: value for name, value in row.items() if name != "moment"}
        return super().save(store, project, others | {self.columns[-1]: moment.to_json()})


class Evidence(Moments):
    def save(self, store: Store, project: str, row: Row) -> bool:
        answered = f"SELECT {ANSWERED.format(row='given')} FROM (SELECT ? AS project, ? AS owner) AS given"
        if not store.value(answered, (project, row["owner"])):
            return False
        sql = "SELECT owner FROM evidence WHERE project = ? AND moment_id = ?"
        before = store.value(sql, (project, row["moment_id"]))
        if not super().save(store, project, row):
            return False
        # The same question is open here under another id. What is left of it is worked out again by the next run.
        sql = "DELETE FROM candidates WHERE project = ? AND id = ? AND status = 'open' RETURNING 1"
        if before != row["owner"] and store.execute(sql, (project, before)):
            store.execute("DELETE FROM evidence WHERE project = ? AND owner = ?", (project, before))
        return True


class Passages(Kind):
    def save(self, store: Store, project: str, row: Row) -> bool:
        authorship.set_owner(store, project, row["id"], bool(row["owned"]))
        return True


class DraftedRules(Kind):
    """A rule with the turns that it cites. It exists only while one of them does."""

    def read(self, store: Store, project: str, key: Key) -> Row | None:
        row = super().read(store, project, key)
        sql = "SELECT turn_key FROM drafted_evidence WHERE project = ? AND rule = ? ORDER BY turn_key"
        return row and row | {"turn_keys": store.column(sql, (project, *key))}

    def localised(self, store: Store, project: str, row: Row) -> Row:
        return row | {"turn_keys": sorted({turn_key(store, project, key) or key for key in row["turn_keys"]})}

    def join(self, ours: Row, theirs: Row) -> Row:
        return super().join(ours, theirs) | {"turn_keys": sorted({*ours["turn_keys"], *theirs["turn_keys"]})}

    def save(self, store: Store, project: str, row: Row) -> bool:
        if present := [key for key in row["turn_keys"] if turn_key(store, project, key)]:
            super().save(store, project, {name: row[name] for name in (*self.key, *self.columns)})
        for key in present:
            upsert(store, "drafted_evidence", {"project": project, "rule": row["id"], "turn_key": key})
        return len(present) == len(row["turn_keys"])
