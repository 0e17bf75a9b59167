"""Following what teammates commit to the block: new rules, new wordings and retirements."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from consolidate.core.context import Context
from consolidate.lessons.files import instructions
from consolidate.lessons.files.block import MAX_RULE_LENGTH, committed_lines
from consolidate.lessons.files.block_edits import BlockEdits
from consolidate.lessons.files.loaded import NESTED_NAMES, loaded_files
from consolidate.lessons.files.sites import Site
from consolidate.records.lessons import Lesson, split_scope
from consolidate.records.turns import Project
from consolidate.sources.admission import Tombstones, is_excluded
from consolidate.sources.projects import project_of, worktree_of
from consolidate.store import lessons, projects, tombstones
from consolidate.system import git
from consolidate.system.redaction import redact


def searched_files(site: Site) -> list[Path]:
    """Return every file in which any tool would find a teammate's rule."""
    root = git.repository_of(site.worktree) if site.worktree else None
    nested = bool(root and git.may_track(root, NESTED_NAMES))
    return [each.path for each in loaded_files(site, site.readers(), nested=nested) if each.has_rules]


def unknown_project(context: Context) -> Project | None:
    """Return the repository that the person is in, if it has committed lessons and the store has yet to know it."""
    folder = context.project_folder or context.cwd
    project, worktree = project_of(folder), worktree_of(folder)
    if context.project_name or projects.find(context.store, project) or not git.repository_of(worktree):
        return None
    forgotten = Tombstones(tombstones.find(context.store)).has("project", project.name, *project.aliases)
    if forgotten or is_excluded(project, context.settings.sources.exclude, context.home):
        return None
    site = Site(str(worktree), context.home, context.env)
    found = new_lessons(context, project.name, site.files(searched_files(site)), BlockEdits(), known=())
    return project if any(found) else None


def new_lessons(
    context: Context, project: str, files: Iterable[Path], blocks: BlockEdits, known: Collection[str]
) -> Iterator[Lesson]:
    """Yield a lesson for each committed line whose id is not `known`, nor that of any user-level lesson."""
    for path in files:
        new = {key: line for key, line in blocks.readable_lines(path).items() if key not in known}
        if not new or instructions.is_personal(path):
            continue
        committed, forgotten = committed_lines(path), Tombstones(tombstones.find(context.store))
        others = [each for each in lessons.find(context.store) if each.user_line or each.project == project]
        taken = {key for each in others for key in (each.id, each.line_id)}
        for key, line in new.items():
            paths, text = split_scope(redact(line))
            if (
                key in committed
                and key not in taken
                and len(text) <= MAX_RULE_LENGTH
                and not forgotten.is_in(line)
            ):
                yield Lesson(id=key, project=project, text=text, paths=paths, created_at=context.now())


def retiring_commit(worktree: Path, files: Iterable[Path], lesson: Lesson) -> str | None:
    """Return the commit of this branch that removed a lesson's line. A branch from before the line has none."""
    commits = (commit for path in files for commit in git.commits_changing(path, lesson.id, most=1))
    if (commit := next(commits, None)) in (None, lesson.retired_in):
        return None
    return None if git.head_mentions(worktree, f"id:{lesson.id}", "*.md", "*.mdc") else commit


def is_restored(worktree: Path, files: Iterable[Path], lesson: Lesson) -> bool:
    """Say whether a later commit has brought back a line whose removal was followed."""
    if lesson.retired_in is None or not git.is_in_history(worktree, lesson.retired_in):
        return False
    return any(lesson.id in committed_lines(path) for path in files)


def supersedes(path: Path, lesson: Lesson) -> bool | None:
    """Say whether this branch has moved on from a lesson's wording, or None if no commit has that wording."""
    for every_branch in (False, True):
        commits = git.commits_changing(path, lesson.line_id, every_branch=every_branch)
        if any(committed_lines(path, commit).get(lesson.line_id) == lesson.line for commit in commits):
            return not every_branch
    return None
