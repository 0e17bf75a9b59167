"""Erasing a session, a project or a phrase from every file of the store, for good.

Only folders that the product makes are entered, because a store may share its folder with anything.
"""

import io
import json
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from consolidate.core import views
from consolidate.core.commit import settle
from consolidate.core.context import Context, Folders
from consolidate.core.names import MOMENT_EXTRACTOR
from consolidate.core.question_issues import review_question
from consolidate.core.results import View
from consolidate.errors import NotFoundError, UsageError
from consolidate.hook_files import files
from consolidate.projects.exclusion import marks_to_forget
from consolidate.projects.merge import own_folders
from consolidate.records.tombstones import Tombstone
from consolidate.records.turns import Project
from consolidate.rewrite.lessons import LESSONS_FILE
from consolidate.rewrite.rulebook import RuleFiles, rules_folder
from consolidate.rewrite.snapshot import snapshot_path
from consolidate.sources.admission import Tombstones, fold, mark, tombstone
from consolidate.sources.projects import project_of, repository_at
from consolidate.store import actions, candidates, erasure, lessons, projects, tombstones, turns
from consolidate.store.database import Store
from consolidate.system.files import as_store_error, editable, readable, replace_private

Forgettable = Literal["session", "project", "phrase"]

MIN_PHRASE_CHARS = 4
_DISTINCTIVE_CHARS = 8
_QUOTED_ID = re.compile(r'"([0-9a-f]{12})"')
WORKING_FOLDERS = ("hooks", "rewrite")
_LOG_SUFFIXES = frozenset({".jsonl", ".log", ".spool"})
_cleaning = partial(as_store_error, "clean", "run this again")


@dataclass(frozen=True)
class Erasure:
    name: str
    """The session or project in full. It is empty for a phrase."""
    turns: int
    candidates: int
    lessons: int
    left: list[str] = field(default_factory=list)
    """The person's own files that still hold some of it. `forget` does not edit those."""


@dataclass(frozen=True)
class _Plan:
    name: str
    tombstones: Sequence[Tombstone]
    erase: Callable[[], None]
    mentions: erasure.Predicate
    """Picks out the log lines and the issues that must be erased."""


def forget(context: Context, subject: Forgettable, wanted: str) -> Erasure:
    """Erase it and keep it from being read again. Doing so twice is harmless, and finishes a cut-off attempt."""
    store = context.store
    with store.transaction():
        plan = _PLANNERS[subject](context, wanted)
        notes = erasure.vault_paths(store)
        erased = _erase_rows(context, subject, plan)
        if subject == "phrase" and not store.scratch:
            drop_rule_lines(context, plan.mentions)
        render_again(context)
    if not store.scratch:
        if subject == "project":
            _remove_project_files(context, plan.name)
        erased.left.extend(map(str, _scrub(context, plan.mentions, notes)))
        erasure.purge(store)
    return erased


def preview(context: Context, subject: Forgettable, wanted: str) -> Erasure:
    with Store.open_scratch(context.store.folder) as copy:
        return forget(replace(context, store=copy, dry_run=True), subject, wanted)


def allow(context: Context, subject: Forgettable, wanted: str) -> None:
    """Let something that was forgotten be read again, from whatever transcripts still hold it."""
    names = _project_names(wanted) if subject == "project" else [wanted]
    if not tombstones.lift(context.store, [mark(subject, name) for name in names]):
        raise NotFoundError(f"No such {subject} was forgotten. Give it in full, as it was then.")


