"""Stores with memories in them, and for each memory agent one in which it has work to do."""

from dataclasses import replace

from consolidate.core import names, workspace
from consolidate.core.issues import run_agents
from consolidate.memory import notes
from consolidate.settings import Settings
from consolidate.store import documents
from support.world import context_for

NOTE = "The staging database is restored from a snapshot every night"


def with_notes(store, home, clock):
    context = context_for(store, clock=clock)
    for text in (NOTE, NOTE, "Invoices are kept for ten years"):
        notes.remember(context, text, entities=["Postgres", "staging"])
    return context


def with_a_document(store, home, clock):
    context = context_for(store, clock=clock)
    (home / "guide.md").write_text(f"# Guide\n\n{NOTE}\n")
    documents.follow(store, workspace.project_to_write(context), str(home / "guide.md"))
    return context


def with_faded_notes(store, home, clock):
    context = with_notes(store, home, clock)
    clock.advance(days=11)
    return context


def with_a_cluster(store, home, clock):
    context = with_notes(store, home, clock)
    run_agents(context, names.CLUSTER_DETECTOR)
    return context


def with_a_used_note(store, home, clock):
    context = context_for(store, clock=clock)
    notes.use(context, notes.remember(context, NOTE).id)
    return replace(context, settings=Settings.from_dict({"memory": {"vault": home / "vault"}}))


MEMORY_SCENES = {
    names.INDEXER: with_a_document,
    names.DECAY_ANALYZER: with_faded_notes,
    names.SEMANTIC_MERGE: with_a_cluster,
    names.LTM_PROMOTER: with_a_used_note,
    names.RELATIONSHIP_DISCOVERY: with_notes,
}
