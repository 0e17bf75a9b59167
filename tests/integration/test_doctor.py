import json
import socket

import pytest

from consolidate.queue.queue import Queue
from consolidate.records.issues import Work
from consolidate.store.database import Store
from support.coding_tool import HOOK, call_hook, event, project_with_candidates
from support.command import ask, consolidate
from support.world import snapshot, store_folder


@pytest.fixture
def installed(home):
    project_with_candidates(home / "till")
    consolidate("install")


def troubles(*arguments, code=0):
    checks = ask("doctor", *arguments, code=code)["checks"]
    return [
        f"{each['state']} {each['name']}: {each['detail']} {each['remedy']}"
        for each in checks
        if each["state"] != "ok"
    ]


def test_a_fresh_machine_is_told_what_to_do_and_left_unchanged(home):
    before = snapshot(home.parent)
    assert [line.split(":")[0] for line in troubles()] == [
        f"warning {part}" for part in ("store", "sources", "scheduler", "hooks")
    ]
    assert snapshot(home.parent) == before


def test_a_sound_set_up_passes_every_check(installed):
    report = ask("doctor")
    assert report["ok"]
    assert {each["state"] for each in report["checks"]} == {"ok"}
    assert {each["name"] for each in report["checks"]} >= {"store", "sources", "models", "scheduler", "hooks"}


def test_hooks_that_cannot_work_are_found(home, installed):
    file = home / ".claude" / "settings.json"
    text = file.read_text()
    assert "names another store" in " ".join(troubles("--store", home / "other"))
    file.write_text(json.dumps(json.loads(text) | {"disableAllHooks": True}))
    assert "switched off" in troubles()[0]
    file.write_text(text.replace(HOOK, str(home / "gone" / "consolidate-hook")))
    assert "is not there. Run `consolidate install claude-code`" in troubles(code=1)[0]
    file.write_text("{")
    assert "not valid JSON" in troubles(code=1)[-1]


def test_an_older_install_is_told_to_run_again(home, installed):
    file = home / ".claude" / "settings.json"
    hooks = json.loads(file.read_text())["hooks"]
    file.write_text(json.dumps({"hooks": {name: hooks[name] for name in hooks if "Tool" not in name}}))
    [trouble] = troubles()
    assert (
        "no hook for PreToolUse, PostToolUse, so checks are not enforced. Run `consolidate install" in trouble
    )


def test_it_says_whether_and_when_a_hook_has_fired(home, installed):
    assert "has not fired yet" in consolidate("doctor").out
    call_hook(event("SessionStart", home))
    assert "The hook last fired at 20" in consolidate("doctor").out


def test_codex_must_trust_every_hook_and_have_it_switched_on(home):
    project_with_candidates(home / "till")
    consolidate("install")
    consolidate("install", "codex")
    config, hooks = home / ".codex/config.toml", home / ".codex/hooks.json"
    names = ("session_start", "user_prompt_submit", "pre_tool_use", "post_tool_use", "stop", "session_end")
    states = [f'[hooks.state."{hooks}:{name}:0:0"]\ntrusted_hash = "sha256:0"\n' for name in names]
    for added, said in [
        (states[:-1], ["hooks for SessionEnd, which are not trusted"]),
        ([*states, "enabled = false\n"], ["Type /hooks in Codex"]),
        ([*states, "[features]\nhooks = false\n"], ["Remove `hooks = false`"]),
        (states, []),
    ]:
        config.write_text(config.read_text().partition("[hooks")[0] + "".join(added))
        assert [words in trouble for words, trouble in zip(said, troubles(), strict=True)] == [True] * len(
            said
        )


@pytest.mark.parametrize("off", [{"enabled": False}, {"disabled": ["consolidate"]}])
@pytest.mark.parametrize("folder", ["", "till"])
def test_hooks_that_gemini_has_switched_off_are_found(home, installed, monkeypatch, off, folder):
    consolidate("install", "gemini")
    monkeypatch.chdir(home / "till")
    (file := home / folder / ".gemini/settings.json").parent.mkdir(exist_ok=True)
    file.write_text(
        json.dumps(json.loads(file.read_text() if file.exists() else "{}") | {"hooksConfig": off})
    )
    [trouble] = troubles()
    assert "switched off" in trouble
    assert str(file) in trouble


def test_damage_deep_in_the_store_is_found(installed):
    with (store_folder() / "consolidate.db").open("r+b") as file:
        file.seek(-3 * 4096, 2)
        file.write(b"\xff" * 3 * 4096)
    assert "is damaged" in troubles(code=1)[0]


def test_an_open_store_and_a_stale_snapshot_are_found(installed):
    (store_folder() / "hooks" / "projects.snapshot").unlink()
    for path in (store_folder(), store_folder() / "consolidate.db"):
        path.chmod(0o755)
    exposed, stale = troubles()
    assert "chmod" in exposed
    assert "out of date" in stale


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("[schedule]\nevry = 1", "failed settings: "),
        ('[schedule]\nevery = "often"', "failed scheduler: "),
        ('[drafting]\nmodel = "gemini"', "failed models: There is no gemini on PATH"),
        ('[embedder]\nmodel = "ollama:m"', "failed models: "),
    ],
)
def test_bad_settings_and_absent_models_fail_alone(installed, monkeypatch, config, expected):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{unserved.getsockname()[1]}")
        (store_folder() / "config.toml").write_text(config)
        [trouble] = troubles(code=1)
    assert trouble.startswith(expected)


def test_faults_are_shown_until_they_are_cleared(installed):
    call_hook(b"{")
    assert "Fault in hook claude-code" in troubles("--clear", "--dry-run")[0]
    assert troubles("--clear") == []


def test_issues_are_exported_as_beads():
    with Store.open(store_folder()) as store:
        queue = Queue(store)
        first = queue.create(Work(agent="indexer", item="я" * 600, priority=0, labels=("docs",)))
        queue.create(Work(agent="person", item="review", needs=(first,)))
        queue.dismiss(first, "not needed")
    closed, waiting = map(json.loads, consolidate("issues", "export", "--prefix", "app").out.splitlines())
    assert (closed["id"], closed["priority"], closed["labels"]) == ("app-1", 0, ["consolidate", "docs"])
    assert len(closed["title"].encode()) <= 500
    assert (closed["status"], closed["closed_at"]) == ("closed", closed["updated_at"])
    assert (waiting["status"], waiting["issue_type"], "closed_at" in waiting) == ("open", "decision", False)
    assert waiting["dependencies"] == [{"issue_id": "app-2", "depends_on_id": "app-1", "type": "blocks"}]
    [alone] = map(json.loads, consolidate("issues", "export", "--unfinished").out.splitlines())
    assert "dependencies" not in alone
