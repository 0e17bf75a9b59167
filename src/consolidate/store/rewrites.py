"""Rulebooks, their history, and stored rewrites."""

import json
from collections.abc import Sequence
from typing import Any

from consolidate.records.rewrites import Audit, Mode, Rulebook, RuleSetChange
from consolidate.store import projects
from consolidate.store.database import Change, Store


def rulebook(store: Store, project: str) -> Rulebook:
    """Return the project's rulebook. If it has none, the result is empty and numbered after its history."""
    with store.transaction(write=False):
        compiled = store.execute("SELECT record, packed FROM rulebooks WHERE project = ?", (project,))
        chosen = store.execute("SELECT mode, reminders FROM rewrite_modes WHERE project = ?", (project,))
        last = store.value("SELECT max(version) FROM rule_history WHERE project = ?", (project,))
    book = Rulebook(project=project, version=last or 0)
    if compiled:
        [(record, packed)] = compiled
        book = Rulebook.from_json(record).replace(packed=packed)
    if chosen:
        [(mode, reminders)] = chosen
        book = book.replace(mode=Mode(mode), reminders=tuple(json.loads(reminders)))
    return book


def history(store: Store, project: str) -> list[RuleSetChange]:
    records = store.column("SELECT record FROM rule_history WHERE project = ? ORDER BY version", (project,))
    return [RuleSetChange.from_json(record) for record in records]


def audits(store: Store, project: str, session: str | None = None) -> list[Audit]:
    if session is None:
        return _select(store, "project = ?", project)
    return _select(store, "project = ? AND session = ?", project, session)


def by_id(store: Store, prefix: str) -> list[Audit]:
    return _select(store, "id >= ?1 AND id < ?1 || 'z'", prefix)


def _select(store: Store, condition: str, *values: Any) -> list[Audit]:
    found = []
    for original, added, was_sent, record in store.execute(
        f"SELECT original, added, was_sent, record FROM rewrites WHERE {condition} ORDER BY ts, rowid", values
    ):
        fields = json.loads(record)
        proposed = original + added
        fields["rewrite"].update(
            original=original, proposed=proposed, sent=proposed if was_sent else original
        )
        found.append(Audit.from_dict(fields))
    return found


def flags(store: Store, project: str) -> set[str]:
    return set(store.column("SELECT item FROM rule_flags WHERE project = ?", (project,)))


class SaveRulebook(Change):
    book: Rulebook
    change: RuleSetChange | None = None

    def apply(self, store: Store) -> None:
        book = self.book
        store.execute(
            "INSERT OR REPLACE INTO rulebooks VALUES (?, ?, ?)",
            (book.project, book.to_json(without={"packed", "mode", "reminders"}), book.packed),
        )
        chosen = (book.project, book.mode.value, json.dumps(book.reminders))
        store.execute("INSERT OR REPLACE INTO rewrite_modes VALUES (?, ?, ?)", chosen)
        if self.change:
            row = (book.project, self.change.version, self.change.to_json())
            store.execute("INSERT INTO rule_history VALUES (?, ?, ?)", row)
        projects.revise(store, book.project, "rules")


class SaveAudits(Change):
    saved: Sequence[Audit]
    dropped: Sequence[str] = ()

    def apply(self, store: Store) -> None:
        store.execute_many("DELETE FROM rewrites WHERE id = ?", [(key,) for key in self.dropped])
        store.execute_many(
            "INSERT OR REPLACE INTO rewrites VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", map(_row, self.saved)
        )


def _row(audit: Audit) -> tuple[Any, ...]:
    each = audit.rewrite
    texts = (each.original, each.proposed[len(each.original) :], each.sent != each.original)
    record = audit.replace(rewrite=each.replace(original="", proposed="", sent="")).to_short_json()
    return each.rewrite_id, each.project, each.session, each.ts, audit.turn_key, *texts, record


class ReplaceFlags(Change):
    project: str
    items: Sequence[str]

    def apply(self, store: Store) -> None:
        store.execute("DELETE FROM rule_flags WHERE project = ?", (self.project,))
        store.execute_many(
            "INSERT INTO rule_flags VALUES (?, ?)", [(self.project, item) for item in self.items]
        )
