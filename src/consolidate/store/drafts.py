"""Drafted rules, which turns a model has read, and what the person has allowed."""

import json
from collections.abc import Collection, Sequence

from consolidate.records.drafts import Consent, DraftedRule, Occasion
from consolidate.records.turns import Turn
from consolidate.store import projects, turns
from consolidate.store.database import Change, Store

TOPIC = "drafts"
WEEK_SECONDS = 7 * 86400

_UNDRAFTED = "key NOT IN (SELECT turn_key FROM drafted_turns WHERE project = ?1)"
_PRESENT = "FROM turns WHERE project = :project AND key IN (SELECT value FROM json_each(:keys))"


def undrafted_turns(store: Store, project: str) -> list[Turn]:
    return turns.of_project(store, project, _UNDRAFTED)


def turns_by_key(
    store: Store, project: str, keys: Sequence[str], *, undrafted: bool = False
) -> dict[str, Turn]:
    where = f"key IN (SELECT value FROM json_each(?2)) AND {_UNDRAFTED if undrafted else 1}"
    return {turn.key: turn for turn in turns.of_project(store, project, where, json.dumps(keys))}


def read_keys(store: Store, project: str) -> set[str]:
    """Return the keys of the turns that a model has answered for."""
    return set(store.column("SELECT turn_key FROM drafted_turns WHERE project = ?", (project,)))


def cited_turns(store: Store, project: str) -> dict[str, Turn]:
    where = "key IN (SELECT turn_key FROM drafted_evidence WHERE project = ?1)"
    return {turn.key: turn for turn in turns.of_project(store, project, where)}


def rules(store: Store, project: str) -> list[DraftedRule]:
    """Return the project's drafted rules, merged ones too, in the order in which they were first drafted."""
    rows = store.rows(
        """SELECT id, text, restates, merged_into, superseded_by, sure, (
            SELECT json_group_array(turn_key) FROM drafted_evidence WHERE project = ?1 AND rule = id) AS turn_keys
        FROM drafted_rules WHERE project = ?1 ORDER BY rowid""",
        (project,),
    )
    return [DraftedRule.from_dict(row | {"turn_keys": json.loads(row["turn_keys"])}) for row in rows]


def shown_for_merging(store: Store, project: str) -> set[str]:
    return set(store.column("SELECT id FROM merge_shown WHERE project = ?", (project,)))


def consent(store: Store, occasion: Occasion) -> Consent:
    answers = dict(
        store.execute("SELECT project, model FROM drafting_consent WHERE occasion = ?", (occasion,))
    )
    return Consent(
        model=max(answers.values(), default=""),
        projects=None if answers.get(None) else tuple(filter(None, answers)),
        is_final=None in answers,
    )


def save_consent(store: Store, occasion: Occasion, model: str, project: str | None) -> None:
    """An empty model is a no. A yes ends those given to another model, since one model drafts at a time."""
    with store.transaction():
        store.execute(
            """DELETE FROM drafting_consent WHERE occasion = ?1 AND (project IS ?3 OR ?2 NOT IN ('', model))""",
            (occasion, model, project),
        )
        store.execute("INSERT INTO drafting_consent VALUES (?, ?, ?)", (occasion, model, project))


def forget_consent(store: Store, occasion: Occasion) -> None:
    store.execute("DELETE FROM drafting_consent WHERE occasion = ?", (occasion,))


def spent(store: Store, now: float, seconds: float) -> int:
    """Return the tokens that drafting in the background took in the last so many seconds, up to a week."""
    return int(
        store.value("SELECT coalesce(sum(tokens), 0) FROM drafting_spend WHERE at > ?", (now - seconds,))
    )


def note_spend(store: Store, now: float, tokens: int) -> None:
    with store.transaction():
        store.execute("DELETE FROM drafting_spend WHERE at <= ?", (now - WEEK_SECONDS,))
        store.execute("INSERT INTO drafting_spend VALUES (?, ?)", (now, tokens))


class SaveDrafts(Change):
    """Note that these turns have been read, and add the rules. A known rule keeps its wording and gains turns.

    Turns that were forgotten while the model worked are passed over.
    """

    project: str
    turn_keys: Sequence[str]
    rules: Sequence[DraftedRule]

    def apply(self, store: Store) -> None:
        store.execute(
            f"INSERT OR IGNORE INTO drafted_turns SELECT project, key {_PRESENT}",
            {"project": self.project, "keys": json.dumps(list(self.turn_keys))},
        )
        _save(store, self.project, self.rules, "restates = coalesce(restates, :restates)")


class SaveMerging(Change):
    """Note what a merging pass was shown, and give its rules their wording and their successors."""

    project: str
    shown: Collection[str]
    rules: Sequence[DraftedRule]

    def apply(self, store: Store) -> None:
        store.execute(
            "INSERT OR IGNORE INTO merge_shown SELECT name, value FROM projects, json_each(?) WHERE name = ?",
            (json.dumps([*self.shown, *(rule.id for rule in self.rules)]), self.project),
        )
        update = (
            "(text, restates, merged_into, superseded_by) = (:text, :restates, :merged_into, :superseded_by)"
        )
        _save(store, self.project, self.rules, update)


def _save(store: Store, project: str, saved: Sequence[DraftedRule], update: str) -> None:
    for rule in saved:
        store.execute(
            f"""INSERT INTO drafted_rules SELECT project, :id, :text, :restates, :merged_into, :superseded_by, :sure
                {_PRESENT} LIMIT 1
            ON CONFLICT DO UPDATE SET {update}, sure = coalesce(max(sure, :sure), sure, :sure);
            INSERT OR IGNORE INTO drafted_evidence SELECT project, :id, key {_PRESENT}""",
            rule.to_dict() | {"project": project, "keys": json.dumps(rule.turn_keys)},
        )
    if project in projects.names(store):
        projects.revise(store, project, TOPIC)
