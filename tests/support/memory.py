"""Working with memories as a test needs to."""

from dataclasses import replace

from consolidate.core import names
from consolidate.core.issues import run_agents
from consolidate.memory import notes
from consolidate.memory.search.queries import search
from consolidate.records.memories import Memory
from consolidate.settings import Settings
from consolidate.store import relations

UPKEEP = (
    names.INDEXER,
    names.DECAY_ANALYZER,
    names.CLUSTER_DETECTOR,
    names.SEMANTIC_MERGE,
    names.RELATIONSHIP_DISCOVERY,
    names.LTM_PROMOTER,
)


def note(content="A note", **fields):
    return Memory.from_dict(
        {"project": "p", "id": content, "content": content, "created_at": 0, "last_used": 0} | fields
    )


def configured(context, **memory):
    return replace(context, settings=Settings.from_dict({"memory": memory}))


def upkeep(context):
    reports = [report for agent in UPKEEP for report in run_agents(context, agent)]
    assert [failure for report in reports for failure in report.failures] == []
    return {report.name: report for report in reports}


def remember_all(context, *texts, **fields):
    return [notes.remember(context, text, **fields) for text in texts]


def live(context):
    return [memory for memory in notes.list_memories(context) if memory.live]


def fresh(context, memory):
    return notes.find_memory(context, memory.id)


def links(context, memory, kind):
    return [
        each
        for each in relations.touching(context.store, memory.project, [memory.id])
        if each.relation_type == kind
    ]


def found(context, query, **options):
    return [hit.memory.content for hit in search(context, query, **options).hits]
