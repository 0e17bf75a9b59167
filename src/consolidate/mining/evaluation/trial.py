"""One project taken through the whole miner with no store, keeping what each stage gave."""

from collections.abc import Sequence
from dataclasses import dataclass

from consolidate.mining.clustering import cluster_moments
from consolidate.mining.evaluation.scoring import Cited, LabelledProject, Tally, cited_by, tally
from consolidate.mining.gate import passes_gate
from consolidate.mining.miner import Miner
from consolidate.mining.moments import find_moments, may_be_rule
from consolidate.mining.similarity import Embed
from consolidate.records.moments import Cluster, Moment
from consolidate.settings import ClusteringSettings, GateSettings


@dataclass(frozen=True)
class Trial:
    project: LabelledProject
    moments: dict[str, Moment]
    clusters: list[Cluster]
    asked: list[Cluster]
    """Those that pass the gate, best first."""

    def members(self, cluster: Cluster) -> list[Moment]:
        return [self.moments[key] for key in cluster.moment_ids]

    def cited(self, clusters: Sequence[Cluster]) -> list[Cited]:
        return [cited_by(self.members(cluster)) for cluster in clusters]

    @property
    def tally(self) -> Tally:
        return tally(self.cited(self.asked), self.project.rules)


def run_trial(
    project: LabelledProject, embed: Embed, miner: Miner, clustering: ClusteringSettings, gate: GateSettings
) -> Trial:
    moments = list(filter(may_be_rule, find_moments(project.turns, miner)))
    vectors = embed([miner.readable(moment.headline) for moment in moments])
    clusters = cluster_moments(
        moments, vectors, strategy=clustering.strategy, threshold=clustering.threshold, miner=miner
    )
    by_id = {moment.id: moment for moment in moments}
    clusters.sort(key=lambda cluster: not cluster.likely)
    # Labels cover what is repeated, so a single outright request would count as a miss.
    gate = gate.replace(outright=False)
    asked = [c for c in clusters if passes_gate([by_id[key] for key in c.moment_ids], gate)]
    return Trial(project, by_id, clusters, asked)
