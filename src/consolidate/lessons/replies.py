"""Records as the JSON that every front end gives out. Scripts depend on these keys: add, but never rename."""

from collections.abc import Iterator, Sequence

from consolidate.core.context import Context
from consolidate.core.questions import AnswerResult, Line
from consolidate.core.results import Reply
from consolidate.errors import TargetError
from consolidate.lessons.effect import EffectReport, LessonEffect, measure_lessons
from consolidate.lessons.writing import WriteResult
from consolidate.records.candidates import Candidate
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.store import lessons, sessions
from consolidate.text.terminal import counted


def candidate_reply(candidate: Candidate) -> Reply:
    place = {"session", "turn", "ts"}
    evidence = [each.moment.to_dict(only=place) | {"quote": each.quote} for each in candidate.evidence]
    named = {"id": candidate.id, "project": candidate.project, "headline": candidate.headline}
    standing = candidate.standing.to_dict(without={"doubt"})
    return named | candidate.summary() | standing | {"rule": candidate.rule, "evidence": evidence}


def candidate_in_context(context: Context, candidate: Candidate) -> Reply:
    """Add to each quote what the agent had just said, and the rest of the turn."""
    reply = candidate_reply(candidate)
    for quote, moment in zip(reply["evidence"], candidate.moments, strict=True):
        agent_said, text = sessions.exchange(context.store, candidate.project, moment.turn_key) or ("", "")
        quote |= {"agent_said": agent_said, "before": text[: moment.start], "after": text[moment.end :]}
    return reply


def lesson_reply(context: Context, lesson: Lesson) -> Reply:
    return lesson_replies(context, [lesson])[0]


def written_reply(context: Context, written: WriteResult) -> Reply:
    """Describe a changed lesson to a caller that has no exit code to learn of a failure from."""
    require_written(written)
    warnings = [warning for target in written.targets for warning in target.warnings]
    return lesson_reply(context, written.lesson) | {"notes": [*written.report.notes, *warnings]}


def require_written(written: WriteResult) -> None:
    if written.failed:
        causes = " ".join([*(failure.cause for failure in written.report.failures), *written.report.notes])
        raise TargetError(
            f"The change to lesson {written.lesson.id} is saved, but not yet written. {causes}".strip()
        )


def lesson_replies(context: Context, found: Sequence[Lesson]) -> list[Reply]:
    return [_measured_reply(context, each) for each in measure_lessons(context, found)]


def effect_reply(context: Context, report: EffectReport) -> Reply:
    starts = {each.lesson.project: each.sessions for each in report.lessons}
    return {
        "lessons": [
            _measured_reply(context, each) | {"timeline": each.timeline()} for each in report.lessons
        ],
        "sessions": {
            project: [each.first for each in held if each.first] for project, held in starts.items()
        },
        "avoidable": report.avoidable,
        "block_tokens": report.block_tokens,
    }


def _measured_reply(context: Context, measured: LessonEffect) -> Reply:
    lesson = measured.lesson
    placed = lessons.placements(context.store, lesson.project, lesson.id)
    files = [each.path for each in placed if each.path and each.state == "written"]
    effect = measured.effect.to_dict()
    return lesson.reply() | {"files": files, "effect": effect}


def result_of(context: Context, written: WriteResult) -> AnswerResult:
    """Say where a lesson's line went and which tools will load it."""
    lines = list(_what_became(context, written))
    lines += [
        Line(f"Warning: {warning}", "warning") for target in written.targets for warning in target.warnings
    ]
    lines += [Line(f"Committed as {commit[:10]}.") for commit in written.commits]
    return AnswerResult(lines, [written.report], written.failed)


def joined_result(context: Context, candidate: Candidate, lesson: Lesson) -> AnswerResult:
    verb = "would count" if context.dry_run else "now counts"
    gained = counted(len(candidate.evidence), "more quote")
    return AnswerResult([Line(f"Lesson {lesson.id} {verb} {gained}: {lesson.text}")])


def _what_became(context: Context, written: WriteResult) -> Iterator[Line]:
    lesson = written.lesson
    if context.dry_run:
        yield Line("Dry run: nothing was changed.")
    elif written.unwritten:
        saved = f"The change to lesson {lesson.id} is saved."
        yield Line(f"{saved} Once that is mended, `consolidate run --all` writes it.", "warning")
    elif lesson.status is not LessonStatus.ACTIVE:
        files = "".join(f" Removed from {change.path}." for change in written.report.files)
        yield Line(f"Lesson {lesson.id} is {lesson.status}.{files}")
    elif written.already_in:
        yield Line(f"Lesson {lesson.id}: {lesson.text}")
        yield Line(
            f"It was in {written.already_in} already, so nothing was written. Its repeats are now counted."
        )
    elif written.targets:
        yield Line(f"Lesson {lesson.id}: {lesson.line}")
        places = (
            f"{target.path}, loaded by {', '.join(target.loaded_by) or 'none of your tools'}"
            for target in written.targets
        )
        yield Line(f"It is in {', and in '.join(places)}.")
    else:
        yield Line(f"Lesson {lesson.id} is saved: {lesson.text}")
        yield Line(
            f"It is in no file, because {lesson.project} has no folder on this machine. "
            f"`consolidate restore {lesson.id} --project DIR` writes it into DIR.",
            "warning",
        )
