"""Making, changing, retiring and restoring lessons."""

import re
from collections.abc import Sequence
from pathlib import Path

from consolidate.core.context import Context
from consolidate.core.journal import log_action
from consolidate.core.workspace import current_project, pick
from consolidate.errors import UsageError
from consolidate.lessons.files.block import clean_rule
from consolidate.lessons.files.instructions import Site
from consolidate.lessons.secret_warnings import lines_with_secrets, secret_warning
from consolidate.lessons.writing import WriteResult, answering_site, refresh, stage, write
from consolidate.records.lessons import Lesson, LessonStatus, PlacementState, TargetName
from consolidate.records.turns import Project
from consolidate.sources.projects import project_of
from consolidate.store import lessons, projects
from consolidate.system.redaction import redact
from consolidate.text.digests import digest

HOME_PATH_NOTE = "The rule names a home folder, so it is just for you. Reword it without one to share it."
_NO_PROJECT = Project(name="(every project)", root=None)
# Accounts of CI runners and container images are the same for the whole team.
_COMMON_ACCOUNT = r"(?:runner|node|vscode|linuxbrew|shared|public)(?![\w.-]*\w)"
_HOME_PATH = re.compile(
    rf"(?<![\w.-])(?:(?:/var|/export|/mnt/[a-z]|/[a-z])?/(?:home|Users)/|(?i:[a-z]:[\\/]+users[\\/]+)"
    rf"|(?i:wsl[.$\w]*\\[\w.-]+\\home\\))(?!(?i:{_COMMON_ACCOUNT}))\w|(?<![\w.-])/root/"
)
_OWN = re.compile(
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
    to: Sequence[TargetName] = (),
    commit: bool = False,
) -> WriteResult:
    """Add a lesson directly. Teaching the same words again adds nothing, but can change whom they are for."""
    text = wording(text)
    if here := current_project(context):
        refresh(context, here)
    with context.store.transaction():
        project = _project_to_teach(context, user=user)
        # Every project has a user-level lesson, even one that has yet to get its copy.
        known = [each for each in lessons.find(context.store) if each.project == project or each.user_line]
        same = [each for each in known if (each.status, each.text) == (LessonStatus.ACTIVE, text)]
        if same:
            old = max(same, key=lambda each: each.project == project)
            lesson = for_audience(context, old, personal=personal, user=user, to=to)
            log_change(context, old, lesson)
        else:
            key = digest(project, text, str(projects.revision(context.store, project, "lessons")))
            lesson = Lesson(id=key, project=project, text=text, created_at=context.now())
            lesson = for_audience(context, lesson, personal=personal, user=user, to=to)
            log_action(context, lesson.project, "teach", lesson.id)
        stage(context, lesson, to=to)
    return write_and_explain(context, lesson, asked_to_share=not (personal or user), commit=commit)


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
        lesson = _same_audience(context, old.model_copy(update={"text": text}))
        log_change(context, old, lesson)
        stage(context, lesson)
    return write_and_explain(context, lesson, asked_to_share=not old.personal, commit=commit)


def retire(context: Context, wanted: str, *, project: str | None = None, commit: bool = False) -> WriteResult:
    _refresh(context, wanted, project)
    with context.store.transaction():
        lesson = find_lesson(context, wanted, project)
        if lesson.status is LessonStatus.ACTIVE:
            places = written_in(context, lesson)
            log_action(context, lesson.project, "retire", lesson.id, status=lesson.status, places=places)
            lesson = lesson.model_copy(update={"status": LessonStatus.RETIRED})
        stage(context, lesson)
    return write(context, lesson, commit=commit)


def restore(
    context: Context,
    wanted: str,
    *,
    project: str | None = None,
    to: Sequence[TargetName] = (),
    commit: bool = False,
) -> WriteResult:
    """Put a lesson into this worktree's file: a retired one, one whose line has gone, or one for a new tool."""
    with context.store.transaction():
        old = find_lesson(context, wanted, project)
        if old.status is LessonStatus.UNDONE:
            raise UsageError(f"Lesson {old.id} was undone. Accept or teach it again to bring it back.")
        if old.status is not LessonStatus.ACTIVE:
            log_action(context, old.project, "restore", old.id, status=old.status)
        lesson = _same_audience(context, old.model_copy(update={"status": LessonStatus.ACTIVE}), to)
        stage(context, lesson, to=to)
    return write_and_explain(context, lesson, asked_to_share=not old.personal, commit=commit)


