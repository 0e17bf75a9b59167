"""The part of cluster-detector that groups a project's rulings by the rule that they state."""

from collections.abc import Mapping
from functools import partial

from consolidate.agents.per_project import ProjectAgent
from consolidate.core import names
from consolidate.core.results import Result
from consolidate.records.issues import project_work
from consolidate.store import moments, projects
from consolidate.store.database import Change

LARGE_PROJECT = 2000
"""Moments. A smaller project is clustered whole in about a second, whatever order its sessions came in."""
_GROWTH = 1.25
_MOST_NEW = 500
_WHOLE_PASS = f"{names.CLUSTER_DETECTOR}:whole"


class MomentClusterer(ProjectAgent):
    name = names.CLUSTER_DETECTOR

    def inputs(self, project: str) -> str | None:
        revision = projects.revision(self.store, project, "moments")
        return f"{revision} {self._method()}" if revision else None

    def process_project(self, project: str) -> Result:
        from consolidate.mining.clustering import cluster_moments
        from consolidate.mining.embedding import embed_headlines
        from consolidate.mining.moments import LEAST_CONFIDENCE, MINER_VERSION
        from consolidate.mining.regrouping import part_to_redo

        store, settings = self.store, self.context.settings.clustering
        with store.transaction(write=False):
            headlines = {key: text for key, text, _ in moments.wordings(store, project, LEAST_CONFIDENCE)}
            placed = moments.memberships(store, project)
            guard = projects.ExpectRevision.current(store, project, "clusters")
        method = f"{MINER_VERSION} {self._method()}"
        size, _, last_method = projects.progress(store, _WHOLE_PASS).get(project, "0").partition(" ")
        changes: list[Change] = []
        embed = partial(embed_headlines, self.context, changes)
        if (
            last_method == method
            and settings.strategy == "linkage"
            and _adds_little(headlines, placed, int(size))
        ):
            part = part_to_redo(headlines, placed, embed)
            changes.append(guard)
        else:
            part = None
            changes.append(projects.SaveProgress(project, _WHOLE_PASS, f"{len(headlines)} {method}"))
        rulings = moments.rulings(store, project, part.moment_ids if part else headlines)
        clusters = cluster_moments(
            rulings,
            embed([moment.headline for moment in rulings]),
            strategy=settings.strategy,
            threshold=settings.threshold,
            centre=part.centre if part else None,
        )
        return Result(
            summary={"moments": len(rulings), "clusters": len(clusters), "whole": part is None},
            changes=[*changes, moments.ReplaceClusters(project, clusters, part.clusters if part else None)],
            follow_ups=[project_work(names.CANDIDATE_PROMOTER, project)] if rulings else [],
        )

    def _method(self) -> str:
        settings, given = self.context.settings, self.context.embedder
        model = given.name if given else f"{settings.embedder.model}|{settings.embedder.prefix}"
        return f"{model} {settings.clustering}"


def _adds_little(headlines: Mapping[str, str], placed: Mapping[str, int], at_whole_pass: int) -> bool:
    """Tell whether a large project has only grown, and only a little, since it was last clustered whole."""
    few = len(headlines) - len(placed) <= _MOST_NEW and len(headlines) <= _GROWTH * at_whole_pass
    return few and at_whole_pass >= LARGE_PROJECT and all(key in headlines for key in placed)
