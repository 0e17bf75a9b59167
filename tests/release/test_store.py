"""A store that the last release built opens whole."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from release import story
from release.compare import changes, lost_rows

from support.command import at_terminal
from support.release import CHECKOUT

PROMPT = "Fix the crash in the billing service"
READING = (
    "candidates --all",
    "lessons --all",
    "report --all",
    "projects",
    "rules list",
    "rules history",
    "facts list",
    "rewrite mode",
    "rewrite --dry-run",
    "memories --all",
    "memories --kind document",
    "memories --kind correction",
    "memories log --limit 100",
    "memories questions",
    "search refunds --dry-run",
    "search Postgres --dry-run",
    "issues list --status blocked",
    "issues list --status open",
    "where",
)
# Each call makes these anew.
FRESH = ("answer_id", "rewrite_id", "ts")


def answers(version, commands=READING):
    found = {command: version(*command.split(), stdin=PROMPT) for command in commands}
    for reply in found.values():
        for key in FRESH if isinstance(reply, dict) else ():
            reply.pop(key, None)
    return found


@pytest.fixture(scope="module")
def before(machine, history, released):
    machine.restore()
    return {"rows": released("export", "--all"), "files": machine.files(), "answers": answers(released)}


def test_the_store_holds_something_of_every_kind(before, old_store):
    def values(kind, key):
        return {row[key] for row in before["rows"] if row["type"] == kind}

    assert values("candidate", "status") == {"open", "accepted", "rejected"}
    assert values("lesson", "status") == {"active", "retired"}
    assert values("lesson", "personal") == {0, 1}
    assert any(values("lesson", "user_line"))
    assert values("issue", "status") == {"open", "blocked", "closed"}
    assert values("chunk", "layer") == {"source", "operator"}
    assert values("rewrite_mode", "mode") >= {"apply"}
    assert story.DRAFTED in values("drafted_rule", "text")
    assert story.ACCEPTED in values("turn", "text")
    assert not list((old_store.home / ".claude").rglob("*.jsonl"))
    assert all(before["answers"].values())


def test_opening_it_changes_no_answer_row_or_file(before, old_store, today):
    assert lost_rows(before["rows"], today("export", "--all")) == []
    assert changes(before["answers"], answers(today)) == []
    assert old_store.files() == before["files"]


def test_the_first_run_changes_no_answer_or_file_and_loses_no_row(before, old_store, today):
    assert not any(agent["failed"] for agent in today("run", "--all")["agents"])
    rows = today("export", "--all")
    assert changes(before["answers"], answers(today)) == []
    assert old_store.files() == before["files"]
    # A run updates when each agent last ran and which miner has read a project, and finds the moments afresh.
    # Those that a verdict or a candidate rests on are rows of evidence.
    lasting = (row for row in before["rows"] if row["type"] not in ("run", "moment"))
    kept = [{key: row[key] for key in row if key != "miner"} for row in lasting]
    assert lost_rows(kept, rows) == []


def test_what_was_forgotten_is_not_read_again(old_store, today):
    old_store.type("again", f"Send {story.FORGOTTEN} the invoice", story.day(27))
    old_store.type("private", "Make the letter of resignation shorter", story.day(27))
    old_store.type("other", "Send the others a reminder", story.day(27))
    today("run", "--all")
    assert "Send the others a reminder" in json.dumps(today("export", "--all"))
    stored = b"".join(path.read_bytes() for path in old_store.store.rglob("*") if path.is_file())
    assert story.FORGOTTEN.encode() not in stored
    assert b"resignation" not in stored


def test_undo_walks_back_through_every_kind_of_change_as_the_release_does(before, old_store, released, today):
    journal = [row for row in before["rows"] if row["type"] == "journal"][::-1]
    kinds = released.request("script", "from consolidate.service.undo import _REVERSALS; print(*_REVERSALS)")
    assert {entry["action"] for entry in journal} == set(kinds.split())
    looks = ("lessons --all", "candidates --all", "rewrite mode", "memories --all", "memories questions")

    def walk(version):
        old_store.restore()
        steps = {}
        for entry, following in zip(journal, [*journal[1:], {}], strict=True):
            step = {"undo": version("undo", folder=entry["project"])}
            if not entry["action"] == following.get("action") == "remember":
                step |= answers(version, looks) | {"files": sorted(old_store.files().items())}
            steps[f"{entry['id']} {entry['action']}"] = step
        assert version.outcome("undo").code == 1
        return steps

    assert changes(walk(released), walk(today)) == []


def test_the_questions_about_candidates_and_memories_can_be_answered(old_store, today):
    today("accept", story.one(today("candidates"), headline=story.DRAFTED)["id"])
    assert story.DRAFTED in (old_store.shop / "AGENTS.md").read_text()
    questions = today("memories", "questions")
    for kind, choice in (("contradiction", "older"), ("merge", "yes"), ("correction", "yes")):
        today("memories", "answer", story.one(questions, kind=kind)["issue"], choice)
    assert today("memories", "questions") == []
    notes = [note["content"] for note in today("memories") if note["status"] == "active"]
    [kept, dropped] = story.one(questions, kind="contradiction")["memories"]
    assert (kept["content"] in notes, dropped["content"] in notes) == (True, False)
    assert sum("scanner" in note for note in notes) == sum("relay" in note for note in notes) == 1
    assert today("search", "parcels")["results"][0]["text"] == "At two."


def test_the_questions_about_lessons_and_rules_can_be_answered(old_store, today, monkeypatch):
    def waiting():
        found = today("issues", "list", "--agent", "person", "--status", "open")
        return {label for each in found for label in each["labels"]}

    labels = {"missing-line", "ignored-lesson", "bad-rule"}
    assert waiting() >= labels
    for name, value in today.env.items():
        monkeypatch.setenv(name, value)
    shown = at_terminal("review", "--project", old_store.blog, answers=[("[q]uit: ", "leave it")] * 3)
    assert all(text in shown for text in (story.MISSING, story.IGNORED, "Mind the readers."))
    today("run", "--all")
    assert not waiting() & labels


def test_blocked_work_can_be_taken_up(old_store, today):
    [blocked] = today("issues", "list", "--status", "blocked")
    row = {"session": "mended", "role": "user", "text": "Look at the mended log"}
    (old_store.home / "broken.jsonl").write_text(json.dumps(row) + "\n")
    assert today("process", blocked["id"])["status"] == "closed"
    assert row["text"] in json.dumps(today("export", "--all"))


def test_the_hook_works_from_the_snapshots_of_the_release(old_store, released, today):
    def replies(version):
        old_store.restore()
        return [
            version.hook("SessionStart", "next", source="startup"),
            version.hook("UserPromptSubmit", "next", prompt=PROMPT),
            version.hook("UserPromptSubmit", "next", prompt="Install the requests package"),
        ]

    expected = replies(released)
    assert story.DRAFTED in expected[0]["systemMessage"]
    added = "".join(reply["hookSpecificOutput"]["additionalContext"] for reply in expected[1:])
    assert [text for text in (story.ACCEPTED, "Add a test", "acme/ledger") if text not in added] == [], added
    assert changes(expected, replies(today)) == []


def test_the_question_that_the_old_hook_asked_takes_its_answer(old_store, today):
    known = {lesson["id"] for lesson in today("lessons")}
    old_store.type(story.ASKED_IN, "rule y", datetime.now(UTC) + timedelta(seconds=1))
    today("run", "--all")
    [lesson] = [each for each in today("lessons") if each["id"] not in known]
    assert lesson["text"] == story.DRAFTED


def test_no_released_migration_has_changed(release):
    def scripts(folder):
        return {path.name: path.read_bytes() for path in (folder / "src").rglob("[0-9]*.sql")}

    old, new = scripts(release.folder), scripts(CHECKOUT)
    assert old
    assert [name for name in old if new.get(name) != old[name]] == []
    assert sorted(new)[: len(old)] == sorted(old)
