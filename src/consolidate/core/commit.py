"""Applying a result: the one place where an agent's declarations become changes."""

from collections.abc import Iterable

from consolidate.core import views
from consolidate.core.context import Context
from consolidate.core.results import Result
from consolidate.queue.queue import Claim
from consolidate.records.issues import PERSON
from consolidate.system.files import write_file


def commit(context: Context, claim: Claim, result: Result) -> None:
    """Close the issue and make its changes in one transaction.

    Closing comes first, so a worker that has lost its lease touches no file. Files are written before the
    commit: if the process dies between the two, the item is done again and finds them already right.
    """
    store, queue = context.store, context.queue
    with store.transaction():
        queue.close(claim, result.summary)
        store.apply(*result.changes)
        queue.create_many(result.follow_ups)
        settle(context, result.settles)
        if not context.dry_run:
            for change in result.files:
                write_file(change)
        views.render(store, *result.views)


def settle(context: Context, items: Iterable[str]) -> None:
    """Close the person's issues about these items, where there are any."""
    for item in items:
        if (issue := context.queue.unfinished(PERSON, item)) is not None:
            context.queue.dismiss(issue, "settled")
