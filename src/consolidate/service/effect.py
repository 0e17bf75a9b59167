"""Whether the person has stopped having to say a lesson."""

from consolidate.agents.context import Context
from consolidate.records.candidates import count_sessions
from consolidate.records.lessons import Lesson
from consolidate.store import candidates

IGNORED_FROM_SESSIONS = 2


def effect_of(context: Context, lesson: Lesson) -> dict[str, object]:
    """Count the sessions that repeated a lesson after its adoption, by when they were typed."""
    evidence = candidates.evidence_of(context.store, lesson.project, lesson.id)
    repeats = count_sessions(
        entry.moment for entry in evidence if (entry.moment.ts or "") > lesson.created_at
    )
    return {
        "verdict": "ignored" if repeats >= IGNORED_FROM_SESSIONS else "too_early",
        "repeats_since": repeats,
    }
