"""Putting the questions about memories to the person, and acting on the answers."""

from collections.abc import Iterator
from dataclasses import dataclass

from consolidate.core import issues, names
from consolidate.core.confidence import REFERRAL
from consolidate.core.context import Context
from consolidate.core.journal import log_action
from consolidate.core.questions import CONTRADICTION, CORRECTION
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.errors import ConsolidateError, NotFoundError, UsageError
from consolidate.memory.documents.ingesting import index_file
from consolidate.memory.notes import memory_reply, superseding
from consolidate.memory.undo import shown_since
from consolidate.memory.vault import front_matter
from consolidate.queue import queries
from consolidate.records.issues import PERSON, Issue, Status
from consolidate.records.memories import Memory
from consolidate.store import feedback, memories, memory_changes, upkeep, vault
from consolidate.store.feedback import ProposedCorrection
from consolidate.system.files import replace_private

MERGE = "merge"
_CHOICES = {CONTRADICTION: ("older", "newer", "both"), MERGE: ("yes", "no"), CORRECTION: ("yes", "no")}


@dataclass(frozen=True)
class Question:
    issue: Issue
    kind: str
    project: str
    memories: list[Memory]
    """Oldest first."""
    correction: ProposedCorrection | None = None

    @property
    def choices(self) -> tuple[str, ...]:
        return _CHOICES[self.kind]

    @property
    def moot(self) -> bool:
        """Whether its notes have been archived, merged or erased since it was filed."""
        return self.correction is None and len(self.memories) < 2


def question_of(context: Context, issue: Issue) -> Question | None:
    """Return None for an issue that is not about memories."""
    payload = issue.payload
    if CORRECTION in issue.labels and "correction" in payload:
        proposed = feedback.proposed_correction(context.store, payload["project"], payload["correction"])
        return Question(issue, CORRECTION, payload["project"], [], proposed)
    if REFERRAL in issue.labels and payload.get("work", {}).get("agent") == names.SEMANTIC_MERGE:
        kind, payload = MERGE, payload["work"]["payload"]
    elif CONTRADICTION in issue.labels and "memory_ids" in payload:
        kind = CONTRADICTION
    else:
        return None
    found = memories.current(context.store, payload["project"], payload["memory_ids"])
    return Question(issue, kind, payload["project"], [memory for memory in found if memory.live])


def open_questions(context: Context) -> Iterator[Question]:
    project = current_project(context)
    for issue in queries.find(context.store, context.clock(), agent=PERSON, status=Status.OPEN):
        if (
            (question := question_of(context, issue))
            and not question.moot
            and project in (None, question.project)
        ):
            yield question


def question_reply(context: Context, question: Question) -> Reply:
    proposed = question.correction
    return {
        "issue": question.issue.id,
        "kind": question.kind,
        "project": question.project,
        "choices": list(question.choices),
        "memories": [memory_reply(context, memory) for memory in question.memories],
        "correction": proposed and {"question": proposed.question, "text": proposed.text},
    }


def answer(context: Context, issue_id: int, choice: str) -> str:
    """Act on an answer, and say what came of it."""
    issue = context.queue.get(issue_id)
    if issue.status is Status.CLOSED or (question := question_of(context, issue)) is None:
        raise NotFoundError(
            f"Issue {issue_id} is not an open question. `consolidate memories questions` lists them."
        )
    if question.moot:
        dismiss(context, question, "settled")
        return "Its notes have changed since, so it needs no answer."
    if choice not in question.choices:
        raise UsageError(
            f"{choice!r} does not answer issue {issue_id}. Give {' or '.join(question.choices)}."
        )
    if choice in ("no", "both"):
        dismiss(context, question, "declined" if choice == "no" else "both are right")
        return "Left as it is."
    if question.correction:
        return _approve(context, question, question.correction)
    return _merge(context, question) if question.kind == MERGE else _resolve(context, question, choice)


def dismiss(context: Context, question: Question, reason: str) -> None:
    with context.store.transaction():
        context.queue.dismiss(question.issue.id, reason)
        if question.kind == MERGE:
            context.store.apply(upkeep.SettleMerge(question.project, question.issue.payload["work"]["item"]))


def _resolve(context: Context, question: Question, choice: str) -> str:
    kept, dropped = question.memories if choice == "older" else question.memories[::-1]
    with context.store.transaction():
        before = memory_changes.last_id(context.store)
        context.store.apply(superseding(context, kept, [dropped], action="resolve"))
        dismiss(context, question, f"kept the {choice}")
        shown_since(context, before, "resolve", issue=question.issue.id)
    return f"Kept {kept.id}, and archived {dropped.id}."


def _merge(context: Context, question: Question) -> str:
    before = memory_changes.last_id(context.store)
    for failure in issues.approve(context, question.issue.id).failures:
        raise ConsolidateError(failure.cause)
    merges = shown_since(context, before, "merge")
    return (
        f"Merged into {merges[0].added[0]}." if merges else "They were not merged: they have changed since."
    )


def _approve(context: Context, question: Question, proposed: ProposedCorrection) -> str:
    fields = {
        "title": " ".join(proposed.question.split()) or "Correction",
        "module": proposed.module or "general",
    }
    content = f"{front_matter(fields)}\n\n{proposed.text}\n".encode()
    path = context.folders.corrections_of(proposed.project) / f"feedback-{proposed.id}.md"
    detail = {"path": str(path), "written": vault.mark(content), "issue": question.issue.id}
    with context.store.transaction():
        dismiss(context, question, "approved")
        log_action(context, proposed.project, "correct", proposed.id, **detail)
        if not context.dry_run and not path.exists():
            replace_private(path, content)
    index_file(context, proposed.project, path)
    return f"The correction is in {path}."