def for_audience(
    context: Context, lesson: Lesson, *, personal: bool, user: bool, to: Sequence[TargetName] = ()
) -> Lesson:
    """Return the lesson for the audience asked for, except that a home path is never for the team."""
    if lesson.user_line and personal and not user:
        raise UsageError(
            f"Lesson {lesson.id} is for all your projects. Retire it, then teach it in this one."
        )
    if user or lesson.user_line:
        if to:
            raise UsageError("A user-level lesson goes to each tool's own file. Leave out --to.")
        return lesson.model_copy(update={"personal": True, "user_line": lesson.line_id})
    return lesson.model_copy(update={"personal": personal or holds_home_path(lesson.text, context.home)})


def holds_home_path(text: str, home: Path) -> bool:
    """Say whether a rule names somebody's home folder, which is wrong on every other machine."""
    own = len(home.parts) > 2 and re.search(rf"(?<![\w.-]){re.escape(str(home))}(?![\w-])", text)
    return bool(own or _HOME_PATH.search(text))


def sounds_personal(text: str) -> bool:
    """Say whether a rule speaks of the person or their machine. This is a hint, and decides nothing."""
    return bool(_OWN.search(text))


def write_and_explain(context: Context, lesson: Lesson, *, asked_to_share: bool, commit: bool) -> WriteResult:
    written = write(context, lesson, commit=commit)
    if asked_to_share and lesson.audience == "personal":
        written.report.notes.append(HOME_PATH_NOTE)
    if warning := secret_warning(lesson):
        written.report.notes.insert(0, f"{warning} `consolidate reword {lesson.id} TEXT` takes it out.")
    return written


def warnings_about(context: Context, found: Sequence[Lesson]) -> list[str]:
    """Say which of these lessons' files a tool misses or cuts short, and which lines are out of step."""
    warnings = lines_with_secrets(context.store, found)
    groups: dict[tuple[str, tuple[Path, ...]], None] = {}
    for lesson in found:
        placed = lessons.placements(context.store, lesson.project, lesson.id)
        for each in placed:
            if problem := _out_of_step(lesson, each.state, each.written):
                warnings.append(problem.format(id=lesson.id, file=each.path or each.worktree))
        written = [each for each in placed if each.asked and each.state is PlacementState.WRITTEN]
        for name in {each.worktree for each in written}:
            groups[name, tuple(Path(each.path or "") for each in written if each.worktree == name)] = None
    for name, paths in groups:
        if (site := Site(name, context.home, context.env)).exists():
            warnings += [warning for target in site.describe(paths) for warning in target.warnings]
    return list(dict.fromkeys(warnings))


def log_change(context: Context, old: Lesson, new: Lesson) -> None:
    """Log a new wording or audience, with all that `undo` needs to bring back the old."""
    if new != old:
        action = "reword" if new.text != old.text else "move"
        before = {"text": old.text, "personal": old.personal, "user_line": old.user_line}
        log_action(context, old.project, action, old.id, **before, places=written_in(context, old))


def _refresh(context: Context, wanted: str, project: str | None) -> None:
    refresh(context, lessons.original(context.store, find_lesson(context, wanted, project)).project)


def _same_audience(context: Context, lesson: Lesson, to: Sequence[TargetName] = ()) -> Lesson:
    return for_audience(context, lesson, personal=lesson.personal, user=bool(lesson.user_line), to=to)


def written_in(context: Context, lesson: Lesson) -> list[tuple[str, str]]:
    placed = lessons.placements(context.store, lesson.project, lesson.id)
    here = answering_site(context, lesson, placed)
    return [
        (each.worktree, each.path)
        for each in placed
        if each.path
        and each.state is PlacementState.WRITTEN
        and (each.asked or (here and each.worktree == here.name))
    ]


def _out_of_step(lesson: Lesson, state: PlacementState, line: str | None) -> str | None:
    if state is PlacementState.PENDING:
        return "Lesson {id} has yet to be written to {file}. `consolidate run --all` tries again."
    if state is PlacementState.MISSING:
        return "Lesson {id} is not in {file}. `consolidate restore {id}` writes it again."
    if lesson.status is not LessonStatus.ACTIVE:
        return "Lesson {id} is still in {file}. `consolidate retire {id}` in that worktree removes it."
    if line != lesson.text:
        return "Lesson {id} has another wording in {file}. `consolidate restore {id}` there updates it."
    return None


def _one_copy_each(context: Context, found: Sequence[Lesson]) -> list[Lesson]:
    """Keep one copy of each user-level lesson: the current project's, if it is among them."""
    here = current_project(context)
    shown: dict[str | None, Lesson] = {}
    for each in sorted(found, key=lambda each: each.project != here):
        shown.setdefault(each.user_line, each)
    return [each for each in found if each.user_line is None or shown[each.user_line] is each]


def _project_to_teach(context: Context, *, user: bool) -> str:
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
