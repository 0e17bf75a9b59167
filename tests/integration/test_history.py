"""Searching what the person typed."""

import pytest
from freezegun import freeze_time

from support.machines import Machine, all_bytes

DECISION = "We decided to keep invoices in Postgres, not in Mongo"


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path / "machine", None)
    machine.say(
        "s1", "Where do we keep things? Invoices, say", DECISION, "Now fix the build", agent_said="Noted."
    )
    machine.say("s2", "The login page shows the wrong avatar", "数据库每晚备份", "Rename getUserName", day=2)
    machine.say("s3", "Keep invoices as PDF files", cwd=machine.clone("blog"), day=3)
    return machine


def texts(machine, *query):
    return [each["text"] for each in machine.ask("history", *query)]


def test_the_words_as_typed_come_first_with_the_date_and_the_exchange(machine):
    first, second, *_ = machine.ask("history", "keep invoices")
    wanted = {
        "project": str(machine.project),
        "session": "s1",
        "ts": "2026-01-01T10:00:00Z",
        "text": DECISION,
    }
    assert first.items() >= (wanted | {"agent_after": "Noted.", "weak": False}).items()
    assert second["text"].startswith("Where do")
    printed = machine("history", "postgres").out
    assert all(part in printed for part in ("2026-01-01", "agent: Noted.", DECISION))


def test_it_searches_this_project_or_all_but_the_excluded(machine):
    assert "Keep invoices as PDF files" not in texts(machine, "PDF invoices")
    assert texts(machine, "PDF invoices", "--all")[0] == "Keep invoices as PDF files"
    machine.configure('[sources]\nexclude = ["blog"]')
    assert "Keep invoices as PDF files" not in texts(machine, "PDF invoices", "--all")


def test_meaning_finds_what_shares_no_word_and_is_marked(machine):
    found = machine.ask("history", "postgresql mongodb billing")
    assert (found[0]["text"], found[0]["weak"]) == (DECISION, True)
    assert "Nothing found" in machine("history", "giraffe").out


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("备份", "数据库每晚备份"),
        ("user name", "Rename getUserName"),
        ('invoice" OR NEAR(postgres*', DECISION),
    ],
)
def test_any_script_and_any_punctuation_is_just_text(machine, query, found):
    assert texts(machine, query)[0] == found


def test_a_query_without_a_word_is_explained(machine):
    assert "no word" in machine("history", "?!", code=2).err


def test_the_index_follows_new_turns_a_moved_project_and_forget(machine):
    machine("run", "--all")
    machine.say("s4", "Postgres needs a vacuum", day=4)
    assert len(texts(machine, "postgres")) == 2
    machine.project = machine.project.rename(machine.project.with_name("renamed"))
    assert len(texts(machine, "postgres")) == 2
    machine("forget", "phrase", "postgres")
    assert texts(machine, "postgres") == []
    assert b"postgr" not in all_bytes(machine.store).lower()


def test_remember_suggests_teach_for_a_rule_only(machine):
    assert "consolidate teach 'Never commit to main'" in machine("remember", "Never commit to main").err
    assert machine("remember", "The staging database is restored every night").err == ""


def test_a_fact_with_a_key_does_not_expire(machine):
    with freeze_time("2020-01-01"):
        machine("remember", "The gateway waits 60 seconds", "--key", "timeout")
        machine("remember", "The office closes at six")
    machine("run", "decay-analyzer")
    assert [(each["key"], each["status"]) for each in machine.ask("memories")] == [
        ("timeout", "active"),
        (None, "archived"),
    ]


def test_search_gives_the_line_as_the_file_is_now_and_marks_weak_matches(machine):
    file = machine.project / "handbook.md"
    file.write_text(
        "# Post\n\nAsk the desk.\n\n# Refunds\n\nAsk the desk.\nA **refund** takes twelve days.\n"
    )
    machine("ingest", file)
    file.write_text("Draft\n\n" + file.read_text())
    best = machine.ask("search", "twelve days")["results"][0]
    assert (best["line"], best["weak"]) == (10, False)
    assert f"{file}:10\n" in machine("search", "twelve days").out
    assert "(weak match)" in machine("search", "desk lamp colour chart").out
