"""Counting a candidate as a lesson that the person already has, and taking that back."""

from collections.abc import Sequence

from consolidate.core.context import Context
from consolidate.core.journal import log_action
from consolidate.records.candidates import Candidate
from consolidate.records.journal import Entry
from consolidate.records.lessons import Lesson
from consolidate.store import candidates, evidence, lessons
from consolidate.text.gloss import in_english


def join(context: Context, candidate: Candidate, lesson: Lesson) -> None:
    """Give the lesson the candidate's evidence, by which later repeats are then matched too."""
    # Only ids go into the journal, since `forget session` would not find the person's words there.
    moments = sorted(candidate.moments, key=lambda moment: moment.headline != candidate.headline)
    log_action(
        context,
        candidate.project,
        "join",
        lesson.id,
        candidate=candidate.to_dict(only={"id", "rank", "status", "created_at"}),
        standing=candidate.standing.to_dict(without={"contradicts", "written"}),
        moments=[moment.id for moment in moments],
    )
    evidence.hand_over(context.store, candidate, lesson.id)


def part(context: Context, entry: Entry) -> None:
    """Make a joined candidate again from what is left of its evidence."""
    held = {
        each.moment.id: each for each in candidates.evidence_of(context.store, entry.project, entry.subject)
    }
    own = [held[key] for key in entry.detail["moments"] if key in held]
    if not own or candidates.get(context.store, entry.project, entry.detail["candidate"]["id"]):
        return
    fields = {"project": entry.project, "headline": own[0].moment.headline, "evidence": own}
    candidate = Candidate.from_dict(
        entry.detail["candidate"] | fields | {"standing": entry.detail["standing"]}
    )
    evidence.take_back(context.store, candidate)


def nearest_lessons(context: Context, candidate: Candidate) -> Sequence[Lesson]:
    """Return the project's active lessons, the nearest in meaning to the candidate first."""
    from consolidate.inference.vectors import embed_cached
    from consolidate.mining.similarity import unit_rows

    active = lessons.active(context.store, candidate.project)
    if len(active) < 2:
        return active
    texts = [in_english(text) for text in (candidate.headline, *(lesson.text for lesson in active))]
    vectors = unit_rows(embed_cached(context.store, context.embedding_model, texts)[0].copy())
    return [active[index] for index in (-vectors[1:] @ vectors[0]).argsort(kind="stable")]
