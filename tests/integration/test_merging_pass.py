"""The packet that ends a project: joining, rewording, parting and superseding drafted rules."""

import json

import pytest

from consolidate.mining.drafting.identity import successors
from consolidate.records.drafts import DraftedRule
from support.command import ask, consolidate
from support.drafting import Worker, draft, headlines, read_in
from support.world import repository, said, write_rows

MOCKS, STUBS = "Test against real objects", "Drop stubs from tests"
JOINED = "Test against real objects instead of mocks or stubs."


def merge(*entries):
    """Answer the merging pass. An entry is a wording, the rules that it cites, and perhaps further keys."""
    packet = ask("draft", "next")
    assert {(each["session"], each["turn"]) for each in packet["messages"]} == {(None, None)}
    numbers = {each["text"]: each["n"] for each in packet["messages"]}
    rules = [
        {"rule": text, "evidence": [numbers[each] for each in cited]}
        | {key: numbers.get(value, value) for key, value in dict(*more).items()}
        for text, cited, *more in entries
    ]
    ask("draft", "submit", packet["issue"], stdin=json.dumps({"rules": rules}))
    return packet


def counts():
    return [(each["headline"], each["sessions"]) for each in ask("candidates")]


@pytest.fixture
def twins(home):
    read_in(home, [*said("hm, why is there a mock here?"), *said("that stub proves nothing", 2, 4)])
    draft((MOCKS, "mock"), (STUBS, "stub"))
    return ask("candidates")


def test_twins_are_joined_under_the_id_that_was_open_and_later_evidence_follows(home, twins):
    packet = merge((JOINED, [MOCKS, STUBS]))
    assert set(packet) == {"issue", "prompt", "messages"}
    assert "3 sessions, 2026-" in packet["prompt"]
    assert (counts(), ask("candidates")[0]["id"]) == ([(JOINED, 5)], twins[0]["id"])
    assert ask("draft", "next") is None
    read_in(home, said("a stub again?", 1, 6))
    assert STUBS not in draft((STUBS, "stub"))["prompt"]
    assert counts() == [(JOINED, 6)]


@pytest.mark.parametrize("rules", [[], [{"rule": "Meant for another packet", "evidence": [1, 2]}]])
def test_a_worker_that_does_not_take_part_loses_nothing(twins, rules):
    ask("draft", "submit", ask("draft", "next")["issue"], stdin=json.dumps({"rules": rules}))
    assert (ask("candidates"), ask("draft", "next")) == (twins, None)


def test_a_rule_that_was_answered_meanwhile_is_left_alone(twins):
    packet = ask("draft", "next")
    consolidate("reject", twins[0]["id"])
    reply = {"rules": [{"rule": JOINED, "evidence": [each["n"] for each in packet["messages"]]}]}
    ask("draft", "submit", packet["issue"], stdin=json.dumps(reply))
    assert [(c["headline"], c["status"], c["sessions"]) for c in ask("candidates", "--all")] == [
        (MOCKS, "rejected", 3)
    ]


def test_a_mixed_rule_is_parted_and_each_part_keeps_its_own_turns(home):
    mixed, changelog, linter = "Do the changelog and the linter", "Update the changelog", "Run the linter"
    rows = [*said("and the changelog?"), *said("and the linter?", 4, 4), *said("a mock here?", 1, 8)]
    read_in(home, rows)
    draft((mixed, "and the"), (MOCKS, "mock"))
    merge((changelog, [mixed]), (linter, [mixed]))
    assert counts() == [(linter, 4), (changelog, 3)]


def test_opposites_are_never_joined_and_a_superseded_rule_returns_after_a_no(home):
    tabs, spaces = "Indent with tabs, not spaces", "Indent with spaces, not tabs"
    read_in(home, [*said("that whitespace again?", 4), *said("four blanks there", 3, 5)])
    draft((tabs, "whitespace"), (spaces, "blanks"))
    merge((spaces, [spaces, tabs], {"supersedes": tabs}))
    assert counts() == [(spaces, 3)]
    assert f'said earlier: "{tabs}"' in consolidate("review").out
    consolidate("reject", ask("candidates")[0]["id"])
    consolidate("run", "candidate-promoter")
    assert counts() == [(tabs, 4)]


