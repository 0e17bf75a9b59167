"""What a scheduler needs to know of the queue."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from consolidate.queue.queries import NEEDS_MET, not_of
from consolidate.records.issues import Priority
from consolidate.store.database import Store


@dataclass
class Waiting:
    """One agent's open issues that wait for no other."""

    ready: set[int] = field(default_factory=set)
    urgent: set[int] = field(default_factory=set)
    """Those of `ready` that go first."""
    ready_at: float | None = None
    """When the first of those that are backing off may be tried again."""


def waiting(
    store: Store, now: float, withheld: Collection[str], *, urgent_only: bool = False
) -> defaultdict[str, Waiting]:
    found: defaultdict[str, Waiting] = defaultdict(Waiting)
    for agent, issue, priority, ready_at in store.execute(
        f"""SELECT agent, id, priority, ready_at FROM issues INDEXED BY issues_in_line
        WHERE status = 'open' AND status != 'closed' {"AND due = 0" if urgent_only else ""} AND {NEEDS_MET}
            AND {not_of(withheld)}""",
        {"withheld": json.dumps(list(withheld))},
    ):
        theirs = found[agent]
        if ready_at > now:
            theirs.ready_at = min(ready_at, theirs.ready_at or ready_at)
        else:
            theirs.ready.add(issue)
            if priority == Priority.URGENT:
                theirs.urgent.add(issue)
    return found
