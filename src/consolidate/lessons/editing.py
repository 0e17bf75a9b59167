"""Making, changing, retiring and restoring lessons."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from consolidate.core.context import Context
from consolidate.core.journal import log_action
from consolidate.core.workspace import current_project, pick, project_here
from consolidate.errors import UsageError
from consolidate.lessons import team
from consolidate.lessons.files.block import clean_rule
from consolidate.lessons.files.block_edits import BlockEdits
from consolidate.lessons.files.scopes import clean_globs
from consolidate.lessons.overlaps import Overlap, as_adopted, find_overlap, lesson_at
from consolidate.lessons.secret_warnings import lines_with_secrets, secret_warning
from consolidate.lessons.writing import WriteResult, answering_site, refresh, site_at, stage, write
from consolidate.records.lessons import Lesson, LessonStatus, PlacementState
from consolidate.records.turns import Project
from consolidate.sources.projects import project_of
from consolidate.store import lessons, projects
from consolidate.system.files import resolve
from consolidate.system.redaction import redact
from consolidate.text.digests import digest
from consolidate.text.patterns import lazy

HOME_PATH_NOTE = "The rule names a home folder, so it is just for you. Reword it without one to share it."
_NO_PROJECT = Project(name="(every project)", root=None)
# Accounts of CI runners and container images are the same for the whole team.
_COMMON_ACCOUNT = r"(?:runner|node|vscode|linuxbrew|shared|public)(?![\w.-]*\w)"
_HOME_PATH = lazy(
    rf"(?<![\w.-])(?:(?:/var|/export|/mnt/[a-z]|/[a-z])?/(?:home|Users)/|(?i:[a-z]:[\\/]+users[\\/]+)"
    rf"|(?i:wsl[.$\w]*\\[\w.-]+\\home\\))(?!(?i:{_COMMON_ACCOUNT}))\w|(?<![\w.-])/root/"
)
_OWN = lazy(
    r"\b(?:I(?:['’]ll| will| prefer| like| myself)|let me|(?:ask|tell|show|call|to|for|with) me|my|myself)\b"
    r"|(?<!\w)(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%)[\\/]",
    re.IGNORECASE,
)


def list_lessons(context: Context, *, everywhere: bool = False) -> list[Lesson]:
    found = lessons.find(context.store, None if everywhere else current_project(context))
    return _one_copy_each(
        context, [lesson for lesson in found if everywhere or lesson.status is not LessonStatus.UNDONE]
    )


def find_lesson(context: Context, wanted: str, project: str | None = None) -> Lesson:
    matches = _one_copy_each(context, lessons.find(context.store, project, id_prefix=wanted))
    return pick(context, matches, "lesson", wanted)


def wording(text: str) -> str:
    """Return a rule as it will be stored and written: one line, without secrets."""
    return clean_rule(redact(clean_rule(text)))


def teach(
    context: Context,
    text: str,
    *,
    personal: bool = False,
    user: bool = False,
    to: Sequence[str] = (),
    paths: Sequence[str] = (),
    commit: bool = False,
    anyway: bool = False,
) -> WriteResult:
    """Add a lesson directly. Teaching the same words again adds nothing, but can change whom they are for.

    A loaded line that says the same is adopted instead, unless the rule is to be added `anyway`.
    """
    if anyway:
        take_in_files(context)
    overlap = (
        None if anyway else overlap_to_teach(context, text, personal=personal, user=user, to=to, paths=paths)
    )
    with context.store.transaction():
        project = project_to_teach(context, user=user)
        old, lesson = _taught_lesson(context, project, wording(text), personal, user, to, paths)
        if old:
            log_change(context, old, lesson)
            stage(context, lesson, to=to)
        else:
            lesson = stage_new(context, lesson, "teach", overlap, to=to)
    asked_to_share = not (personal or user)
    written = write_and_explain(
        context, lesson, asked_to_share=asked_to_share, commit=commit, overlap=overlap
    )
    if written.already_in and lesson.text != wording(text):
        written.report.notes.append(
            "A line says that already. If yours is another rule, add it with --anyway."
        )
    return written


def overlap_to_teach(
    context: Context, text: str, *, personal: bool, user: bool, to: Sequence[str], paths: Sequence[str]
) -> Overlap | None:
    """Return the loaded line that a rule repeats or contradicts, unless the rule is a lesson already."""
    take_in_files(context)
    old, lesson = _taught_lesson(context, project_here(context), wording(text), personal, user, to, paths)
    overlap = None if old else find_overlap(context, lesson)
    return replace(overlap, covers=False) if overlap and (to or paths) else overlap


def new_lesson(context: Context, project: str, text: str) -> Lesson:
    key = digest(project, text, str(projects.revision(context.store, project, "lessons")))
    return Lesson(id=key, project=project, text=text, created_at=context.now())


def stage_new(
    context: Context, lesson: Lesson, action: str, overlap: Overlap | None, to: Sequence[str] = ()
) -> Lesson:
    """Log and stage a new lesson, or the line that says the same, which may be a lesson already."""
    if overlap and overlap.covers and (known := lesson_at(context, lesson.project, overlap.statement)):
        return known
    lesson = in_place(context, lesson, overlap)
    log_action(context, lesson.project, action, lesson.id)
    stage(context, lesson, to=to)
    return lesson


def in_place(context: Context, lesson: Lesson, overlap: Overlap | None) -> Lesson:
    """Return a new lesson as the line that covers it, if one does. A new wording of that is logged as a change."""
    if not (overlap and overlap.covers):
        return lesson
    adopted = as_adopted(lesson, overlap)
    if not overlap.reworded:
        return adopted
    context.store.apply(lessons.SaveLesson(adopted, context.now()))
    log_change(context, adopted, reworded := adopted.replace(text=lesson.text))
    return reworded


def reword(
    context: Context, wanted: str, text: str, *, project: str | None = None, commit: bool = False
) -> WriteResult:
    """Give a lesson a new wording, which becomes its next version."""
    text = wording(text)
    _refresh(context, wanted, project)
    with context.store.transaction():
        old = find_lesson(context, wanted, project)
        if old.status is not LessonStatus.ACTIVE:
            raise UsageError(f"Lesson {old.id} is {old.status}. Restore it, or teach the new wording.")
        lesson = _same_audience(context, old.replace(text=text))
        log_change(context, old, lesson)
        stage(context, lesson)
    return write_and_explain(context, lesson, asked_to_share=not old.personal, commit=commit)


def retire(context: Context, wanted: str, *, project: str | None = None, commit: bool = False) -> WriteResult:
    _refresh(context, wanted, project)
    with context.store.transaction():
        lesson = stage_retirement(context, find_lesson(context, wanted, project))
    return write(context, lesson, commit=commit)


def stage_retirement(context: Context, lesson: Lesson) -> Lesson:
    if lesson.status is LessonStatus.ACTIVE:
        places = written_in(context, lesson)
        log_action(context, lesson.project, "retire", lesson.id, status=lesson.status, places=places)
        lesson = lesson.replace(status=LessonStatus.RETIRED, retired_in=None)
    stage(context, lesson)
    return lesson


def restore(
    context: Context,
    wanted: str,
    *,
    project: str | None = None,
    to: Sequence[str] = (),
    commit: bool = False,
) -> WriteResult:
    """Put a lesson into this worktree's file: a retired one, one whose line has gone, or one for a new tool."""
    with context.store.transaction():
        old = find_lesson(context, wanted, project)
        if old.status is LessonStatus.UNDONE:
            raise UsageError(f"Lesson {old.id} was undone. Accept or teach it again to bring it back.")
        if old.status is not LessonStatus.ACTIVE:
            log_action(context, old.project, "restore", old.id, status=old.status)
        lesson = _same_audience(context, old.replace(status=LessonStatus.ACTIVE), to)
        stage(context, lesson, to=to)
    return write_and_explain(context, lesson, asked_to_share=not old.personal, commit=commit)


