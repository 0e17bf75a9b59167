"""`draft next` and `draft submit`, and what becomes of drafted rules."""

import json

import pytest

from consolidate.mining.drafting.leasing import LEASE_SECONDS, next_packet, submit_packet
from consolidate.queue.queue import LeaseLostError
from consolidate.store.database import Store
from support.command import ask, consolidate
from support.drafting import draft, headlines, known_id, packets, read_in, tasks
from support.world import OTHER_RULE, RULE, context_for, repository, said, snapshot, store_folder, write_rows

HINT = "hm, why is there a mock in this test?"
MOCKS = "Test against real objects, without mocks"
UV = "Install Python packages with uv"
CENTS = "Store prices as integer cents"


def test_a_drafted_rule_becomes_a_candidate_that_quotes_the_person(home):
    read_in(home, [*said(f"The page is done. {HINT}"), *said("ok, continue")])
    packet = ask("draft", "next")
    assert set(packet) == {"issue", "prompt", "messages"}
    assert [set(message) for message in packet["messages"]] == [{"n", "session", "turn", "text"}] * 3
    reply = {"rules": [{"rule": MOCKS, "evidence": [1, 2, 3, 4]}, {"rule": UV, "evidence": [9]}]}
    assert ask("draft", "submit", packet["issue"], stdin=json.dumps(reply)) == {"accepted": 1, "dropped": 1}
    [candidate] = ask("candidates")
    assert (candidate["headline"], candidate["sessions"], candidate["status"]) == (MOCKS, 3, "open")
    assert {entry["quote"] for entry in candidate["evidence"]} == {HINT}
    assert ask("lessons") == []
    assert ask("draft", "next") is None


def test_evidence_adds_up_across_packets_by_text_or_by_id_and_a_turn_is_sent_once(home):
    read_in(home, said(HINT, 1))
    draft((MOCKS, "mock"))
    read_in(home, said("that stub proves nothing", 1, 2))
    second = draft((f"{MOCKS.lower()}.", "stub"))
    assert HINT not in second["prompt"]
    assert MOCKS not in headlines()
    read_in(home, said("drop the fake database", 1, 3))
    draft(("Other words", "fake", known_id(second["prompt"], MOCKS)))
    [candidate] = ask("candidates")
    assert (candidate["headline"], candidate["sessions"]) == (MOCKS, 3)
    read_in(home, said("another mock, really?", 1, 4))
    draft((MOCKS, "mock"))
    assert [(c["id"], c["sessions"]) for c in ask("candidates")] == [(candidate["id"], 4)]


def test_drafted_rules_rank_first_and_replace_local_ones_on_the_same_turns(home):
    read_in(home, said(RULE))
    assert "(guessed)" in draft((UV, "uv"))["prompt"]
    read_in(home, said(OTHER_RULE, 6, 4))
    assert headlines() == [UV, OTHER_RULE]


@pytest.mark.parametrize("answer", [[], [(UV, "uv")]])
def test_a_guess_that_the_model_read_and_did_not_confirm_is_closed_until_new_turns_make_it_again(
    home, answer
):
    read_in(home, [*said(RULE), *said(OTHER_RULE, 6, 4)])
    assert len(headlines()) == 2
    draft(*answer)
    assert headlines() == [rule for rule, _ in answer]
    read_in(home, said(OTHER_RULE, 2, 10))
    assert OTHER_RULE not in headlines()
    read_in(home, said(OTHER_RULE, 1, 12))
    assert OTHER_RULE in headlines()


def test_citing_a_message_that_is_shown_once_cites_its_copies(home):
    read_in(home, said(HINT))
    packet = ask("draft", "next")
    assert (packet["prompt"].count(HINT), len(packet["messages"])) == (1, 3)
    assert "--- 2026-" in packet["prompt"]
    ask("draft", "submit", packet["issue"], stdin=json.dumps({"rules": [{"rule": MOCKS, "evidence": [1]}]}))
    assert [(each["headline"], each["sessions"]) for each in ask("candidates")] == [(MOCKS, 3)]


def test_a_drafted_rule_below_the_gate_replaces_nothing(home):
    read_in(home, said(RULE))
    packet = ask("draft", "next")
    ask("draft", "submit", packet["issue"], stdin=json.dumps({"rules": [{"rule": UV, "evidence": [1, 2]}]}))
    assert headlines() == [RULE]


