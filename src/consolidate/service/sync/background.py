"""Sync as a step of every run. It is no agent: it erases and writes outside the store, and what it needs to
resume after a kill is in its own tables. The rest of the package is imported only once there is a folder.
"""

import os
from functools import partial

from consolidate.core.context import Context
from consolidate.core.results import Failure, Report
from consolidate.errors import ConsolidateError, DeferredError
from consolidate.store.travel import state

NAME = "sync"
WATCH_SECONDS = 60
"""How often `watch` syncs."""


def sync_step(context: Context) -> Report:
    """A folder that is away, or another sync, fails nothing: what is new waits for the next run."""
    if not state.load(context.store).folder:
        return Report(NAME)
    from consolidate.service.sync import syncing

    try:
        return syncing.sync(context).report
    except DeferredError as error:
        return Report(NAME, notes=[str(error)])
    except ConsolidateError as error:
        return Report(NAME, failures=[Failure(None, "its folder", str(error))])


class Around:
    """Syncs now, so that a run sees what has come, and again when it is finished, to send what the run found."""

    def __init__(self, context: Context, *, wanted: bool) -> None:
        self._step = partial(sync_step, context) if wanted else partial(Report, NAME)
        self._first = self._step()

    def finish(self) -> Report:
        first, last = self._first, self._step()
        return Report(
            NAME,
            processed=first.processed + last.processed,
            failures=list(dict.fromkeys([*first.failures, *last.failures])),
            files=[*first.files, *last.files],
            notes=list(dict.fromkeys([*first.notes, *last.notes])),
        )


def welcome(context: Context) -> None:
    """If a project that came from another machine has turned up here, give it its folder and queue its lessons."""
    store = context.store
    if state.stand_ins(store):
        from consolidate.service.sync.identity import settle_stand_ins

        settle_stand_ins(context)
    if any(map(os.path.isdir, state.folders_with_arrivals(store))):
        from consolidate.service.sync.arrivals import stage_arrivals
        from consolidate.service.sync.identity import everywhere

        with store.transaction():
            stage_arrivals(everywhere(context))
