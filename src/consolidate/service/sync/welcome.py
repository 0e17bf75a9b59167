"""What opening the store does for a project that came from another machine. It imports little until there is one."""

import os

from consolidate.core.context import Context
from consolidate.store.travel import state


def welcome(context: Context) -> None:
    """If such a project has turned up here, give it its folder and queue its lessons."""
    store = context.store
    if state.stand_ins(store):
        from consolidate.service.sync.identity import settle_stand_ins

        settle_stand_ins(context)
    if any(map(os.path.isdir, state.folders_with_arrivals(store))):
        from consolidate.service.sync.arrivals import stage_arrivals
        from consolidate.service.sync.identity import everywhere

        with store.transaction():
            stage_arrivals(everywhere(context))
