"""From a moment log to the mirror file."""

import hashlib
import json

import pytest

from consolidate.core.issues import run_agents
from consolidate.lessons import verdicts
from consolidate.settings import Settings
from consolidate.store import candidates, moments
from support.world import TableEmbedder, context_for, store_folder, write_rows

HEADLINE = "Decision: cache the index"


def moment(number, session, kind="memo_reply", outcome="accept", headline=HEADLINE):
    row = {"id": f"m{number}", "session": f"s{session}", "kind": kind, "headline": headline}
    return row | ({"outcome": outcome} if kind == "memo_reply" else {})


def accepts(count):
    return [moment(number, number) for number in range(count)]


def mirror():
    path = store_folder() / "queue" / "lesson-candidates.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else None


@pytest.fixture(params=["greedy", "linkage"])
def run(request, store, home):
    def run(rows=None, embedder=None, strategy=request.param, **gate):
        log = home / "moments.jsonl"
        if rows is not None:
            write_rows(log, rows)
        settings = Settings.from_dict({"clustering": {"strategy": strategy}, "gate": gate})
        context = context_for(store, embedder or TableEmbedder(), sources=(log,), settings=settings)
        return [failure for report in run_agents(context) for failure in report.failures]

    return run


def test_greedy_joins_the_first_cluster_that_is_near_enough(run, store):
    vectors = {"first": [1, 0], "second": [0.99, 0.1], "third": [0, 1]}
    rows = [moment(number, number, headline=text) for number, text in enumerate(vectors)]
    assert run(rows, TableEmbedder(vectors), "greedy") == []
    found = {(cluster.headline, cluster.moment_ids) for cluster in moments.clusters(store, "moments")}
    assert found == {("first", ("m0", "m1")), ("third", ("m2",))}


def test_only_rulings_reach_the_embedder_and_the_clusters(run, store):
    embedder = TableEmbedder()
    rows = [
        moment(1, 1, "none", headline="chatter"),
        moment(2, 2, "over_escalation", headline="a needless question"),
        moment(3, 3, outcome="none", headline="no decision"),
        moment(4, 4),
    ]
    assert run(rows, embedder) == []
    assert embedder.seen == [HEADLINE]
    assert [cluster.moment_ids for cluster in moments.clusters(store, "moments")] == [("m4",)]


def replies(outcomes, sessions):
    return [
        moment(number, number % sessions, outcome=outcome) for number, outcome in enumerate(outcomes.split())
    ]


@pytest.mark.parametrize(
    ("rows", "agreements"),
    [
        (replies("accept accept modify accept accept", 3), [0.9]),
        (replies("accept accept accept accept", 2), []),
        (replies("accept accept override accept", 3), []),
        (replies("accept accept override accept accept", 3), [0.8]),
        (
            [moment(n, n, kind) for n, kind in enumerate(["direction", "correction", "question_answer"])],
            [1.0],
        ),
    ],
)
def test_the_gate_needs_three_sessions_that_agree(run, rows, agreements):
    assert run(rows) == []
    assert [row["agreement"] for row in mirror() or []] == agreements


def test_the_gate_is_configurable_and_applies_to_what_is_already_stored(run):
    run(replies("accept accept override accept", 2))
    assert mirror() is None
    run(min_sessions=2, min_agreement=0.75)
    assert [(row["sessions"], row["agreement"]) for row in mirror()] == [(2, 0.75)]


def test_two_runs_leave_one_open_row_with_the_exact_question(run):
    run(accepts(4))
    run()
    [row] = mirror()
    assert row.pop("created_at").endswith("Z")
    assert row == {
        "id": hashlib.sha256(b"m0\nm1\nm2\nm3").hexdigest()[:12],
        "question": 'In 4 sessions you ruled on "Decision: cache the index". Is this a rule? (y/n)',
        "moment_ids": ["m0", "m1", "m2", "m3"],
        "sessions": 4,
        "agreement": 1.0,
        "moments": 4,
        "status": "open",
    }


def test_a_cluster_that_grows_updates_its_candidate_from_cached_vectors(run):
    run(accepts(3))
    [before] = mirror()
    embedder = TableEmbedder()
    run(accepts(9), embedder)
    [after] = mirror()
    assert (after["id"], after["created_at"], after["sessions"]) == (before["id"], before["created_at"], 9)
    assert embedder.seen == []


def test_a_rejected_candidate_is_not_asked_again_however_it_grows(run, store):
    run(accepts(3))
    verdicts.reject(context_for(store), mirror()[0]["id"])
    run(accepts(20))
    assert [(row["status"], row["sessions"]) for row in mirror()] == [("rejected", 20)]


def test_an_embedder_that_raises_fails_the_run_and_writes_nothing(run, store):
    class Broken:
        def embed(self, texts):
            raise RuntimeError("out of memory")

    [failure] = run(accepts(4), Broken())
    assert "out of memory" in failure.cause
    assert (candidates.find(store), mirror()) == ([], None)


@pytest.mark.parametrize("reply", [[], [[]], [[float("nan")]], [["x"]], [[1.0], [2.0]], None])
def test_an_embedder_that_talks_nonsense_fails_the_run(run, reply):
    class Confused:
        def embed(self, texts):
            return reply

    [failure] = run(accepts(4), Confused())
    assert "one finite vector for each" in failure.cause
