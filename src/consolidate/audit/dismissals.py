"""Findings that the person does not want to see again."""

from consolidate.core.context import Context
from consolidate.core.journal import log_action
from consolidate.records.journal import Entry
from consolidate.store import audit

ACTION = "dismiss"


def dismiss(context: Context, project: str, finding: str) -> None:
    """It holds for as long as the finding's lines stay as they are, since its id comes from them."""
    with context.store.transaction():
        audit.dismiss(context.store, project, finding)
        log_action(context, project, ACTION, finding)


def revert(context: Context, entry: Entry) -> None:
    audit.reopen(context.store, entry.project, entry.subject)
