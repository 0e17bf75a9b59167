"""Running an audit, and acting on its findings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from consolidate.audit import dismissals, model_pairs, pairs
from consolidate.audit.broken import broken_findings
from consolidate.audit.findings import Finding, Fix, Kind
from consolidate.audit.narrow import narrow_findings
from consolidate.audit.repeated import repeated_findings
from consolidate.audit.stale import stale_findings
from consolidate.audit.survey import Survey, survey
from consolidate.audit.unread import unread_findings
from consolidate.core.context import Context
from consolidate.core.questions import AnswerResult, Line
from consolidate.core.results import Reply
from consolidate.errors import ModelError, NotFoundError, UsageError
from consolidate.inference.chat_choice import choose_chat
from consolidate.lessons.adoption import adopt
from consolidate.lessons.comparing.relations import Pair, related_pairs
from consolidate.lessons.file_edits import edit_files
from consolidate.lessons.files.generators import is_generated
from consolidate.lessons.files.loaded import LoadedFile
from consolidate.lessons.files.statements import Statement
from consolidate.lessons.replies import result_of
from consolidate.sources.projects import project_of
from consolidate.store import audit as stored
from consolidate.store import projects
from consolidate.system.files import peek
from consolidate.system.redaction import redact
from consolidate.text.digests import digest
from consolidate.text.tokens import estimate_tokens


@dataclass(frozen=True)
class Audit:
    survey: Survey
    findings: list[Finding]
    """The sure ones first, and of those the most pressing kinds."""
    failure: str | None = None
    """Why the model's findings are missing or incomplete."""

    @property
    def sure_findings(self) -> list[Finding]:
        return [each for each in self.findings if each.is_sure]

    def find(self, wanted: str) -> Finding:
        found = [each for each in self.findings if wanted and each.id.startswith(wanted)]
        if len(found) > 1:
            raise UsageError(
                f"{wanted} could be {', '.join(each.id for each in found[:5])}. Give the whole id."
            )
        if not found:
            raise NotFoundError(
                f"There is no finding {wanted}, or its lines have changed. `consolidate audit` lists them."
            )
        return found[0]

    def session_tokens(self) -> dict[str, int]:
        """Return what each tool reads at the start of a session, by its title."""
        totals = {}
        for reader in self.survey.readers:
            own = [
                replace(reader, path=each.path)
                for each in self.survey.files
                if reader.tool.name in each.always
            ]
            texts = (peek(here.path).encode()[: here.tool.byte_limit(here)] for here in own)
            totals[reader.tool.title] = sum(estimate_tokens(text.decode(errors="ignore")) for text in texts)
        return totals

    def reply(self) -> Reply:
        files = [
            {
                "path": str(each.path),
                "tokens": tokens_of(each),
                "loaded_by": each.tools,
                "always": each.always,
            }
            for each in self.survey.files
        ]
        return {"files": files, "findings": list(map(_finding_reply, self.findings))}


def audit(context: Context, *, project: str | None = None, model: str = "", for_team: bool = False) -> Audit:
    """Find what is wrong with the loaded files. `for_team` leaves out all that depends on this person or a model."""
    seen, failure = survey(context, project=project, for_team=for_team), None
    sets, copies = pairs.compared_sets(seen)
    if model:
        chat = choose_chat(model, context.settings.drafting, context.env)
        try:
            if not context.dry_run:
                model_pairs.ask_model(seen, sets, chat)
        except ModelError as error:
            failure = str(error)
    related: list[Pair] = []
    for lines in sets:
        judged, is_complete = ([], False) if for_team else model_pairs.kept_pairs(seen, lines)
        # Where a model has read the same lines, only what is beyond doubt is added to its pairs.
        local = related_pairs(tuple(lines), only_verbatim=is_complete)
        related += {(each.one, each.other): each for each in [*local, *judged]}.values()
    found = [
        *pairs.pair_findings(seen, related, copies),
        *stale_findings(seen),
        *unread_findings(seen),
        *narrow_findings(seen),
    ]
    if not for_team:
        found += _unheeded(seen)
    dismissed = set() if for_team else stored.dismissed(context.store, seen.project)
    return Audit(seen, [each for each in _numbered(seen, found) if each.id not in dismissed], failure)


def tokens_of(file: LoadedFile) -> int:
    return estimate_tokens(peek(file.path))


def apply_fix(context: Context, seen: Survey, finding: Finding, fix: Fix) -> AnswerResult:
    if fix.adopts and context.dry_run:
        return AnswerResult([Line(fix.summary), Line("Dry run: nothing was changed.")])
    if fix.adopts:
        there = replace(context, project_folder=seen.worktree)
        written = adopt(there, finding.line.path, finding.line.line)
        command, outcome = "enforce" if finding.kind == "broken" else "remind", result_of(there, written)
        hint = Line(f"`consolidate {command} {written.lesson.id}` holds the agent to it.", "hint")
        return replace(outcome, lines=[*outcome.lines, hint])
    reports = edit_files(
        context, _registered(context, seen), seen.place(finding.line), fix.changes(), fix.removed
    )
    said = "Dry run: nothing was changed." if context.dry_run else "Done. `consolidate undo` takes it back."
    return AnswerResult([Line(said)], reports, failed=any(each.failures for each in reports))


def dismiss(context: Context, seen: Survey, finding: Finding) -> None:
    dismissals.dismiss(context, _registered(context, seen), finding.id)


def _unheeded(seen: Survey) -> list[Finding]:
    """A line that is both broken and repeated is one finding, with the evidence of both."""
    found = {each.line: each for each in repeated_findings(seen)}
    for each in broken_findings(seen):
        said = found.get(each.line)
        found[each.line] = (
            replace(each, why=f"{each.why} {said.why}", evidence=[*each.evidence, *said.evidence])
            if said
            else each
        )
    return list(found.values())


def _registered(context: Context, seen: Survey) -> str:
    is_known = seen.project in projects.names(context.store)
    return seen.project if is_known else projects.register(context.store, project_of(seen.worktree))


def _numbered(seen: Survey, found: Sequence[Finding]) -> Iterator[Finding]:
    """Give each an id that depends on its words and not on its line numbers, which every fix shifts."""
    earlier, generated = Counter[str](), set(filter(is_generated, seen.by_path))
    kinds = get_args(Kind)
    for each in sorted(found, key=lambda f: (not f.is_sure, kinds.index(f.kind), f.line.path, f.line.start)):
        lines = [line for line in (each.line, each.other) if line]
        key = digest(each.kind, *(f"{seen.shown(line.path)} {line.text}" for line in lines))
        earlier[key] += 1
        if not any(line.ignored for line in lines):
            # A generator would take an edit back.
            fixes = [
                fix for fix in each.fixes if fix.adopts or generated.isdisjoint(line.path for line in lines)
            ]
            yield replace(each, id=digest(key, str(earlier[key]), length=8), fixes=fixes)


def _finding_reply(finding: Finding) -> Reply:
    return {
        "id": finding.id,
        "kind": finding.kind,
        **_line_reply(finding.line),
        "why": finding.why,
        "sure": finding.is_sure,
        "other": finding.other and _line_reply(finding.other),
        "evidence": list(finding.evidence),
        "fixes": [fix.summary for fix in finding.fixes],
    }


def _line_reply(line: Statement) -> Reply:
    return {"path": str(line.path), "line": line.line, "text": redact(line.text)}
