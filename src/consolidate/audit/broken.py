"""Lines from which a check can be made, and which the agent's actions break."""

import re
from collections.abc import Iterator

from consolidate.audit.findings import Finding, Fix
from consolidate.audit.repeated import written_since
from consolidate.audit.survey import Survey
from consolidate.checks import wording
from consolidate.checks.conduct import Counts, example_line
from consolidate.checks.proposing.habits import Habits, habits_of
from consolidate.checks.proposing.shapes import propose
from consolidate.checks.replay import Subject, replay
from consolidate.lessons.files.statements import Statement
from consolidate.lessons.overlaps import lesson_at
from consolidate.records.lessons import split_scope
from consolidate.store import audit
from consolidate.text.terminal import counted

_LEAST_SESSIONS = 2
_LONGEST = 400
_BINDING = re.compile(r"\b(?:never|always|must|do not|don['’]?t|no|not|before|instead|only)\b", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:when|if|adding|creating|releas\w+|not|never|don['’]?t)\b", re.IGNORECASE)


def broken_findings(survey: Survey) -> Iterator[Finding]:
    context, project = survey.context, survey.project
    if not audit.has_actions(context.store, project):
        return
    said = (line for file in survey.files if file.always for line in survey.lines[file.path])
    # Learning the project's habits takes a while, and most lines yield no check with or without them.
    rules = {line.text: line for line in said if _binds(line) and propose(_plain(line), Habits())}
    if not rules:
        return
    habits = habits_of(context, project)
    checks = [(line, definition) for line in rules.values() for definition in propose(_plain(line), habits)]
    tallies = replay(
        context, project, [Subject(str(at), definition) for at, (_, definition) in enumerate(checks)]
    )
    reported = set()
    for at, (line, definition) in enumerate(checks):
        unasked = [each for each in tallies[str(at)] if each.broken > each.asked]
        if line in reported or len(unasked) < _LEAST_SESSIONS:
            continue
        lesson = lesson_at(context, project, line)
        # Git cannot date a line that is not committed yet, as after a yes a moment ago.
        since = written_since(line) or (lesson.created_at if lesson and not lesson.origin else "")
        counts = Counts([each for each in unasked if any((e.ts or since) >= since for e in each.examples)])
        if counts.sessions < _LEAST_SESSIONS:
            continue
        reported.add(line)
        why = f"The agent broke it in {counted(counts.sessions, 'session')}. A breach is {wording.breach(definition)}."
        if lesson:
            why += f" `consolidate enforce {lesson.id}` can stop that."
        fixes = [] if lesson else [Fix("Adopt it as a lesson, which can be enforced.", adopts=True)]
        yield Finding("broken", line, why, evidence=list(map(example_line, counts.shown)), fixes=fixes)


def _binds(line: Statement) -> bool:
    """A check sees the line alone, so it would miss a condition or a ban that stands above it."""
    above = " ".join([*line.headings[-1:], line.lead_in])
    is_whole = line.is_prose and len(line.text) <= _LONGEST and not split_scope(line.text)[0]
    return is_whole and bool(line.line_id or (_BINDING.search(line.text) and not _CONDITION.search(above)))


def _plain(line: Statement) -> str:
    return re.sub(r"(`[^`]*`)|\*\*", r"\1", line.text)
