"""Keeps a project's rule files, its compiled rules and the hook's snapshot in step with its lessons."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path

from consolidate.core.context import Context
from consolidate.core.results import Result, View
from consolidate.errors import TargetError
from consolidate.records.candidates import Evidence
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.records.rewrites import GateResult, Mode, Rulebook, RuleSetChange
from consolidate.records.turns import Turn
from consolidate.rewrite.compiler import advance
from consolidate.rewrite.cues import Background, Occasion, cues
from consolidate.rewrite.engine import PROMPTED, Engine, Prompt
from consolidate.rewrite.gate import run_gate
from consolidate.rewrite.lessons import LESSONS_FILE, lesson_block, lessons_file
from consolidate.rewrite.prolog.terms import RuleError
from consolidate.rewrite.request import Request
from consolidate.rewrite.snapshot import FORMAT, RulesSnapshot, snapshot_path
from consolidate.store import candidates, lessons, projects, rewrites, turns
from consolidate.store.database import Change, Store
from consolidate.system.files import read_file
from consolidate.system.redaction import redact
from consolidate.text.digests import digest
from consolidate.text.encoding import decode
from consolidate.text.encoding_notes import text_of
from consolidate.text.file_names import file_stem

RECENT_PROMPTS = 2000
"""How many of a project's latest prompts the gate tries, and a new lesson's cues are weighed against."""


def rules_folder(store: Store, project: str) -> Path:
    return store.folder / "rules" / file_stem(project)


def gate_for(context: Context, book: Rulebook) -> GateResult:
    recent = [t for t in turns.of_project(context.store, book.project) if t.via in PROMPTED][-RECENT_PROMPTS:]
    return run_gate(Engine.of(book), [Prompt.of(turn) for turn in recent], context.now())


def snapshot_view(project: str) -> View:
    def render(store: Store) -> dict[Path, bytes]:
        book = rewrites.rulebook(store, project)
        snapshot = RulesSnapshot(
            project, book.version, book.applied, b"" if book.applied == [] else book.packed
        )
        return {Path(snapshot_path("", project)): snapshot.encode()}

    return render


class RuleFiles:
    """A project's rule files as they should be: as they are on disk, with a block for each active lesson."""

    def __init__(self, context: Context, project: str, known: Iterable[Lesson] | None = None) -> None:
        """`known` stands in for the stored lessons, for a caller that is about to change them."""
        self._context, self._store, self._project = context, context.store, project
        self._guards = [
            projects.ExpectRevision.current(self._store, project, topic) for topic in ("rules", "lessons")
        ]
        self.book = rewrites.rulebook(self._store, project)
        known = lessons.find(self._store, project) if known is None else known
        self._lessons = {each.id: each.line for each in known if each.status is LessonStatus.ACTIVE}
        self._folder = rules_folder(self._store, project)
        self._unreadable: str | None = None
        try:
            self._on_disk = self._read()
        except TargetError as error:
            self._on_disk, self._unreadable = self.book.files, str(error)
        self.files = self._with_lessons(self._on_disk)

    @property
    def digest(self) -> str:
        return digest(
            FORMAT, self._unreadable or "", *(part for file in sorted(self.files.items()) for part in file)
        )

    @property
    def in_use(self) -> bool:
        return bool(self.files or self.book.version or self._unreadable)

    @property
    def are_compiled(self) -> bool:
        return self.digest == self.book.seen and self.files == self._on_disk

    @property
    def hold_only_copies(self) -> bool:
        """Whether all the rules come from user-level lessons that were taught in other projects."""
        return self.files.keys() == {LESSONS_FILE} and self._lessons.keys() <= self._copies

    def sync(self) -> tuple[Rulebook, Result]:
        """Return the rulebook that these files call for, and the effects that bring it about."""
        views = [self._lessons_view, snapshot_view(self._project)]
        if self.digest == self.book.seen:
            return self.book, Result(summary={}, changes=self._guards, views=views)
        book, change, error = self._compile()
        book = book.replace(seen=self.digest, error=error)
        notes = [f"{error}. The last good rules stay in force."] if error else []
        if change and (book.gate or book.mode is Mode.APPLY or book.reminders):
            book = book.replace(gate=(gate := gate_for(self._context, book)))
            if not gate.passed:
                notes.append(
                    f"{book.project} is in shadow until its rules pass the gate again: {gate.reason}"
                )
        changes: list[Change] = [*self._guards, rewrites.SaveRulebook(book, change)]
        return book, Result(summary={}, changes=changes, views=views, notes=notes)

    def _compile(self) -> tuple[Rulebook, RuleSetChange | None, str | None]:
        now, error = self._context.now(), self._unreadable
        try:
            book, change = advance(self.book, self.files, now)
        except RuleError as fault:
            error = f"{self._folder}{os.sep}{redact(str(fault))}"
            # A mistake in one file must not keep a retired lesson in force, or a new one out.
            try:
                book, change = advance(self.book, self._with_lessons(self.book.files), now)
            except RuleError:
                book, change = self.book, None
        return book, change and change.replace(diff=redact(change.diff)), error

    def _read(self) -> dict[str, str]:
        found = {}
        for path in sorted(self._folder.glob("*.[pP][lL]")):
            if not path.name.startswith(".") and (data := read_file(path)) is not None:
                name = path.name.encode("utf-8", "replace").decode()
                found[name] = text_of(path, data).replace("\r\n", "\n").replace("\r", "\n")
        return found

    def _with_lessons(self, files: Mapping[str, str]) -> dict[str, str]:
        if not self._lessons and LESSONS_FILE not in files:
            return dict(files)
        return {**files, LESSONS_FILE: lessons_file(files.get(LESSONS_FILE, ""), self._lessons, self._block)}

    def _lessons_view(self, store: Store) -> dict[Path, bytes]:
        before, after = self._on_disk.get(LESSONS_FILE), self.files.get(LESSONS_FILE)
        # An edit made meanwhile wins, and the next pass takes it in.
        if after in (None, before) or self._unreadable or self._read().get(LESSONS_FILE) != before:
            return {}
        path = self._folder / LESSONS_FILE
        return {path.relative_to(store.folder): _saved_like(read_file(path) or b"", str(after))}

    def _block(self, lesson: str) -> str:
        evidence = candidates.evidence_of(self._store, self._project, lesson, typed=True)
        occasions = [self._occasion(entry) for entry in evidence]
        text = self._lessons[lesson]
        sessions = len({occasion.session for occasion in occasions})
        # Every project gets its copy at once, and reading all their prompts for that would take seconds.
        background = (
            _across_projects(self._store) if lesson in self._copies and not evidence else self._background
        )
        return lesson_block(lesson, text, cues(text, occasions, background), sessions)

    @cached_property
    def _copies(self) -> set[str]:
        """The ids of the user-level lessons that were taught in other projects."""
        known = (lessons.find(self._store, self._project), lessons.missing_copies(self._store, self._project))
        return {
            each.id for each in chain(*known) if lessons.original(self._store, each).project != self._project
        }

    @cached_property
    def _turns(self) -> list[Turn]:
        return turns.of_project(self._store, self._project)

    @cached_property
    def _background(self) -> Background:
        return Background((turn.session, turn.typed_text) for turn in self._turns[-RECENT_PROMPTS:])

    @cached_property
    def _sessions(self) -> dict[str, list[Turn]]:
        return by_session(self._turns)

    def _occasion(self, entry: Evidence) -> Occasion:
        """Pair a statement of a lesson with the last real request before it."""
        moment, said, asked = entry.moment, entry.quote, ""
        session = self._sessions.get(moment.session, [])
        for n, turn in enumerate(session):
            if turn.key == moment.turn_key:
                earlier = (each.typed_text for each in reversed(session[:n]))
                said = turn.typed_text
                asked = next((text for text in earlier if not Request(text[:2000]).is_chatter), "")
        return Occasion(moment.session, said, asked)


