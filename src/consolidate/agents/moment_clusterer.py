"""The part of cluster-detector that groups a project's rulings by the rule that they state."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from consolidate.agents.per_project import ProjectAgent
from consolidate.core import names
from consolidate.core.results import Result
from consolidate.records.base import digest
from consolidate.records.candidates import CandidateStatus
from consolidate.records.issues import project_work
from consolidate.records.lessons import ANCHOR_PREFIX, Lesson, LessonStatus
from consolidate.records.moments import Kind, Moment
from consolidate.store import candidates, lessons, moments, projects
from consolidate.store.database import Change

if TYPE_CHECKING:
    from consolidate.mining.regrouping import Part
    from consolidate.mining.similarity import Matrix

LARGE_PROJECT = 2000
"""Moments. A smaller project is clustered whole in about a second, whatever order its sessions came in."""
_GROWTH = 1.25
_MOST_NEW = 500
_WHOLE_PASS = f"{names.CLUSTER_DETECTOR}:whole"
_OWN_INPUTS = f"{names.CLUSTER_DETECTOR}:own"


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
        from consolidate.mining.clustering import cluster_moments
        from consolidate.mining.moments import LEAST_CONFIDENCE, MINER_VERSION, may_be_rule

        store, settings = self.store, self.context.settings.clustering
        changes: list[Change] = []
        with store.transaction(write=False):
            headlines = moments.headlines(store, project, LEAST_CONFIDENCE)
            placed = moments.memberships(store, project)
            revision = projects.revision(store, project, "clusters")
            found = lessons.find(store, project)
            own = (
                f"{projects.revision(store, project, 'moments')} {_wordings(lessons.kept_by(store, project))}"
            )
        anchors = [_anchor(lesson) for lesson in found if lesson.status is not LessonStatus.UNDONE]
        method = f"{MINER_VERSION} {self._method()}"
        size, _, last_method = projects.progress(store, _WHOLE_PASS).get(project, "0").partition(" ")
        part = None
        # A user-level lesson reaches every project at once, and can change only the clusters near it.
        only_copies_changed = bool(placed) and projects.progress(store, _OWN_INPUTS).get(project) == own
        changes.append(projects.SaveProgress(project, _OWN_INPUTS, own))
        if (
            last_method == method
            and settings.strategy == "linkage"
            and (only_copies_changed or _adds_little(headlines, placed, int(size)))
        ):
            part = self._part_to_redo(headlines, placed, anchors, changes)
            changes.append(projects.ExpectRevision(project, "clusters", revision))
        else:
            changes.append(projects.SaveProgress(project, _WHOLE_PASS, f"{len(headlines)} {method}"))
        rulings = list(
            filter(may_be_rule, moments.rulings(store, project, part.moment_ids if part else headlines))
        )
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

    def _method(self) -> str:
        settings, given = self.context.settings, self.context.embedder
        model = given.name if given else f"{settings.embedder.model}|{settings.embedder.prefix}"
        return f"{model} {settings.clustering}"

    def _embed(self, headlines: Sequence[str], changes: list[Change]) -> "Matrix":
        from consolidate.inference.vectors import embed_many
        from consolidate.mining.miner import Miner

        texts = list(map(Miner().readable, headlines))
        vectors, cache = embed_many(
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
    """Stand a lesson among the moments. Those that land in its cluster restate it."""
    key = ANCHOR_PREFIX + lesson.id
    return Moment(
        id=key,
        project=lesson.project,
        session=key,
        kind=Kind.DIRECTION,
        headline=lesson.text,
        ts=lesson.created_at,
    )
