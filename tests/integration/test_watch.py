"""The scheduler and the bounded run, as real processes."""

import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from freezegun import freeze_time

from consolidate.hook_files import locks, spool
from consolidate.scheduler.changes import TranscriptChanges
from consolidate.sources.discovery import Location
from support.coding_tool import (
    HOOK,
    RULES,
    call_hook,
    event,
    processes_of_store,
    repeat,
    type_turn,
    wait_for,
    wait_for_worker,
)
from support.command import ask, consolidate, finish, start
from support.world import repository, store_folder, write_rows


@pytest.fixture
def till(home, monkeypatch):
    monkeypatch.setenv("CONSOLIDATE_SCHEDULE_DEBOUNCE_SECONDS", "0.1")
    return repository(home / "till")


@pytest.fixture
def hanging_model(monkeypatch):
    """An embedding server that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(90)
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{server.getsockname()[1]}")
        monkeypatch.setenv("CONSOLIDATE_EMBEDDER_MODEL", "ollama:hangs")
        yield server


@contextmanager
def watching(*arguments):
    with start("watch", "--json", *arguments) as process:
        # Reading its output would otherwise wait for ever for a line that a fault keeps from coming.
        patience = threading.Timer(100, process.kill)
        patience.start()
        try:
            assert "Watching" in process.stderr.readline()
            yield process
        finally:
            patience.cancel()
            process.kill()


def until_done(process, agent):
    while json.loads(process.stdout.readline())["name"] != agent:
        pass


def test_a_third_session_yields_a_candidate_with_no_further_command(till):
    repeat(till, RULES[0], sessions=2)
    with watching() as process:
        until_done(process, "candidate-promoter")
        assert ask("candidates") == []
        assert "already running" in consolidate("watch", code=1).err
        assert ask("status")["scheduler"]["running"]
        repeat(till, RULES[0], sessions=1, first=3)
        assert wait_for(lambda: ask("candidates"))[0]["sessions"] == 3
        process.send_signal(signal.SIGTERM)
        finish(process)
    assert not ask("status")["scheduler"]["running"]


def test_a_scheduler_takes_the_hooks_reports_and_new_settings(home, till):
    elsewhere = type_turn(till, "s1", RULES[0], path=home / "unusual" / "s1.jsonl")
    with watching() as process:
        (store_folder() / "config.toml").write_text("[gate]\nmin_sessions = 1\n")
        assert "Watching" in process.stderr.readline()
        call_hook(event("SessionEnd", till, "s1", transcript_path=str(elsewhere)))
        assert len(processes_of_store()) == 1
        assert wait_for(lambda: ask("candidates"))[0]["sessions"] == 1
        assert spool.waiting(str(store_folder())) == []


def test_sigterm_releases_an_item_that_hangs(till, hanging_model):
    repeat(till, RULES[0])
    with watching() as process, closing(hanging_model.accept()[0]):
        process.send_signal(signal.SIGTERM)
        finish(process)
    [issue] = ask("issues", "list", "--agent", "cluster-detector")
    assert (issue["status"], issue["attempts"]) == ("open", 0)


def test_forty_session_ends_start_one_worker(till, hanging_model, tmp_path):
    repeat(till, RULES[0])
    consolidate("run", "moment-extractor")
    hooks = []
    for number in range(40):
        # From a file, because a hook does not wait long for its event.
        with write_rows(
            tmp_path / f"{number}.json", [event("SessionEnd", till, f"s{number}")]
        ).open() as sent:
            hooks.append(subprocess.Popen([HOOK, "claude-code"], stdin=sent))
    assert [hook.wait() for hook in hooks] == [0] * 40
    with closing(hanging_model.accept()[0]):
        [(pid, worker)] = processes_of_store().items()
        assert "--once" in worker
        os.kill(pid, signal.SIGTERM)
        wait_for(lambda: not processes_of_store())
    hanging_model.setblocking(False)
    with pytest.raises(BlockingIOError):
        hanging_model.accept()


def test_a_worker_whose_model_hangs_times_out_and_leaves_no_process(till, hanging_model, monkeypatch):
    monkeypatch.setenv("CONSOLIDATE_SCHEDULE_RUN_SECONDS", "2")
    repeat(till, RULES[0])
    consolidate("run", "moment-extractor")
    call_hook(event("SessionEnd", till))
    wait_for(lambda: not locks.is_held(str(store_folder()), locks.WORKER) and not processes_of_store())
    status = ask("status")
    assert status["agents"]["cluster-detector"] == {"open": 1, "in_progress": 0, "blocked": 0, "closed": 0}
    assert [fault["count"] for fault in status["faults"] if "timed out" in fault["cause"]] == [1]


def test_a_run_that_ignores_the_request_to_stop_is_ended_with_its_children():
    script = """
