"""Moment logs, through the command."""

from support.command import ask, consolidate
from support.world import OTHER_RULE, RULE, write_rows


def test_two_logs_that_use_the_same_ids_both_count_and_only_once(home):
    for name, headline in (("a", RULE), ("b", OTHER_RULE), ("copy/b", OTHER_RULE)):
        (home / "logs" / name).mkdir(parents=True)
        rows = [
            {"id": f"m{n}", "session": f"{name[-1]}{n}", "kind": "direction", "headline": headline}
            for n in range(3)
        ]
        consolidate("run", "--all", "--source", write_rows(home / "logs" / name / "moments.jsonl", rows))
    assert {c["headline"]: c["moment_ids"] for c in ask("candidates")} == {
        RULE: ["m0", "m1", "m2"],
        OTHER_RULE: ["m0@b0", "m1@b1", "m2@b2"],
    }