@pytest.mark.parametrize("verdict", ["accept", "reject"])
@pytest.mark.parametrize("typed", [f"{RULE}. {OTHER_RULE}", "use uv and keep prices in cents"])
def test_two_rules_that_share_turns_stay_two_whatever_is_said_to_one(home, verdict, typed):
    read_in(home, said(typed))
    draft((UV, "uv"), (CENTS, "uv"))
    assert headlines() == [UV, CENTS]
    consolidate(verdict, ask("candidates")[0]["id"])
    read_in(home, said(typed, 1, 4))
    draft((UV, "uv"), (CENTS, "uv"))
    assert {c["headline"]: (c["status"], c["moments"]) for c in ask("candidates", "--all")} == {
        UV: (f"{verdict}ed", 4),
        CENTS: ("open", 4),
    }


def test_a_rule_stays_open_when_later_turns_restate_a_lesson_in_the_same_clause(home):
    typed = "Always use uv with prices in cents"
    read_in(home, said(typed))
    draft((UV, "uv"), (CENTS, "uv"))
    consolidate("accept", ask("candidates")[0]["id"])
    read_in(home, said(typed, 5, 4))
    draft((CENTS, "uv"))
    assert headlines() == [CENTS]


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_an_answered_local_candidate_is_not_asked_again_in_the_models_words(home, verdict):
    read_in(home, said(f"{RULE}. {HINT}"))
    consolidate(verdict, next(c["id"] for c in ask("candidates") if c["headline"] == RULE))
    packet = draft((UV, "uv"), (MOCKS, "mock"))
    assert f"({'confirmed' if verdict == 'accept' else 'rejected'}) {RULE}" in packet["prompt"]
    assert headlines() == [MOCKS]
    assert {c["moments"] for c in ask("candidates", "--all")} == {3}


@pytest.mark.parametrize("by_id", [True, False])
def test_a_rule_that_restates_a_lesson_is_not_asked_but_its_opposite_is(home, monkeypatch, by_id):
    monkeypatch.chdir(repository(home / "shop"))
    lesson = ask("teach", "Indent with tabs")
    log = write_rows(home / "log.jsonl", [*said("that whitespace again?"), *said("four blanks there", 3, 4)])
    consolidate("run", "--all", "--source", log, "--project", ".")
    same = ("Tabs it is", "whitespace", lesson["id"]) if by_id else ("Always indent with tabs.", "whitespace")
    draft(same, ("Indent with spaces", "blanks", lesson["id"]))
    assert headlines() == ["Indent with spaces"]


def test_a_rejected_rule_can_be_reopened_under_its_id(home):
    read_in(home, said(RULE))
    draft((UV, "uv"))
    [candidate] = ask("candidates")
    consolidate("reject", candidate["id"])
    consolidate("reopen", candidate["id"])
    read_in(home, tasks(1))
    assert ask("candidates") == [candidate]


def test_drafted_rules_outlive_a_rebuild_and_go_with_their_turns(home, monkeypatch):
    log = read_in(home, said(HINT))
    draft((MOCKS, "mock"))
    before = ask("candidates")
    with Store.open(store_folder()) as store:
        store.execute("UPDATE projects SET miner = 0; DELETE FROM moments; DELETE FROM clusters")
        monkeypatch.setenv("CONSOLIDATE_CLUSTERING_STRATEGY", "greedy")
        consolidate("run", "--all", "--source", log)
        assert ask("candidates") == before
        store.execute("DELETE FROM turns")
        assert store.value("SELECT count(*) FROM drafted_rules") == 0


def test_workers_get_different_packets_within_the_budget(home):
    read_in(home, tasks(4))
    first, second = (ask("draft", "next", "--bytes", 1000) for _ in range(2))
    assert [[m["session"] for m in packet["messages"]] for packet in (first, second)] == [
        ["s3", "s4"],
        ["s1", "s2"],
    ]
    last = consolidate("draft", "next", "--json")
    assert (last.json, "2 packets leased" in last.err) == (None, True)


def test_an_unusable_reply_may_be_put_right_once(home):
    read_in(home, said(HINT))
    issue = ask("draft", "next")["issue"]
    assert "no JSON" in consolidate("draft", "submit", issue, stdin="Sorry", code=1).err
    again = ask("draft", "next")
    assert (again["issue"], "holds no JSON" in again["prompt"]) == (issue, True)
    assert "now blocked" in consolidate("draft", "submit", issue, stdin="", code=1).err
    assert ask("draft", "next") is None
    assert "issues retry" in consolidate("draft", "submit", issue, stdin="[]", code=2).err
    consolidate("issues", "retry", issue)
    assert "could not be used" not in draft((MOCKS, "mock"))["prompt"]
    assert headlines() == [MOCKS]


