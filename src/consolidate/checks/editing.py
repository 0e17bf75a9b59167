"""The person's changes to checks: adding, removing, choosing a mode, and taking those back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from consolidate.checks import team_file
from consolidate.checks.auditing import Audit, update
from consolidate.checks.conduct import Conduct
from consolidate.checks.proposing import shapes
from consolidate.checks.proposing.habits import Habits, habits_of
from consolidate.checks.proposing.statement import ON_FINISHING
from consolidate.core import views
from consolidate.core.context import Context
from consolidate.core.journal import log_action
from consolidate.core.workspace import current_project, pick
from consolidate.errors import ConsolidateError, UsageError
from consolidate.lessons.editing import find_lesson, take_in_files
from consolidate.records.checks import Check, CheckMode, CheckStatus, check_id, definition_from
from consolidate.records.files import FileChange
from consolidate.records.journal import Entry
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.store import checks
from consolidate.system.files import write_file
from consolidate.system.redaction import secrets_in
from consolidate.text.encoding import decode

MAX_BYTES = 64 * 1024


class NoCheckError(ConsolidateError):
    """No check could be proposed for a lesson."""


@dataclass(frozen=True)
class Offer:
    """A lesson's checks, or those proposed for it, with what they would have done."""

    lesson: Lesson
    conduct: list[Conduct]
    is_new: bool
    faults: Sequence[str] = ()

    @property
    def is_advice(self) -> bool:
        return all(each.is_advice for each in self.conduct)


def active_lesson(context: Context, wanted: str, project: str | None = None) -> Lesson:
    if project is None:
        take_in_files(context)
    lesson = find_lesson(context, wanted, project)
    if lesson.status is not LessonStatus.ACTIVE:
        raise UsageError(f"Lesson {lesson.id} is {lesson.status}. `consolidate restore` brings it back.")
    return lesson


def existing(context: Context, lesson: Lesson) -> Offer:
    found = update(context, lesson.project)
    return Offer(lesson, [each for each in found.conduct if each.lesson.id == lesson.id], False, found.faults)


def offer(context: Context, lesson: Lesson, *, once: bool = False, model: str | None = None) -> Offer:
    """Return a lesson's checks, or propose some. With `once`, advice that names no moment gets one on finishing."""
    if (found := existing(context, lesson)).conduct:
        return found
    definitions = _proposed(context, lesson, habits_of(context, lesson.project), model)
    if not definitions and once:
        definitions = [ON_FINISHING | {"advice": True}]
    if not definitions:
        raise NoCheckError(
            f'"{lesson.text}" names no command, file or moment that an action would show, so it gets no check. '
            f"`consolidate enforce {lesson.id} --once` reminds the agent of it on finishing, "
            f"`consolidate remind {lesson.id}` adds it to prompts, and `consolidate checks add` takes a check of yours."
        )
    paired = [(new_check(context, lesson, each), lesson) for each in definitions]
    return Offer(lesson, Audit(context, lesson.project).conduct(paired)[-len(paired) :], True, found.faults)


def _proposed(context: Context, lesson: Lesson, habits: Habits, model: str | None) -> list[dict[str, Any]]:
    """A model that is named for this call goes first. The one in the settings is asked for the rest, and "" is none."""
    definitions = shapes.propose(lesson.text, habits, lesson.paths)
    if model is None and not definitions:
        model = context.settings.drafting.model
    if model and not context.dry_run:
        from consolidate.checks.proposing.by_model import ask_model

        definitions = ask_model(context, model, lesson.text, habits) or definitions
    return definitions or list(filter(None, [shapes.reminder(lesson.text, habits)]))


def new_check(context: Context, lesson: Lesson, definition: dict[str, Any]) -> Check:
    now, key = context.now(), check_id(lesson.line_id, definition)
    return Check(
        project=lesson.project,
        id=key,
        lesson=lesson.id,
        definition=definition,
        created_at=now,
        changed_at=now,
    )


