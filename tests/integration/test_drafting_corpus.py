import runpy
from collections import Counter
from pathlib import Path

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "drafting_ceiling.py"


def test_packets_keep_the_evidence_and_a_perfect_worker_gets_it_through_many_of_them(shared):
    measure, corpus, total = runpy.run_path(str(BENCHMARK))["measure"], shared / "corpus", Counter()
    for log in corpus.glob("turns/*.jsonl"):
        counts = measure(corpus, log.stem, log.stat().st_size // 45)
        assert counts["packets"] >= 5
        total.update(counts)
    assert total["kept"] >= 0.95 * total["evidence"]
    assert total["message_bytes"] <= 0.15 * total["log_bytes"]
    assert total["hits5"] >= 0.9 * total["slots5"]
    assert total["hits20"] >= 0.9 * total["slots20"]
