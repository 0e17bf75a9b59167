"""Records as the JSON that every front end gives out. Scripts depend on these keys: add, but never rename."""

from typing import Any

from consolidate.agents.context import Context
from consolidate.agents.results import Report
from consolidate.records.candidates import Candidate
from consolidate.records.lessons import Lesson
from consolidate.records.turns import Turn
from consolidate.service.effect import effect_of
from consolidate.store import lessons

Reply = dict[str, Any]


def candidate_reply(candidate: Candidate) -> Reply:
    evidence = [
        {
            "session": entry.moment.session,
            "turn": entry.moment.turn,
            "ts": entry.moment.ts,
            "quote": entry.quote,
        }
        for entry in candidate.evidence
    ]
    named = {"id": candidate.id, "project": candidate.project, "headline": candidate.headline}
    return named | candidate.summary() | {"evidence": evidence}


def lesson_reply(context: Context, lesson: Lesson) -> Reply:
    placed = lessons.placements(context.store, lesson.project, lesson.id)
    files = [each.path for each in placed if each.path and each.state == "written"]
    return lesson.model_dump(mode="json") | {"files": files, "effect": effect_of(context, lesson)}


def report_reply(report: Report) -> Reply:
    return {
        "name": report.name,
        "processed": report.processed,
        "failed": len(report.failures),
        "deferred": report.deferred,
    }


def turn_reply(turn: Turn) -> Reply:
    return turn.model_dump(mode="json", include={"project", "session", "turn", "ts", "text"})