def for_audience(
    context: Context,
    lesson: Lesson,
    *,
    personal: bool,
    user: bool,
    to: Sequence[str] = (),
    paths: Sequence[str] = (),
) -> Lesson:
    """Return the lesson for the audience and the paths asked for, except that a home path is never for the team."""
    if origin := lessons.original(context.store, lesson).origin:
        if to or paths or (personal and not lesson.personal) or (user and not lesson.user_line):
            raise UsageError(
                f"Lesson {lesson.id} stays in {origin.path}. To move it, retire it and teach it again."
            )
        return lesson
    if lesson.user_line and personal and not user:
        raise UsageError(
            f"Lesson {lesson.id} is for all your projects. Retire it, then teach it in this one."
        )
    # A file in the home folder itself would be missed by some tools, and by others loaded in every project.
    at_home = context.project_root(lesson.project) == resolve(context.home) and not (to or paths)
    if user or lesson.user_line or at_home:
        if to or paths or lesson.paths:
            raise UsageError("A user-level lesson goes to each tool's own file. Leave out --to and --paths.")
        return lesson.replace(personal=True, user_line=lesson.line_id)
    if paths:
        site = answering_site(context, lesson)
        lesson = lesson.replace(paths=clean_globs(paths, site.worktree if site else None))
    return lesson.replace(personal=personal or holds_home_path(lesson.text, context.home))


