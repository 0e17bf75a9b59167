"""Lessons that teammates commit, and lines that are adopted where they stand."""

import random
import subprocess
from pathlib import Path

import pytest

from consolidate.lessons.files.block import edit_block
from support.command import ask, consolidate
from support.lessons import lesson, missing_line_questions, replace_in, rules_in, sync, teach
from support.worktrees import commit_all, git, lay_out, repository
from support.world import OTHER_RULE, RULE

FIVE = [RULE, OTHER_RULE, "Keep it short", "Ask first", "Log in UTC"]
WRITTEN = """# Shop

- Be kind
- **Never** push to `main`,
  open a pull request.
- Log in UTC

Prices are cents.

The end.
"""
PUSH = "**Never** push to `main`, open a pull request."


@pytest.fixture
def theirs(home):
    """Runs a command as a teammate, in their clone and with their store."""
    folder = repository(home / "theirs", {"AGENTS.md": "# Shop\n", "web/page.js": ""})
    return lambda *words: ask(*words, "--commit", "--project", folder, "--store", home / "their-store")


@pytest.fixture
def clone(home, monkeypatch):
    def clone():
        git(home, "clone", "-q", "theirs", "shop")
        git(home / "shop", "remote", "set-url", "origin", "../theirs")
        monkeypatch.chdir(home / "shop")
        ask("run", "--all")
        return home / "shop"

    return clone


@pytest.fixture
def file(home, monkeypatch):
    monkeypatch.chdir(repository(home / "shop", {"AGENTS.md": WRITTEN}))
    return home / "shop/AGENTS.md"


def after(shop, *arguments):
    git(shop, *arguments, "-q")
    sync()
    return {each["id"]: (each["text"], each["status"]) for each in ask("lessons")}


def test_f9_a_clone_has_the_committed_lessons(theirs, clone):
    taught = {theirs("teach", rule)["id"]: rule for rule in FIVE}
    shop = clone()
    assert {each["id"]: each["text"] for each in ask("lessons")} == taught
    assert (git(shop, "status", "--porcelain"), ask("run", "lesson-writer")["agents"][0]["processed"]) == (
        "",
        0,
    )


@pytest.mark.parametrize("tool", [".claude/", ".gemini/"])
def test_a_scoped_lesson_comes_with_its_scope(theirs, clone, home, tool):
    lay_out(home, {tool: ""})
    key = theirs("teach", RULE, "--paths", "web")["id"]
    clone()
    assert (lesson(key)["text"], lesson(key)["paths"]) == (RULE, ["web/**"])


def test_rewordings_and_retirements_follow_this_branchs_history(theirs, clone):
    first = theirs("teach", RULE)["id"]
    second = theirs("teach", OTHER_RULE)["id"]
    theirs("reword", first, "Use uv")
    shop = clone()
    now = {first: ("Use uv", "active"), second: (OTHER_RULE, "active")}
    assert after(shop, "switch", "--detach", "HEAD~2") == now
    assert after(shop, "switch", "main") == now

    theirs("reword", first, RULE)
    theirs("retire", second)
    assert after(shop, "pull") == {first: (RULE, "active"), second: (OTHER_RULE, "retired")}
    assert after(shop, "switch", "--detach", "HEAD~1")[second][1] == "retired"
    after(shop, "switch", "main")
    assert missing_line_questions() == []

    theirs("restore", second)
    assert after(shop, "pull")[second][1] == "active"


def test_a_line_that_is_not_committed_is_not_taken_in(theirs, clone):
    theirs("teach", RULE)
    replace_in(clone() / "AGENTS.md", f"- {RULE}", f"- Typed <!-- id:{'a' * 12} -->\n- {RULE}")
    sync()
    assert [each["text"] for each in ask("lessons")] == [RULE]


@pytest.mark.parametrize("audience", ["--personal", "--user"])
def test_a_commit_changes_no_personal_or_user_level_lesson(file, home, audience):
    lay_out(home, {".claude/": ""})
    key = teach(RULE, audience)
    file.write_bytes(edit_block(file.read_bytes(), file, put={key: "Use pip"}, drop=()))
    for _ in ("added", "removed"):
        commit_all(file.parent)
        sync()
        assert [(each["text"], each["status"]) for each in ask("lessons")] == [(RULE, "active")]
        file.write_text(WRITTEN)


