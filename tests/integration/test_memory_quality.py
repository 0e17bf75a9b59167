"""The floors under the figures in docs/memory.md."""

import runpy
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def benchmark():
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/memory_quality.py"))


def test_merges_and_relations_are_precise_and_no_conflict_is_merged(benchmark):
    found = benchmark["upkeep_scores"]("memory_pairs_held_out.txt")
    for name, precision in {"merges made unasked": 0.85, "relations": 0.8}.items():
        assert found[name]["precision"] > precision
        assert found[name]["recall"] >= 0.7
    assert found["conflicts merged"] == 0


def test_search_is_no_worse_than_words_or_vectors_alone(benchmark):
    found = benchmark["search_scores"]("memory_queries_held_out.txt")
    assert found["search"]["mrr"] >= max(found["FTS5 alone"]["mrr"], found["vectors alone"]["mrr"])
