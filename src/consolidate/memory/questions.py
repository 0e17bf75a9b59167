"""The questions about memories: a contradiction, a merge, and a proposed correction."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from consolidate.core import issues, names
from consolidate.core.confidence import REFERRAL
from consolidate.core.journal import log_action
from consolidate.core.question_issues import CONTRADICTION, CORRECTION
from consolidate.core.questions import Answer, AnswerResult, IssueQuestion, Line, quoted
from consolidate.core.results import Reply
from consolidate.errors import ConsolidateError
from consolidate.memory.documents.ingesting import index_file
from consolidate.memory.notes import journalled, memory_reply, superseding
from consolidate.memory.vault import front_matter
from consolidate.records.issues import Issue
from consolidate.records.memories import Memory
from consolidate.store import feedback, memories, upkeep, vault
from consolidate.system.files import replace_private
from consolidate.text.terminal import shorten
from consolidate.text.timestamps import timestamp


class MemoryQuestion(IssueQuestion):
    @property
    def _about(self) -> dict[str, Any]:
        return self.payload

    @cached_property
    def notes(self) -> list[Memory]:
        """Oldest first."""
        found = memories.current(
            self.context.store, self._about["project"], self._about.get("memory_ids", ())
        )
        return [memory for memory in found if memory.live]

    def is_moot(self) -> bool:
        return len(self.notes) < 2

    @property
    def subject(self) -> str:
        return self.notes[0].content if self.notes else super().subject

    def details(self) -> Iterator[Line]:
        ages = ["older, ", "newer, "] if self.kind == CONTRADICTION else [""] * len(self.notes)
        for age, note in zip(ages, self.notes, strict=False):
            yield quoted(f"{age}{timestamp(note.created_at)[:10]}: {shorten(note.content, 600)}")

    @property
    def command(self) -> str:
        return f"consolidate memories answer {self.id} {'|'.join(self.choices)}"

    def reply(self) -> Reply:
        """Describe it for `memories questions`."""
        return {
            "issue": self.issue.id,
            "kind": self.kind,
            "project": self.project,
            "choices": list(self.choices),
            "memories": [memory_reply(self.context, note) for note in self.notes],
            "correction": None,
        }


class ContradictionQuestion(MemoryQuestion):
    kind = CONTRADICTION
    title = "These notes seem to disagree:"
    prompt = "Which is right?"
    choices = ("older", "newer", "both")

    def answer(self, answer: Answer) -> AnswerResult:
        if answer.choice == "both":
            return self.leave("both are right")
        kept, dropped = self.notes if answer.choice == "older" else self.notes[::-1]
        with journalled(self.context, "resolve", issue=self.issue.id):
            self.context.store.apply(superseding(self.context, kept, [dropped], action="resolve"))
            self.close(f"kept the {answer.choice}")
        return AnswerResult([Line(f"Kept {kept.id}, and archived {dropped.id}.")])


class MergeQuestion(MemoryQuestion):
    kind = "merge"
    title = "These notes seem to say the same:"
    prompt = "Merge them?"

    @classmethod
    def concerns(cls, issue: Issue) -> bool:
        return REFERRAL in issue.labels and issue.payload.get("work", {}).get("agent") == names.SEMANTIC_MERGE

    @property
    def _about(self) -> dict[str, Any]:
        return dict(self.payload["work"]["payload"])

    def close(self, reason: str) -> None:
        with self.context.store.transaction():
            super().close(reason)
            self.context.store.apply(upkeep.SettleMerge(self._about["project"], self.payload["work"]["item"]))

    def answer(self, answer: Answer) -> AnswerResult:
        if answer.choice == "no":
            return self.leave("declined")
        with journalled(self.context, "merge") as merges:
            if failures := issues.approve(self.context, self.issue.id).failures:
                raise ConsolidateError(failures[0].cause)
        if not merges:
            return AnswerResult([Line("They were not merged: they have changed since.")])
        return AnswerResult([Line(f"Merged into {merges[0].added[0]}.")])


class CorrectionQuestion(MemoryQuestion):
    kind = CORRECTION
    prompt = "Put it first in searches?"

    @cached_property
    def _found(self) -> list[feedback.ProposedCorrection]:
        proposed = feedback.proposed_correction(
            self.context.store, self.payload["project"], self.payload["correction"]
        )
        return [proposed] if proposed else []

    def is_moot(self) -> bool:
        return not self._found

    @property
    def title(self) -> str:
        return f"A correction was proposed for: {shorten(self._found[0].question, 200)}"

    def details(self) -> Iterator[Line]:
        yield quoted(self._found[0].text)

    def reply(self) -> Reply:
        return super().reply() | {
            "correction": {"question": self._found[0].question, "text": self._found[0].text}
        }

    def answer(self, answer: Answer) -> AnswerResult:
        if answer.choice == "no":
            return self.leave("declined")
        context, [proposed] = self.context, self._found
        fields = {
            "title": " ".join(proposed.question.split()) or "Correction",
            "module": proposed.module or "general",
        }
        content = f"{front_matter(fields)}\n\n{proposed.text}\n".encode()
        path = context.folders.corrections_of(proposed.project) / f"feedback-{proposed.id}.md"
        detail = {"path": str(path), "written": vault.mark(content), "issue": self.issue.id}
        with context.store.transaction():
            self.close("approved")
            log_action(context, proposed.project, "correct", proposed.id, **detail)
            if not context.dry_run and not path.exists():
                replace_private(path, content)
        index_file(context, proposed.project, path)
        return AnswerResult([Line(f"The correction is in {path}.")])
