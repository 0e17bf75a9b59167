"""Verdicts, and apart from them their headlines.

A headline quotes a turn. So it stays at home with the turns, and a store takes it only if it has the evidence that
it quotes. A verdict that comes without one gets a stand-in, which holds a digest of what the question was about.
"""

import json
from collections.abc import Iterator, Sequence

from consolidate.records.candidates import CandidateStatus
from consolidate.store import candidates, projects
from consolidate.store.database import Store
from consolidate.store.travel.kind import Key, Kind, Row
from consolidate.text.digests import digest
from consolidate.text.headline import as_sentence
from consolidate.text.polarity import gist

_STAND_IN = "(answered on another machine) "
HAS_WORDS = f"{{row}}.headline NOT GLOB '{_STAND_IN}*'"
_IS_BARE = f"NOT {HAS_WORDS.format(row='candidates')}"
_HEADLINE = "SELECT headline FROM candidates WHERE project = ? AND id = ?"


class Verdicts(Kind):
    def read(self, store: Store, project: str, key: Key) -> Row | None:
        row = super().read(store, project, key)
        return row and row | {"about": _about(store.value(_HEADLINE, (project, *key)))}

    def join(self, ours: Row, theirs: Row) -> Row:
        """The digest follows the headline, which is joined on its own."""
        return super().join(ours, theirs) | {"about": ours["about"]}

    def save(self, store: Store, project: str, row: Row) -> bool:
        headline = store.value(_HEADLINE, (project, row["id"])) or _STAND_IN + row["about"]
        fields = {name: row[name] for name in (*self.key, *self.columns)}
        return super().save(store, project, fields | {"headline": headline})

    def remove(self, store: Store, project: str, key: Key) -> None:
        """The candidate was reopened."""
        store.execute("UPDATE candidates SET status = 'open' WHERE project = ? AND id = ?", (project, *key))
        if not candidates.evidence_of(store, project, *key):
            super().remove(store, project, key)
        projects.revise(store, project, "verdicts")


class Headlines(Kind):
    def write(self, store: Store, project: str, rows: Sequence[Row]) -> list[Row]:
        said = store.column("SELECT moment ->> 'headline' FROM evidence WHERE project = ?", (project,))
        quotable = {*said, *map(as_sentence, said)}
        waiting = super().write(store, project, [row for row in rows if row["headline"] in quotable])
        return waiting + [row for row in rows if row["headline"] not in quotable]

    def save(self, store: Store, project: str, row: Row) -> bool:
        sql = (
            "UPDATE candidates SET headline = ? WHERE project = ? AND id = ? AND status != 'open' RETURNING 1"
        )
        return bool(store.execute(sql, (row["headline"], project, row["id"])))


def replace_stand_ins(store: Store) -> None:
    """Where evidence has come and its verdict's headline has not, the first quote serves, as it does after `forget`."""
    for project, key in store.execute(f"SELECT project, id FROM candidates WHERE {_IS_BARE}"):
        for first in candidates.evidence_of(store, project, key)[:1]:
            sql = "UPDATE candidates SET headline = ? WHERE project = ? AND id = ?"
            store.execute(sql, (as_sentence(first.moment.headline), project, key))


def answered_elsewhere(store: Store) -> Iterator[tuple[str, str, str]]:
    """Yield the project and id of each open candidate that a no without its words answers, and that no's id."""
    sql = f"""SELECT project, json_group_array(json_array(headline, id)) FROM candidates
        WHERE status = 'rejected' AND {_IS_BARE} GROUP BY project"""
    for project, listed in store.execute(sql):
        rejected = {_about(headline): key for headline, key in json.loads(listed)}
        for candidate in candidates.find(store, project, status=CandidateStatus.OPEN):
            wordings = (candidate.headline, *(as_sentence(moment.headline) for moment in candidate.moments))
            if answer := next(filter(None, (rejected.get(_about(each)) for each in wordings)), None):
                yield project, candidate.id, answer


def apply_bare_rejections(store: Store) -> set[str]:
    """Give each such no the evidence of the question that it answers. Return the projects that change."""
    found = list(answered_elsewhere(store))
    for project, twin, answer in found:
        store.execute(
            """UPDATE evidence SET owner = :answer WHERE project = :project AND owner = :twin;
            DELETE FROM candidates WHERE project = :project AND id = :twin""",
            {"project": project, "twin": twin, "answer": answer},
        )
        projects.revise(store, project, "verdicts")
    replace_stand_ins(store)
    return {project for project, *_ in found}


def _about(headline: str) -> str:
    return headline.removeprefix(_STAND_IN) if headline.startswith(_STAND_IN) else digest(gist(headline))
