"""Logging a change of the person's, so that `undo` can take it back."""

import os
from dataclasses import replace

from consolidate.core.context import Context
from consolidate.records.journal import Entry
from consolidate.store import journal


def log_action(context: Context, project: str, action: str, subject: str, **detail: object) -> None:
    """Call it in the transaction that makes the change. `detail` is what the action's reversal needs to know."""
    entry = Entry(project=project, action=action, subject=subject, detail=detail, at=context.now())
    context.store.apply(journal.Log(entry, context.answer))


def as_one_entry(context: Context) -> Context:
    """Return a context whose changes one `undo` takes back together, though each may commit by itself."""
    return replace(context, answer=os.urandom(8).hex())
