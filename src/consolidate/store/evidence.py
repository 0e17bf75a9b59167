"""Moving a candidate's evidence to a lesson, and back."""

import json

from consolidate.records.candidates import Candidate
from consolidate.store import projects
from consolidate.store.database import Store


def hand_over(store: Store, candidate: Candidate, owner: str) -> None:
    """Give the evidence another owner. The candidate is then nothing, and goes."""
    store.execute(
        """UPDATE evidence SET owner = :owner WHERE project = :project AND owner = :id;
        DELETE FROM candidates WHERE project = :project AND id = :id""",
        {"project": candidate.project, "id": candidate.id, "owner": owner},
    )
    projects.revise(store, candidate.project, "verdicts")


def take_back(store: Store, candidate: Candidate) -> None:
    moment_ids = json.dumps([moment.id for moment in candidate.moments])
    store.execute(
        """INSERT INTO candidates (project, id, headline, rank, status, created_at, standing)
        VALUES (:project, :id, :headline, :rank, :status, :created_at, :standing);
        UPDATE evidence SET owner = :id
        WHERE project = :project AND moment_id IN (SELECT value FROM json_each(:moment_ids))""",
        candidate.to_dict(without={"evidence"})
        | {"standing": candidate.standing.to_json(), "moment_ids": moment_ids},
    )
    projects.revise(store, candidate.project, "verdicts")
