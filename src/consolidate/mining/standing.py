"""How each open candidate stands towards the others, the person's answers and what is already written."""

from collections.abc import Collection, Mapping, Sequence
from statistics import fmean

from consolidate.mining.twins import overlap, subject
from consolidate.records.candidates import (
    RECURRING_SESSIONS,
    Candidate,
    CandidateStatus,
    Contradiction,
    Standing,
    WrittenRule,
)
from consolidate.records.lessons import Lesson
from consolidate.records.moments import Moment
from consolidate.text.clauses import split_clauses
from consolidate.text.polarity import opposed

MOST_OPEN = 20

REVIEWED_AT_ONCE = 5
_PLAIN = 0.8
_COMPARED = 300
"""Comparing is quadratic, and nobody answers more questions than this before the next run."""
_ALIKE = 0.3
_MOST_DOUBT = 0.8
_LATEST_SESSIONS = 3
_SAME_RULE, _WITHIN_LINE, _SHARE_OF_LINE = 0.7, 0.8, 0.4


def with_standing(
    candidates: Sequence[Candidate],
    *,
    rejected: Sequence[str],
    lessons: Sequence[Lesson],
    restated: Mapping[str, Sequence[Moment]],
    written: Sequence[WrittenRule],
) -> list[Candidate]:
    """Work out the standing of open candidates. `restated` holds the moments of the active `lessons`."""
    best = sorted(candidates, key=lambda candidate: -candidate.rank)
    compared = best[:_COMPARED]
    lines = [
        (line, line.text[start:end])
        for line in written
        if not any(line.text in each.text for each in lessons)
        for start, end in {*split_clauses(line.text, joints=False), (0, len(line.text))}
    ]
    placed = []
    for candidate in compared:
        rivals = [each for each in compared if each.asked and opposed(candidate.headline, each.headline)]
        standing = Standing(
            opposites=tuple(other.id for other in rivals) if candidate.asked else (),
            contradicts=_contradiction(candidate, lessons, restated),
            written=_written(candidate, lines),
            doubt=_doubt(candidate.headline, rejected),
        )
        asked = candidate.asked
        if standing.written:
            # A written rule that is still repeated is worth a question. One that was just written on request is not.
            asked = candidate.sessions >= RECURRING_SESSIONS or (asked and not candidate.outright)
        placed.append(candidate.replace(standing=standing.replace(asked=asked)))
    return [*placed, *best[_COMPARED:]]


def worth_asking(
    candidates: Sequence[Candidate], already_open: Collection[str], accepted: int
) -> list[Candidate]:
    """Hold back the tail, which is seldom a rule. It comes up as the others are answered, or as it grows."""
    best = sorted(candidates, key=lambda candidate: candidate.precedence)
    # Accepted ones give up their places a review at a time, so that a run after one yes finds nothing new.
    room = MOST_OPEN - accepted % REVIEWED_AT_ONCE
    first = {candidate.id for candidate in best[:room]}
    return [
        candidate
        for place, candidate in enumerate(best)
        # One that the person may have seen is not withdrawn for slipping a few places.
        if place < (2 * MOST_OPEN if candidate.id in already_open else room)
        or not first.isdisjoint(candidate.standing.opposites)
        or candidate.standing.contradicts
        or candidate.outright
        or _is_plain(candidate)
    ]


def _is_plain(candidate: Candidate) -> bool:
    """Moments of a moment log or a model's draft have a confidence of 1, so they are never held back."""
    return fmean(moment.confidence for moment in candidate.moments) >= _PLAIN


def after_verdicts(candidates: Sequence[Candidate]) -> dict[str, Standing]:
    """Return the standing of each open candidate whose doubt the project's rejections have changed."""
    rejected = [each.headline for each in candidates if each.status is CandidateStatus.REJECTED]
    return {
        each.id: each.standing.replace(doubt=doubt)
        for each in candidates
        if each.status is CandidateStatus.OPEN
        and (doubt := _doubt(each.headline, rejected)) != each.standing.doubt
    }


def _doubt(headline: str, rejected: Sequence[str]) -> float:
    """A no to a rule is no argument against its opposite."""
    ours = subject(headline)
    overlaps = (overlap(ours, subject(text)) for text in rejected if not opposed(headline, text))
    return round(_MOST_DOUBT * max((each for each in overlaps if each >= _ALIKE), default=0), 3)


def _contradiction(
    candidate: Candidate, lessons: Sequence[Lesson], restated: Mapping[str, Sequence[Moment]]
) -> Contradiction | None:
    for lesson in reversed(lessons):
        if opposed(candidate.headline, lesson.text):
            latest = sorted({moment.session: moment.ts or "" for moment in candidate.moments}.values())
            since = latest[-_LATEST_SESSIONS:][0]
            recurs = any((moment.ts or "") >= since for moment in restated.get(lesson.id, ()))
            # One project's change of mind cannot replace a lesson that all projects share.
            replaces = not (recurs or lesson.user_line)
            return Contradiction(lesson=lesson.id, text=lesson.text, replaces=replaces)
    return None


def _written(candidate: Candidate, lines: Sequence[tuple[WrittenRule, str]]) -> WrittenRule | None:
    """Return the line of which a sentence says what the candidate says. `lines` has each with each of its sentences."""
    ours = subject(candidate.headline)
    matches = [
        (overlap(ours, subject(sentence)), line)
        for line, sentence in lines
        if _says(ours, subject(sentence)) and not opposed(candidate.headline, sentence)
    ]
    return max(matches, key=lambda match: match[0])[1] if matches else None


def _says(rule: frozenset[str], sentence: frozenset[str]) -> bool:
    """Two shared words are often chance, unless one side has hardly any others."""
    shared = len(rule & sentence)
    if shared < 2:
        return shared == 1 and rule == sentence
    within = shared >= _WITHIN_LINE * len(rule) and shared >= _SHARE_OF_LINE * len(sentence)
    return within or overlap(rule, sentence) >= _SAME_RULE
