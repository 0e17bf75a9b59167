"""The fixed parts of the command line: options, exit codes and JSON keys."""

import os
import pkgutil
from importlib import import_module

import pytest
from typer.main import get_group

from consolidate.cli import commands
from consolidate.cli.app import MODULES
from support.command import ask, at_terminal, consolidate, finish, start
from support.world import OTHER_RULE, RULE, repository, said, snapshot, store_folder, write_rows


@pytest.fixture
def log(home):
    return write_rows(home / "shop.jsonl", said(RULE))


def agent_in(reply, name="moment-extractor"):
    return next(agent for agent in reply["agents"] if agent["name"] == name)


def test_shared_options_work_before_between_and_after_commands(log, tmp_path):
    consolidate("--store", tmp_path, "run", "--all", "--source", log)
    listed = consolidate("--json", "--store", tmp_path, "issues", "list").json
    assert listed == consolidate("issues", "--store", tmp_path, "--json", "list").json
    assert listed == ask("issues", "list", "--store", tmp_path) == ask("issues", "--store", tmp_path)
    assert {"id", "agent", "status", "priority", "labels", "attempts"} <= listed[0].keys()
    assert not store_folder().exists()


def test_without_a_variable_the_store_is_in_the_platforms_data_folder(log, home, monkeypatch):
    monkeypatch.delenv("CONSOLIDATE_HOME")
    consolidate("run", "--all", "--source", log)
    assert [path.parent.name for path in home.rglob("consolidate.db")] == ["consolidate"]


@pytest.mark.parametrize("command", ["status", "candidates", "lessons", "review", "issues"])
def test_looking_creates_no_store(command):
    assert consolidate(command).out
    assert not store_folder().exists()


def test_with_no_transcripts_a_run_says_where_it_looked(home):
    out = consolidate("run", "--all").out
    assert str(home / ".claude") in out
    assert "--source" in out


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["run"], 2, "run --all"),
        (["run", "nobody"], 2, "moment-extractor"),
        (["run", "--all", "--source", "nowhere"], 2, "does not exist"),
        (["run", "--all", "--project", "nowhere"], 2, "not a folder"),
        (["run", "--all", "--rate-limit", "-1"], 2, "rate-limit"),
        (["status", "nobody"], 2, "no agent nobody"),
        (["turns", "nowhere"], 2, "does not exist"),
        (["teach", RULE], 2, "--project"),
        (["accept", "abc"], 1, "no candidate abc"),
        (["retire", "abc"], 1, "no lesson abc"),
        (["process", "7"], 1, "no issue 7"),
        (["issues", "show", str(10**30)], 1, "no issue"),
    ],
)
def test_a_bad_request_names_its_cause(arguments, code, message):
    outcome = consolidate(*arguments, code=code)
    assert (message in outcome.err, outcome.out) == (True, "")


def test_a_bad_file_fails_alone_and_can_be_retried_or_closed(log, home):
    bad = home / "bad.jsonl"
    bad.write_text("this is no transcript\n")
    outcome = consolidate("run", "--all", "--json", "--source", bad, "--source", log, code=1)
    assert agent_in(outcome.json) == {"name": "moment-extractor", "processed": 1, "failed": 1, "deferred": 0}
    assert str(bad) in outcome.err
    assert len(ask("candidates")) == 1
    [issue] = ask("issues", "list", "--status", "blocked")
    assert "1 blocked issue" in consolidate("status").out
    assert str(bad) in consolidate("issues").out
    assert "blocked" in consolidate("issues", "show", issue["id"]).out
    assert "1 blocked issue" in consolidate("run", "--all", "--source", log).err
    assert ask("process", issue["id"], code=1)["status"] == "blocked"
    assert ask("issues", "retry", issue["id"])["status"] == "open"
    assert ask("issues", "close", issue["id"])["status"] == "closed"
    assert "is closed" in consolidate("process", issue["id"], code=2).err


def test_work_over_the_rate_limit_stays_queued(home):
    for n in (1, 2, 3):
        write_rows(home / "logs" / f"{n}.jsonl", said(RULE, 1, first=n, project="shop"))
    outcome = consolidate("run", "--all", "--json", "--source", home / "logs", "--rate-limit", 1)
    assert (agent_in(outcome.json)["processed"], agent_in(outcome.json)["deferred"]) == (1, 2)
    assert "rate limit" in outcome.err
    counts = {"open": 2, "in_progress": 0, "blocked": 0, "closed": 1}
    assert ask("status", "moment-extractor") == {"agents": {"moment-extractor": counts}}
    waiting = ask("issues", "list", "--agent", "moment-extractor", "--status", "open")
    assert ask("process", waiting[0]["id"])["status"] == "closed"
    consolidate("run", "--all", "--rate-limit", 0)
    assert [candidate["sessions"] for candidate in ask("candidates")] == [3]


def test_the_persons_own_accept_is_never_limited(home, monkeypatch):
    shop = repository(home / "shop")
    consolidate(
        "run", "--all", "--project", shop, "--source", write_rows(home / "l", said(RULE) + said(OTHER_RULE))
    )
    monkeypatch.setenv("CONSOLIDATE_QUEUE_RATE_LIMIT", "1")
    written = [ask("accept", candidate["id"])["text"] for candidate in ask("candidates")]
    assert [text in (shop / "AGENTS.md").read_text() for text in written] == [True, True]


def test_turns_reads_without_a_store(log, home):
    assert ask("turns", log)[0] == {
        "project": "shop",
        "session": "s1",
        "turn": 0,
        "ts": "2026-01-01T10:00:00Z",
        "text": RULE,
    }
    assert not store_folder().exists()


def test_a_file_name_that_is_not_unicode_is_read_once(home):
    write_rows(home / "logs" / os.fsdecode(b"caf\xe9.jsonl"), said(RULE))
    assert [agent_in(ask("run", "--all", "--source", home / "logs"))["processed"] for _ in "12"] == [1, 0]


def test_a_project_folder_whose_name_is_not_unicode_is_explained(home):
    folder = home / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    assert "not valid UTF-8" in consolidate("teach", RULE, "--project", folder, code=2).err


def test_typed_text_cannot_steer_the_terminal(home):
    log = write_rows(
        home / "shop.jsonl", said("Never use [bold]red[/bold] \x1b]0;title\x07 text in logs, use plain text")
    )
    shown = at_terminal("turns", log, answers=[])
    assert "[bold]red[/bold]" in shown
    assert "\x1b]" not in shown


def test_a_console_that_cannot_show_a_letter_does_not_crash(home):
    log = write_rows(home / "shop.jsonl", said("всегда запускай линтер"))
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "session s1" in finish(start("turns", log, env=env)).out


def test_the_demo_finds_its_three_rules_and_leaves_nothing_behind(home):
    out = consolidate("demo").out
    written = out.partition("AGENTS.md reads")[2]
    assert (written.count("<!-- id:"), "uv" in written, "tests/data" in written) == (3, True, True)
    assert len(ask("demo")["candidates"]) == 3
    assert snapshot(home.parent) == {home: False}


def test_help_and_version():
    assert "run" in consolidate("--help").out
    assert consolidate("--version").out.startswith("consolidate 0.")


def test_every_declared_command_can_be_reached():
    for module in pkgutil.iter_modules(commands.__path__):
        declared = import_module(f"{commands.__name__}.{module.name}").commands
        assert set(get_group(declared.app).commands) == set(MODULES[module.name])


def test_a_misspelt_command_gets_a_suggestion():
    assert "candidates" in consolidate("candidate", code=2).err