def holds_home_path(text: str, home: Path) -> bool:
    """Say whether a rule names somebody's home folder, which is wrong on every other machine."""
    own = len(home.parts) > 2 and re.search(rf"(?<![\w.-]){re.escape(str(home))}(?![\w-])", text)
    return bool(own or _HOME_PATH.search(text))


def sounds_personal(text: str) -> bool:
    """Say whether a rule speaks of the person or their machine. This is a hint, and decides nothing."""
    return bool(_OWN.search(text))


def write_and_explain(
    context: Context, lesson: Lesson, *, asked_to_share: bool, commit: bool, overlap: Overlap | None = None
) -> WriteResult:
    if overlap and overlap.covers and not overlap.reworded:
        return replace(write(context, lesson), already_in=overlap.place)
    written = write(context, lesson, commit=commit)
    if overlap and not overlap.covers:
        written.report.notes.append(f"Warning: {overlap.warning}")
    if asked_to_share and lesson.audience == "personal" and not lesson.origin:
        written.report.notes.append(HOME_PATH_NOTE)
    if warning := secret_warning(lesson):
        written.report.notes.insert(0, f"{warning} `consolidate reword {lesson.id} TEXT` takes it out.")
    return written


def warnings_about(context: Context, found: Sequence[Lesson]) -> list[str]:
    """Say which of these lessons' files a tool misses or cuts short, and which lines are out of step."""
    warnings = lines_with_secrets(context.store, found)
    groups: dict[tuple[str, str, tuple[Path, ...]], None] = {}
    for lesson in found:
        placed = lessons.placements(context.store, lesson.project, lesson.id)
        for each in placed:
            if problem := _out_of_step(lesson, each.state, each.written):
                warnings.append(problem.format(id=lesson.id, file=each.path or each.worktree))
        written = [each for each in placed if each.asked and each.state is PlacementState.WRITTEN]
        for name in {each.worktree for each in written}:
            groups[
                lesson.project,
                name,
                tuple(Path(each.path or "") for each in written if each.worktree == name),
            ] = None
    for project, name, paths in groups:
        if (site := site_at(context, project, name)).exists():
            warnings += [warning for target in site.describe(paths) for warning in target.warnings]
    return list(dict.fromkeys(warnings))


