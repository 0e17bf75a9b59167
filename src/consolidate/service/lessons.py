"""Making, retiring and restoring lessons."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from consolidate.agents import names
from consolidate.agents.context import Context
from consolidate.agents.results import Report
from consolidate.errors import UsageError
from consolidate.records.base import digest
from consolidate.records.issues import Priority, Work
from consolidate.records.journal import Entry
from consolidate.records.lessons import Lesson, LessonStatus, Placement, PlacementState
from consolidate.service.issues import file_and_process
from consolidate.service.workspace import current_project, current_worktree, pick, project_root
from consolidate.sources.projects import project_of
from consolidate.store import journal, lessons, projects
from consolidate.targets.block import clean_rule
from consolidate.targets.git import commit_file
from consolidate.targets.instructions import Target, choose_target, describe_target


@dataclass(frozen=True)
class Written:
    """A lesson after a change, and what became of its line."""

    lesson: Lesson
    report: Report
    target: Target | None = None
    """None if the line is in no file."""
    commits: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return bool(self.report.failures or self.report.deferred)


def list_lessons(context: Context, *, everywhere: bool = False) -> list[Lesson]:
    found = lessons.find(context.store, None if everywhere else current_project(context))
    return [lesson for lesson in found if everywhere or lesson.status is not LessonStatus.UNDONE]


def find_lesson(context: Context, wanted: str) -> Lesson:
    return pick(context, lessons.find(context.store, id_prefix=wanted), "lesson", wanted)


def wording(text: str) -> str:
    """Return a rule as it will be stored and written: one line, without secrets."""
    from consolidate.sources.redaction import redact

    return clean_rule(redact(clean_rule(text)))


def teach(context: Context, text: str, *, personal: bool = False, commit: bool = False) -> Written:
    """Add a lesson directly. Teaching the same words again adds nothing."""
    text = wording(text)
    with context.store.transaction():
        project = _project_to_teach(context)
        active = (each for each in lessons.find(context.store, project) if each.status is LessonStatus.ACTIVE)
        lesson = next((each for each in active if (each.text, each.personal) == (text, personal)), None)
        if lesson is None:
            key = digest(project, text, str(projects.revision(context.store, project, "lessons")))
            lesson = Lesson(id=key, project=project, text=text, personal=personal, created_at=context.now())
            log(context, "teach", lesson)
        stage(context, lesson)
    return write(context, lesson, commit=commit)


def retire(context: Context, wanted: str, *, commit: bool = False) -> Written:
    return _set_status(context, wanted, "retire", LessonStatus.RETIRED, commit)


def restore(context: Context, wanted: str, *, commit: bool = False) -> Written:
    """Put a retired lesson, or one whose line has gone, into this worktree's file."""
    return _set_status(context, wanted, "restore", LessonStatus.ACTIVE, commit)


def target_for(context: Context, project: str, *, personal: bool) -> Target | None:
    """Return the file that a new lesson would go to, or None if the project has no folder here."""
    worktree = current_worktree(context, project) or _fallback_folder(context, project)
    if worktree is None:
        return None
    return choose_target(worktree, personal=personal, home=context.home, env=context.env)


def log(context: Context, action: str, lesson: Lesson, **detail: object) -> None:
    entry = Entry(project=lesson.project, action=action, subject=lesson.id, detail=detail, at=context.now())
    context.store.apply(journal.Log(entry))


def stage(context: Context, lesson: Lesson) -> None:
    """Save a lesson and queue its writing, in the caller's transaction, so that a crash loses neither."""
    placed = {
        Path(each.worktree): each for each in lessons.placements(context.store, lesson.project, lesson.id)
    }
    here = current_worktree(context, lesson.project)
    worktrees: Sequence[Path | None]
    if lesson.status is LessonStatus.ACTIVE:
        worktrees = [here] if here else list(placed) or [_fallback_folder(context, lesson.project)]
    else:
        # A line that is still wherever we wrote it would go on instructing the agent there.
        worktrees = [here, *placed] if placed or here else [project_root(context, lesson.project)]
    pending = [
        placed[worktree].model_copy(update={"state": PlacementState.PENDING})
        if worktree in placed
        else Placement(project=lesson.project, lesson=lesson.id, worktree=str(worktree))
        for worktree in dict.fromkeys(worktrees)
        if worktree is not None
    ]
    context.store.apply(lessons.SaveLesson(lesson, context.now()), lessons.SavePlacements(pending))
    context.queue.create(_writing(lesson.project))


def write(context: Context, lesson: Lesson, *, commit: bool = False) -> Written:
    """Have lesson-writer write what was staged, now."""
    report = file_and_process(context, _writing(lesson.project))
    [lesson] = lessons.find(context.store, lesson.project, id_prefix=lesson.id)
    placed = [each for each in lessons.placements(context.store, lesson.project, lesson.id) if each.path]
    here = str(current_worktree(context, lesson.project))
    target = None
    if placed and not report.failures and not report.deferred:
        nearest = max(placed, key=lambda each: each.worktree == here)
        target = describe_target(
            Path(nearest.path or ""), Path(nearest.worktree), home=context.home, env=context.env
        )
    commits = []
    if commit and not context.dry_run and not lesson.personal:
        verb = "Add" if lesson.status is LessonStatus.ACTIVE else "Remove"
        for path in [target.path] if target else [change.path for change in report.files]:
            if made := commit_file(path, f"{verb} a rule for coding agents\n\n{lesson.text}"):
                commits.append(made)
    return Written(lesson, report, target, commits)


def _set_status(context: Context, wanted: str, action: str, status: LessonStatus, commit: bool) -> Written:
    with context.store.transaction():
        lesson = find_lesson(context, wanted)
        if lesson.status is LessonStatus.UNDONE:
            raise UsageError(f"Lesson {lesson.id} was undone. Accept or teach it again to bring it back.")
        if lesson.status is not status:
            log(context, action, lesson, status=lesson.status)
        stage(context, lesson.model_copy(update={"status": status}))
    return write(context, lesson, commit=commit)


def _project_to_teach(context: Context) -> str:
    if context.named_project is None:
        if (current := current_project(context)) in projects.names(context.store):
            return str(current)
        if context.cwd == context.home:
            raise UsageError(
                "A rule belongs to a project. Change to the project's folder, or give --project DIR."
            )
    return projects.register(context.store, context.named_project or project_of(context.cwd))


def _fallback_folder(context: Context, project: str) -> Path | None:
    """Return the project's own folder. For a project that has none here, `--project` stands in."""
    named = context.project_folder
    return project_root(context, project) or (named if named and named.is_dir() else None)


def _writing(project: str) -> Work:
    return Work(agent=names.LESSON_WRITER, item=project, priority=Priority.HIGH)
