"""The quotes behind a lesson's counts: how each was found, how far it can be trusted, and striking a wrong one."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from consolidate.core.context import Context
from consolidate.core.journal import log_action
from consolidate.core.results import Reply
from consolidate.errors import NotFoundError
from consolidate.lessons.editing import find_lesson
from consolidate.mining.drafting.identity import rule_of
from consolidate.mining.twins import same_subject
from consolidate.records.candidates import Evidence
from consolidate.records.journal import Entry
from consolidate.records.lessons import Lesson
from consolidate.store import candidates
from consolidate.text.digests import digest

_WAYS = {
    "you": "from what you said yes to",
    "model": "found by your model",
    "wording": "matched by wording",
}
_MOST_COMPARED = 30


def quote_id(entry: Evidence) -> str:
    return digest(entry.moment.id, length=6)


def found_by(entry: Evidence) -> Literal["you", "model", "wording"]:
    return "model" if rule_of(entry.moment) else "wording" if entry.moment.matched else "you"


def quote_reply(entry: Evidence) -> Reply:
    place = {"session": entry.moment.session, "turn": entry.moment.turn, "ts": entry.moment.ts}
    return {"id": quote_id(entry), **place, "quote": entry.quote, "found_by": found_by(entry)}


def quotes_of(context: Context, lesson: Lesson) -> Sequence[Evidence]:
    """Return the quotes that count, oldest first."""
    return candidates.evidence_of(context.store, lesson.project, lesson.id, typed=True)


def how_counted(evidence: Sequence[Evidence], *, read_by_model: bool) -> str:
    ways: Counter[str] = Counter(map(found_by, evidence))
    parts = ", ".join(f"{ways[way]} {words}" for way, words in _WAYS.items() if ways[way]) or "none"
    limit = "" if read_by_model else " Matching by wording finds about half of all repeats."
    return f"Quotes: {parts}.{limit}"


def doubtful(lesson: Lesson, evidence: Sequence[Evidence], *, read_by_model: bool) -> set[str]:
    """Return the ids of the moments that a verdict must not rest on.

    Before adoption, those are the ones that would be missed if they were typed again, which would look like a fall.
    After it, they are the ones that only resemble the lesson.
    """
    given = [entry.moment for entry in evidence if found_by(entry) == "you"][-_MOST_COMPARED:]

    def is_firm(entry: Evidence) -> bool:
        moment, way = entry.moment, found_by(entry)
        since = (moment.ts or "") > lesson.created_at
        if (way == "wording" and not since) or (way != "wording" and (since or read_by_model)):
            return True
        others = (other.headline for other in given if other.session != moment.session)
        return any(same_subject(entry.quote, text) for text in (lesson.text, *others))

    return {entry.moment.id for entry in evidence if not is_firm(entry)}


def strike(context: Context, wanted: str, quote: str, *, project: str | None = None) -> Evidence:
    """Stop counting a quote as a repeat of a lesson. The same words are not matched to it again."""
    with context.store.transaction():
        lesson = find_lesson(context, wanted, project)
        entry = next((each for each in quotes_of(context, lesson) if quote_id(each) == quote), None)
        if entry is None:
            raise NotFoundError(
                f"Lesson {lesson.id} counts no quote {quote}. `consolidate quotes {lesson.id}` lists them."
            )
        struck = entry.moment.replace(struck=True, matched=False)
        candidates.replace_moment(context.store, lesson.project, struck)
        log_action(
            context, lesson.project, "strike", lesson.id, moment=struck.id, matched=entry.moment.matched
        )
    return entry


def revert_strike(context: Context, entry: Entry) -> None:
    for each in candidates.evidence_of(context.store, entry.project, entry.subject):
        if each.moment.id == entry.detail["moment"]:
            moment = each.moment.replace(struck=False, matched=entry.detail["matched"])
            candidates.replace_moment(context.store, entry.project, moment)
