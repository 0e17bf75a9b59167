"""The question whether a model may draft, and what a yes and a no allow."""

import os

import apsw
import pytest

from consolidate.records.drafts import Occasion
from consolidate.service import runs
from consolidate.settings import Settings
from consolidate.store import drafts
from consolidate.store.database import Store
from consolidate.store.schema import migrations
from support.command import ask, at_terminal, consolidate
from support.drafting import headlines, install_tool, read_in, tasks
from support.world import RULE, context_for, repository, said, store_folder, write_rows

HINT = "hm, why is there a mock in this test?"
MOCKS = "Test against real objects"
FINDS_MOCKS = f"print(answer({MOCKS!r}, 'mock') if citing('mock') else '[]')"
AGENT_SAID = "Handlers need the audit decorator."
OFFER, REVIEW = "[n]o: ", "[q]uit: "


@pytest.fixture
def log(home):
    return write_rows(home / "shop.jsonl", said(HINT))


@pytest.fixture
def claude(home, monkeypatch):
    return install_tool(home, monkeypatch, "claude", FINDS_MOCKS)


def in_terminal(log, *answers, more=()):
    return at_terminal("run", "--all", "--source", log, *more, answers=answers)


def pointing_back(session):
    [row] = said("add that to the rules", 1, session)
    return [row | {"turn": 0, "role": "assistant", "text": AGENT_SAID}, row | {"turn": 1}]


def allow(occasion, model="claude"):
    with Store.open(store_folder()) as store:
        drafts.save_consent(store, occasion, model, None)


def test_one_key_drafts_and_goes_on_to_review(home, log, claude, monkeypatch):
    codex = install_tool(home, monkeypatch, "codex", FINDS_MOCKS)
    seen = in_terminal(log, ("Send them to claude? [y]es, [2] codex, [n]o: ", "2"), (REVIEW, "y"))
    assert (
        seen.index("Read so far") < seen.index("3 turns from shop") < seen.index("tokens") < seen.index(MOCKS)
    )
    assert (len(claude.calls), len(codex.calls)) == (0, 1)
    assert [lesson["text"] for lesson in ask("lessons")] == [MOCKS]


def test_a_yes_holds_in_a_terminal_only_and_until_it_is_taken_back(log, claude):
    in_terminal(log, (OFFER, "y"), (REVIEW, "q"))
    write_rows(log, said("yet another mock", 1, 4), "a")
    for unattended in (["run", "--all"], ["run", "--all", "--if-due"], ["watch", "--once"]):
        consolidate(*unattended, "--source", log)
    in_terminal(log, more=["--with", ""])
    assert len(claude.calls) == 1
    assert "Drafting with claude" in in_terminal(log)
    assert ask("candidates")[0]["sessions"] == 4
    consolidate("draft", "off")
    write_rows(log, said("one more mock", 1, 5), "a")
    in_terminal(log)
    assert len(claude.calls) == 2


def test_a_no_is_respected_until_the_person_asks_to_be_asked(home, log, claude):
    assert consolidate("run", "--all", "--source", log).out.count("--with claude") == 1
    assert "Nothing was sent" in in_terminal(log, (OFFER, "n"))
    read_in(home, said("something new to read", 1, 9))
    assert in_terminal(log).count("--with claude") == 1
    assert "needs a terminal" in consolidate("draft", "on", code=2).err
    at_terminal("draft", "on", answers=[(OFFER, "y"), (OFFER, "n")])
    assert claude.calls == []
    in_terminal(log)
    assert headlines() == [MOCKS]


def test_the_current_project_goes_first_and_a_yes_for_one_project_sends_no_other(home, claude, monkeypatch):
    read_in(home, tasks(2), "another")
    shop, log = repository(home / "shop"), write_rows(home / "log.jsonl", said(HINT))
    in_terminal(log, (OFFER, "y"), (REVIEW, "q"), more=["--project", shop])
    monkeypatch.chdir(shop)
    write_rows(log, said("yet another mock", 1, 4), "a")
    consolidate("run", "--all", "--source", log, "--project", shop)
    assert "2 turns from another:" in at_terminal("run", "--all", answers=[(OFFER, "n")])
    assert ["widget" in call["prompt"] for call in claude.calls] == [False, False]
    write_rows(log, said("one more mock", 1, 5), "a")
    consolidate("run", "--all", "--source", log, "--project", shop)
    allow(Occasion.TERMINAL)
    at_terminal("run", "--all", answers=[])
    assert ["widget" in call["prompt"] for call in claude.calls[2:]] == [False, True]


