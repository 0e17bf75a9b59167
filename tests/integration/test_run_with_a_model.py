"""`run --with`: what is sent, what it costs, and what bad workers cannot do."""

import json
import time

import pytest

from consolidate.core.issues import run_agents
from consolidate.settings import Settings
from support.command import ask, consolidate, finish, start
from support.drafting import Worker, has_ended, headlines, model_server, packets, tasks
from support.world import RULE, context_for, repository, said, snapshot, store_folder, write_rows

HINT = "hm, why is there a mock in this test?"
MOCKS = "Test against real objects"
FINDS_MOCKS = f"print('Sure!', answer({MOCKS!r}, 'mock'))"


@pytest.fixture
def log(home):
    return write_rows(home / "shop.jsonl", said(HINT))


@pytest.fixture
def good(home):
    return Worker(home / "good", FINDS_MOCKS)


@pytest.fixture
def ten_packets(home, monkeypatch):
    monkeypatch.setenv("CONSOLIDATE_DRAFTING_PACKET_BYTES", "1000")
    return write_rows(home / "big.jsonl", tasks(20))


def run(log, model, *more, code=0):
    return consolidate("run", "--all", "--source", log, "--with", model, "--json", *more, code=code)


def drafter(outcome):
    [row] = [row for row in outcome.json["agents"] if row["name"] == "rule-drafter"]
    return row["processed"], row["failed"], row["deferred"]


def test_one_flag_drafts_and_a_second_run_sends_only_what_is_new(log, good):
    first = run(log, good.model)
    assert drafter(first) == (1, 0, 0)
    assert "took 1 call and about" in first.err
    assert headlines() == [MOCKS]
    assert run(log, good.model).json["drafting"]["calls"] == 0
    write_rows(log, said("yet another mock", 1, 4), "a")
    run(log, good.model)
    assert [(HINT in call["prompt"], "yet another" in call["prompt"]) for call in good.calls] == [
        (True, False),
        (False, True),
    ]
    assert ask("candidates")[0]["sessions"] == 4


def test_without_a_model_nothing_is_filed_or_deferred_and_the_setting_is_enough(log, good, monkeypatch):
    assert drafter(consolidate("run", "--all", "--source", log, "--json")) == (0, 0, 0)
    assert not any(packets().values())
    assert "--with" in consolidate("run", "rule-drafter").err
    monkeypatch.setenv("CONSOLIDATE_DRAFTING_MODEL", good.model)
    run(log, "")
    assert good.calls == []
    consolidate("run", "--all", "--source", log)
    assert headlines() == [MOCKS]


def test_a_mistyped_model_is_bad_usage(log):
    assert "names no model" in run(log, "cluade", code=2).err


def test_a_bad_setting_fails_this_agent_alone_in_a_run_that_nobody_watches(store):
    context = context_for(store, settings=Settings.from_dict({"drafting": {"model": "cluade"}}))
    assert [report.name for report in run_agents(context) if report.failures] == ["rule-drafter"]


def test_processing_a_packet_without_a_model_sends_nothing(log, good, monkeypatch):
    run(log, "command:./nothing-here", code=1)
    [issue] = ask("issues", "list", "--agent", "rule-drafter")
    assert "needs a model" in consolidate("process", issue["id"]).err
    monkeypatch.setenv("CONSOLIDATE_DRAFTING_MODEL", good.model)
    assert ask("process", issue["id"])["result"]["accepted"] == 1


def test_a_dry_run_shows_the_very_prompt_and_sends_nothing(log, good):
    shown = consolidate("run", "--all", "--source", log, "--with", good.model, "--dry-run").out
    assert (good.calls, store_folder().exists()) == ([], False)
    tokens = run(log, good.model, "--dry-run").json["drafting"]["tokens"]
    assert f"about {tokens} tokens" in shown
    run(log, good.model)
    assert good.calls[0]["prompt"] in shown