import subprocess, time
from consolidate.scheduler import shutdown
shutdown.GRACE_SECONDS = 0.1
with shutdown.stoppable(0.1, whole_group=True):
    child = subprocess.Popen(["sleep", "60"])
    try:
        child.wait()
    finally:
        time.sleep(60)
"""
    done = subprocess.run(["python", "-c", script], start_new_session=True, timeout=30)
    assert done.returncode == -signal.SIGKILL
    wait_for(lambda: not processes_of_store(), seconds=10)


def test_sessions_that_never_report_their_end_are_read_at_a_later_start(till):
    consolidate("install", "claude-code")
    repeat(till, RULES[0], sessions=1)
    call_hook(event("SessionStart", till))
    assert not processes_of_store()
    two_days_ago = time.time() - 2 * 86400
    os.utime(store_folder() / "hooks" / locks.WORKER, (two_days_ago, two_days_ago))
    call_hook(event("SessionStart", till))
    wait_for_worker()
    assert ask("status")["agents"]["moment-extractor"]["closed"] == 1


def test_a_background_failure_shows_in_status(home):
    (broken := home / "notes.txt").write_text("not a transcript")
    consolidate("watch", "--once", "--source", broken, code=1)
    assert "Fault in background run" in consolidate("status").out
    (store_folder() / "config.toml").write_text('[schedule]\nevery = "often"\n')
    assert "schedule.every" in consolidate("watch", code=1).err
    assert len(ask("status")["faults"]) == 2


def test_a_second_bounded_run_leaves_the_work_to_the_first():
    lock = locks.acquire(str(store_folder()), locks.WORKER)
    assert "Another run is at work" in consolidate("watch", "--once").err
    os.close(lock)


def test_if_due_runs_nothing_until_the_timer_says_so(till):
    def due():
        return {each["name"]: each["processed"] for each in ask("run", "--all", "--if-due")["agents"]}

    repeat(till, RULES[0], sessions=2)
    assert due()["moment-extractor"] == 2
    repeat(till, RULES[0], sessions=1, first=3)
    assert due() == {}
    assert consolidate("run", "--all", "--if-due").out == ""
    with freeze_time(datetime.now(UTC) + timedelta(hours=1), tick=True):
        assert due()["moment-extractor"] == 1
    assert len(ask("candidates")) == 1


def test_the_documented_settings_work():
    page = (Path(__file__).parents[2] / "docs" / "background.md").read_text()
    store_folder().mkdir()
    (store_folder() / "config.toml").write_text(page.split("```toml")[1].split("```")[0])
    ran = [each["name"] for each in ask("run", "--all", "--if-due")["agents"]]
    assert "moment-extractor" in ran
    assert "ltm-promoter" not in ran


def test_a_fading_note_is_looked_at_when_it_becomes_urgent_whatever_the_timer(till, monkeypatch):
    monkeypatch.setenv("CONSOLIDATE_SCHEDULE_EVERY", "off")
    urgent_at = datetime.fromisoformat(
        ask("remember", "The till rounds down", "--project", till)["urgent_at"]
    )
    for offset, expected in ((-2, False), (2, True)):
        with freeze_time(urgent_at + timedelta(seconds=offset)):
            ran = [each["name"] for each in ask("run", "--all", "--if-due")["agents"]]
        assert ("decay-analyzer" in ran) is expected
    [issue] = ask("issues", "list", "--agent", "decay-analyzer")
    assert issue["priority"] == 0


def test_changes_are_noticed_in_folders_that_come_later_and_in_single_files(home, monkeypatch):
    monkeypatch.setattr("consolidate.scheduler.changes.POLL_SECONDS", 0)
    places = [Location("codex", home / "later", ()), Location("aider", home, ())]
    with closing(TranscriptChanges(store_folder(), quiet=0)) as changes:
        changes.follow(places)
        (home / "source.json").write_text("{}")
        assert not changes.settled()
        (home / ".aider.chat.history.md").write_text("#### hello")
        assert changes.settled()
        (home / "later").mkdir()
        assert changes.settled()
        changes.follow(places)
        wait_for(changes.settled)
        write_rows(home / "later" / "2026" / "rollout.jsonl", [{}])
        assert wait_for(changes.settled)
        shutil.rmtree(home / "later")
        wait_for(changes.settled)
        (home / "later").mkdir()
        changes.follow(places)
        wait_for(changes.settled)
        write_rows(home / "later" / "rollout.jsonl", [{}])
        assert wait_for(changes.settled)
