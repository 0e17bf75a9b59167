"""Getting a changed lesson into its files: staged with the change, then written by lesson-writer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from consolidate.core import names, views
from consolidate.core.context import Context
from consolidate.core.issues import file_and_process
from consolidate.core.results import Failure, Report
from consolidate.core.workspace import current_worktree
from consolidate.errors import TargetError
from consolidate.lessons.files import instructions
from consolidate.lessons.files.generators import source_of
from consolidate.lessons.files.sites import Site, Target
from consolidate.lessons.plan import plan_project
from consolidate.records.issues import Priority, Work
from consolidate.records.lessons import USER_SITE, Lesson, LessonStatus, Placement, PlacementState
from consolidate.store import lessons, projects
from consolidate.system import git

_TRIES = 3
"""Other processes may change the same lesson while it is being written."""


@dataclass(frozen=True)
class WriteResult:
    """A lesson after a change, and what became of its line."""

    lesson: Lesson
    report: Report
    targets: Sequence[Target] = ()
    """The files that hold the line, in the worktree where the person answered."""
    unwritten: bool = False
    """True if the change is saved, and a file has yet to follow."""
    commits: list[str] = field(default_factory=list)
    already_in: str | None = None
    """The instruction file that held the rule before, so that no line was written."""

    @property
    def failed(self) -> bool:
        return bool(self.unwritten or self.report.failures)


def stage(
    context: Context, lesson: Lesson, *, to: Sequence[str] = (), back_to: Sequence[Sequence[str]] = ()
) -> None:
    """Save a lesson and queue its writing, in the caller's transaction, so that a crash loses neither.

    `back_to` holds the worktrees and files from which a change that is being undone removed the line, each with
    the id of the line that was above it.
    """
    store = context.store
    stored = lessons.get(store, lesson.project, lesson.id)
    placed = lessons.placements(store, lesson.project, lesson.id)
    places: list[tuple[str, str | None]] = [(each[0], each[1]) for each in back_to]
    # An earlier release kept no such id. An unknown one puts the line last, as that release did.
    follows: dict[str | None, str] = {each[1]: each[2] if each[2:] else "unknown" for each in back_to}
    if stored != lesson:
        # Update every worktree where the line was written, or the old one would go on instructing the agent.
        active = lesson.status is LessonStatus.ACTIVE
        places += [
            (each.worktree, None)
            for each in placed
            if each.asked and not (active and each.state is PlacementState.MISSING)
        ]
    if not back_to and (site := answering_site(context, lesson, placed)):
        named = _named_files(context, lesson, site, to) if lesson.status is LessonStatus.ACTIVE else []
        places += [(site.name, str(path)) for path in named] if named else [(site.name, None)]
    store.apply(lessons.SaveLesson(lesson, context.now()))
    owner = lessons.original(store, lesson)
    last_seen = {each.path: each.written for each in placed}
    pending = [
        Placement(
            project=owner.project,
            lesson=owner.id,
            worktree=worktree,
            path=path,
            written=last_seen.get(path),
            follows=follows.get(path),
        )
        for worktree, path in dict.fromkeys(places)
    ]
    store.apply(lessons.SavePlacements(pending))
    context.queue.create(_writing(owner.project))


def refresh(context: Context, project: str) -> None:
    """Take in what has happened to a project's files since the last run, before acting on it."""
    plan = plan_project(context, project)
    if plan.edits or plan.saved or plan.dropped:
        file_and_process(context, _writing(project))


def write(context: Context, lesson: Lesson, *, commit: bool = False) -> WriteResult:
    """Have lesson-writer write what was staged, now."""
    store = context.store
    owner = lessons.original(store, lesson)
    staged = lessons.placements(store, owner.project, owner.id)
    with views.held(store):
        report, waiting = _write_pending(context, owner)
        # Recompile the other projects' rules too. A failure there is left in that project's own issue.
        if lesson.user_line:
            for other in set(projects.names(store)) - {owner.project}:
                file_and_process(context, _writing(other))
    [lesson] = lessons.find(store, lesson.project, id_prefix=lesson.id)
    if waiting:
        return WriteResult(lesson, report, unwritten=True)
    placed = lessons.placements(store, owner.project, owner.id)
    site = answering_site(context, lesson, staged)
    if site is None:
        return WriteResult(lesson, report)
    paths = _files_at(site, placed) if lesson.status is LessonStatus.ACTIVE else []
    written = WriteResult(
        lesson, report, site.describe(paths, {c.path: c.before or b"" for c in report.files})
    )
    if context.dry_run:
        return written
    if lesson.audience == "personal" and not lesson.origin:
        report.notes += [
            f"A .gitignore rule makes git show {path}. Add that file to it, so that it is not committed."
            for path in paths
            if git.repository_of(path) and not git.is_ignored(path)
        ]
    if commit:
        _commit(written, site, [*paths, *_files_at(site, staged), *(c.path for c in report.files)])
    return written