def test_the_agents_words_are_sent_only_after_a_yes_that_named_them(home, claude, monkeypatch):
    log = write_rows(home / "shop.jsonl", pointing_back(1))
    assert AGENT_SAID not in consolidate("run", "--all", "--source", log, "--with", "claude", "--dry-run").out
    consolidate("run", "--all", "--source", log)
    assert AGENT_SAID not in consolidate("draft", "next", "--dry-run").out
    with monkeypatch.context() as patch:
        patch.setenv("CONSOLIDATE_DRAFTING_AGENT_WORDS", "true")
        assert AGENT_SAID in consolidate("draft", "next", "--dry-run").out
    assert "the agent's last words" in in_terminal(log, (OFFER, "y"))
    write_rows(log, pointing_back(2), "a")
    monkeypatch.setenv("CONSOLIDATE_DRAFTING_AGENT_WORDS", "false")
    in_terminal(log)
    assert [AGENT_SAID in call["prompt"] for call in claude.calls] == [True, False]


@pytest.mark.parametrize("answer", ["y", "n"])
def test_install_offers_drafting_in_the_background_and_uninstall_ends_it(home, log, claude, answer):
    (home / ".claude").mkdir()
    assert "tokens a week" not in consolidate("install").out
    assert "200,000 tokens a week" in at_terminal("install", answers=[(OFFER, answer)])
    assert "tokens a week" not in at_terminal("install", answers=[])
    consolidate("run", "--all", "--if-due", "--source", log)
    assert (MOCKS in headlines()) is (answer == "y")
    consolidate("uninstall")
    with Store.open(store_folder()) as store:
        assert drafts.consent(store, Occasion.BACKGROUND).model == ""


def test_the_background_lets_turns_gather_and_keeps_to_its_weekly_cap(home, claude, clock):
    def calls_after(hours):
        clock.advance(hours * 3600)
        settings = Settings.from_dict({"drafting": {"weekly_tokens": 2000, "packet_bytes": 1000}})
        with Store.open(store_folder()) as store:
            runs.run_due(
                context_for(store, clock=clock, settings=settings, env=dict(os.environ)), "rule-drafter"
            )
        return len(claude.calls)

    read_in(home, tasks(1))
    allow(Occasion.BACKGROUND)
    assert calls_after(0) == 1
    read_in(home, tasks(7)[1:])
    assert [calls_after(hours) for hours in (2, 5, 24, 7 * 24)] == [1, 2, 2, 4]


def test_a_tool_that_fails_says_how_to_choose_another_and_the_local_guesses_stay(home, monkeypatch):
    install_tool(home, monkeypatch, "claude", "sys.exit('not logged in')")
    log = write_rows(home / "shop.jsonl", said(RULE))
    seen = at_terminal("run", "--all", "--source", log, answers=[(OFFER, "y")], code=1)
    assert ("not logged in" in seen, "draft on" in seen, headlines()) == (True, True, [RULE])


@pytest.mark.parametrize("has_drafted", [True, False])
def test_an_earlier_no_still_holds_and_an_earlier_yes_is_asked_anew(has_drafted):
    connection = apsw.Connection(":memory:")
    for name, script in migrations().items():
        if name.endswith("_drafting"):
            connection.execute("INSERT INTO drafting_offer VALUES ('2026-01-01')")
            connection.executemany("INSERT INTO drafted_turns VALUES (?, ?)", [("p", "k")] * has_drafted)
        connection.execute(script.read_text(encoding="utf-8")).fetchall()
    answers = connection.execute("SELECT occasion, model FROM drafting_consent").fetchall()
    assert answers == ([] if has_drafted else [("terminal", "")])
