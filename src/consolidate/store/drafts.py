"""Drafted rules, and which turns a model has already read."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from consolidate.records.drafts import DraftedRule
from consolidate.records.turns import Turn
from consolidate.store import projects, turns
from consolidate.store.database import Store

TOPIC = "drafts"

_UNDRAFTED = "key NOT IN (SELECT turn_key FROM drafted_turns WHERE project = ?1)"


def undrafted_turns(store: Store, project: str, among: Sequence[str] | None = None) -> list[Turn]:
    where = f"(?2 IS NULL OR key IN (SELECT value FROM json_each(?2))) AND {_UNDRAFTED}"
    return turns.of_project(store, project, where, among and json.dumps(among))


def cited_turns(store: Store, project: str) -> dict[str, Turn]:
    where = "key IN (SELECT turn_key FROM drafted_evidence WHERE project = ?1)"
    return {turn.key: turn for turn in turns.of_project(store, project, where)}


def rules(store: Store, project: str) -> list[DraftedRule]:
    """Return the project's drafted rules in the order in which they were first drafted."""
    rows = store.execute(
        """SELECT id, text, restates, (
            SELECT json_group_array(turn_key) FROM drafted_evidence WHERE project = ?1 AND rule = id)
        FROM drafted_rules WHERE project = ?1 ORDER BY rowid""",
        (project,),
    )
    return [
        DraftedRule(id=key, text=text, restates=restates, turn_keys=json.loads(turn_keys))
        for key, text, restates, turn_keys in rows
    ]


def was_offered(store: Store) -> bool:
    """Tell whether the person has been asked about drafting, or has found it by themselves."""
    return bool(store.value("SELECT 1 FROM drafting_offer UNION ALL SELECT 1 FROM drafted_turns LIMIT 1"))


def note_offer(store: Store, at: str) -> None:
    store.execute("INSERT INTO drafting_offer VALUES (?)", (at,))


@dataclass(frozen=True)
class SaveDrafts:
    """Note that these turns have been read, and add the rules. A known rule keeps its wording and gains turns.

    Turns that were forgotten while the model worked are passed over.
    """

    project: str
    turn_keys: Sequence[str]
    rules: Sequence[DraftedRule]

    def apply(self, store: Store) -> None:
        present = "FROM turns WHERE project = :project AND key IN (SELECT value FROM json_each(:keys))"
        store.execute(
            f"INSERT OR IGNORE INTO drafted_turns SELECT project, key {present}",
            {"project": self.project, "keys": json.dumps(list(self.turn_keys))},
        )
        for rule in self.rules:
            store.execute(
                f"""INSERT INTO drafted_rules SELECT project, :id, :text, :restates {present} LIMIT 1
                    ON CONFLICT DO UPDATE SET restates = coalesce(restates, :restates);
                INSERT OR IGNORE INTO drafted_evidence SELECT project, :id, key {present}""",
                rule.model_dump() | {"project": self.project, "keys": json.dumps(rule.turn_keys)},
            )
        if self.rules and self.project in projects.names(store):
            projects.revise(store, self.project, TOPIC)