def _erase_rows(context: Context, subject: Forgettable, plan: _Plan) -> Erasure:
    store = context.store
    turn_count, sizes = turns.count(store)[0], erasure.sizes(store)
    asked = {(each.project, each.id): len(each.evidence) for each in candidates.find(store)}
    taught = {(each.project, each.id) for each in lessons.find(store)}
    written = [each for project in sizes for each in lessons.placements(store, project) if each.written]

    tombstones.save(store, plan.tombstones)
    plan.erase()
    if subject != "phrase":
        erasure.erase_mentions(store, plan.mentions)
    # These issues name transcript files, and an exported chat's file is named after its first prompt.
    erasure.erase_records_of(store, MOMENT_EXTRACTOR)
    for project, size in erasure.sizes(store).items():
        if size != sizes[project]:
            erasure.mend(store, project, asked, context.settings.gate.min_sessions)
            if not candidates.count_open(store, project):
                settle(context, [review_question(project).item])
    erasure.drop_traces(store)

    lost_candidates = asked.keys() - {(each.project, each.id) for each in candidates.find(store)}
    lost_lessons = taught - {(each.project, each.id) for each in lessons.find(store)}
    erasure.drop_history_of(store, lost_candidates | lost_lessons)
    left = {each.path for each in written if each.path and (each.project, each.lesson) in lost_lessons}
    return Erasure(
        plan.name, turn_count - turns.count(store)[0], len(lost_candidates), len(lost_lessons), sorted(left)
    )


def render_again(context: Context) -> None:
    """Bring the files that mirror the store into step with what is left in it."""
    stale: list[View] = [views.overview]
    for project in projects.names(context.store):
        if (rules := RuleFiles(context, project)).in_use:
            result = rules.sync()[1]
            context.store.apply(*result.changes)
            stale += result.views
    views.render(context.store, *stale)


def _plan_session(context: Context, wanted: str) -> _Plan:
    store = context.store
    known = erasure.sessions(store)
    if wanted in known or Tombstones(tombstones.find(store)).has("session", wanted):
        matches = [wanted]
    else:
        matches = [name for name in known if len(wanted) >= _DISTINCTIVE_CHARS and name.startswith(wanted)]
    if not matches:
        raise NotFoundError(f"There is no session {wanted}. `consolidate turns PATH` shows a transcript's.")
    if len(matches) > 1:
        raise UsageError(f"{wanted} could be {', '.join(matches[:5])}. Give the whole id.")
    [session] = matches
    own = tombstone("session", session)
    # A fork holds the same turns under another session's name.
    keys = (*erasure.turn_aliases(store, session), *actions.keys_of_session(store, session))
    copies = [tombstone("turn", key, own.digest) for key in keys]
    return _Plan(session, [own, *copies], lambda: erasure.erase_session(store, session), _mentioning(session))


def _plan_project(context: Context, wanted: str) -> _Plan:
    store, names = context.store, _project_names(wanted)
    project = projects.find(store, Project(name=names[0], aliases=tuple(names[1:])))
    if project is None and not Tombstones(tombstones.find(store)).has("project", *names):
        raise NotFoundError(
            f"The store has no project {wanted}. `consolidate projects` lists them, and the setting "
            "sources.exclude keeps one from being read in the first place."
        )
    name, aliases = project or names[1], turns.project_aliases(store).get(project or "", [])
    stones = [
        tombstone("project", alias, mark("project", name))
        for alias in (*aliases, *marks_to_forget(store, name))
    ]
    # Claude Code names a project's folder of transcripts after its path.
    slugs = [re.sub("[^A-Za-z0-9]", "-", alias) for alias in aliases]
    named, searches = _mentioning(name, *aliases, *slugs), erasure.search_ids(store, name)

    def mentions(text: str) -> bool:
        # The feedback log names no project, so its lines are found by the ids of the project's searches.
        return named(text) or not searches.isdisjoint(_QUOTED_ID.findall(text))

    return _Plan(name, stones, lambda: erasure.erase_project(store, project or ""), mentions)


