"""The Python API: what a person can do, for programs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

from consolidate.agents.base import ConsolidationAgent
from consolidate.core.context import Context
from consolidate.core.questions import Answer
from consolidate.core.results import Reply
from consolidate.errors import UsageError
from consolidate.inference.embedders import Embedder, EmbeddingModel
from consolidate.lessons import editing, verdicts
from consolidate.lessons.replies import candidate_reply, lesson_replies, written_reply
from consolidate.memory import notes
from consolidate.memory.search import queries
from consolidate.records.rewrites import Mode
from consolidate.rewrite import prompts
from consolidate.service import questions
from consolidate.service.opening import open_workspace
from consolidate.service.runs import run, run_reply


class Workspace:
    """An open store, for one thread. Each method returns what the command of its name prints with `--json`.

    Inside an agent, `Workspace(self.context)` gives the one that the agent is running in.
    """

    def __init__(self, context: Context) -> None:
        self._context = context

    @classmethod
    @contextmanager
    def open(
        cls,
        store: Path | str | None = None,
        *,
        project: Path | str | None = None,
        sources: Sequence[Path | str] = (),
        dry_run: bool = False,
        embedder: Embedder | None = None,
        embedder_name: str | None = None,
    ) -> Iterator[Self]:
        """Open a store, with the defaults of the command line.

        `embedder` is any object with `embed(texts)`. Its vectors are cached under `embedder_name`.
        """
        if (embedder is None) != (embedder_name is None):
            raise UsageError(
                "Give embedder and embedder_name together, so that no two models share cached vectors."
            )
        with open_workspace(
            None if store is None else Path(store),
            project=None if project is None else Path(project),
            sources=[Path(source) for source in sources],
            dry_run=dry_run,
        ) as context:
            # Nothing tells whether such an embedder sends its texts away, so a dry-run must not call it.
            model = (
                None if embedder is None else EmbeddingModel(f"own:{embedder_name}", embedder, remote=True)
            )
            yield cls(replace(context, embedder=model))

    def run(self, agent: str | type[ConsolidationAgent] | None = None) -> Reply:
        """Run every agent, one of them by name, or a class of your own. A failed item is counted, not raised."""
        context = self._context
        if isinstance(agent, type):
            return run_reply(context, [agent(context).run()])
        return run_reply(context, run(context, agent).reports)

    def questions(self) -> list[Reply]:
        """Return what `review` would ask: each question's `id`, `kind`, `text` and `choices`."""
        return list(map(questions.question_reply, questions.waiting(self._context)))

    def answer(self, question_id: str, choice: str, *, text: str | None = None) -> Reply:
        return questions.answer_reply(self._context, question_id, Answer(choice, text))

    def candidates(self) -> list[Reply]:
        return [candidate_reply(candidate) for candidate in verdicts.list_candidates(self._context)]

    def accept(self, candidate_id: str, *, text: str | None = None, personal: bool = False) -> Reply:
        return written_reply(
            self._context, verdicts.accept(self._context, candidate_id, text=text, personal=personal)
        )

    def reject(self, candidate_id: str) -> Reply:
        return candidate_reply(verdicts.reject(self._context, candidate_id))

    def lessons(self) -> list[Reply]:
        return lesson_replies(self._context, editing.list_lessons(self._context))

    def teach(self, rule: str, *, personal: bool = False) -> Reply:
        return written_reply(self._context, editing.teach(self._context, rule, personal=personal))

    def remember(self, text: str) -> Reply:
        return notes.memory_reply(self._context, notes.remember(self._context, text))

    def search(self, query: str) -> Reply:
        return queries.answer_reply(queries.search(self._context, query))

    def rewrite(
        self,
        prompt: str,
        *,
        mode: Literal["off", "shadow", "apply"] | None = None,
        session: str = "",
        model: str = "",
    ) -> Reply:
        """Send the reply's `sent` on. If anything fails it is the original, and `error` says why."""
        chosen = None if mode is None else Mode(mode)
        done = prompts.rewrite_prompt(
            nullcontext(self._context), prompt, mode=chosen, session=session, model=model
        )
        return done.rewrite.to_dict()