def add(context: Context, wanted: str, content: bytes) -> tuple[Conduct, list[FileChange]]:
    """Give a lesson a check, from its JSON. Adding one that it has changes nothing."""
    lesson = active_lesson(context, wanted)
    try:
        if len(content) > MAX_BYTES:
            raise UsageError(f"it is over the limit of {MAX_BYTES // 1024} KiB")
        definition = definition_from(team_file.parse_json(text := decode(content).text))
        if secrets_in(text):
            raise UsageError(
                "it seems to hold a secret, which would be stored and shared. Name only its start"
            )
    except UsageError as error:
        raise UsageError(f"The check on stdin was not added: {error}.") from None
    check = new_check(context, lesson, definition)
    is_known = any(each.check.id == check.id for each in existing(context, lesson).conduct)
    files = [] if is_known else save(context, lesson, [check])
    [conduct] = [each for each in existing(context, lesson).conduct if each.check.id == check.id]
    return conduct, files


def find_check(context: Context, wanted: str) -> Conduct:
    here = current_project(context)
    everywhere = [each for each in checks.find(context.store) if each.status is CheckStatus.ACTIVE]
    check = pick(context, [each for each in everywhere if each.id.startswith(wanted)], "check", wanted)
    for project in dict.fromkeys(filter(None, (here, check.project))):
        for each in Audit(context, project).conduct():
            if each.check == check:
                return each
    raise UsageError(
        f"The lesson of check {check.id} is not active. `consolidate restore {check.lesson}` brings it back."
    )


def remove(context: Context, removed: Sequence[Conduct]) -> list[FileChange]:
    changed = [each.check.replace(status=CheckStatus.REMOVED) for each in removed]
    return save(context, removed[0].lesson, changed)


def set_mode(context: Context, found: Offer, mode: CheckMode) -> list[FileChange]:
    """Advice never blocks, so for it `block` means `once`."""
    modes = (each.strongest_mode if mode is CheckMode.BLOCK else mode for each in found.conduct)
    changed = [each.check.replace(mode=own) for each, own in zip(found.conduct, modes, strict=True)]
    return save(context, found.lesson, changed)


def save(context: Context, lesson: Lesson, changed: Sequence[Check]) -> list[FileChange]:
    """Make the change, log it for `undo`, and write the team's file, all in one transaction."""
    with context.store.transaction():
        stored = {(each.project, each.id): each for each in checks.find(context.store)}
        before, after = [], []
        for check in changed:
            old = stored.get((check.project, check.id), check.replace(status=CheckStatus.REMOVED))
            if (old.mode, old.status) != (check.mode, check.status):
                before.append(old.to_dict(only={"id", "mode", "status"}))
                after.append(check)
        if after:
            log_action(context, lesson.project, "check", lesson.id, before=before)
        return _apply(context, lesson.project, after)


def revert(context: Context, entry: Entry) -> None:
    # A user-level lesson's check may be another project's.
    stored = {
        each.id: each for each in (*checks.find(context.store), *checks.find(context.store, entry.project))
    }
    rows = (stored[old["id"]].to_dict() | old for old in entry.detail["before"] if old["id"] in stored)
    _apply(context, entry.project, [Check.from_dict(row) for row in rows])


def _apply(context: Context, project: str, changed: Sequence[Check]) -> list[FileChange]:
    store, now = context.store, context.now()
    # One that comes back must be written again.
    returning = {each.id for each in checks.find(store, project) if each.status is not CheckStatus.ACTIVE}
    updates = ({"changed_at": now} | ({"shared": False} if each.id in returning else {}) for each in changed)
    store.apply(checks.SaveChecks([each.replace(**new) for each, new in zip(changed, updates, strict=True)]))
    plan = team_file.plan(context, project)
    store.apply(checks.SaveChecks(plan.checks))
    for change in () if context.dry_run else plan.files:
        write_file(change)
    views.render(store, views.checks_in_force)
    return plan.files
