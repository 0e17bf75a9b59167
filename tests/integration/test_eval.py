"""`eval`, the score on the reference corpus, and clustering a large project in parts."""

import json
import subprocess
import sys

import pytest

from consolidate.agents import moment_clusterer
from consolidate.mining.miner import assists
from support.command import EXECUTABLE, ask, consolidate
from support.mining import REDIRECTS
from support.world import OTHER_RULE, RULE, said, store_folder, write_rows


def labelled(rule, turn, sessions=3, **fields):
    evidence = [{"session": f"s{n}", "turn": turn} for n in range(1, sessions + 1)]
    return {"project": "shop", "rule": rule, "evidence": evidence, **fields}


@pytest.fixture
def corpus(home):
    texts = [RULE, "```\nnever rebase\n```", "what is 2 + 2?", OTHER_RULE, "always sort the imports"]
    rows = [row for turn, text in enumerate(texts) for row in said(text, turn=turn)]
    rows += said("never squash commits", 2, turn=5) + said("keep the history", 1, first=3, turn=5)
    write_rows(home / "corpus/turns/shop.jsonl", rows)
    rules = [labelled("uv", 0), labelled("pasted", 1), labelled("hint", 2), labelled("cents", 3, decoy=True)]
    write_rows(home / "corpus/rules.jsonl", [*rules, labelled("squash", 5), labelled("absent", 9)])
    return home / "corpus"


def test_eval_scores_and_sorts_the_failures(corpus):
    report = ask("eval", corpus, "--failures")
    assert report["all"] == {
        "top_5": {"hits": 1, "of": 5, "interval": [0.036, 0.624]},
        "found_in_20": {"hits": 1, "of": 5, "interval": [0.036, 0.624]},
        "decoys_in_top_5": 1,
        "evidence_cited": 1.0,
    }
    [shop] = report["projects"]
    assert {each["text"]: each["cause"] for each in shop["missed"]} == {
        "pasted": "clause splitting",
        "hint": "scoring",
        "squash": "gate",
        "absent": "reading",
    }
    assert sorted(each["cause"] for each in shop["wrong"]) == ["chatter", "one-off task"]
    assert not store_folder().exists()


def test_ablation_prints_a_row_for_each_assist(corpus):
    out = consolidate("eval", corpus, "--ablate", "--failures").out
    assert "1/5 (20%)" in out
    assert "scoring: 1\n  shop: hint" in out
    assert [line.split()[0] for line in out.partition("\nwithout")[2].splitlines()[1:]] == assists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no rules"),
        ("{", "line 1: Invalid JSON"),
        ('\n{"project": "shop", "rule": "x"}', "line 2: evidence Field required"),
        (json.dumps(labelled("x", 0) | {"project": "till"}), "Add its turn log"),
    ],
)
def test_a_bad_corpus_is_named(corpus, content, message):
    (corpus / "rules.jsonl").write_text(content)
    assert message in consolidate("eval", corpus, code=1).err


def test_a_folder_that_is_no_corpus(home):
    assert "Give a folder with rules.jsonl" in consolidate("eval", home, code=2).err


def test_the_corpus_score_does_not_fall_and_agrees_with_the_reference_script(shared):
    # The weights were trained on these projects. docs/mining.md has the figures with each one left out.
    report = ask("eval", shared / "corpus")
    assert report["all"]["top_5"]["hits"] >= 20
    assert report["all"]["found_in_20"]["hits"] >= 38
    assert report["all"]["decoys_in_top_5"] <= 1
    assert report["all"]["evidence_cited"] >= 0.5

    script = [sys.executable, shared / "corpus/score.py", "chkit", "--command", EXECUTABLE]
    reference = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    ours = next(row for row in report["projects"] if row["project"] == "chkit")
    for figure in (
        "top-5 {hits}/{of} ".format(**ours["top_5"]),
        "found in 20 {hits}/{of} ".format(**ours["found_in_20"]),
        f"decoys in top 5: {ours['decoys_in_top_5']}, evidence cited {ours['evidence_cited']:.0%}",
    ):
        assert figure in reference


def test_one_more_session_does_not_redo_a_large_project(home, monkeypatch):
    monkeypatch.setattr(moment_clusterer, "LARGE_PROJECT", 20)
    clustered = []
    process = moment_clusterer.MomentClusterer.process_project

    def watch(self, project):
        clustered.append((result := process(self, project)).summary)
        return result

    monkeypatch.setattr(moment_clusterer.MomentClusterer, "process_project", watch)

    def run(rows):
        consolidate("run", "--all", "--source", write_rows(home / "shop.jsonl", rows, "a"))
        return {each["headline"]: each["sessions"] for each in ask("candidates")}

    others = [row for text in REDIRECTS for row in said(f"always {text}", 1)]
    assert run(others + said(RULE, 2) + said(OTHER_RULE)) == {OTHER_RULE: 3}
    assert run(said(RULE, 1, first=9)) == {OTHER_RULE: 3, RULE: 3}
    assert [each["whole"] for each in clustered] == [True, False]
    assert clustered[1]["moments"] < clustered[0]["moments"] / 4

    consolidate("accept", next(each["id"] for each in ask("candidates") if each["headline"] == RULE))
    assert run(said("use uv for packages, never pip", 3, first=10)) == {OTHER_RULE: 3}
    assert len(ask("candidates", "--all")) == 2
    assert not clustered[-1]["whole"]
    run([row for text in REDIRECTS for row in said(f"never {text}", 1, first=20)])
    assert clustered[-1]["whole"]
