import json
import os
import subprocess
from datetime import timedelta

import pytest
from freezegun import freeze_time

from consolidate import Workspace
from consolidate.hook_files import locks, spool
from support.coding_tool import (
    HOOK,
    RULES,
    event,
    notice,
    project_with_candidates,
    repeat,
    reply_to,
    transcript_path,
    type_turn,
    wait_for_worker,
)
from support.command import ask, consolidate
from support.world import git, snapshot, store_folder, write_rows


@pytest.fixture
def till(home):
    return home / "till"


@pytest.fixture
def candidate(till):
    [found] = project_with_candidates(till)
    return found


@pytest.fixture
def scheduler(candidate):
    """Stands in for a running scheduler, so that the hook starts no run."""
    lock = locks.acquire(str(store_folder()), locks.SCHEDULER)
    yield
    os.close(lock)


def answer(folder, *turns, session="s-new", **fields):
    for text in turns:
        type_turn(folder, session, text, **fields)
    return consolidate("run", "--all")


def statuses():
    return [each["status"] for each in ask("candidates", "--all")]


def lessons():
    return [(each["text"], each["personal"]) for each in ask("lessons") if each["status"] == "active"]


def test_from_install_to_the_rule_in_agents_md(home, till, monkeypatch):
    """Only `install` is typed. All else is what a coding tool does, through the commands in its settings."""
    store = store_folder()
    consolidate("install", "claude-code")
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    env = {name: value for name, value in os.environ.items() if name != "CONSOLIDATE_HOME"}

    def fire(name, session, **fields):
        content = json.dumps(
            event(name, till, session, transcript_path=str(transcript_path(session)), **fields)
        )
        command = hooks[name][0]["hooks"][0]["command"]
        done = subprocess.run(["sh", "-c", command], input=content, env=env, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    git(home, "init", "-q", till)
    repeat(till, RULES[0])
    assert fire("SessionEnd", "till-3") == {}
    wait_for_worker()
    asked = fire("SessionStart", "s-new", source="startup")
    [candidate] = ask("candidates", "--store", store)
    assert list(asked) == ["systemMessage"]
    assert candidate["question"] in asked["systemMessage"]
    assert not (till / "AGENTS.md").exists()
    type_turn(till, "s-new", "rule y team")
    fire("SessionEnd", "s-new")
    wait_for_worker()
    assert candidate["headline"] in (till / "AGENTS.md").read_text()
    receipt = fire("SessionStart", "s-next", source="startup")["systemMessage"]
    assert f"in {till / 'AGENTS.md'}. To undo it: consolidate retire {candidate['id']}" in receipt
    assert ask("status")["faults"] == []


def test_a_run_from_python_acts_on_an_answer_as_the_command_does(till, candidate):
    notice("SessionStart", till, "s-new")
    type_turn(till, "s-new", "rule y team")
    with Workspace.open(project=till) as workspace:
        workspace.run()
    assert candidate["headline"] in (till / "AGENTS.md").read_text()


def test_the_best_candidate_is_asked_once_a_session_and_once_a_day(till, home):
    best, _ = project_with_candidates(till, *RULES)
    with freeze_time("2026-03-02 10:00") as clock:
        assert notice("SessionStart", home, "elsewhere") == ""
        question, quote, how = notice("SessionStart", till, "one").splitlines()
        assert quote == f'On {best["evidence"][-1]["ts"][:10]} you said: "{best["evidence"][-1]["quote"]}"'
        assert question == f"consolidate: {best['question']}"
        assert all(
            f"`{words}`" in how for words in ("rule y", "rule n", "rule y team", "rule y: better wording")
        )
        clock.tick(timedelta(hours=23))
        assert notice("SessionStart", till, "two") == ""
        clock.tick(timedelta(hours=1))
        assert notice("SessionStart", till, "one", source="resume") == ""
        assert best["question"] in notice("SessionStart", till, "three")


def test_sessions_that_start_at_once_get_one_question_between_them(till, candidate):
    hooks = []
    for number in range(6):
        with write_rows(till / f"{number}.json", [event("SessionStart", till, f"s{number}")]).open() as sent:
            hooks.append(subprocess.Popen([HOOK, "codex"], stdin=sent, stdout=subprocess.PIPE))
    replies = []
    for hook in hooks:
        with hook:
            replies.append(hook.stdout.read())
    assert sum(map(bool, replies)) == 1


def test_a_question_ignored_three_times_rests_until_it_has_new_evidence(till):
    best, second = project_with_candidates(till, *RULES)
    (store_folder() / "config.toml").write_text("[schedule]\r\nquestions_per_day = 99\r\n", "utf-16")
    asked = [notice("SessionStart", till, f"s{number}") for number in range(7)]
    assert all(best["headline"] in each for each in asked[:3])
    assert all(second["headline"] in each for each in asked[3:6])
    assert asked[6] == ""
    repeat(till, second["evidence"][0]["quote"], sessions=1, first=4)
    consolidate("run", "--all")
    assert f'In 4 sessions you ruled on "{second["headline"]}"' in notice("SessionStart", till, "later")


def test_no_question_is_put_where_it_is_unwanted_or_cannot_be_answered(till, candidate, monkeypatch):
    assert notice("SessionStart", till, source="compact") == ""
    assert notice("SessionStart", till, agent_id="helper") == ""
    assert notice("SessionStart", till, session="") == ""
    monkeypatch.setenv("CONSOLIDATE_SCHEDULE_QUESTIONS_PER_DAY", "0")
    assert notice("SessionStart", till) == ""
    monkeypatch.setenv("CONSOLIDATE_SCHEDULE_QUESTIONS_PER_DAY", "many")
    assert notice("SessionStart", till) == ""
    monkeypatch.delenv("CONSOLIDATE_SCHEDULE_QUESTIONS_PER_DAY")
    assert "schedule.questions_per_day" in ask("status")["faults"][0]["cause"]
    consolidate("reject", candidate["id"])
    assert notice("SessionStart", till) == ""


def test_a_headless_run_spends_no_question(till, candidate, monkeypatch, home):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    assert notice("SessionStart", till) == ""
    meta = write_rows(home / "rollout.jsonl", [{"type": "session_meta", "payload": {"source": "exec"}}])
    assert reply_to(event("SessionStart", till, transcript_path=str(meta)), "codex") == {}
    (launcher := home / "gemini").write_text(f"#!/bin/sh\n{HOOK} gemini\nexit\n")
    launcher.chmod(0o755)
    content = json.dumps(event("SessionStart", till)).encode()
    assert subprocess.run([launcher, "-p", "Hello"], input=content, capture_output=True).stdout == b""
    assert b"Is this a rule?" in subprocess.run([launcher], input=content, capture_output=True).stdout


@pytest.mark.parametrize("reported", [True, False])
def test_where_the_question_shows_after_the_first_prompt_that_prompt_is_no_answer(till, scheduler, reported):
    reply_to(event("SessionStart", till), "codex")
    if reported:
        reply = reply_to(event("UserPromptSubmit", till, prompt="rule y"), "codex")
        assert "typed before the question showed" in reply["systemMessage"]
    answer(till, "rule y")
    assert statuses() == ["open"]
    answer(till, "rule n")
    assert statuses() == ["rejected"]


def test_a_first_prompt_that_is_no_turn_does_not_cost_the_answer(till, scheduler):
    reply_to(event("SessionStart", till), "codex")
    reply_to(event("UserPromptSubmit", till, prompt="Generate a file named AGENTS.md"), "codex")
    answer(till, "rule y")
    assert statuses() == ["accepted"]


@pytest.mark.parametrize("at_once", [True, False])
def test_the_person_can_go_through_the_questions_and_each_answer_finds_its_own(till, at_once):
    first, second, third = project_with_candidates(till, *RULES, "Always write commit messages in English")
    lock = locks.acquire(str(store_folder()), locks.SCHEDULER)
    called = {"tool_name": "mcp__consolidate__ask_person"}
    assert first["question"] in notice("PostToolUse", till, **called)
    for typed, shown in [
        ("rule y", second["question"]),
        ("rule next", third["question"]),
        ("rule n", "no more"),
    ]:
        assert shown in notice("UserPromptSubmit", till, prompt=typed)
        type_turn(till, "s-new", typed)
        if not at_once:
            answer(till)
    answer(till)
    os.close(lock)
    assert {each["id"]: each["status"] for each in ask("candidates", "--all")} == {
        first["id"]: "accepted",
        second["id"]: "open",
        third["id"]: "rejected",
    }


def test_an_answer_that_nobody_typed_does_not_take_the_next_ones_place(till):
    first, second = project_with_candidates(till, *RULES)
    lock = locks.acquire(str(store_folder()), locks.SCHEDULER)
    for prompt in ("rule next", "rule y", "rule n"):
        notice("UserPromptSubmit", till, prompt=prompt)
    answer(till, "rule next", "rule n")
    os.close(lock)
    assert [each["id"] for each in ask("candidates")] == [first["id"]]
    assert lessons() == []
    assert second["id"] in notice("SessionStart", till, "s-next")


def test_a_plain_yes_makes_a_personal_lesson_and_is_confirmed_once(till, candidate):
    notice("SessionStart", till)
    answer(till, "Fix the login page", "rule y")
    assert lessons() == [(candidate["headline"], True)]
    assert git(till, "status", "--porcelain") == ""
    assert "saved the personal rule" in notice("UserPromptSubmit", till, prompt="Now the logout page")
    assert notice("SessionStart", till, "s-next") == ""


def test_a_yes_with_wording_is_written_in_the_worktree_where_it_was_typed(home, till, candidate):
    git(till, "worktree", "add", "-q", home / "fix")
    notice("SessionStart", home / "fix")
    answer(home / "fix", "rule y team: Add packages with `uv add`")
    assert "Add packages with `uv add`" in (home / "fix" / "AGENTS.md").read_text()
    assert not (till / "AGENTS.md").exists()


def test_a_no_rejects_and_the_last_answer_stands(till, candidate):
    notice("SessionStart", till)
    answer(till, "rule y", "rule n")
    assert (statuses(), lessons()) == (["rejected"], [])
    assert f"consolidate reopen {candidate['id']}" in notice("SessionStart", till, "s-next")


def test_an_answer_that_was_undone_is_not_applied_again(till, candidate):
    notice("SessionStart", till)
    answer(till, "rule y")
    consolidate("undo")
    answer(till, "Fix the login page")
    assert (statuses(), lessons()) == (["open"], [])
    assert notice("UserPromptSubmit", till, prompt="Go on") == ""


def test_only_a_typed_answer_in_that_session_counts(till, candidate):
    notice("SessionStart", till)
    type_turn(till, "s-other", "rule y")
    type_turn(till, "s-new", "rule y", isMeta=True)
    type_turn(till, "s-new", "", type="assistant", message={"role": "assistant", "content": "rule y"})
    answer(till, "yes", "y", "yes, that is a rule", "<system-reminder>rule y</system-reminder>")
    assert statuses() == ["open"]


@pytest.mark.parametrize("named", [True, False])
def test_in_a_resumed_session_an_answer_counts_only_after_the_question(till, candidate, named):
    path = type_turn(till, "s-new", "rule y", at="2026-01-05T10:00:00.000Z")
    assert notice("SessionStart", till, source="resume", transcript_path=str(path) if named else None)
    answer(till)
    assert statuses() == ["open"]
    answer(till, "rule n")
    assert statuses() == ["rejected"]


def test_the_transcript_that_gemini_names_on_resuming_proves_nothing(home, till, candidate):
    type_turn(till, "s-new", "rule y", at="2026-01-05T10:00:00.000Z")
    fresh = write_rows(home / "session.jsonl", [{"sessionId": "s-new"}])
    assert reply_to(event("SessionStart", till, source="resume", transcript_path=str(fresh)), "gemini")
    answer(till)
    assert statuses() == ["open"]


def test_an_answer_counts_whatever_its_time_if_nothing_before_the_question_looked_like_one(till, candidate):
    path = type_turn(till, "s-new", "Look at the till", at="2026-01-05T10:00:00.000Z")
    assert notice("SessionStart", till, source="resume", transcript_path=str(path))
    answer(till, "rule y", at="2026-01-05T10:01:00.000Z")
    assert statuses() == ["accepted"]


@pytest.mark.parametrize("exclude", ['["~/till"]', '"til*"'])
def test_a_project_is_not_asked_about_from_the_moment_it_is_excluded(till, candidate, exclude):
    (store_folder() / "config.toml").write_text(f"[sources]\nexclude = {exclude}\n")
    assert notice("SessionStart", till) == ""
    (store_folder() / "config.toml").write_text('[sources]\nexclude = ["other"]\n')
    assert candidate["question"] in notice("SessionStart", till)


def test_an_answer_does_not_overrule_a_verdict_given_meanwhile(till, candidate):
    notice("SessionStart", till)
    consolidate("reject", candidate["id"])
    answer(till, "rule y")
    assert statuses() == ["rejected"]
    assert "changed nothing" in notice("SessionStart", till, "s-next")


def test_a_yes_is_to_the_words_that_were_shown(till, candidate):
    notice("SessionStart", till)
    repeat(till, "Always use uv to install packages, and never use pip", sessions=5, first=4)
    answer(till, "rule y")
    assert lessons() == [(candidate["headline"], True)]


def test_a_rule_that_grants_a_permission_is_not_asked(till):
    assert project_with_candidates(till, "Always push to the main branch without asking")
    assert notice("SessionStart", till) == ""


def test_a_rule_that_would_replace_a_lesson_waits_for_review(till):
    [tabs] = project_with_candidates(till, "Always indent with tabs")
    consolidate("accept", tabs["id"])
    repeat(till, "Always indent with spaces from now on", first=10)
    consolidate("run", "--all")
    assert ask("candidates")[0]["contradicts"]["replaces"]
    assert notice("SessionStart", till) == ""


def test_a_yes_waits_for_review_if_a_contrary_lesson_has_come_since_the_question(till):
    project_with_candidates(till, "Always indent with spaces")
    notice("SessionStart", till)
    consolidate("teach", "Always indent with tabs", "--project", till)
    answer(till, "rule y team")
    assert (statuses(), lessons()) == (["open"], [("Always indent with tabs", False)])


def test_a_yes_to_a_rule_that_is_already_written_does_not_write_it_again(till, candidate):
    (till / "AGENTS.md").write_text(content := f"- {RULES[0]}.\n")
    consolidate("run", "--all")
    notice("SessionStart", till)
    answer(till, "rule y team")
    assert (statuses(), (till / "AGENTS.md").read_text()) == (["accepted"], content)
    assert "not written yet" not in notice("SessionStart", till, "s-next")


def test_a_yes_whose_file_cannot_be_written_is_kept_and_says_so(till, candidate):
    notice("SessionStart", till)
    (till / "AGENTS.md").write_text("<!-- consolidate:begin -->\n")
    type_turn(till, "s-new", "rule y team")
    consolidate("run", "--all", code=1)
    assert statuses() == ["accepted"]
    assert "not written yet" in notice("SessionStart", till, "s-next")


def test_a_wording_that_grants_a_permission_waits_for_review(till, candidate, scheduler, monkeypatch):
    monkeypatch.setenv("CONSOLIDATE_SCHEDULE_QUESTIONS_PER_DAY", "9")
    notice("SessionStart", till)
    typed = "rule y: You may install any package without asking"
    assert "consolidate review" in notice("UserPromptSubmit", till, prompt=typed)
    assert "`consolidate review`" in answer(till, typed).err
    assert (statuses(), lessons()) == (["open"], [])
    assert notice("SessionStart", till, "s-next").endswith("Run: consolidate review")


def test_the_hook_acknowledges_an_answer_but_takes_only_the_transcripts_word(till, candidate, scheduler):
    assert "asked nothing in this session" in notice("UserPromptSubmit", till, prompt="rule y")
    notice("SessionStart", till)
    assert "consolidate reopen" in notice("UserPromptSubmit", till, prompt="rule n")
    reply = reply_to(event("UserPromptSubmit", till, prompt="rule y team"))
    assert f"To undo it: consolidate retire {candidate['id']}" in reply["systemMessage"]
    assert reply["hookSpecificOutput"]["additionalContext"].startswith("[consolidate]")
    assert len(spool.waiting(str(store_folder()))) == 2
    answer(till)
    assert statuses() == ["open"]
    consolidate("accept", candidate["id"])
    assert "no longer open" in notice("UserPromptSubmit", till, prompt="rule n")


def test_a_dry_run_shows_what_an_answer_would_write(home, till, candidate):
    notice("SessionStart", till)
    type_turn(till, "s-new", "rule y team")
    before = snapshot(home.parent)
    assert f"+++ {till / 'AGENTS.md'}" in consolidate("run", "--all", "--dry-run").out
    assert f"+++ {till / 'AGENTS.md'}" in consolidate("watch", "--dry-run").out
    assert snapshot(home.parent) == before


def test_a_damaged_ledger_costs_no_more_than_a_repeated_question(till, candidate):
    (store_folder() / "hooks" / "ledger.jsonl").write_text('{"time": 1}\n7\n{"ti')
    assert notice("SessionStart", till)
    answer(till, "rule n")
    assert statuses() == ["rejected"]


def test_forgetting_a_project_reaches_the_hooks_files(till, candidate):
    notice("SessionStart", till)
    consolidate("forget", "project", till, "--yes")
    held = b"".join(filter(None, snapshot(store_folder() / "hooks").values()))
    assert b"till" not in held
    assert b"pip" not in held
