"""The questions in a review that are about memories."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from consolidate.cli.invocation import Invocation
from consolidate.cli.printing.output import say, tell
from consolidate.cli.review.asking import choose
from consolidate.core.context import Context
from consolidate.core.questions import CONTRADICTION
from consolidate.memory import questions
from consolidate.memory.questions import Question
from consolidate.memory.undo import shown_since
from consolidate.records.base import timestamp
from consolidate.records.issues import Issue
from consolidate.store import memory_changes
from consolidate.text.terminal import counted, shorten


def ask_about_memories(invocation: Invocation, context: Context, issue: Issue) -> bool:
    if (question := questions.question_of(context, issue)) is None:
        return True
    if question.moot:
        questions.dismiss(context, question, "settled")
        return True
    choice = choose(_show(question), *question.choices, "skip", "quit")
    if choice != "skip":
        say(questions.answer(context, issue.id, choice))
    return True


def show_with_command(question: Question) -> None:
    """Print a question with the command that answers it, for where nothing can be asked."""
    choices = "|".join(question.choices)
    say(f"{_show(question)} consolidate memories answer {question.issue.id} {choices}")


def _show(question: Question) -> str:
    """Print what a question is about, and return the question itself."""
    if question.correction:
        say(f"\nA correction was proposed for: {shorten(question.correction.question, 200)}", bold=True)
        say(f"  {question.correction.text}")
        return "Put it first in searches?"
    disagree = question.kind == CONTRADICTION
    say("\nThese notes seem to disagree:" if disagree else "\nThese notes seem to say the same:", bold=True)
    for at, memory in enumerate(question.memories):
        age = ("older, ", "newer, ")[at] if disagree else ""
        say(f"  {age}{timestamp(memory.created_at)[:10]}: {shorten(memory.content, 600)}")
    return "Which is right?" if disagree else "Merge them?"


@contextmanager
def announcing_upkeep(context: Context) -> Iterator[None]:
    """Say what the block did to memories. The person has then seen it, so plain `undo` reaches it."""
    before = memory_changes.last_id(context.store)
    yield
    notes: Counter[str] = Counter()
    for change in shown_since(context, before, "upkeep"):
        notes[change.action] += len(change.before)
    done = [f"{counted(notes[action], 'note')} {verb}" for action, verb in _VERBS.items() if notes[action]]
    if done and context.dry_run:
        tell(f"Memory: a real run would leave {' and '.join(done)}.")
    elif done:
        tell(f"Memory: {' and '.join(done)}. `consolidate undo` takes that back.")
    if waiting := sum(1 for _ in questions.open_questions(context)):
        tell(f"Memory: {counted(waiting, 'question')} for `consolidate review`.")


_VERBS = {"merge": "merged", "expire": "archived as expired"}
