"""Erasing a session, a project or a phrase from every file of the store, for good.

Only folders that the product makes are entered, because a store may share its folder with anything.
"""

import io
import json
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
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
from consolidate.hook_files import checks as hook_checks
from consolidate.hook_files import files
from consolidate.projects.exclusion import marks_to_forget
from consolidate.projects.merge import own_folders
from consolidate.records.tombstones import Tombstone
from consolidate.records.turns import Project
from consolidate.rewrite.lessons import LESSONS_FILE
from consolidate.rewrite.rulebook import RuleFiles, rules_folder
from consolidate.rewrite.snapshot import snapshot_path
from consolidate.service.sync.identity import identities
from consolidate.sources.admission import Tombstones, fold, mark, tombstone
from consolidate.sources.projects import project_of, repository_at
from consolidate.store import actions, candidates, erasure, lessons, projects, tombstones, turns
from consolidate.store.database import Store
from consolidate.store.travel import records, state
from consolidate.store.travel.catalog import KINDS
from consolidate.system.files import as_store_error, editable, readable, replace_private
from consolidate.text.terminal import counted

Forgettable = Literal["session", "project", "phrase"]

MIN_PHRASE_CHARS = 4
_DISTINCTIVE_CHARS = 8
_QUOTED_ID = re.compile(r'"([0-9a-f]{12})"')
WORKING_FOLDERS = ("hooks", "rewrite")
_LOG_SUFFIXES = frozenset({".jsonl", ".log", ".spool"})
_TOMBSTONE_KINDS = [kind for kind in KINDS.values() if kind.table == "tombstones"]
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
    erased = _carry_out(context, subject, partial(_PLANNERS[subject], context, wanted))
    if not context.store.scratch:
        erasure.purge(context.store)
    return erased


def erase_arrived(context: Context) -> list[str]:
    """Erase what another store has forgotten, once its tombstones have come. Return what the person should hear."""
    store = context.store
    if not (origins := state.unerased(store)):
        return []
    stones = [stone for stone in tombstones.find(store) if stone.origin in origins]
    done = [_carry_out(context, *planned) for planned in _plans_for(context, stones)]
    if done and not store.scratch:
        erasure.purge(store)
    state.update(store, unerased="[]")
    turn_count, lesson_count = sum(each.turns for each in done), sum(each.lessons for each in done)
    amounts = f"{counted(turn_count, 'turn')} and {counted(lesson_count, 'lesson')}"
    return [
        *([f"Erased {amounts} that you forgot on another machine."] if turn_count or lesson_count else []),
        *(
            f"{path} is yours, and still holds something that you forgot."
            for each in done
            for path in each.left
        ),
    ]


def _carry_out(context: Context, subject: Forgettable, planner: Callable[[], _Plan]) -> Erasure:
    store = context.store
    with store.transaction():
        plan = planner()
        notes = erasure.vault_paths(store)
        erased = _erase_rows(context, subject, plan)
        if subject == "phrase" and not store.scratch:
            drop_rule_lines(context, plan.mentions)
        render_again(context)
    if not store.scratch:
        if subject == "project":
            _remove_project_files(context, plan.name)
        hook_checks.forget(str(store.folder), plan.name if subject == "session" else None)
        erased.left.extend(map(str, _scrub(context, plan.mentions, notes)))
    return erased


def _plans_for(
    context: Context, stones: Sequence[Tombstone]
) -> Iterator[tuple[Forgettable, Callable[[], _Plan]]]:
    """A tombstone holds no name, so each name and text here is tried against it."""
    store, forgotten = context.store, Tombstones(stones)
    origin_of = {stone.digest: stone.origin for stone in stones}
    for name, identity in identities(store, context.home).items():
        marks = [*(mark("mark", each) for each in identity.telling), mark("project", name)]
        if origin := next(filter(None, map(origin_of.get, marks)), None):
            yield "project", partial(_plan_project, context, name, origin)
    for session in erasure.sessions(store):
        if forgotten.has("session", session):
            yield "session", partial(_plan_session, context, session)
    subjects = {stone.subject for stone in stones}
    if "turn" in subjects and (copies := erasure.copies(store, partial(forgotten.has, "turn"))):
        yield "session", lambda: _Plan("", [], partial(erasure.erase_copies, store, copies), lambda _: False)
    if "phrase" in subjects:

        def holds(text: str) -> bool:
            return forgotten.is_in(text) or ("\\" in text and forgotten.is_in(_unescaped(text)))

        yield "phrase", lambda: _Plan("", [], partial(erasure.erase_phrase, store, holds), holds)


def _unescaped(text: str) -> str:
    return re.sub(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+', lambda found: json.loads(f'"{found[0]}"'), text)


def preview(context: Context, subject: Forgettable, wanted: str) -> Erasure:
    with Store.open_scratch(context.store.folder) as copy:
        return forget(replace(context, store=copy, dry_run=True), subject, wanted)


def allow(context: Context, subject: Forgettable, wanted: str) -> None:
    """Let something that was forgotten be read again, from whatever transcripts still hold it."""
    names = _project_names(wanted) if subject == "project" else [wanted]
    store = context.store
    with store.transaction():
        # Counted before and after, so that the lifting wins over every earlier copy of the tombstone.
        records.note_changes(store, *_TOMBSTONE_KINDS)
        if not tombstones.lift(store, [mark(subject, name) for name in names]):
            raise NotFoundError(f"No such {subject} was forgotten. Give it in full, as it was then.")
        records.note_changes(store, *_TOMBSTONE_KINDS)


def _erase_rows(context: Context, subject: Forgettable, plan: _Plan) -> Erasure:
    store = context.store
    turn_count, sizes = turns.count(store)[0], erasure.sizes(store)
    asked = {(each.project, each.id): len(each.evidence) for each in candidates.find(store)}
    taught = {(each.project, each.id) for each in lessons.find(store)}
    written = [each for project in sizes for each in lessons.placements(store, project) if each.written]

    tombstones.save(store, plan.tombstones)
    records.note_changes(store, *_TOMBSTONE_KINDS)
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


def _plan_project(context: Context, wanted: str, origin: str | None = None) -> _Plan:
    store, names = context.store, _project_names(wanted)
    project = projects.find(store, Project(name=names[0], aliases=tuple(names[1:])))
    if project is None and not Tombstones(tombstones.find(store)).has("project", *names):
        raise NotFoundError(
            f"The store has no project {wanted}. `consolidate projects` lists them, and the setting "
            "sources.exclude keeps one from being read in the first place."
        )
    name, aliases = project or names[1], turns.project_aliases(store).get(project or "", [])
    origin = origin or mark("project", name)
    stones = [tombstone("project", alias, origin) for alias in (*aliases, *marks_to_forget(store, name))]
    if project:
        stones += [
            tombstone("mark", each, origin) for each in identities(store, context.home)[project].telling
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
