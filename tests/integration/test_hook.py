"""The hook as a process: whatever it meets, it exits 0 and prints a valid reply or nothing."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from consolidate import tools
from consolidate.hooks import main
from consolidate.hooks.dispatch import respond
from consolidate.store.database import Store
from consolidate.text import paths
from support.coding_tool import (
    HOOK,
    RULES,
    call_hook,
    event,
    project_with_candidates,
    repeat,
    reply_to,
    wait_for_worker,
)
from support.command import ask, consolidate
from support.world import git, repository, store_folder


@pytest.fixture
def project(home):
    project_with_candidates(home / "till")
    return home / "till"


def causes():
    return " ".join(fault["cause"] for fault in ask("status")["faults"])


def context_of(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{", "not valid JSON"),
        (b"", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[]", "not a JSON object"),
        (b'{"hook_event_name": 7}', "no hook_event_name"),
        (b" " * (main.MAX_EVENT_BYTES + 1), "over the limit of 16 MiB"),
    ],
    ids=range(6),
)
def test_bad_input_gets_no_reply_and_shows_in_status(content, cause):
    assert call_hook(content) == {}
    assert cause in consolidate("status").out


def test_bad_arguments_do_not_block_a_prompt(home):
    assert call_hook(event("UserPromptSubmit", home), "--wrong", "--store") == {}
    assert "needs one of claude-code, codex, gemini" in causes()
    assert subprocess.run([HOOK, "--help"], capture_output=True, check=True).stdout.startswith(b"Usage")


def test_a_session_that_drafting_started_is_left_alone(home):
    assert call_hook(event("SessionEnd", home), env=os.environ | {"CONSOLIDATE_OWN_CALL": "1"}) == {}
    assert not store_folder().exists()


def test_a_missing_store_is_logged_and_no_database_is_made(home):
    assert call_hook(event("UserPromptSubmit", home, prompt="hello")) == {}
    assert "There is no store" in causes()
    assert not (store_folder() / "consolidate.db").exists()


@pytest.mark.parametrize("damage", [lambda data: b"garbage" * 999, lambda data: data[:-100]])
def test_a_damaged_store_is_logged_and_left_as_it_is(project, damage):
    file = store_folder() / "consolidate.db"
    file.write_bytes(damaged := damage(file.read_bytes()))
    assert call_hook(event("SessionStart", project)) == {}
    assert file.read_bytes() == damaged
    assert "Fault in hook claude-code" in consolidate("doctor", code=1).out


def test_a_locked_store_makes_no_difference(project):
    with Store.open(store_folder()) as store, store.transaction():
        assert "Is this a rule?" in call_hook(event("SessionStart", project))["systemMessage"]
    assert causes() == ""


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: b"[]\n"])
def test_a_damaged_snapshot_is_logged_and_the_next_run_mends_it(project, damage):
    file = store_folder() / "hooks" / "projects.snapshot"
    file.write_bytes(damage(file.read_bytes()))
    assert call_hook(event("SessionStart", project)) == {}
    assert "`consolidate run --all` writes it again" in causes()
    consolidate("run", "--all")
    assert "systemMessage" in call_hook(event("SessionStart", project))


def test_it_gives_up_on_an_event_that_never_ends():
    with subprocess.Popen([HOOK, "codex"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        assert hook.wait(timeout=30) == 0
        assert hook.stdout.read() == b""
    assert "Gave up after 2 seconds" in causes()


def test_it_exits_0_when_the_tool_has_stopped_listening(project):
    ours, theirs = os.pipe()
    os.close(ours)
    content = json.dumps(event("SessionStart", project)).encode()
    assert subprocess.run([HOOK, "gemini"], input=content, stdout=theirs).returncode == 0
    os.close(theirs)
    assert "BrokenPipeError" in causes()


def test_other_events_and_usual_prompts_get_no_reply_and_leave_no_trace(project):
    for fields in (
        event("PreToolUse", project),
        event("UserPromptSubmit", project, prompt="rule out a leak"),
    ):
        assert call_hook(fields) == {}
    assert [path.name for path in (store_folder() / "hooks").iterdir()] == ["projects.snapshot"]


@pytest.mark.parametrize("tool", tools.with_hooks())
@pytest.mark.parametrize("occasion", ["start_event", "prompt_event", "before_event"])
def test_it_imports_nothing_heavy(project, tool, occasion):
    name = getattr(tools.named(tool), occasion)
    command = [
        sys.executable,
        "-S",
        "-X",
        "importtime",
        "-c",
        "from consolidate.hooks.main import main; main()",
    ]
    env = os.environ | {"PYTHONPATH": str(Path(main.__file__).parents[2])}
    content = json.dumps(event(name, project, prompt="Add a package"))
    done = subprocess.run([*command, tool], input=content, env=env, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    ours = {module.split(".")[1] for module in imported if module.startswith("consolidate.")}
    assert (
        {"hooks", "hook_files"}
        <= ours
        <= {"checks", "errors", "hook_files", "hooks", "rewrite", "text", "tools"}
    )
    assert not imported & {"pathlib", "typing", "dataclasses", "subprocess", "sqlite3", "logging"}
    assert causes() == ""


@pytest.mark.parametrize("variable", [None, "XDG_DATA_HOME", "CONSOLIDATE_HOME"])
def test_it_finds_the_store_that_the_commands_use(monkeypatch, home, variable):
    monkeypatch.delenv("CONSOLIDATE_HOME")
    if variable:
        monkeypatch.setenv(variable, str(home / "data"))
    assert main.store_folder(None) == str(paths.store_folder(None, os.environ))


def test_a_project_is_found_from_its_worktrees_subfolders_and_clones(home):
    till, clone, other = (repository(home / name) for name in ("till", "clone", "x/till"))
    git(till, "remote", "add", "origin", "git@example.invalid:shop/till.git")
    git(clone, "remote", "add", "origin", "https://example.invalid/shop/till")
    git(till, "worktree", "add", "-q", home / "fix")
    consolidate("teach", "I will merge", "--personal", "--project", till)
    nested = repository(till / "vendor")
    found = {
        folder: "I will merge" in context_of(reply_to(event("SessionStart", folder), "codex"))
        for folder in (till, till / "web", home / "fix", clone, other, nested, home, r"E:\Проекты")
    }
    assert [folder for folder in found if found[folder]] == [till, till / "web", home / "fix", clone]


def test_personal_lessons_reach_the_tools_that_have_no_file_for_them(home):
    (home / ".claude").mkdir()
    till = repository(home / "проект")
    git(till, "worktree", "add", "-q", home / "fix")
    consolidate("teach", "Use tabs", "--project", till)
    lesson = ask("teach", "Всегда запускай линтер", "--personal", "--project", till)
    windows = os.environ | {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}
    content = json.dumps(event("SessionStart", till), ensure_ascii=False).encode()
    reply = call_hook(content, "gemini", env=windows)
    assert list(reply) == ["hookSpecificOutput"]
    assert reply["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert context_of(reply).startswith("[consolidate]")
    assert context_of(reply).splitlines()[1:] == ["- Всегда запускай линтер"]
    assert reply_to(event("SessionStart", till)) == {}
    assert context_of(reply_to(event("SessionStart", home / "fix"))) == context_of(reply)
    consolidate("retire", lesson["id"])
    assert reply_to(event("SessionStart", till), "gemini") == {}


def test_personal_lessons_that_do_not_fit_are_counted_for_the_person(home, monkeypatch):
    monkeypatch.setattr("consolidate.hooks.personal.MAX_BYTES", 20)
    till = repository(home / "till")
    for text in ("I will merge", "I will deploy"):
        consolidate("teach", text, "--personal", "--project", till)
    reply = reply_to(event("SessionStart", till), "codex")
    assert context_of(reply).splitlines()[1:] == ["- I will deploy"]
    assert "newest 1 of 2" in reply["systemMessage"]


@pytest.mark.parametrize(("tool", "name"), [("codex", "UserPromptSubmit"), ("gemini", "BeforeAgent")])
def test_a_prompt_gets_the_rules_that_concern_it(home, tool, name):
    till = repository(home / "till")
    consolidate("teach", "Use uv to install packages, not pip", "--project", till)
    consolidate("rewrite", "gate", "--project", till)
    consolidate("rewrite", "mode", "apply", "--project", till)
    reply = call_hook(event(name, till, prompt="Install the requests package"), tool)
    assert reply["hookSpecificOutput"]["hookEventName"] == name
    assert "Use uv" in context_of(reply)
    assert "Use uv" in reply["systemMessage"]


def test_the_plugin_makes_the_store_and_leaves_to_install_the_events_that_it_has(home):
    repeat(repository(home / "till"), RULES[0])
    start = event("SessionStart", home / "till")
    assert call_hook(start, "claude-code", "--plugin") == {}
    wait_for_worker()
    assert "Is this a rule?" in call_hook(start, "claude-code", "--plugin")["systemMessage"]
    consolidate("install", "claude-code")
    stray = event("UserPromptSubmit", home, "s-other", prompt="rule y")
    assert call_hook(stray, "claude-code", "--plugin") == {}
    file = home / ".claude/settings.json"
    file.write_text(file.read_text().replace("UserPromptSubmit", "Notification"))
    assert "asked nothing" in call_hook(stray, "claude-code", "--plugin")["systemMessage"]
    assert causes() == ""


def test_copilot_gets_notices_as_progress_and_context_at_the_top(project):
    consolidate("teach", "I will merge", "--personal", "--project", project)
    (project / ".claude/rules/consolidate.local.md").unlink()
    content = json.dumps(event("SessionStart", project)).encode()
    *notices, reply = map(json.loads, respond("copilot", str(store_folder()), content).splitlines())
    assert [each["type"] for each in notices] == ["progress"] * 3
    assert "Is this a rule?" in notices[0]["message"]
    assert "I will merge" in reply["additionalContext"]
