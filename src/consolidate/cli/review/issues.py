"""The questions in a review that are not about a candidate."""

import json
from collections.abc import Callable

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import say
from consolidate.cli.printing.reports import print_asides
from consolidate.cli.review.asking import choose
from consolidate.cli.review.effect import ask_about_ignored_lesson
from consolidate.cli.review.lessons import ask_about_missing_line
from consolidate.cli.review.memories import ask_about_memories, show_with_command
from consolidate.cli.review.passages import ask_about_passage
from consolidate.cli.review.projects import ask_about_projects, show_merge_command
from consolidate.cli.review.rules import ask_about_bad_rule
from consolidate.core import issues
from consolidate.core.confidence import REFERRAL
from consolidate.core.context import Context
from consolidate.core.names import SEMANTIC_MERGE
from consolidate.core.questions import (
    BAD_RULE,
    CONTRADICTION,
    CORRECTION,
    IGNORED,
    MISSING_LINE,
    PASSAGE,
    SAME_PROJECT,
)
from consolidate.memory import questions
from consolidate.queue import queries
from consolidate.records.issues import PERSON, Issue, Status
from consolidate.text.terminal import counted


def open_questions(context: Context, project: str | None) -> list[Issue]:
    found = queries.find(context.store, context.clock(), agent=PERSON, status=Status.OPEN)
    return [
        issue
        for issue in found
        if _ASKERS.keys() & issue.labels
        and (project is None or issue.payload.get("project", project) == project)
    ]


def list_questions(context: Context, waiting: list[Issue], limit: int) -> None:
    """Say what waits, and how to answer it without a terminal."""
    for issue in waiting:
        if SAME_PROJECT in issue.labels:
            show_merge_command(context, issue)
    read = [questions.question_of(context, issue) for issue in waiting if SAME_PROJECT not in issue.labels]
    about_memories = [question for question in read if question and not question.moot]
    for question in about_memories[:limit]:
        show_with_command(question)
    if len(about_memories) > limit:
        say(f"\n{len(about_memories) - limit} more about memories: consolidate memories questions")
    if others := read.count(None):
        say(f"\n{counted(others, 'other question')}: consolidate issues list --agent person")


def ask_about_issue(invocation: Invocation, context: Context, issue: Issue) -> bool:
    """Ask, act on the answer, and tell whether that went well."""
    if context.queue.get(issue.id).status is not Status.OPEN:
        return True
    label = next(label for label in issue.labels if label in _ASKERS)
    return _ASKERS[label](invocation, context, issue)


def _ask_about_referral(invocation: Invocation, context: Context, issue: Issue) -> bool:
    work = issue.payload["work"]
    if work["agent"] == SEMANTIC_MERGE:
        return ask_about_memories(invocation, context, issue)
    say(f"\n{work['agent']} is unsure of a change to {work['item']}:", bold=True)
    say(f"  {json.dumps(issue.payload['proposed'], ensure_ascii=False)}")
    answer = choose("Make it?", "yes", "no", "skip", "quit")
    if answer == "no":
        context.queue.dismiss(issue.id, "declined")
    if answer != "yes":
        return True
    report = issues.approve(context, issue.id)
    print_asides(invocation, [report])
    return not report.failures


# By the label of the person's issue.
_ASKERS: dict[str, Callable[[Invocation, Context, Issue], bool]] = {
    PASSAGE: ask_about_passage,
    MISSING_LINE: ask_about_missing_line,
    IGNORED: ask_about_ignored_lesson,
    REFERRAL: _ask_about_referral,
    BAD_RULE: ask_about_bad_rule,
    CONTRADICTION: ask_about_memories,
    CORRECTION: ask_about_memories,
    SAME_PROJECT: ask_about_projects,
}
