"""A project's rules and facts, its gate and its mode."""

from pathlib import Path

from consolidate.core import views
from consolidate.core.commit import settle
from consolidate.core.context import Context
from consolidate.core.issues import list_issues
from consolidate.core.journal import as_one_entry, log_action
from consolidate.core.question_issues import IGNORED
from consolidate.core.workspace import ambiguous, current_project, own_project, project_to_write
from consolidate.errors import ConsolidateError, NotFoundError, UsageError
from consolidate.lessons.editing import find_lesson
from consolidate.records.files import FileChange
from consolidate.records.journal import Entry
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.records.rewrites import Fact, Mode, Rule, Rulebook, RuleSetChange
from consolidate.rewrite.compiler import MAX_TEXT
from consolidate.rewrite.modes import refusal
from consolidate.rewrite.prolog.terms import RuleError, format_clause, quote
from consolidate.rewrite.rulebook import RuleFiles, gate_for, rules_folder, snapshot_view
from consolidate.rewrite.ruleset import WEIGHTS, RuleSet
from consolidate.store import projects, rewrites
from consolidate.system.files import read_file, replace_private
from consolidate.system.redaction import redact
from consolidate.text.digests import digest
from consolidate.text.encoding import decode
from consolidate.text.words import stems

FACTS_FILE = "facts.pl"


class GateError(ConsolidateError):
    """Apply was refused, because the current rules have not passed the gate."""


def rulebooks(context: Context) -> list[Rulebook]:
    """Return the current project's rulebook, or else every one that is in use, with edits taken in."""
    if name := current_project(context):
        return [current_rulebook(context, name)]
    return [
        book for name in projects.names(context.store) if (book := current_rulebook(context, name)).version
    ]


def some_rulebooks(context: Context) -> list[Rulebook]:
    if books := rulebooks(context):
        return books
    raise UsageError("No project has rules yet. Change to a project's folder, or give --project DIR.")


def find_rule(context: Context, wanted: str) -> tuple[Rulebook, Rule]:
    found = [(book, rule) for book in rulebooks(context) for rule in book.rules if rule.id.startswith(wanted)]
    found = [(book, rule) for book, rule in found if rule.id == wanted] or found
    if not found:
        raise NotFoundError(f"There is no rule {wanted}. `consolidate rules list` lists them.")
    if len(found) > 1:
        raise ambiguous(wanted, [(rule.id, book.project) for book, rule in found])
    return found[0]


def clauses_of(book: Rulebook, rule: Rule) -> list[str]:
    """Return the clauses that bear on a rule, as Prolog, each with its file and line."""
    ruleset = RuleSet(book.packed)
    found = (ruleset.clauses(name, rule.id) for name in ("rule/3", "source/2", *WEIGHTS, "harms/1"))
    return [f"{format_clause(clause)}  % {clause[3]}" for clauses in found for clause in clauses]


def current_rulebook(context: Context, project: str, *, rebuild: bool = False) -> Rulebook:
    """Take in any edit of the rule files. `rebuild` also starts an empty rulebook, and writes the snapshot."""
    files = RuleFiles(context, project)
    if not rebuild and (files.are_compiled or not files.in_use):
        return files.book
    with context.store.transaction():
        if project not in projects.names(context.store):
            own_project(context)
        book, result = RuleFiles(context, project).sync()
        context.store.apply(*result.changes)
        views.render(context.store, *result.views)
    return book


def run_gate(context: Context, project: str) -> Rulebook:
    """Run the gate on the project's current rules, and keep its verdict."""
    gate = gate_for(context, current_rulebook(context, project, rebuild=True))
    return _update(context, project, gate=gate)


def set_mode(context: Context, mode: Mode) -> list[Rulebook]:
    """Set it in the current project or, outside any, in all that have rules."""
    context, changed = as_one_entry(context), []
    with context.store.transaction():
        for project in [book.project for book in some_rulebooks(context)]:
            book = current_rulebook(context, project, rebuild=True)
            if mode is Mode.APPLY and (reason := refusal(book)):
                raise GateError(reason)
            if mode is not book.mode:
                log_action(context, project, "mode", mode.value, mode=book.mode.value)
            changed.append(_update(context, project, mode=mode))
    return changed


def history(context: Context, book: Rulebook) -> list[RuleSetChange]:
    return rewrites.history(context.store, book.project)


def remind(
    context: Context, wanted: str, *, on: bool = True, project: str | None = None
) -> tuple[Lesson, Rulebook]:
    """Run the gate and apply one lesson alone, or stop doing so."""
    lesson = find_lesson(context, wanted, project)
    if on:
        _check_remindable(context, lesson)
    with context.store.transaction():
        was_on = lesson.id in rewrites.rulebook(context.store, lesson.project).reminders
        if on != was_on:
            log_action(context, lesson.project, "remind", lesson.id, on=was_on)
        if on:
            for issue in list_issues(context, label=IGNORED, unfinished=True):
                if (issue.payload["project"], issue.payload["lesson"]) == (lesson.project, lesson.id):
                    settle(context, [issue.item])
        return lesson, _set_reminder(context, lesson.project, lesson.id, on)