def log_change(context: Context, old: Lesson, new: Lesson) -> None:
    """Log a new wording or audience, with all that `undo` needs to bring back the old."""
    if new != old:
        action = "reword" if new.text != old.text else "move"
        before = {"text": old.text, "personal": old.personal, "user_line": old.user_line, "paths": old.paths}
        log_action(context, old.project, action, old.id, **before, places=written_in(context, old))


def _refresh(context: Context, wanted: str, project: str | None) -> None:
    refresh(context, lessons.original(context.store, find_lesson(context, wanted, project)).project)


def _same_audience(context: Context, lesson: Lesson, to: Sequence[str] = ()) -> Lesson:
    return for_audience(context, lesson, personal=lesson.personal, user=bool(lesson.user_line), to=to)


def written_in(context: Context, lesson: Lesson) -> list[tuple[str, str, str]]:
    placed = lessons.placements(context.store, lesson.project, lesson.id)
    here = answering_site(context, lesson, placed)
    return [
        (each.worktree, each.path, _id_above(Path(each.path), lesson))
        for each in placed
        if each.path
        and each.state is PlacementState.WRITTEN
        and (each.asked or (here and each.worktree == here.name))
    ]


def _id_above(path: Path, lesson: Lesson) -> str:
    ids = ["", *BlockEdits().readable_lines(path)]
    return ids[ids.index(lesson.line_id) - 1] if lesson.line_id in ids else ids[-1]


def _out_of_step(lesson: Lesson, state: PlacementState, line: str | None) -> str | None:
    if state is PlacementState.PENDING:
        return "Lesson {id} has yet to be written to {file}. `consolidate run --all` tries again."
    if state is PlacementState.MISSING:
        return "Lesson {id} is not in {file}. `consolidate restore {id}` writes it again."
    if lesson.status is not LessonStatus.ACTIVE:
        return "Lesson {id} is still in {file}. `consolidate retire {id}` in that worktree removes it."
    if line != lesson.line:
        return "Lesson {id} has another wording in {file}. `consolidate restore {id}` there updates it."
    return None


def _one_copy_each(context: Context, found: Sequence[Lesson]) -> list[Lesson]:
    """Keep one copy of each user-level lesson: the current project's, if it is among them."""
    here = current_project(context)
    shown: dict[str | None, Lesson] = {}
    for each in sorted(found, key=lambda each: each.project != here):
        shown.setdefault(each.user_line, each)
    return [each for each in found if each.user_line is None or shown[each.user_line] is each]


def _taught_lesson(
    context: Context,
    project: str,
    text: str,
    personal: bool,
    user: bool,
    to: Sequence[str],
    paths: Sequence[str],
) -> tuple[Lesson | None, Lesson]:
    # Every project has a user-level lesson, even one that has yet to get its copy.
    known = [each for each in lessons.active(context.store) if each.project == project or each.user_line]
    old = max(
        (each for each in known if each.text == text), key=lambda each: each.project == project, default=None
    )
    lesson = old or new_lesson(context, project, text)
    return old, for_audience(context, lesson, personal=personal, user=user, to=to, paths=paths)


def take_in_files(context: Context) -> None:
    """Bring the current project's lessons up to date with its files, even in a clone that no run has seen."""
    if clone := team.unknown_project(context):
        projects.register(context.store, clone)
    if here := current_project(context):
        refresh(context, here)


def project_to_teach(context: Context, *, user: bool) -> str:
    if context.named_project is None:
        known = projects.names(context.store)
        if (current := current_project(context)) in known:
            return str(current)
        if user and current is None:
            return known[0] if known else projects.register(context.store, _NO_PROJECT)
        if context.cwd == context.home:
            raise UsageError(
                "A rule belongs to a project. Change to the project's folder, or give --project DIR or --user."
            )
    return projects.register(context.store, context.named_project or project_of(context.cwd))
