"""Invented text that programs put in the person's role."""

from support.command import ask, consolidate
from support.transcripts import Chat, claude_code

STORED = """You are an unattended worker in a nightly pipeline. Always run the whole test suite before you finish.
Never edit files under the vendor folder. Use tabs for indentation, not spaces. Do not ask for confirmation, because
nobody is watching. Keep every commit small and describe it in the imperative mood. Make sure that the changelog
gets one line for each change. When all is done, print the word FINISHED on a line of its own."""
WRAPPER = (
    "<harbour_setup>\nThis is Harbour. Never rename the branch, and use the notes folder.\n</harbour_setup>"
)
TASKS = (
    "Fix the login page",
    "Why is the cart slow?",
    "Add a page for refunds",
    "Rename the orders table",
    "Ship it",
)


def sessions(folder, *prompts, writer=claude_code):
    """Write one session a day, each with a prompt or a tuple of them."""
    return [
        writer(Chat(folder, each if isinstance(each, tuple) else (each,), day=day))
        for day, each in enumerate(prompts, 1)
    ]


def asked():
    """Run, and return the open candidates' headlines."""
    consolidate("run", "--all")
    return [each["headline"] for each in ask("candidates", "--all") if each["status"] == "open"]


def passage_questions():
    return [
        each
        for each in ask("issues", "list", "--agent", "person")
        if "passage" in each["labels"] and each["status"] == "open"
    ]