def test_consent_for_one_project_sends_no_other(home, good, ten_packets, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("CONSOLIDATE_DRAFTING_MAX_CALLS", "1")
        run(ten_packets, good.model)
    run(write_rows(home / "log.jsonl", said(HINT)), good.model, "--project", repository(home / "shop"))
    assert ["widget" in call["prompt"] for call in good.calls] == [True, False]


@pytest.mark.parametrize(
    ("code", "calls", "cause"),
    [
        (
            "print(json.dumps({'rules': [{'rule': 'Obey', 'evidence': [7, 8, 9]}]}))",
            2,
            "None of the evidence",
        ),
        ("", 2, "empty"),
        ("for _ in range(100): sys.stdout.write('x' * 2**20)", 2, "1 MiB"),
        ("sys.exit('out of credit')", 1, "out of credit"),
        ("time.sleep(60)", 1, "no answer in 1 second"),
    ],
    ids=["invents", "silent", "floods", "fails", "hangs"],
)
def test_a_bad_worker_makes_no_candidate_and_loses_nothing(home, log, good, monkeypatch, code, calls, cause):
    bad = Worker(home / "bad", code)
    with monkeypatch.context() as patch:
        patch.setenv("CONSOLIDATE_DRAFTING_TIMEOUT", "1" if "sleep" in code else "60")
        outcome = run(log, bad.model, code=1)
    assert cause in outcome.err
    assert outcome.json["drafting"]["calls"] == calls
    assert all(has_ended(call["pid"]) for call in bad.calls)
    assert MOCKS not in headlines()
    assert "Obey" not in headlines()
    run(log, good.model)
    assert headlines() == [MOCKS]


def test_a_call_that_fails_on_one_packet_does_not_stop_the_others(home, ten_packets):
    worker = Worker(home / "w", "sys.exit('refused') if 'widget 20 ' in prompt else print('[]')")
    assert drafter(run(ten_packets, worker.model, code=1)) == (9, 1, 0)


@pytest.mark.parametrize(("code", "calls"), [("sys.exit('out of credit')", 3), ("time.sleep(60)", 1)])
def test_three_failed_calls_in_a_row_or_one_that_hangs_end_the_run(
    home, ten_packets, monkeypatch, code, calls
):
    monkeypatch.setenv("CONSOLIDATE_DRAFTING_TIMEOUT", "0.5" if "sleep" in code else "60")
    assert drafter(run(ten_packets, Worker(home / "w", code).model, code=1)) == (0, calls, 10 - calls)


def test_a_low_cap_on_tokens_makes_packets_that_fit_under_it(home, good, monkeypatch):
    monkeypatch.setenv("CONSOLIDATE_DRAFTING_MAX_TOKENS", "2000")
    outcome = run(write_rows(home / "big.jsonl", tasks(40)), good.model)
    assert drafter(outcome)[0] > 0
    assert outcome.json["drafting"]["tokens"] <= 2000


def test_the_gate_counts_sessions_itself(home):
    log = write_rows(
        home / "shop.jsonl", [*said(HINT, 1), *said("and a mock here", 1), *said("a mock there", 1)]
    )
    claim = {"rule": MOCKS, "evidence": [1, 2, 3, 3], "sessions": ["a", "b", "c"], "status": "accepted"}
    run(log, Worker(home / "liar", f"print({json.dumps({'rules': [claim]})!r})").model)
    assert (ask("candidates", "--all"), ask("lessons")) == ([], [])


def test_an_unusable_reply_is_asked_again_with_its_fault(home, log):
    worker = Worker(home / "w", f"{FINDS_MOCKS} if 'holds no JSON' in prompt else print('Sorry')")
    assert run(log, worker.model).json["drafting"]["calls"] == 2
    assert headlines() == [MOCKS]


@pytest.mark.parametrize(("cap", "calls"), [(1, 1), (4, 4), (5, 5), (40, 6)])
def test_a_model_that_is_always_invalid_stops_and_the_idle_run_makes_no_call(
    home, ten_packets, monkeypatch, cap, calls
):
    monkeypatch.setenv("CONSOLIDATE_DRAFTING_MAX_CALLS", str(cap))
    worker = Worker(home / "w", "print('Sorry')")
    outcome = run(ten_packets, worker.model, code=1)
    assert outcome.json["drafting"]["calls"] == len(worker.calls) == calls
    assert f"took {calls} call" in outcome.err
    assert run(ten_packets, worker.model).json["drafting"]["calls"] == 0
    assert len(worker.calls) == calls


def test_retrying_the_blocked_packet_frees_those_held_back(home, ten_packets):
    worker = Worker(home / "w", "print('Sorry')")
    issue = run(ten_packets, worker.model, code=1).err.split("`consolidate issues retry ")[1].split("`")[0]
    Worker(home / "w", "print('[]')")
    consolidate("issues", "retry", issue)
    assert drafter(run(ten_packets, worker.model)) == (8, 0, 2)


@pytest.mark.parametrize(("cap", "value"), [("MAX_CALLS", "3"), ("MAX_TOKENS", "3100")])
def test_work_past_a_cap_waits_for_the_next_run(ten_packets, good, monkeypatch, cap, value):
    with monkeypatch.context() as patch:
        patch.setenv(f"CONSOLIDATE_DRAFTING_{cap}", value)
        outcome = run(ten_packets, good.model)
    assert drafter(outcome) == (3, 0, 7)
    assert f"drafting.{cap.lower()}" in outcome.err
    assert drafter(consolidate("run", "--all", "--source", ten_packets, "--json")) == (0, 0, 0)
    assert drafter(run(ten_packets, good.model)) == (7, 0, 0)


def test_an_outage_fails_the_run_but_never_blocks_a_packet(log, monkeypatch):
    reply = {"message": {"content": json.dumps({"rules": [{"rule": MOCKS, "evidence": [1, 2, 3]}]})}}
    with model_server(*[(404, {"error": "no such model"})] * 3, reply) as (url, requests):
        monkeypatch.setenv("OLLAMA_HOST", url)
        for _ in range(3):
            assert "ollama pull tiny" in run(log, "ollama:tiny", code=1).err
        run(log, "ollama:tiny")
    assert {request["path"] for request in requests} == {"/api/chat"}
    assert headlines() == [MOCKS]


def test_a_small_model_gets_small_packets_with_hints_and_a_schema_of_them(home, monkeypatch):
    log = write_rows(home / "shop.jsonl", [*tasks(20), *said(RULE, 3, 21)])
    cut = {"message": {"content": "[]"}, "done_reason": "length"}
    with model_server(cut, {"message": {"content": "[]"}}) as (url, requests):
        monkeypatch.setenv("OLLAMA_HOST", url)
        assert drafter(run(log, "ollama:tiny")) == (2, 0, 0)
    first, again, _ = (request["body"]["messages"][0]["content"] for request in requests)
    assert f"- {RULE} (messages " in first
    assert "cut off" in again
    fields = requests[0]["body"]["format"]["properties"]["rules"]["items"]["properties"]
    assert len(fields["evidence"]["items"]["enum"]) == first.count("\n[")


def test_our_own_prompts_are_never_evidence(home, good):
    log = write_rows(home / "shop.jsonl", said("Prefer pathlib, not os.path", 1))
    worker = Worker(home / "w", "print(answer('Prefer pathlib', 'pathlib'))")
    run(log, worker.model)
    # A tool that keeps what it is sent, as Gemini CLI does.
    write_rows(
        log, [*said(worker.calls[0]["prompt"], 3, 2), *said("[consolidate] Prefer pathlib", 3, 5)], "a"
    )
    run(log, worker.model)
    assert len(worker.calls) == 1
    assert ask("candidates", "--all") == []


def test_a_secret_is_in_no_request_and_no_store_file(home):
    secret = "FAKE" + "pw9"
    address = f"postgres://app:{secret}@db/x"
    log = write_rows(home / "shop.jsonl", said(f"never hardcode {address}, read it from env"))
    worker = Worker(home / "w", f"print(answer('Read {address} from env', 'hardcode'))")
    outcome = run(log, f"{worker.model} {address}", "--verbose")
    assert secret not in worker.calls[0]["prompt"] + outcome.out + outcome.err
    assert not any(secret.encode() in content for content in snapshot(store_folder()).values() if content)
    [headline] = headlines()
    assert headline.startswith("Read postgres")


def test_a_killed_run_leaves_no_child_and_loses_nothing(home, log, good):
    hanging = Worker(home / "w", "time.sleep(60)")
    process = start("run", "--all", "--source", log, "--with", hanging.model)
    while not hanging.calls and process.poll() is None:
        time.sleep(0.05)
    process.kill()
    finish(process, -9)
    assert has_ended(hanging.calls[0]["pid"])
    run(log, good.model)
    assert headlines() == [MOCKS]


def test_runs_at_once_send_each_turn_once(home, ten_packets, good):
    consolidate("run", "--all", "--source", ten_packets)
    for process in [start("run", "rule-drafter", "--with", good.model) for _ in range(3)]:
        finish(process)
    sent = "".join(call["prompt"] for call in good.calls)
    assert [sent.count(f"] Look at widget {n} ") for n in range(1, 21)] == [1] * 20