def test_invented_evidence_does_not_use_up_the_packet(home):
    read_in(home, said(HINT))
    issue = ask("draft", "next")["issue"]
    invented, good = (json.dumps({"rules": [{"rule": MOCKS, "evidence": e}]}) for e in ([7, 8, 9], [1, 2, 3]))
    assert ask("draft", "submit", issue, stdin=invented) == {"accepted": 0, "dropped": 1}
    assert "Took 1 rule" in consolidate("draft", "submit", issue, stdin=good.encode("utf-16")).out
    assert "is closed" in consolidate("draft", "submit", issue, stdin=good, code=2).err
    assert "not a packet" in consolidate("draft", "submit", 1, stdin=good, code=2).err


def test_an_abandoned_packet_returns_to_the_queue(home, clock):
    read_in(home, said(HINT))
    with Store.open(store_folder()) as store:
        context = context_for(store, clock=clock)
        leased = next_packet(context)
        assert next_packet(context) is None
        clock.advance(LEASE_SECONDS + 1)
        assert next_packet(context) == leased
        clock.advance(LEASE_SECONDS + 1)
        context.queue.claim("rule-drafter")
        with pytest.raises(LeaseLostError):
            submit_packet(context, leased.issue, "[]")


def test_turns_that_are_forgotten_meanwhile_keep_the_numbers_of_the_rest(home):
    read_in(home, said(HINT, 4))
    issue = ask("draft", "next")["issue"]
    with Store.open(store_folder()) as store:
        store.execute("DELETE FROM turns WHERE session = 's1'")
    ask("draft", "submit", issue, stdin=json.dumps({"rules": [{"rule": MOCKS, "evidence": [1, 2, 3, 4]}]}))
    assert [entry["session"] for entry in ask("candidates")[0]["evidence"]] == ["s2", "s3", "s4"]


def test_the_packets_of_a_forgotten_project_are_closed(home):
    read_in(home, said(HINT))
    ask("draft", "next")
    with Store.open(store_folder()) as store:
        store.execute("DELETE FROM projects")
    assert ask("draft", "next") is None
    assert packets() == {"open": 0, "in_progress": 0, "blocked": 0, "closed": 1}


def test_a_dry_run_leases_nothing_and_an_empty_store_says_where_to_start(home):
    assert "run --all" in consolidate("draft", "next").err
    assert not store_folder().exists()
    read_in(home, said(HINT))
    before = snapshot(store_folder())
    assert HINT in consolidate("draft", "next", "--dry-run").out
    assert snapshot(store_folder()) == before
    assert not any(packets().values())


def test_a_reworded_rule_adds_up_and_is_not_asked_again_after_a_no(home):
    read_in(home, said(HINT, 2))
    draft(("Do not mock the database", "mock"))
    read_in(home, said("that stub proves nothing", 1, 3))
    draft(("Avoid mocking databases.", "stub"))
    [candidate] = ask("candidates")
    consolidate("reject", candidate["id"])
    read_in(home, said("hm, a fake again?", 3, 4))
    draft(("You must never mock a database", "fake"))
    assert [(c["status"], c["sessions"]) for c in ask("candidates", "--all")] == [("rejected", 6)]


def test_a_drafted_rule_replaces_a_local_one_in_the_same_words_from_other_turns(home):
    read_in(home, [*said(RULE), *said(HINT, 3, 4)])
    draft((RULE, "mock"))
    assert headlines() == [RULE]


def test_an_answer_gives_its_candidates_before_local_clustering_has_run(home):
    log = write_rows(home / "shop.jsonl", [*said(HINT), *said(RULE, 1, 4)])
    consolidate("run", "moment-extractor", "--source", log)
    draft((MOCKS, "mock"))
    assert headlines() == [MOCKS]


def test_a_rule_that_was_asked_for_outright_is_asked_in_the_models_words_the_first_time(home):
    audit = "Wrap handlers with the audit decorator"
    read_in(home, said("add that to the rules", 1))
    draft((audit, "rules"))
    read_in(home, said(f"{HINT} From now on, store prices as integer cents", 1, 2))
    draft((MOCKS, "mock"), (CENTS, "cents"))
    assert sorted(headlines()) == [CENTS, audit]


@pytest.mark.parametrize("most", [16_000, 34_000])
def test_a_prompt_keeps_within_the_size_that_its_reader_takes(home, most):
    rows = [
        {"session": f"s{n}", "role": "user", "text": f"ещё виджет {n}", "ts": "2026-01-01"}
        for n in range(900)
    ]
    read_in(home, rows)
    sizes = []
    with Store.open(store_folder()) as store:
        while leased := next_packet(context_for(store), most):
            sizes.append(len(leased.prompt.encode()))
            turns = [message for message in leased.messages[:60] if message.session]
            rules = [{"rule": f"{each.text} {'очень ' * 30}", "evidence": [each.n]} for each in turns]
            submit_packet(context_for(store), leased.issue, json.dumps({"rules": rules}))
    assert most / 2 < max(sizes) <= most
