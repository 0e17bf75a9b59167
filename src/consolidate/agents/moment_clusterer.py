"""The part of cluster-detector that groups a project's rulings by the rule that they state."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from consolidate.agents.per_project import ProjectAgent
from consolidate.core import names
from consolidate.core.results import Result
from consolidate.records.candidates import CandidateStatus
from consolidate.records.issues import project_work
from consolidate.records.lessons import ANCHOR_PREFIX, Lesson, LessonStatus
from consolidate.records.moments import Cluster, Kind, Moment
from consolidate.store import candidates, lessons, moments, projects
from consolidate.store.database import Change
from consolidate.text.digests import digest

if TYPE_CHECKING:
    from consolidate.mining.regrouping import Part
    from consolidate.mining.similarity import Matrix

LARGE_PROJECT = 2000
"""Moments. A smaller project is clustered whole in about a second, whatever order its sessions came in."""
_GROWTH = 1.25
_MOST_NEW = 500
_WHOLE_PASS = f"{names.CLUSTER_DETECTOR}:whole"
_CLUSTERED = f"{names.CLUSTER_DETECTOR}:clustered"


class MomentClusterer(ProjectAgent):
    name = names.CLUSTER_DETECTOR

    def inputs(self, project: str) -> str | None:
        if not (revision := projects.revision(self.store, project, "moments")):
            return None
        # A yes brings no new evidence, so the other questions stay as they are until some arrives.
        accepted = {each.id for each in candidates.find(self.store, project, status=CandidateStatus.ACCEPTED)}
        taught = [each for each in lessons.find(self.store, project) if each.id not in accepted]
        return f"{revision} {_wordings(taught)} {self._method()}"

    def process_project(self, project: str) -> Result:
        from consolidate.mining.moments import LEAST_CONFIDENCE, MINER_VERSION

        store, settings = self.store, self.context.settings.clustering
        with store.transaction(write=False):
            headlines = moments.headlines(store, project, LEAST_CONFIDENCE)
            placed = moments.memberships(store, project)
            guard = projects.ExpectRevision.current(store, project, "clusters")
            evidence = projects.revision(store, project, "moments")
            found = [each for each in lessons.find(store, project) if each.status is not LessonStatus.UNDONE]
            own = lessons.kept_by(store, project)
        method = f"{MINER_VERSION} {self._method()}"
        size, _, last_method = projects.progress(store, _WHOLE_PASS).get(project, "0").partition(" ")
        can_add = last_method == method and settings.strategy == "linkage"
        anchors = list(map(_anchor, found))
        copies = [each for each in found if each not in own and ANCHOR_PREFIX + each.id not in placed]
        without_copies = f"{evidence} {_wordings([each for each in found if each not in copies])}"
        only_copies_are_new = copies and projects.progress(store, _CLUSTERED).get(project) == without_copies
        changes: list[Change] = [projects.SaveProgress(project, _CLUSTERED, f"{evidence} {_wordings(found)}")]
        if can_add and _adds_little(headlines, placed, int(size)):
            part = self._part_to_redo(headlines, placed, anchors, changes)
            return self._cluster(project, part.moment_ids, anchors, [*changes, guard], part)
        if can_add and only_copies_are_new and not settings.threshold and 0 < len(placed) < LARGE_PROJECT:
            return self._place(project, list(map(_anchor, copies)), headlines, placed, [*changes, guard])
        changes.append(projects.SaveProgress(project, _WHOLE_PASS, f"{len(headlines)} {method}"))
        return self._cluster(project, headlines, anchors, changes)

    def _cluster(
        self,
        project: str,
        moment_ids: Collection[str],
        anchors: Sequence[Moment],
        changes: list[Change],
        part: "Part | None" = None,
    ) -> Result:
        from consolidate.mining.clustering import cluster_moments
        from consolidate.mining.moments import may_be_rule

        settings = self.context.settings.clustering
        rulings = list(filter(may_be_rule, moments.rulings(self.store, project, moment_ids)))
        clusters = []
        if rulings or part:
            members = [*rulings, *anchors]
            clusters = cluster_moments(
                members,
                self._embed([moment.headline for moment in members], changes),
                strategy=settings.strategy,
                threshold=settings.threshold,
                centre=part.centre if part else None,
            )
        return Result(
            summary={"moments": len(rulings), "clusters": len(clusters), "whole": part is None},
            changes=[*changes, moments.ReplaceClusters(project, clusters, part.clusters if part else None)],
            follow_ups=[project_work(names.CANDIDATE_PROMOTER, project)] if rulings else [],
        )

    def _place(
        self,
        project: str,
        anchors: Sequence[Moment],
        headlines: Mapping[str, str],
        placed: Mapping[str, int],
        changes: list[Change],
    ) -> Result:
        """Give each lesson the clusters that restate it. A user-level one reaches every project at once."""
        from consolidate.mining.restatements import restating

        # A cluster with a member that has no headline belongs to another lesson.
        taken = {number for key, number in placed.items() if key not in headlines}
        free: dict[int, dict[str, str]] = {}
        for key, number in placed.items():
            if number not in taken:
                free.setdefault(number, {})[key] = headlines[key]
        joining = restating(
            {number: list(members.values()) for number, members in free.items()},
            [anchor.headline for anchor in anchors],
            lambda texts: self._embed(texts, changes),
        )
        clusters = [
            Cluster(
                headline=anchor.headline,
                moment_ids=(*(k for n in numbers for k in free[n]), anchor.id),
                rank=0,
            )
            for anchor, numbers in zip(anchors, joining, strict=True)
        ]
        replaced = [number for numbers in joining for number in numbers]
        return Result(
            summary={
                "moments": sum(len(free[n]) for n in replaced),
                "clusters": len(clusters),
                "whole": False,
            },
            changes=[*changes, moments.ReplaceClusters(project, clusters, replaced)],
            follow_ups=[project_work(names.CANDIDATE_PROMOTER, project)],
        )

    def _method(self) -> str:
        settings, given = self.context.settings, self.context.embedder
        model = given.name if given else f"{settings.embedder.model}|{settings.embedder.prefix}"
        return f"{model} {settings.clustering}"

    def _embed(self, headlines: Sequence[str], changes: list[Change]) -> "Matrix":
        from consolidate.inference.vectors import embed_cached
        from consolidate.mining.miner import Miner

        texts = list(map(Miner().readable, headlines))
        vectors, cache = embed_cached(
            self.store, self.context.embedding_model, texts, dry_run=self.context.dry_run
        )
        changes.append(cache)
        return vectors

    def _part_to_redo(
        self,
        headlines: Mapping[str, str],
        placed: Mapping[str, int],
        anchors: Sequence[Moment],
        changes: list[Change],
    ) -> "Part":
        from consolidate.mining.regrouping import part_to_redo

        lesson_texts = [anchor.headline for anchor in anchors]
        return part_to_redo(headlines, placed, lesson_texts, lambda texts: self._embed(texts, changes))


def _wordings(found: Sequence[Lesson]) -> str:
    return digest(*(f"{each.id} {each.text}" for each in found if each.status is not LessonStatus.UNDONE))


def _adds_little(headlines: Mapping[str, str], placed: Mapping[str, int], at_whole_pass: int) -> bool:
    """Tell whether a large project has only grown, and only a little, since it was last clustered whole."""
    intact = all(key in headlines or key.startswith(ANCHOR_PREFIX) for key in placed)
    few = len(headlines) - len(placed) <= _MOST_NEW and len(headlines) <= _GROWTH * at_whole_pass
    return intact and few and at_whole_pass >= LARGE_PROJECT


def _anchor(lesson: Lesson) -> Moment:
    """Return a lesson as a moment, to be clustered with the others. Those in its cluster restate it."""
    key = ANCHOR_PREFIX + lesson.id
    return Moment(
        id=key,
        project=lesson.project,
        session=key,
        kind=Kind.DIRECTION,
        headline=lesson.text,
        ts=lesson.created_at,
    )