def _write_pending(context: Context, lesson: Lesson) -> tuple[Report, bool]:
    """Return lesson-writer's report, and whether a line of the lesson is still to be written. The report says why."""
    for _ in range(_TRIES):
        report = file_and_process(context, _writing(lesson.project))
        placed = lessons.placements(context.store, lesson.project, lesson.id)
        if not (waiting := [each for each in placed if each.state is PlacementState.PENDING]):
            # Another process may have done the work, and hold the issue for a change of its own.
            return replace(report, deferred=0), False
        if not report.failures:
            obstacles = plan_project(context, lesson.project).obstacles
            causes = {obstacles.get((each.lesson, each.worktree)) for each in waiting}
            report.failures += [Failure(None, lesson.project, cause) for cause in causes if cause]
        if report.failures:
            return report, True
        if context.store.scratch:
            break
    report.failures.append(
        Failure(None, lesson.project, "Another process is writing this project's lessons.")
    )
    return report, True


def answering_site(context: Context, lesson: Lesson, placed: Sequence[Placement] = ()) -> Site | None:
    """Return where an answer about a lesson is written, or None if its project has no folder here."""
    if lesson.user_line:
        return Site(USER_SITE, context.home, context.env)
    root = context.project_root(lesson.project)
    folders = [
        current_worktree(context, lesson.project),
        # For a project that has no folder here, `--project` stands in.
        None if root else context.project_folder,
        *(Path(each.worktree) for each in placed if each.asked and each.worktree != USER_SITE),
        root,
    ]
    folder = next((folder for folder in folders if folder and folder.is_dir()), None)
    return None if folder is None else site_at(context, lesson.project, str(folder))


def site_at(context: Context, project: str, name: str) -> Site:
    used = () if name == USER_SITE else lessons.recent_tools(context.store, project)
    return Site(name, context.home, context.env, used)


def files_for(context: Context, lesson: Lesson) -> list[Path]:
    """Return the files that a new lesson would go to. There are none if its project has no folder here."""
    site = answering_site(context, lesson)
    return (
        (_named_files(context, lesson, site) or site.choose(personal=lesson.personal, paths=lesson.paths))
        if site
        else []
    )


def _named_files(context: Context, lesson: Lesson, site: Site, to: Sequence[str] = ()) -> list[Path]:
    """Return the files that `--to`, or else the settings, name for a lesson."""
    if lesson.origin:
        return []
    if lesson.user_line:
        return site.choose(personal=True)
    usual = () if lesson.paths else context.settings.lessons.targets
    wanted = to or [name for name in usual if not lesson.personal or name in instructions.PERSONAL_FILES]
    worktree, files = Path(site.name), []
    for name in wanted:
        if lesson.paths and (tool := instructions.SCOPING_TOOLS.get(name)):
            scoped, _ = site.scoped_files([tool], lesson.paths, personal=lesson.personal)
            files += [instructions.confined(path, worktree) for path in scoped]
        else:
            files.append(instructions.named_path(worktree, name, personal=lesson.personal, cwd=context.cwd))
    return files


def _files_at(site: Site, placed: Sequence[Placement]) -> list[Path]:
    return [Path(each.path) for each in placed if each.path and each.worktree == site.name]


def _commit(written: WriteResult, site: Site, touched: Sequence[Path]) -> None:
    """Commit the shared files in the worktree where the person answered, and in no other."""
    lesson, report, worktree = written.lesson, written.report, Path(site.name)
    inside = [] if site.name == USER_SITE else instructions.possible_files(worktree, touched)
    paths = [path for path in inside if path in touched and not instructions.is_personal(path)]
    # Where a generator's source holds the rule too, the generated file is often left out of git.
    paths = [path for path in paths if not (source_of(path, worktree) and git.is_ignored(path))]
    if lesson.personal and not paths:
        report.notes.append("A personal lesson is not committed.")
    added = lesson.status is LessonStatus.ACTIVE and not lesson.personal
    message = f"Add a rule for coding agents\n\n{lesson.text}" if added else "Remove a rule for coding agents"
    try:
        if paths and (made := git.commit_files(worktree, paths, message)):
            written.commits.append(made)
    except TargetError as error:
        report.failures.append(Failure(None, lesson.project, str(error)))


def _writing(project: str) -> Work:
    return Work(agent=names.LESSON_WRITER, item=project, project=project, priority=Priority.HIGH)