def test_a_claim_that_the_earlier_rule_superseded_the_later_is_ignored(home):
    read_in(home, [*said("a mock here?"), *said("that stub proves nothing", 3, 4)])
    draft((MOCKS, "mock"), (STUBS, "stub"))
    merge((MOCKS, [MOCKS], {"supersedes": STUBS}))
    assert sorted(headlines()) == [STUBS, MOCKS]


def test_a_lesson_taught_after_the_turns_were_read_gains_their_sessions(home, monkeypatch):
    monkeypatch.chdir(repository(home / "shop"))
    log = write_rows(home / "log.jsonl", said("hm, why is there a mock here?"))
    consolidate("run", "--all", "--source", log, "--project", ".")
    draft((MOCKS, "mock"))
    assert ask("draft", "next") is None
    lesson = ask("teach", "Use the live services")
    merge((MOCKS, [MOCKS], {"known": lesson["id"]}))
    assert (headlines(), ask("lessons")[0]["effect"]["before"]["said"]) == ([], 3)
    assert ask("draft", "next") is None


def test_a_run_with_a_model_ends_each_project_with_one_pass(home):
    first = [{"rule": MOCKS, "evidence": [1]}, {"rule": STUBS, "evidence": [3]}]
    last = [{"rule": JOINED, "evidence": [1001, 1002]}]
    worker = Worker(home / "w", f"print(json.dumps({last!r} if 'Twins' in prompt else {first!r}))")
    log = write_rows(home / "shop.jsonl", [*said("a mock here?", 2), *said("that stub proves nothing", 2, 3)])
    for _ in range(2):
        consolidate("run", "--all", "--source", log, "--with", worker.model)
    assert (len(worker.calls), counts()) == (2, [(JOINED, 4)])


def test_rules_that_were_merged_into_each_other_still_have_one_successor():
    links = {"a": "b", "b": "c", "c": "b", "d": "forgotten"}
    rules = [DraftedRule(id=key, text=key, turn_keys=(), merged_into=to) for key, to in links.items()]
    assert successors(rules) == {"a": "b", "b": "b", "c": "b", "d": "d"}


def rate(*rules):
    draft(*rules, third="sure")


def test_a_sure_rule_is_asked_before_a_more_frequent_one_and_keeps_its_highest_rating(home):
    build = "Run the build before you finish"
    read_in(
        home, [*said("the build is broken", 6), *said("why a mock here?", 3, 10), *said("a stub?", 1, 20)]
    )
    rate((build, "build", 60), (MOCKS, "mock", 90), (STUBS, "stub", 10))
    assert counts() == [(MOCKS, 3), (build, 6)]
    merge((JOINED, [MOCKS, STUBS]))
    read_in(home, said("hm, another mock in there", 1, 21))
    rate((JOINED, "mock", 20))
    assert counts() == [(JOINED, 5), (build, 6)]


@pytest.mark.parametrize("sure", [None, "very", 0.9, 101, -1, True, {}])
def test_a_rating_that_is_no_percentage_leaves_the_order_to_the_sessions(home, sure):
    read_in(home, [*said("that stub proves nothing"), *said("why a mock here?", 4, 10)])
    rate((STUBS, "stub", 90), (MOCKS, "mock", sure))
    assert counts() == [(MOCKS, 4), (STUBS, 3)]


def test_a_rule_that_will_be_asked_is_shown_with_early_and_late_quotes(home):
    remarks = ["why a mock here?", "this mock proves nothing", "no mock, please"]
    read_in(
        home,
        [*(row for n, text in enumerate(remarks, 1) for row in said(text, 1, n)), *said("a stub?", 1, 9)],
    )
    draft((MOCKS, "mock"), (STUBS, "stub"))
    prompt = merge()["prompt"]
    assert all(f'"{text}"' in prompt for text in remarks)
