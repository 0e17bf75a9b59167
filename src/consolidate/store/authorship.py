"""What was left out as not typed: whole messages, parts of stored turns, and the passages that recur."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from consolidate.records.turns import LeftOut, Omission, Passage, UntypedPart
from consolidate.store import projects
from consolidate.store.database import Change, Store

_INSERT = "INSERT OR IGNORE INTO untyped_parts VALUES (?, ?, ?, ?, ?, ?, ?)"
_PARTS = "SELECT turn_key, start, end, reason, passage FROM {} WHERE project = ? {} ORDER BY turn_key, start"


def counts_as_typed(table: str, column: str) -> str:
    """Return the SQL condition that a row's moment, which `column` holds as JSON, starts in typed text."""
    start = f"coalesce({table}.{column} ->> 'start', 0)"
    return f"""NOT EXISTS (SELECT 1 FROM uncounted_parts AS part WHERE part.project = {table}.project
        AND part.turn_key = {table}.turn_key AND part.start <= {start} AND {start} < part.end)"""


def uncounted(store: Store, project: str) -> dict[str, tuple[UntypedPart, ...]]:
    """Return the parts that do not count, by their turn's key."""
    return _by_turn(store, _PARTS.format("uncounted_parts", ""), project)


def found_parts(store: Store, project: str, *, marked: bool) -> dict[str, tuple[UntypedPart, ...]]:
    """Return what the transcripts marked, or else what was worked out, whoever has owned it since."""
    return _by_turn(store, _PARTS.format("untyped_parts", f"AND marked = {marked:d}"), project)


def mark_parts(store: Store, project: str, key: str, parts: Sequence[UntypedPart]) -> bool:
    """Make these what the transcript says of a turn, and tell whether that is news."""
    before = store.execute(
        "DELETE FROM untyped_parts WHERE project = ? AND turn_key = ? AND marked RETURNING start, end, reason, passage",
        (project, key),
    )
    store.execute_many(_INSERT, [(project, key, *part, 1) for part in parts])
    return set(before) != set(parts)


def passages(store: Store, project: str | None = None) -> list[Passage]:
    """Return the passages that some turn holds, each as its first copy has it."""
    copies = defaultdict(list)
    for name, key, owned, *copy in store.execute(
        """SELECT part.project, passage, owned, session, key, substr(text, start + 1, end - start)
        FROM untyped_parts AS part JOIN turns ON turns.project = part.project AND key = turn_key
            LEFT JOIN passages ON passages.project = part.project AND id = passage
        WHERE passage IS NOT NULL AND (?1 IS NULL OR part.project = ?1) ORDER BY ts, session, turn, start""",
        (project,),
    ):
        copies[name, key, owned].append(copy)
    return [
        Passage(
            id=key,
            project=name,
            text="\n[…]\n".join(text for _, turn, text in found if turn == found[0][1]),
            sessions=len({session for session, _, _ in found}),
            owned=None if owned is None else bool(owned),
        )
        for (name, key, owned), found in copies.items()
    ]


def answers(store: Store, project: str) -> set[str]:
    """Return the ids of the passages that the person has answered for."""
    return set(store.column("SELECT id FROM passages WHERE project = ?", (project,)))


def set_owner(store: Store, project: str, passage: str, owned: bool | None) -> None:
    """Record whether a passage is the person's own. None opens the question again."""
    store.execute("DELETE FROM passages WHERE project = ? AND id = ?", (project, passage))
    if owned is not None:
        store.execute("INSERT INTO passages VALUES (?, ?, ?)", (project, passage, owned))
    if owned:
        # A model that has read these turns was not shown the passage.
        store.execute(
            """DELETE FROM drafted_turns WHERE project = ?1
            AND turn_key IN (SELECT turn_key FROM untyped_parts WHERE project = ?1 AND passage = ?2)""",
            (project, passage),
        )
    _revise(store, project)


def tally(store: Store) -> dict[str, Counter[Omission | None]]:
    """Count each tool's messages by why they were left out. Those that count stand under None."""
    counts: dict[str, Counter[Omission | None]] = defaultdict(Counter)
    for tool, reason, count in store.execute(
        """SELECT tool, reason, count(*) FROM left_out GROUP BY 1, 2
        UNION ALL
        SELECT tool, (SELECT min(reason) FROM uncounted_parts AS part
                WHERE part.project = turns.project AND turn_key = key
                    AND (reason = 'stored' OR start = 0 AND end >= length(text))), count(*)
        FROM turns WHERE key NOT IN (SELECT key FROM left_out) GROUP BY 1, 2"""
    ):
        counts[tool][reason and Omission(reason)] += count
    return dict(counts)


class SaveLeftOut(Change):
    """Count messages that nobody typed. Apply it before the turns of the same reading are saved."""

    project: str | None
    """Where stored copies of them stop counting."""
    messages: Iterable[LeftOut]
    by_wording: bool
    """Whether a copy is known by its wording too. A typed twin must then be among the turns that follow."""

    def apply(self, store: Store) -> None:
        for message in self.messages:
            turn = message.turn
            copies = [
                found
                for alias in (turn.key, *(turn.aliases if self.by_wording else ()))
                for found in store.execute(
                    """SELECT key, length(text) FROM turn_aliases JOIN turns USING (project, key)
                    WHERE project = ? AND alias = ? AND distance >= ?""",
                    (self.project, alias, turn.distance),
                )
            ]
            key = copies[0][0] if copies else turn.key
            store.execute(
                "INSERT OR REPLACE INTO left_out VALUES (?, ?, ?)", (key, turn.tool, message.reason)
            )
            if (
                self.project
                and copies
                and mark_parts(store, self.project, key, [UntypedPart(0, copies[0][1], message.reason)])
            ):
                _revise(store, self.project)


class SaveUntypedParts(Change):
    """Replace what was worked out about a project's turns. Turns that were forgotten meanwhile are passed over."""

    project: str
    parts: Mapping[str, Sequence[UntypedPart]]

    def apply(self, store: Store) -> None:
        store.execute("DELETE FROM untyped_parts WHERE project = ? AND NOT marked", (self.project,))
        store.execute_many(
            """INSERT OR IGNORE INTO untyped_parts
            SELECT project, key, ?, ?, ?, ?, 0 FROM turns WHERE project = ? AND key = ?""",
            [(*part, self.project, key) for key, parts in self.parts.items() for part in parts],
        )
        _revise(store, self.project)


def _by_turn(store: Store, sql: str, project: str) -> dict[str, tuple[UntypedPart, ...]]:
    parts = defaultdict(list)
    for key, start, end, reason, passage in store.execute(sql, (project,)):
        parts[key].append(UntypedPart(start, end, Omission(reason), passage))
    return {key: tuple(found) for key, found in parts.items()}


def _revise(store: Store, project: str) -> None:
    if project in projects.names(store):
        projects.revise(store, project, "moments")
