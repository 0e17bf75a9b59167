"""Actions in the store: once each, in order, and under the person's control."""

import pytest

from consolidate.core.transcripts import whole_actions
from consolidate.service.opening import open_workspace
from consolidate.store import actions
from support.actions import claude_call, claude_session
from support.command import ask, consolidate
from support.transcripts import claude_user, jsonl
from support.world import store_folder

PROJECT = "/w/app"


@pytest.fixture
def session(home):
    path = home / ".claude/projects/app/s1.jsonl"
    claude_session(path, "make zanzibar", ("Write", {"file_path": "/w/app/a.py", "content": "secret plan"}))
    jsonl(path.with_suffix("") / "subagents/agent-a1.jsonl", claude_call("Bash", {"command": "ls"}, 5))
    return path


def stored():
    consolidate("run", "--all")
    with open_workspace() as context:
        found = actions.by_session(context.store, PROJECT)
    return {name: [action.text or action.kind for action in own] for name, own in found.items()}


def test_a_session_with_its_subagent_and_what_it_adds_later(session):
    first = ["make zanzibar", "/w/app/a.py", "ls", "stop"]
    assert stored() == {"s1": first}
    later = claude_user("and push", "u2", timestamp="2026-03-01T10:00:30Z")
    jsonl(session, [later, *claude_call("Bash", {"command": "git push"}, 40)], "a")
    assert stored() == {"s1": [*first, "git push", "stop"]}
    assert [row["kind"] for row in ask("turns", "--actions", session)] == ["run", "edit", "run", "run"]


def test_what_an_edit_added_is_only_in_the_transcript(session):
    stored()
    assert b"secret plan" not in (store_folder() / "consolidate.db").read_bytes()
    with open_workspace() as context:
        assert "secret plan" in [action.added for action in whole_actions(context, PROJECT).values()]
        session.unlink()
        assert whole_actions(context, PROJECT) == {}


def test_a_forgotten_session_stays_out_though_a_fork_holds_it(session):
    stored()
    session.with_name("s2.jsonl").write_text(session.read_text().replace('"s1"', '"s2"'))
    assert list(stored()) == ["s1"]
    consolidate("forget", "session", "s1", "--yes")
    session.with_name("s3.jsonl").write_text(session.read_text().replace('"s1"', '"s3"'))
    assert stored() == {}


def test_a_forgotten_phrase_goes(session):
    stored()
    consolidate("forget", "phrase", "Zanzibar", "--yes")
    session.write_text(session.read_text() + "\n")
    assert stored() == {"s1": ["/w/app/a.py", "ls", "stop"]}


@pytest.mark.parametrize(("key", "value"), [("ACTIONS", "false"), ("EXCLUDE", "app")])
def test_a_setting_keeps_them_out_until_it_is_changed(session, monkeypatch, key, value):
    monkeypatch.setenv(f"CONSOLIDATE_SOURCES_{key}", value)
    assert stored() == {}
    monkeypatch.delenv(f"CONSOLIDATE_SOURCES_{key}")
    assert list(stored()) == ["s1"]
