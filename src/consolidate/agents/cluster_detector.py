"""cluster-detector: one name in the queue for two jobs, the clustering of moments and that of memories."""

from collections.abc import Iterator

from consolidate.agents.base import ConsolidationAgent
from consolidate.agents.moment_clusterer import MomentClusterer
from consolidate.core import names
from consolidate.core.results import Result
from consolidate.memory.upkeep import batches
from consolidate.records.issues import Work


class ClusterDetector(ConsolidationAgent):
    name = names.CLUSTER_DETECTOR
    after = (names.MOMENT_EXTRACTOR,)

    def scan(self) -> Iterator[Work]:
        yield from MomentClusterer(self.context).scan()
        yield from batches.scan(self.context)

    def process_item(self, work: Work) -> Result:
        if batches.LABEL in work.labels:
            return batches.process(self.context, work)
        return MomentClusterer(self.context).process_item(work)
