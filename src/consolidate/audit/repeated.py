"""Lines that are written, and that the person still has to say."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from consolidate.audit.findings import Finding, Fix
from consolidate.audit.survey import Survey
from consolidate.lessons.comparing.relations import lines_meant
from consolidate.lessons.effect import measure_lessons
from consolidate.lessons.files.instructions import SHARED_FILES
from consolidate.lessons.files.statements import Statement
from consolidate.lessons.overlaps import lesson_at
from consolidate.records.candidates import CandidateStatus
from consolidate.store import audit, candidates, lessons
from consolidate.system import git
from consolidate.text.clauses import split_clauses
from consolidate.text.terminal import counted, shorten
from consolidate.text.timestamps import timestamp

_LEAST_SESSIONS = 2
_SHOWN_QUOTES = 3
_LONGEST_TURN = 1500
_FILE = rf"[`@]?(?:{'|'.join(re.escape(Path(names[0]).name) for names in SHARED_FILES.values())})`?"
_APPEAL = re.compile(
    rf"(?:\b(?:as|like) (?:\w+ ){{0,3}}in|\bper|\baccording to|\b(?:it['’]?s|is|are) (?:\w+ ){{0,2}}in"
    rf"|\b(?:ignor|violat|break|broke|against|follow|re-?read|did you (?:\w+ )?read|remember)\w*(?: \w+){{0,3}}?)"
    rf" (?:the |your |our |my )?{_FILE}"
    rf"|(?:\bas )?{_FILE} (?:\w+ )?(?:says?|said|suggests?|states?|tells? you|requires?|forbids?)\b",
    re.IGNORECASE,
)


class _Said(NamedTuple):
    session: str
    ts: str | None
    quote: str
    is_appeal: bool = False
    """True if it points the agent to the file. Once is enough of that."""


def repeated_findings(survey: Survey) -> Iterator[Finding]:
    context = survey.context
    lines = [line for said in survey.lines.values() for line in said if line.is_prose]
    said = defaultdict(list)
    for line, each in [*_as_candidates(survey, lines), *_as_lessons(survey, lines), *_appeals(survey, lines)]:
        said[line].append(each)
    for line, found in said.items():
        since = written_since(line)
        by_session = {each.session: each for each in found if not each.ts or each.ts >= since}
        if len(by_session) < _LEAST_SESSIONS and not any(each.is_appeal for each in by_session.values()):
            continue
        latest = sorted(by_session.values(), key=lambda each: each.ts or "")[-_SHOWN_QUOTES:]
        quotes = [f"{(each.ts or 'undated')[:10]}  {shorten(each.quote, 160)}" for each in latest]
        why = f"It is written, and you still had to say it in {counted(len(by_session), 'session')}."
        if lesson := lesson_at(context, survey.project, line):
            why += f" `consolidate remind {lesson.id}` adds it to the prompts that need it."
        fixes = (
            [] if lesson else [Fix("Adopt it as a lesson, which can be reminded and enforced.", adopts=True)]
        )
        yield Finding("repeated", line, why, evidence=quotes, fixes=fixes)


def written_since(line: Statement) -> str:
    """What happened before a line was written is not held against it. Empty if git does not tell."""
    return timestamp(at) if (at := git.written_at(line.path, line.line)) else ""


def _as_candidates(survey: Survey, lines: Sequence[Statement]) -> Iterator[tuple[Statement, _Said]]:
    by_text = {line.text: line for line in reversed(lines)}
    for candidate in candidates.find(survey.context.store, survey.project, status=CandidateStatus.OPEN):
        if (written := candidate.standing.written) and (line := by_text.get(written.text)):
            yield from ((line, _Said(e.moment.session, e.moment.ts, e.quote)) for e in candidate.evidence)


def _as_lessons(survey: Survey, lines: Sequence[Statement]) -> Iterator[tuple[Statement, _Said]]:
    by_text = {line.text: line for line in reversed(lines)}
    for measured in measure_lessons(survey.context, lessons.active(survey.context.store, survey.project)):
        lesson = measured.lesson
        if line := by_text.get(lesson.line):
            # An adopted line was there before it became a lesson.
            later = (e for e in measured.evidence if lesson.origin or (e.moment.ts or "") > lesson.created_at)
            yield from ((line, _Said(e.moment.session, e.moment.ts, e.quote)) for e in later)


def _appeals(survey: Survey, lines: Sequence[Statement]) -> Iterator[tuple[Statement, _Said]]:
    """Find the line that the person means by "as it says in AGENTS.md", from the sentences around that."""
    appeals = []
    for session, ts, text in audit.turns_mentioning(survey.context.store, survey.project, ".md"):
        if len(text) > _LONGEST_TURN or not _APPEAL.search(text):
            continue
        sentences = [text[start:end] for start, end in split_clauses(text, joints=False)]
        for at in (at for at, sentence in enumerate(sentences) if _APPEAL.search(sentence)):
            around = [sentences[at], *sentences[max(at - 1, 0) : at], *sentences[at + 1 : at + 2]]
            quote = " ".join(sentences[max(at - 1, 0) : at + 2])
            appeals.append(
                (_Said(session, ts, quote, is_appeal=True), [_APPEAL.sub(",", each) for each in around])
            )
    meant = lines_meant([text for _, texts in appeals for text in texts], lines) if appeals else {}
    for said, texts in appeals:
        if line := next(filter(None, map(meant.get, texts)), None):
            yield line, said
