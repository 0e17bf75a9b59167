"""All that is known of each lesson, for its card on the page."""

from consolidate.checks.auditing import overview
from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.lessons.editing import list_lessons, take_in_files
from consolidate.lessons.effect import LessonEffect, effect_report
from consolidate.lessons.quotes import quote_reply
from consolidate.lessons.repeats import is_complaint
from consolidate.lessons.replies import effect_reply
from consolidate.lessons.whereabouts import whereabouts
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.records.rewrites import Mode
from consolidate.rewrite.modes import mode_reply
from consolidate.service import install
from consolidate.service.doctor import has_hooks
from consolidate.service.enforcing import check_reply
from consolidate.store import lessons, rewrites


def report_reply(context: Context) -> Reply:
    conduct = [each.reply() for each in overview(context).conduct]
    return {"conduct": conduct} | effect_reply(context, effect_report(context, current_project(context)))


def stories_reply(context: Context) -> Reply:
    project = current_project(context)
    take_in_files(context)
    active = lessons.active(context.store, project)
    places = {(one.project, one.id): at for one, at in zip(active, whereabouts(context, active), strict=True)}
    report, checks = effect_report(context, project), overview(context)
    reply = effect_reply(context, report)
    for story, measured in zip(reply["lessons"], report.lessons, strict=True):
        lesson = measured.lesson
        story["placement"] = places[lesson.project, lesson.id].to_dict()
        story["quotes"] = _quotes(measured)
        story["reminder"] = _reminder(context, lesson)
        story["checks"] = [check_reply(each) for each in checks.conduct if each.lesson == lesson]
    retired = [each.reply() for each in list_lessons(context) if each.status is LessonStatus.RETIRED]
    setups = install.setups(context.home, context.env).values()
    hooks = any(has_hooks(setup, context.store.folder) for setup in setups)
    return reply | {"retired": retired, "faults": checks.faults, "hooks": hooks}


def _quotes(measured: LessonEffect) -> list[Reply]:
    return [
        quote_reply(each)
        | {
            "kind": "complaint" if is_complaint(each.moment) else "request",
            "since": (each.moment.ts or "") > measured.lesson.created_at,
        }
        for each in measured.evidence
    ]


def _reminder(context: Context, lesson: Lesson) -> Reply:
    book = rewrites.rulebook(context.store, lesson.project)
    return {
        "on": lesson.id in book.reminders,
        "whole_project": book.mode is Mode.APPLY,
        "held_back": "Rewriting is off here." if book.mode is Mode.OFF else mode_reply(book)["held_back"],
    }
