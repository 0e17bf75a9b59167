"""Candidates, and the evidence that candidates and lessons own."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

from consolidate.records.candidates import Candidate, CandidateStatus, Evidence, Standing
from consolidate.records.moments import Moment
from consolidate.store import projects
from consolidate.store.authorship import counts_as_typed
from consolidate.store.database import Change, Store
from consolidate.text.digests import digest

_COUNTS = f"{counts_as_typed('evidence', 'moment')} AND moment ->> 'struck' IS NOT 1"
_ASKED = "coalesce(standing ->> 'asked', 1)"


def find(
    store: Store, project: str | None = None, *, status: CandidateStatus | None = None, id_prefix: str = ""
) -> list[Candidate]:
    """Return the matching candidates, best first."""
    with store.transaction(write=False):
        rows = store.rows(
            """SELECT * FROM candidates
            WHERE (?1 IS NULL OR project = ?1) AND (?2 IS NULL OR status = ?2) AND substr(id, 1, length(?3)) = ?3""",
            (project, status, id_prefix),
        )
        found = [
            Candidate.from_dict(
                row
                | {name: json.loads(row[name]) for name in ("standing", "trace")}
                | {"evidence": evidence_of(store, row["project"], row["id"])}
            )
            for row in rows
        ]
    return sorted(found, key=lambda candidate: candidate.precedence)


def get(store: Store, project: str, candidate_id: str) -> Candidate | None:
    return next(iter(find(store, project, id_prefix=candidate_id)), None)


def count_open(store: Store, project: str | None = None, *, guesses: bool = False) -> int:
    """Count the candidates that are asked, and with `guesses` the unlikely ones too."""
    sql = f"""SELECT count(*) FROM candidates
        WHERE status = 'open' AND (?1 IS NULL OR project = ?1) AND (?2 OR {_ASKED})"""
    return int(store.value(sql, (project, guesses)))


def evidence_of(store: Store, project: str, owner: str, *, typed: bool = False) -> tuple[Evidence, ...]:
    """Return a candidate's or a lesson's evidence, oldest first. With `typed`, only what still counts."""
    rows = store.execute(
        f"SELECT moment, quote FROM evidence WHERE project = ? AND owner = ? AND {_COUNTS if typed else 1}",
        (project, owner),
    )
    evidence = [Evidence(moment=Moment.from_json(moment), quote=quote) for moment, quote in rows]
    return tuple(sorted(evidence, key=lambda entry: entry.moment.order))


def owned_moments(store: Store, project: str, *, typed: bool = False) -> dict[str, list[Moment]]:
    owned = defaultdict(list)
    sql = f"SELECT owner, moment FROM evidence WHERE project = ? AND {_COUNTS if typed else 1}"
    for owner, moment in store.execute(sql, (project,)):
        owned[owner].append(Moment.from_json(moment))
    return dict(owned)


def set_status(store: Store, candidate: Candidate, status: CandidateStatus) -> None:
    store.execute(
        "UPDATE candidates SET status = ? WHERE project = ? AND id = ?",
        (status, candidate.project, candidate.id),
    )
    projects.revise(store, candidate.project, "verdicts")


def replace_moment(store: Store, project: str, moment: Moment) -> None:
    """Change the copy of a moment that is kept as evidence."""
    store.execute(
        "UPDATE evidence SET moment = ? WHERE project = ? AND moment_id = ?",
        (moment.to_json(), project, moment.id),
    )
    projects.revise(store, project, "verdicts")


def set_standings(store: Store, project: str, standings: Mapping[str, Standing]) -> None:
    store.execute_many(
        "UPDATE candidates SET standing = ? WHERE project = ? AND id = ?",
        [(standing.to_json(), project, key) for key, standing in standings.items()],
    )


def in_order(store: Store) -> list[tuple[str, str]]:
    """Return each candidate's project and id in the order of `Candidate.precedence`, without reading its evidence."""
    return store.execute(
        f"""SELECT project, id FROM candidates ORDER BY NOT {_ASKED}, standing ->> 'written' IS NULL,
            rank * (1 - coalesce(standing ->> 'doubt', 0)) DESC, id, project"""
    )


def stamps(store: Store) -> dict[str, str]:
    """Return for each project a digest that changes whenever its candidates, their evidence or its answers do."""
    rows = store.execute(
        """SELECT name,
            (SELECT group_concat(concat(id, status, headline, rank, standing)) FROM candidates WHERE project = name),
            (SELECT group_concat(moment_id || owner) FROM evidence WHERE project = name),
            (SELECT group_concat(candidate || outcome) FROM hook_answers WHERE project = name)
        FROM projects"""
    )
    return {name: digest(*map(str, state)) for name, *state in rows}


class SaveCandidates(Change):
    """Make these the project's open candidates, and add evidence to answered ones and to lessons."""

    project: str
    open: Sequence[Candidate]
    attached: Mapping[str, Sequence[Evidence]]

    def apply(self, store: Store) -> None:
        store.execute(
            """DELETE FROM evidence WHERE project = ?1
                AND (moment ->> 'matched'
                    OR owner NOT IN (SELECT id FROM candidates WHERE project = ?1 AND status != 'open')
                    AND owner NOT IN (SELECT id FROM lessons WHERE project = ?1 AND status != 'undone'))""",
            (self.project,),
        )
        store.execute("DELETE FROM candidates WHERE project = ? AND status = 'open'", (self.project,))
        store.execute_many(
            "INSERT INTO candidates VALUES (?, ?, ?, ?, 'open', ?, ?, ?)",
            [
                (
                    self.project,
                    c.id,
                    c.headline,
                    c.rank,
                    c.created_at,
                    c.standing.to_json(),
                    json.dumps(c.trace),
                )
                for c in self.open
            ],
        )
        owners = {candidate.id: candidate.evidence for candidate in self.open} | dict(self.attached)
        store.execute_many(
            "INSERT INTO evidence VALUES (?, ?, ?, ?, ?, ?)",
            [
                (self.project, e.moment.id, owner, e.moment.turn_key, e.moment.to_json(), e.quote)
                for owner, evidence in owners.items()
                for e in evidence
            ],
        )
