"""syncer: keeps the store in step with the sync folder. It is here and not in `agents`, as a sync spans features."""

from collections.abc import Iterator

from consolidate.agents.base import ConsolidationAgent
from consolidate.core import names
from consolidate.core.results import Report, Result
from consolidate.records.issues import Work
from consolidate.store.travel import state


class Syncer(ConsolidationAgent):
    """The rest of the package is imported only once there is a folder."""

    name = names.SYNCER

    def scan(self) -> Iterator[Work]:
        if state.load(self.store).folder:
            from consolidate.service.sync import syncing

            if pending := syncing.pending(self.context):
                yield Work(agent=self.name, item="its folder", payload={"pending": pending})

    def process_item(self, work: Work) -> Result:
        return Result(summary={}, job=self._sync)

    def _sync(self) -> Report:
        if not state.load(self.store).folder:  # Sync was turned off while the issue waited.
            return Report(self.name)
        from consolidate.service.sync import syncing

        return syncing.sync(self.context).report
