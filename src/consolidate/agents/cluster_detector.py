"""cluster-detector: groups a project's rulings by the rule that they state, and its notes by what they say."""

from collections.abc import Iterator

from consolidate.agents import memory_clusters, names
from consolidate.agents.per_project import ProjectAgent
from consolidate.agents.results import Result
from consolidate.records.issues import Work
from consolidate.records.lessons import ANCHOR_PREFIX, Lesson, LessonStatus
from consolidate.records.moments import Kind, Moment
from consolidate.store import lessons, moments, projects


class ClusterDetector(ProjectAgent):
    name = names.CLUSTER_DETECTOR
    after = (names.MOMENT_EXTRACTOR,)

    def scan(self) -> Iterator[Work]:
        yield from super().scan()
        yield from memory_clusters.scan(self.context)

    def process_item(self, work: Work) -> Result:
        if memory_clusters.LABEL in work.labels:
            return memory_clusters.process(self.context, work)
        return super().process_item(work)

    def inputs(self, project: str) -> str | None:
        if not (revision := projects.revision(self.store, project, "moments")):
            return None
        settings, given = self.context.settings, self.context.embedder
        model = given.name if given else f"{settings.embedder.model}|{settings.embedder.prefix}"
        anchors = projects.revision(self.store, project, "lessons")
        return f"{revision} {anchors} {model} {settings.clustering}"

    def process_project(self, project: str) -> Result:
        from consolidate.inference.vectors import embed_cached
        from consolidate.mining.clustering import cluster_moments
        from consolidate.mining.miner import Miner
        from consolidate.mining.moments import may_be_rule, text_to_embed

        rulings = list(filter(may_be_rule, moments.rulings(self.store, project)))
        if not rulings:
            return Result(
                summary={"moments": 0, "clusters": 0}, changes=[moments.ReplaceClusters(project, [])]
            )
        known = [
            lesson for lesson in lessons.find(self.store, project) if lesson.status is not LessonStatus.UNDONE
        ]
        members = [*rulings, *map(_anchor, known)]
        vectors, cache = embed_cached(
            self.store,
            self.context.embedding_model,
            [text_to_embed(m, Miner()) for m in members],
            dry_run=self.context.dry_run,
        )
        settings = self.context.settings.clustering
        clusters = cluster_moments(members, vectors, strategy=settings.strategy, threshold=settings.threshold)
        return Result(
            summary={"moments": len(rulings), "clusters": len(clusters)},
            changes=[cache, moments.ReplaceClusters(project, clusters)],
            follow_ups=[Work(agent=names.CANDIDATE_PROMOTER, item=project)],
        )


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
