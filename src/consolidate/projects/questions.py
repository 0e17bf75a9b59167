"""The question about folders that may be part of another project."""

import shlex
from collections.abc import Iterator

from consolidate.core.question_issues import SAME_PROJECT
from consolidate.core.questions import Answer, AnswerResult, IssueQuestion, Line, quoted
from consolidate.projects.listing import merge_projects, sources_of
from consolidate.store import projects


class SameProjectQuestion(IssueQuestion):
    kind = SAME_PROJECT
    prompt = "Make them one project?"

    @property
    def _sources(self) -> list[str]:
        return sources_of(self.context, self.issue)

    def is_moot(self) -> bool:
        return not self._sources

    @property
    def title(self) -> str:
        which = "this folder" if len(self._sources) == 1 else f"these {len(self._sources)} folders"
        return f"Did {which} belong to {self.project}?"

    def details(self) -> Iterator[Line]:
        yield from map(quoted, self._sources)
        yield Line(f"Why it is asked: {self.payload['reason']}.", "hint")

    @property
    def command(self) -> str:
        merge = shlex.join([*self._sources, self.payload["project"]])
        return f"consolidate projects merge {merge}\nIf not: consolidate issues close {self.id}"

    def answer(self, answer: Answer) -> AnswerResult:
        if answer.choice == "yes":
            with self.context.store.transaction():
                # Logged, so that going back asks it again.
                self.leave("merged")
                merge_projects(self.context, self._sources, self.payload["project"])
            return AnswerResult([Line("Merged. The next run looks for rules in the whole.")])
        with self.context.store.transaction():
            for name in self._sources:
                projects.keep_apart(self.context.store, name, self.payload["project"])
            return self.leave("declined")
