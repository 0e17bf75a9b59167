"""Score merging, relations and search on model-labelled sets of invented notes.

All the notes of a set go into one project, and the real agents run on it. Thresholds and weights were
chosen on the `tuning` sets.
"""

import argparse
import json
import re
import tempfile
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

from consolidate.core.context import Context
from consolidate.core.issues import run_agents
from consolidate.core.workspace import project_here
from consolidate.memory.notes import remember
from consolidate.memory.questions import MemoryQuestion
from consolidate.memory.search.queries import cosines, search
from consolidate.service.pipeline import AGENTS
from consolidate.service.questions import waiting
from consolidate.store import memories
from consolidate.store.database import Store
from consolidate.text import terms

DATA = Path(__file__).with_name("data")
UPKEEP = ("cluster-detector", "semantic-merge", "relationship-discovery")


@contextmanager
def workspace():
    with tempfile.TemporaryDirectory() as folder, Store.open(Path(folder, "store")) as store:
        yield Context(agents=AGENTS, store=store, home=Path(folder), cwd=Path(folder))


def rows(name):
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if line and not line.startswith("#")]


def save(context, note):
    text, entities, tags = re.fullmatch(r"(.*?)(?: \{(.*);(.*)\})?", note).groups("")
    return remember(context, text, entities=entities.split(","), tags=tags.split(",")).id


def scores(found, wanted):
    hits = len(found & wanted)
    return {
        "precision": hits / max(1, len(found)),
        "recall": hits / len(wanted),
        "found": len(found),
        "of": len(wanted),
    }


def upkeep_scores(name, explain=False):
    with workspace() as context:
        store, project = context.store, project_here(context)
        labels = {frozenset(save(context, note) for note in notes): label for label, *notes in rows(name)}
        texts = {memory.id: memory.content for memory in memories.each(store)}
        for agent in UPKEEP:
            run_agents(context, agent)

        def originals(key):
            memory = memories.by_id(store, project, [key])[key]
            return [each for each in (key, *memories.ancestors(store, memory)) if each in texts]

        def pairs(keys):
            return set(map(frozenset, combinations([each for key in keys for each in originals(key)], 2)))

        unasked = {pair for m in memories.each(store) if m.merged for pair in pairs([m.id])}
        asked = {"merge": set(), "contradiction": set()}
        for question in waiting(context, of=MemoryQuestion):
            asked[question.kind] |= pairs(m.id for m in question.notes) - unasked
        ends = store.execute(
            "SELECT from_memory_id, to_memory_id FROM relations WHERE relation_type = 'related'"
        )
        linked = {frozenset((a, b)) for start, end in ends for a in originals(start) for b in originals(end)}

    def labelled(*wanted):
        return {pair for pair, label in labels.items() if label in wanted}

    merged = unasked | asked["merge"]
    # A link between two wordings of one fact, or two rival facts, is neither a hit nor a mistake.
    linked -= labelled("same", "conflict")
    outcomes = {
        "merges, made or proposed": (merged, labelled("same")),
        "merges made unasked": (unasked, labelled("same")),
        "contradictions": (asked["contradiction"], labelled("conflict")),
        "relations": (linked, labelled("related")),
    }
    for title, (found, wanted) in outcomes.items() if explain else ():
        for pair in sorted(found ^ wanted, key=found.__contains__) if "unasked" not in title else ():
            print(
                title,
                "wrong:" if pair in found else "missed:",
                labels.get(pair),
                [texts[key] for key in pair],
            )
    return {title: scores(*sets) for title, sets in outcomes.items()} | {
        "conflicts merged": len(merged & labelled("conflict"))
    }


def by_fts5(context, query):
    """BM25 as FTS5 gives it, over the same index and with the same terms."""
    match = " OR ".join(map(terms.phrase, terms.query_terms(query)))
    return context.store.column("SELECT rowid FROM memory_index(?) ORDER BY rank LIMIT 10", (match,))


def by_vectors(context, query):
    found = cosines(context, project_here(context), query)
    return sorted(found, key=found.get, reverse=True)[:10]


def by_search(context, query):
    return [hit.memory.number for hit in search(context, query).hits]


def search_scores(name):
    """Each line is a note and queries for it. The notes of every set stand by as distractors."""
    with workspace() as context:
        asked = []
        for path in sorted(DATA.glob("memory_queries_*.txt")):
            for text, *queries in rows(path.name):
                number = remember(context, text).number
                asked += [(query, number) for query in queries if path.name == name]
        for path in sorted(DATA.glob("memory_pairs_*.txt")):
            for _, *notes in rows(path.name):
                for note in notes:
                    save(context, note)
        result = {"queries": len(asked), "notes": memories.last_number(context.store)}
        for title, method in {
            "search": by_search,
            "FTS5 alone": by_fts5,
            "vectors alone": by_vectors,
        }.items():
            results = [(method(context, query), number) for query, number in asked]
            ranks = [found.index(number) + 1 if number in found else None for found, number in results]
            result[title] = {
                "first": ranks.count(1) / len(ranks),
                "in five": sum(rank <= 5 for rank in ranks if rank) / len(ranks),
                "mrr": sum(1 / rank for rank in ranks if rank) / len(ranks),
            }
        answers = [(search(context, query), number) for query, number in asked]
        shown = [
            (m.number == number, m.number in each.weak) for each, number in answers for m, _ in each.hits
        ]
        for title, wanted in (("right results marked weak", True), ("wrong results marked weak", False)):
            marks = [weak for is_right, weak in shown if is_right == wanted]
            result[title] = sum(marks) / len(marks)
        return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="held_out", choices=["held_out", "tuning"])
    parser.add_argument("--explain", action="store_true", help="print each pair that went wrong")
    options = parser.parse_args()
    found = upkeep_scores(f"memory_pairs_{options.set}.txt", options.explain)
    found |= search_scores(f"memory_queries_{options.set}.txt")
    for title, value in found.items():
        print(
            f"{title:26}", json.dumps(json.loads(json.dumps(value), parse_float=lambda x: round(float(x), 3)))
        )


if __name__ == "__main__":
    main()