def describe_reminder(lesson: Lesson, book: Rulebook, *, dry_run: bool) -> list[str]:
    if lesson.id in book.reminders:
        return [
            f"{'Would be' if dry_run else 'Now'} added to the prompts that it concerns: {lesson.text}",
            f"It works through the hook of `consolidate install`. To stop: consolidate remind {lesson.id} --off",
        ]
    if book.mode is Mode.APPLY:
        return [
            "The project applies all of its rules, this one too. To stop: consolidate rewrite mode shadow"
        ]
    return [f"{'Would no longer be' if dry_run else 'No longer'} added to prompts: {lesson.text}"]


def _check_remindable(context: Context, lesson: Lesson) -> None:
    if lesson.status is not LessonStatus.ACTIVE:
        raise UsageError(f"Lesson {lesson.id} is {lesson.status}. `consolidate restore` brings it back.")
    book = run_gate(context, lesson.project)
    if book.mode is Mode.OFF:
        raise GateError(
            "Rewriting is off in this project. Turn it on with `consolidate rewrite mode shadow`."
        )
    warning = next((warning for warning in book.warnings if f" {lesson.id} " in warning), None)
    if reason := refusal(book) or warning:
        raise GateError(reason)


def revert(context: Context, entry: Entry) -> None:
    """Take back a change of mode or of a reminder."""
    if entry.action == "mode":
        _update(context, entry.project, mode=Mode(entry.detail["mode"]))
    else:
        _set_reminder(context, entry.project, entry.subject, entry.detail["on"])


def add_fact(
    context: Context, subject: str, relation: str, value: str, *, source: str = "", private: bool = False
) -> tuple[Fact, FileChange]:
    """Append a fact to the project's `facts.pl`. Adding the same one again adds nothing."""
    subject, relation, value, source = (
        redact(" ".join(text.split())) for text in (subject, relation, value, source)
    )
    if not (stems(subject) and stems(relation) and value) or len(subject + relation + value) > MAX_TEXT:
        raise UsageError(f"A fact needs a subject, a relation and a value, of {MAX_TEXT} characters at most.")
    with context.store.transaction():
        if context.cwd == context.home and not own_project(context):
            raise UsageError("A fact belongs to a project. Change to its folder, or give --project DIR.")
        project = project_to_write(context)
        book = current_rulebook(context, project)
        if book.error:
            raise RuleError(f"{book.error}. Mend that first.")
        key = "f" + digest(subject, relation, value, length=7)
        known = next((fact for fact in book.facts if fact.id == key), None)
        source = source or f"added on {context.now()[:10]}"
        lines = []
        if not known:
            lines.append(f"fact({key}, {quote(subject)}, {quote(relation)}, {quote(value)}).")
            lines.append(f"source({key}, {quote(source)}).")
        if private and not (known and known.private):
            lines.append(f"private({key}).")
        path = rules_folder(context.store, project) / FACTS_FILE
        before = read_file(path)
        change = FileChange(path=path, before=before, after=_appended(before or b"", lines, path))
        if context.store.scratch:
            fields = {"subject": subject, "relation": relation, "value": value, "private": private}
            return Fact.from_dict(fields | {"id": key, "origin": FACTS_FILE, "source": source}), change
        if lines:
            replace_private(path, change.after)
        [fact] = [fact for fact in current_rulebook(context, project).facts if fact.id == key]
    return fact, change


def _appended(content: bytes, lines: list[str], path: Path) -> bytes:
    if not lines:
        return content
    saved = decode(content)
    newline = "\r\n" if "\r\n" in saved.text else "\n"
    gap = newline if saved.text and not saved.text.endswith("\n") else ""
    try:
        return saved.encode(saved.text + gap + newline.join(lines) + newline)
    except UnicodeEncodeError as error:
        raise RuleError(
            f"{path} is in a legacy encoding that has no {error.object[error.start]!r}. Save it as UTF-8."
        ) from error


def _set_reminder(context: Context, project: str, lesson: str, on: bool) -> Rulebook:
    others = tuple(each for each in rewrites.rulebook(context.store, project).reminders if each != lesson)
    return _update(context, project, reminders=(*others, lesson) if on else others)


def _update(context: Context, project: str, **fields: object) -> Rulebook:
    with context.store.transaction():
        book = rewrites.rulebook(context.store, project).replace(**fields)
        context.store.apply(rewrites.SaveRulebook(book))
        views.render(context.store, snapshot_view(project))
    return book
