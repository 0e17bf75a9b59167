"""The part of cluster-detector that works on memories. Its items are batches of new notes."""

from collections.abc import Iterator, Sequence
from functools import cache

from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.question_issues import contradiction_question
from consolidate.core.results import Result
from consolidate.memory.upkeep import relating
from consolidate.records.issues import Work
from consolidate.records.memories import ClusterAction, Memory, MemoryCluster
from consolidate.store import memories, projects, relations, upkeep
from consolidate.store.database import Store
from consolidate.store.memory_changes import LoggedChange

LABEL = "memories"
DEPTH = 4
NEIGHBOURS = 6


def scan(context: Context) -> Iterator[Work]:
    for project in context.projects():
        for batch, last in upkeep.unseen_batches(context.store, project, "clustered"):
            yield Work(
                agent=names.CLUSTER_DETECTOR,
                item=f"{LABEL}:{project}:{batch}",
                payload={"project": project, "batch": batch, "last": last},
                labels=(LABEL,),
            )


def process(context: Context, work: Work) -> Result:
    import numpy as np

    from consolidate.inference.vectors import embed_cached
    from consolidate.memory.upkeep import postings, statements
    from consolidate.memory.upkeep.clustering import Clusterer

    store, settings, project = context.store, context.settings.memory, work.payload["project"]
    guard = projects.ExpectRevision.current(store, project, "clustered")
    if not (new := upkeep.unseen(store, project, "clustered", work.payload["batch"])):
        return Result(summary={"memories": 0, "clusters": []})
    read = cache(statements.read)

    keys = {
        note.number: [
            postings.exact_key(project, note.content),
            *postings.similarity_keys(project, read(note.content)),
        ]
        for note in new
    }
    posted = upkeep.posted(store, (key for own in keys.values() for key in own), DEPTH, merged=True)
    near = postings.neighbours(keys, posted, depth=DEPTH, most=NEIGHBOURS)
    notes = {note.number: note for note in new}
    live = notes | _successors(store, {other for others in near.values() for other in others} - notes.keys())
    notes |= {note.number: note for note in live.values()}
    near = {number: [live[n].number for n in others if n in live] for number, others in near.items()}

    texts = [note.text for note in notes.values()]
    vectors, embedded = embed_cached(store, context.embedding_model, texts, dry_run=context.dry_run)
    vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    by_number = dict(zip(notes, vectors, strict=True))
    found = Clusterer(notes, by_number, read, settings.merge_cohesion, settings.link_cohesion).find(near)

    known = upkeep.reported(store, project, [cluster.id for cluster in found.clusters])
    clusters = [cluster for cluster in found.clusters if cluster.id not in known]
    linked = {relation.pair for relation in relations.touching(store, project, [note.id for note in new])}
    links = (relating.by_wording(a, b, cosine, context.clock()) for a, b, cosine in found.links)
    fresh = [
        link for link in links if link.pair not in linked and link.strength >= settings.min_link_confidence
    ]
    return Result(
        summary={"memories": len(new), "clusters": [cluster.to_dict() for cluster in clusters]},
        changes=[
            guard,
            upkeep.Revise(project, "clustered"),
            embedded,
            upkeep.Post("clustered", keys),
            upkeep.SaveClusters(project, clusters),
            LoggedChange(project=project, action="link", at=context.now(), relations=fresh),
        ],
        follow_ups=list(_follow_ups(project, clusters)),
    )


def _successors(store: Store, numbers: set[int]) -> dict[int, Memory]:
    """Return the live memory that stands for each number: itself, or what it was merged into."""
    return {
        number: successor
        for number, note in memories.by_number(store, numbers).items()
        for successor in ([note] if note.live else memories.current(store, note.project, [note.id]))
        if successor.live
    }


def _follow_ups(project: str, clusters: Sequence[MemoryCluster]) -> Iterator[Work]:
    for cluster in clusters:
        if cluster.action is ClusterAction.ASK:
            yield contradiction_question(project, cluster.memory_ids)
        elif cluster.action is ClusterAction.MERGE:
            yield merge_work(project, cluster)


def merge_work(project: str, cluster: MemoryCluster) -> Work:
    payload = cluster.to_dict(only={"memory_ids", "cohesion", "confidence"})
    return Work(agent=names.SEMANTIC_MERGE, item=cluster.id, payload=payload | {"project": project})
