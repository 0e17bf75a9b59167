"""The question about a lesson whose line has gone from its file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from consolidate.core.question_issues import MISSING_LINE
from consolidate.core.questions import Answer, AnswerResult, IssueQuestion, Line
from consolidate.lessons import editing
from consolidate.lessons.replies import result_of
from consolidate.lessons.writing import refresh


class MissingLineQuestion(IssueQuestion):
    kind = MISSING_LINE
    choices = ("retire", "write it again", "leave it")

    def is_moot(self) -> bool:
        # The person may be back on the branch that has the line.
        refresh(self.context, self.payload["project"])
        return self.context.queue.unfinished(self.issue.agent, self.issue.item) is None

    @property
    def title(self) -> str:
        place = self.payload["path"] or self.payload["worktree"]
        return f"This lesson is no longer in {place}. It may be only on another branch."

    def details(self) -> Iterator[Line]:
        yield Line(f"  {editing.find_lesson(self.context, self.payload['lesson'], self.project).text}")

    def answer(self, answer: Answer) -> AnswerResult:
        if answer.choice == "leave it":
            return self.leave()
        context, worktree = self.context, Path(self.payload["worktree"])
        # The answer is about the worktree in the question, wherever it is given.
        if worktree.is_absolute() and worktree.is_dir():
            context = replace(context, project_folder=worktree)
        change = editing.retire if answer.choice == "retire" else editing.restore
        return result_of(
            context, change(context, self.payload["lesson"], project=self.project, commit=answer.commit)
        )