@pytest.mark.parametrize("what", [("phrase", "integer cents"), ("project", ".")])
def test_what_was_forgotten_does_not_come_back_from_the_file(theirs, clone, what):
    theirs("teach", OTHER_RULE)
    shop = clone()
    ask("forget", what[0], shop if what[1] == "." else what[1], "--yes")
    ask("run", "--all")
    assert ask("lessons") == []


def test_two_branches_that_each_add_a_rule_mostly_merge(home):
    chance, path = random.Random(1), Path("AGENTS.md")

    def added(content):
        return edit_block(content, path, put={chance.randbytes(6).hex(): "A rule"}, drop=())

    base = b""
    for _ in range(9):
        base = added(base)
    conflicts = 0
    for _ in range(60):
        for name, content in (("base", base), ("ours", added(base)), ("theirs", added(base))):
            (home / name).write_bytes(content)
        conflicts += bool(subprocess.run(["git", "merge-file", "-q", "ours", "base", "theirs"]).returncode)
    # Ten places, so one pair in ten must meet.
    assert conflicts <= 12


def test_undoing_a_retirement_puts_the_line_back_in_its_place(file):
    keys = [teach(rule, "--anyway") for rule in FIVE]
    before = file.read_text()
    for key in keys:
        ask("retire", key)
        ask("undo")
        assert file.read_text() == before


def test_adopting_changes_no_byte_and_can_be_taken_back(file):
    adopted = ask("adopt", "AGENTS.md:5")
    assert (adopted["text"], adopted["audience"], adopted["files"]) == (PUSH, "team", [str(file)])
    assert ask("adopt", f"{file}:4")["id"] == adopted["id"]
    ask("undo")
    assert (ask("lessons"), file.read_text()) == ([], WRITTEN)


@pytest.mark.parametrize("line", [3, 4, 6, 8, 10])
@pytest.mark.parametrize("saved", [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_an_adopted_line_is_reworded_and_retired_in_place(file, line, saved):
    file.write_text(WRITTEN, saved[0], newline=saved[1])
    before, adopted = file.read_bytes(), ask("adopt", f"AGENTS.md:{line}")
    ask("reword", adopted["id"], "Say it anew")
    assert file.read_text(saved[0]).splitlines()[line - 1].lstrip("- ") == "Say it anew"
    ask("undo")
    assert file.read_bytes() == before
    ask("retire", adopted["id"])
    assert adopted["text"][:8] not in file.read_text(saved[0])
    ask("undo")
    assert file.read_bytes() == before


def test_an_adopted_line_is_followed_as_the_file_changes(file):
    key = ask("adopt", "AGENTS.md:4")["id"]
    replace_in(file, "# Shop\n", "# Shop\n\nMore words.\n")
    replace_in(file, "open a pull request", "open a draft pull request")
    sync()
    assert (lesson(key)["text"], lesson(key)["version"]) == (PUSH.replace("a pull", "a draft pull"), 2)
    file.write_text(WRITTEN.replace("- **Never** push to `main`,\n  open a pull request.\n", ""))
    sync()
    assert (lesson(key)["version"], len(missing_line_questions())) == (2, 1)


def test_a_user_level_line_is_adopted_for_all_projects(file, home):
    lay_out(home, {".claude/CLAUDE.md": "- Answer briefly\n"})
    adopted = ask("adopt", "~/.claude/CLAUDE.md:1")
    ask("reword", adopted["id"], "Answer in a line")
    assert (adopted["audience"], (home / ".claude/CLAUDE.md").read_text()) == ("user", "- Answer in a line\n")
    assert rules_in(file) == []


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("AGENTS.md", "names no line"),
        ("AGENTS.md:1", "is a heading"),
        ("AGENTS.md:2", "has no text"),
        ("AGENTS.md:99", "has no text"),
        ("none.md:1", "no file"),
        ("../notes.md:1", "not in this project"),
        ("keys.md:1", "secret"),
    ],
)
def test_what_is_no_rule_is_not_adopted(file, home, place, cause):
    lay_out(home, {"notes.md": "Words\n", "shop/keys.md": "Use DB_PASSWORD=Xk2a9qLm77z\n"})
    assert cause in consolidate("adopt", place, code=2).err
    assert ask("lessons") == []
