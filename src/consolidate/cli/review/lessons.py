"""The question in a review about a lesson whose line has gone."""

from dataclasses import replace
from pathlib import Path

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.lessons import print_written
from consolidate.cli.printing.output import say
from consolidate.cli.review.asking import choose
from consolidate.core.context import Context
from consolidate.lessons import editing
from consolidate.lessons.writing import refresh
from consolidate.records.issues import Issue


def ask_about_missing_line(invocation: Invocation, context: Context, issue: Issue) -> bool:
    project, worktree = issue.payload["project"], Path(issue.payload["worktree"])
    # The person may be back on the branch that has the line.
    refresh(context, project)
    if context.queue.unfinished(issue.agent, issue.item) is None:
        return True
    lesson = editing.find_lesson(context, issue.payload["lesson"], project)
    say(
        f"\nThis lesson is no longer in {issue.payload['path'] or worktree}. It may be only on another branch.",
        bold=True,
    )
    say(f"  {lesson.text}")
    answer = choose("", "retire", "write it again", "leave it", "skip", "quit")
    if answer == "leave it":
        context.queue.dismiss(issue.id, "left as it is")
    if answer in ("leave it", "skip"):
        return True
    # The answer is about the worktree in the question, wherever it is given.
    if worktree.is_absolute() and worktree.is_dir():
        context = replace(context, project_folder=worktree)
    written = (editing.retire if answer == "retire" else editing.restore)(context, lesson.id, project=project)
    print_written(invocation, written)
    return not written.failed