def _across_projects(store: Store) -> Background:
    """Return the background of the person's latest prompts, with an equal share from each project."""
    names = projects.names(store)
    return _pooled(store, tuple((name, projects.revision(store, name, "turns")) for name in names))


@lru_cache(maxsize=1)
def _pooled(store: Store, revisions: tuple[tuple[str, int], ...]) -> Background:
    latest = "key IN (SELECT key FROM turns WHERE project = ?1 ORDER BY ts DESC, key LIMIT ?2)"
    share = RECENT_PROMPTS // len(revisions) + 1
    found = (turn for name, _ in revisions for turn in turns.of_project(store, name, latest, share))
    return Background((turn.session, turn.typed_text) for turn in found)


def _saved_like(content: bytes, text: str) -> bytes:
    saved = decode(content)
    text = text.replace("\n", "\r\n") if "\r\n" in saved.text else text
    try:
        return saved.encode(text)
    except UnicodeEncodeError:
        # A lesson must not stay out of force because a code page lacks one of its letters.
        return text.encode()


def by_session(ordered: Sequence[Turn]) -> dict[str, list[Turn]]:
    sessions = defaultdict(list)
    for turn in ordered:
        sessions[turn.session].append(turn)
    return {session: sorted(found, key=lambda turn: turn.turn) for session, found in sessions.items()}


def with_rules(context: Context, project: str, known: Iterable[Lesson], result: Result) -> Result:
    """Add the compiling of a project's lessons to a result of lesson-writer."""
    files = RuleFiles(context, project, known)
    return joined(files.sync()[1], result) if files.in_use else result


def joined(rules: Result, then: Result) -> Result:
    return replace(
        then,
        changes=[*rules.changes, *then.changes],
        views=[*rules.views, *then.views],
        notes=[*rules.notes, *then.notes],
    )
