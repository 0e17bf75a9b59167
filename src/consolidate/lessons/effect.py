"""Whether each lesson has worked, and what the lessons cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from consolidate.core.context import Context
from consolidate.errors import TargetError
from consolidate.lessons.files.block import edit_block, read_block
from consolidate.lessons.quotes import doubtful, found_by, how_counted, quote_id, quotes_of
from consolidate.lessons.repeats import is_complaint, measure
from consolidate.records.candidates import Evidence
from consolidate.records.effect import Effect, EffectVerdict, Session
from consolidate.records.lessons import Lesson
from consolidate.store import lessons, sessions
from consolidate.system.files import read_file
from consolidate.text.tokens import BYTES_PER_TOKEN

_READ_BY_MODEL = 0.9
_MOST_PRESSING_FIRST = (EffectVerdict.IGNORED, EffectVerdict.WORKING, EffectVerdict.TOO_EARLY)


class LessonEffect(NamedTuple):
    lesson: Lesson
    effect: Effect
    evidence: Sequence[Evidence]
    sessions: Sequence[Session]
    """All of the project's, oldest first."""

    def timeline(self) -> list[dict[str, str]]:
        """Return the sessions in which the lesson was said, each as a complaint or a request."""
        points: dict[tuple[str, bool], dict[str, str]] = {}
        for entry in sorted(self.evidence, key=lambda entry: is_complaint(entry.moment)):
            moment, kind = entry.moment, "complaint" if is_complaint(entry.moment) else "request"
            point = {"session": moment.session, "ts": moment.ts or "", "kind": kind, "quote": entry.quote}
            point |= {"id": quote_id(entry), "found_by": found_by(entry)}
            points[moment.session, point["ts"] > self.lesson.created_at] = point
        return sorted(points.values(), key=lambda point: point["ts"])


@dataclass(frozen=True)
class EffectReport:
    lessons: list[LessonEffect]
    """Active lessons, the ignored ones first."""
    block_tokens: dict[str, int]
    """For each instruction file, an estimate of what its block adds to every session."""

    @property
    def avoidable(self) -> int:
        return sum(each.effect.avoidable for each in self.lessons)


def measure_lessons(context: Context, found: Sequence[Lesson]) -> list[LessonEffect]:
    store, gate_sessions = context.store, context.settings.gate.min_sessions
    held = {project: sessions.of_project(store, project) for project in {lesson.project for lesson in found}}
    measured = []
    for lesson in found:
        evidence = quotes_of(context, lesson)
        read = sessions.share_read_since(store, lesson.project, lesson.created_at) >= _READ_BY_MODEL
        effect = measure(
            held[lesson.project],
            [entry.moment for entry in evidence],
            lesson.created_at,
            gate_sessions=gate_sessions,
            doubtful=doubtful(lesson, evidence, read_by_model=read),
        ).replace(counted=how_counted(evidence, read_by_model=read))
        measured.append(LessonEffect(lesson, effect, evidence, held[lesson.project]))
    return measured


def effect_report(context: Context, project: str | None) -> EffectReport:
    active = lessons.active(context.store, project)
    measured = sorted(
        measure_lessons(context, active),
        key=lambda each: (_MOST_PRESSING_FIRST.index(each.effect.verdict), -each.effect.repeats_since),
    )
    placed = (
        each
        for name in {lesson.project for lesson in active}
        for each in lessons.placements(context.store, name)
    )
    tokens = {path: _block_tokens(Path(path)) for path in sorted({each.path for each in placed if each.path})}
    return EffectReport(measured, {path: count for path, count in tokens.items() if count})


def _block_tokens(path: Path) -> int:
    try:
        content = read_file(path) or b""
        without = edit_block(content, path, put={}, drop=read_block(content, path))
    except TargetError:
        # lesson-writer reports a broken file. The other figures stand without it.
        return 0
    return math.ceil((len(content) - len(without)) / BYTES_PER_TOKEN)
