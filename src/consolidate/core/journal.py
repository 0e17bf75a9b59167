"""Logging a change of the person's, so that `undo` can take it back."""

from consolidate.core.context import Context
from consolidate.records.journal import Entry
from consolidate.store import journal


def log_action(context: Context, project: str, action: str, subject: str, **detail: object) -> None:
    """`detail` is what the action's reversal in `undo.py` needs to know."""
    entry = Entry(project=project, action=action, subject=subject, detail=detail, at=context.now())
    context.store.apply(journal.Log(entry))