def _plan_phrase(context: Context, phrase: str) -> _Plan:
    folded = fold(phrase)
    if len(folded) < (MIN_PHRASE_CHARS if folded.isascii() else 2):
        raise UsageError(f"So short a phrase is in most turns. Give {MIN_PHRASE_CHARS} characters or more.")
    escaped = [
        fold(json.dumps(each, ensure_ascii=way)[1:-1]) for each in (phrase, folded) for way in (True, False)
    ]

    def holds(text: str) -> bool:
        text = fold(text)
        return any(form in text for form in (folded, *escaped))

    return _Plan("", [tombstone("phrase", phrase)], lambda: erasure.erase_phrase(context.store, holds), holds)


_PLANNERS = {"session": _plan_session, "project": _plan_project, "phrase": _plan_phrase}


def _project_names(wanted: str) -> list[str]:
    """A project is given by its name in the store, or by any folder in it."""
    path = Path(wanted).expanduser()
    project = project_of(path if path.is_dir() else wanted)
    repository = repository_at(project.root)
    return [wanted, project.name, *project.aliases, *filter(None, [repository.stamp if repository else None])]


def _mentioning(*names: str) -> erasure.Predicate:
    """A short name could be part of anything, so it counts only as a whole JSON string."""
    forms = {
        rf"{re.escape(form)}(?![\w-])" if len(name) >= _DISTINCTIVE_CHARS else re.escape(f'"{form}"')
        for name in names
        for form in (name, json.dumps(name)[1:-1], json.dumps(name, ensure_ascii=False)[1:-1])
    }
    pattern = re.compile("|".join(sorted(forms)))
    return lambda text: bool(pattern.search(text))


def _remove_project_files(context: Context, project: str) -> None:
    store = context.store
    snapshot = Path(snapshot_path(str(store.folder), project))
    with _cleaning():
        for path in snapshot.parent.glob(f"{snapshot.stem}.*"):
            path.unlink()
        for folder in own_folders(context, project):
            if folder.is_dir() and folder.resolve().is_relative_to(store.folder.resolve()):
                shutil.rmtree(folder)


def drop_rule_lines(context: Context, holds: erasure.Predicate) -> None:
    """A lesson's cues are words from the person's turns, so a phrase can be among them."""
    with _cleaning():
        for project in projects.names(context.store):
            path = rules_folder(context.store, project) / LESSONS_FILE
            saved = editable(files.read(str(path)) or b"")
            lines = io.StringIO(saved.text, newline="")
            kept = "".join(line for line in lines if not holds(readable(line).text))
            if kept != saved.text:
                replace_private(path, saved.encode(kept))


def _scrub(context: Context, mentions: erasure.Predicate, notes: Iterable[str]) -> list[Path]:
    """Clean the logs and remove the working files that mention it. Return the person's own files that do."""
    store = context.store.folder.resolve()
    folders = Folders(store, context.settings.memory)

    def holds(path: Path) -> bool:
        # A hook or a worker may remove its file at any moment.
        return path.is_file() and mentions((files.read(str(path)) or b"").decode(errors="replace"))

    def mentioning(*roots: Path) -> list[Path]:
        return [path for root in roots for path in sorted(root.rglob("*")) if holds(path)]

    with _cleaning():
        corrections = [folders.corrections_of(project) for project in projects.names(context.store)]
        ours = [
            *(store / name for name in WORKING_FOLDERS),
            *(each for each in corrections if each.is_relative_to(store)),
        ]
        for path in (folders.feedback_log, folders.query_log, *mentioning(*ours)):
            if _LOG_SUFFIXES.intersection(path.suffixes):
                _drop_lines(path, mentions)
            elif path.suffix != ".snapshot":  # Those have been rendered afresh, and the hook needs them.
                path.unlink(missing_ok=True)
        return [*mentioning(store / "rules", *corrections), *filter(holds, map(Path, notes))]


def _drop_lines(path: Path, mentions: erasure.Predicate) -> None:
    lines = (files.read(str(path)) or b"").splitlines(keepends=True)
    kept = [line for line in lines if not mentions(line.decode(errors="replace"))]
    if len(kept) < len(lines):
        replace_private(path, b"".join(kept))
