"""A lesson's line among hand edits, branches and worktrees."""

import shutil
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from consolidate.lessons.files.block import BEGIN, END, HEADING, render_line
from consolidate.lessons.verdicts import preview_accept
from consolidate.service.opening import open_workspace
from consolidate.system.files import MAX_FILE_BYTES
from support.command import ask, at_terminal, consolidate, finish, start
from support.lessons import candidate_for, lesson, missing_line_questions, replace_in, rules_in, sync, teach
from support.worktrees import commit_all, git, lay_out, repository
from support.world import OTHER_RULE, RULE, snapshot

INTRO = "# Shop\n\nOur own words.\n"
EDITED = "Use uv for everything, never pip"


@pytest.fixture
def shop(home, monkeypatch):
    monkeypatch.chdir(repository(home / "shop", {"AGENTS.md": INTRO, "app.py": "1\n"}))
    return home / "shop"


@pytest.fixture
def file(shop):
    return shop / "AGENTS.md"


@pytest.fixture
def fix(shop):
    git(shop, "worktree", "add", "-q", shop.with_name("fix"))
    return shop.with_name("fix")


def wording(key):
    found = lesson(key)
    return found["text"], found["version"], found["status"]


def is_idle():
    return ask("run", "lesson-writer")["agents"] == [
        {"name": "lesson-writer", "processed": 0, "failed": 0, "deferred": 0}
    ]


def test_rules_and_edits_outlive_their_transcripts(shop, file, home):
    first, second = (ask("accept", candidate_for(shop, rule))["id"] for rule in (RULE, OTHER_RULE))
    shutil.rmtree(home / "logs")
    replace_in(file, RULE, EDITED)
    replace_in(file, END, f"{END}\n\nBelow.")
    ask("accept", candidate_for(shop, "Always run the linter before you commit"))
    assert sorted(rules_in(file)) == ["Always run the linter before you commit", OTHER_RULE, EDITED]
    assert file.read_text().startswith(INTRO)
    assert file.read_text().endswith(f"{END}\n\nBelow.\n")
    assert (wording(first), wording(second)) == ((EDITED, 2, "active"), (OTHER_RULE, 1, "active"))
    assert is_idle()


def test_without_a_yes_the_tree_stays_as_it_is(shop):
    before = snapshot(shop)
    key = candidate_for(shop, RULE)
    assert f"+- {RULE}" in consolidate("accept", key, "--dry-run", "--commit").out
    consolidate("accept", key, "--dry-run", "--personal")
    consolidate("review")
    consolidate("reject", key)
    assert snapshot(shop) == before


def test_a_lesson_that_nobody_mentions_stays(shop, file):
    with freeze_time("2026-01-10"):
        key = teach("Never drop the audit table")
    before = snapshot(shop)
    with freeze_time("2026-07-29"):
        consolidate("run", "--all")
    assert (snapshot(shop), lesson(key)["status"]) == (before, "active")


def test_a_teammates_lines_stay(file):
    key = teach(RULE)
    theirs = f"{render_line('f' * 12, 'Their rule')}\n- One without an id\n"
    replace_in(file, END, theirs + END)
    teach(OTHER_RULE)
    consolidate("retire", key)
    consolidate("undo")
    assert theirs in file.read_text()
    assert len(ask("lessons")) == 2


def test_a_rewording_comes_after_an_edit_that_no_run_has_seen(shop, file):
    key = ask("accept", candidate_for(shop, RULE))["id"]
    replace_in(file, RULE, EDITED)
    assert ask("accept", key, "--text", "Use uv")["version"] == 3
    assert rules_in(file) == ["Use uv"]
    consolidate("undo")
    assert rules_in(file) == [EDITED]


def test_a_taught_lesson_can_be_reworded(file):
    key = teach(RULE)
    assert ask("reword", key, EDITED)["version"] == 2
    assert rules_in(file) == [EDITED]
    consolidate("undo")
    assert rules_in(file) == [RULE]
    consolidate("retire", key)
    assert "Restore it" in consolidate("reword", key, EDITED, code=2).err


def test_the_preview_of_a_yes_is_what_it_writes(shop, file):
    key = candidate_for(shop, RULE)
    with open_workspace() as context:
        [change] = preview_accept(context, key, text=EDITED)
    assert file.read_text() == INTRO
    consolidate("accept", key, "--text", EDITED)
    assert (change.path, change.after) == (file, file.read_bytes())


def test_typing_an_earlier_wording_is_an_edit(file):
    key = teach(RULE)
    for old, new in ((RULE, EDITED), (EDITED, RULE)):
        replace_in(file, old, new)
        assert "was edited" in sync().err
    assert wording(key) == (RULE, 3, "active")


def test_a_line_too_long_for_a_rule_stays_in_the_file_alone(file):
    key = teach(RULE)
    replace_in(file, RULE, "word " * 300)
    sync()
    assert wording(key) == (RULE, 1, "active")
    assert "another wording" in consolidate("lessons").err


def test_a_secret_typed_into_the_line_stays_out_of_the_store(file):
    key = teach(RULE)
    replace_in(file, RULE, "Use postgres://app:" + "FAKEpw9@db/x")
    sync()
    assert "FAKEpw9" not in lesson(key)["text"]
    assert "FAKEpw9" in file.read_text()
    assert is_idle()


@pytest.mark.parametrize("way", ["switch", "stash"])
def test_a_line_that_git_takes_away_is_asked_about_until_it_is_back(shop, file, way):
    git(shop, "switch", "-qc", "topic")
    key = teach(RULE, *(["--commit"] if way == "switch" else []))
    away, back = (
        (("switch", "main"), ("switch", "topic")) if way == "switch" else (("stash",), ("stash", "pop"))
    )
    git(shop, *away)
    assert "no longer in" in sync().err
    assert (file.read_text(), len(missing_line_questions())) == (INTRO, 1)
    assert f"consolidate restore {key}" in consolidate("lessons").err
    assert is_idle()
    git(shop, *back)
    sync()
    assert (rules_in(file), missing_line_questions(), wording(key)) == ([RULE], [], (RULE, 1, "active"))


def test_a_yes_on_one_branch_brings_no_rules_from_another(shop, file):
    git(shop, "switch", "-qc", "topic")
    teach(RULE, "--commit")
    git(shop, "switch", "-q", "main")
    teach(OTHER_RULE)
    assert rules_in(file) == [OTHER_RULE]


def test_an_earlier_wording_on_another_branch_is_no_edit(shop, file):
    key = teach(RULE, "--commit")
    git(shop, "switch", "-qc", "topic")
    replace_in(file, RULE, EDITED)
    commit_all(shop)
    for branch in ("topic", "main", "topic", "main"):
        git(shop, "switch", "-q", branch)
        sync()
        assert (wording(key), git(shop, "status", "--porcelain")) == ((EDITED, 2, "active"), "")
    assert "another wording" in consolidate("lessons").err
    consolidate("restore", key)
    assert rules_in(file) == [EDITED]


def test_a_retired_line_that_git_brings_back_is_pointed_out(shop, file):
    key = teach(RULE, "--commit")
    git(shop, "switch", "-qc", "topic")
    consolidate("retire", key, "--commit")
    git(shop, "switch", "-q", "main")
    assert "still has its line" in sync().err
    assert (rules_in(file), lesson(key)["status"]) == ([RULE], "retired")
    assert "is still in" in consolidate("lessons").err
    consolidate("retire", key)
    assert file.read_text() == INTRO


def test_a_conflict_in_a_rebase_stops_the_write_until_it_is_resolved(shop, file):
    file.write_text(f"{INTRO}\n{BEGIN}\n\n{HEADING}\n\n{END}\n")
    commit_all(shop)
    git(shop, "branch", "topic")
    teach(RULE, "--commit")
    git(shop, "switch", "-q", "topic")
    teach(OTHER_RULE, "--commit")
    git(shop, "rebase", "main", check=False)
    conflicted = file.read_text()
    assert "merge conflict" in finish(start("teach", "Ask first"), code=1).err
    assert file.read_text() == conflicted
    file.write_text(
        "".join(line for line in conflicted.splitlines(True) if line[0] not in "<=>" or "!--" in line)
    )
    git(shop, "add", "-A")
    git(shop, "-c", "core.editor=:", "rebase", "--continue")
    finish(start("run", "lesson-writer"))
    assert sorted(rules_in(file)) == ["Ask first", OTHER_RULE, RULE]
    assert missing_line_questions() == []
    assert is_idle()


def test_mending_the_markers_closes_the_issue(file):
    teach(RULE)
    whole = file.read_text()
    replace_in(file, END, "")
    assert "AGENTS.md, line 5: the block has no end" in sync(code=1).err
    assert missing_line_questions() == []
    file.write_text(whole)
    sync()
    assert is_idle()


def test_each_worktree_gets_the_answers_given_in_it(file, fix, monkeypatch):
    teach(RULE)
    lay_out(fix, {"web/": ""})
    monkeypatch.chdir(fix / "web")
    finish(start("teach", OTHER_RULE))
    sync()
    assert (rules_in(file), rules_in(fix / "AGENTS.md")) == ([RULE], [OTHER_RULE])
    assert (len(ask("lessons")), missing_line_questions()) == (2, [])


@pytest.mark.parametrize("harm", [lambda path: replace_in(path, END, ""), lambda path: path.chmod(0o444)])
def test_trouble_in_one_worktree_does_not_hold_up_another(file, fix, harm):
    key = teach(RULE, "--project", fix)
    harm(fix / "AGENTS.md")
    assert str(fix / "AGENTS.md") in consolidate("retire", key, code=1).err
    teach(OTHER_RULE)
    assert rules_in(file) == [OTHER_RULE]
    assert "yet to be written" in consolidate("lessons").err
    assert str(fix / "AGENTS.md") in sync(code=1).err


def test_a_line_is_followed_through_a_merge(shop, file, fix):
    key = teach(RULE, "--project", fix, "--commit")
    git(shop, "merge", "-q", "fix")
    git(shop, "worktree", "remove", fix)
    replace_in(file, RULE, EDITED)
    sync()
    assert (wording(key), lesson(key)["files"], missing_line_questions()) == (
        (EDITED, 2, "active"),
        [str(file)],
        [],
    )
    file.write_text(INTRO)
    sync()
    assert len(missing_line_questions()) == 1


def test_retiring_leaves_alone_a_worktree_that_git_brought_the_line_to(shop, file, fix):
    key = teach(RULE, "--commit")
    git(fix, "merge", "-q", "main")
    sync()
    consolidate("retire", key, "--commit")
    assert (file.read_text(), rules_in(fix / "AGENTS.md")) == (INTRO, [RULE])


def test_a_lesson_that_went_with_its_worktree_can_be_written_again(shop, file, fix):
    teach(RULE, "--project", fix)
    git(shop, "worktree", "remove", "--force", fix)
    sync()
    at_terminal("review", answers=[("[w]rite it again", "w")])
    assert (rules_in(file), missing_line_questions(), fix.exists()) == ([RULE], [], False)


def test_a_missing_line_is_written_where_it_was_missed(file, fix):
    teach(RULE, "--project", fix)
    git(fix, "restore", ".")
    sync()
    at_terminal("review", answers=[("[w]rite it again", "w")])
    assert (rules_in(file), rules_in(fix / "AGENTS.md")) == ([], [RULE])


def test_a_project_that_is_out_of_reach_for_a_while_loses_nothing(shop, home, monkeypatch):
    key = teach(RULE)
    monkeypatch.chdir(home)
    shop.rename(home / "away")
    sync()
    assert (shop.exists(), missing_line_questions()) == (False, [])
    (home / "away").rename(shop)
    consolidate("retire", key)
    assert (shop / "AGENTS.md").read_text() == INTRO


def test_a_block_that_moves_or_is_copied_is_followed(shop, file):
    key = teach(RULE)
    file.rename(shop / "CLAUDE.md")
    shutil.copy(shop / "CLAUDE.md", shop / "GEMINI.md")
    sync()
    assert missing_line_questions() == []
    consolidate("retire", key)
    assert [(shop / name).read_text() for name in ("CLAUDE.md", "GEMINI.md")] == [INTRO, INTRO]


def test_a_file_that_became_a_link_out_of_the_project_is_not_written(file, home):
    key = teach(RULE)
    file.symlink_to(file.rename(home / "elsewhere.md"))
    assert "not among the files" in consolidate("restore", key, code=1).err
    consolidate("retire", key)
    assert rules_in(home / "elsewhere.md") == [RULE]


def test_commit_takes_the_file_alone(shop):
    lay_out(shop, {"app.py": "2\n"})
    git(shop, "add", "app.py")
    assert "Committed as" in finish(start("teach", RULE, "--commit")).out
    assert git(shop, "show", "--name-only", "--format=%b") == f"{RULE}\n\n\nAGENTS.md"
    assert git(shop, "status", "--porcelain") == "M  app.py"


def test_a_commit_that_fails_still_reports_the_lesson(shop, file):
    lay_out(shop, {".git/hooks/pre-commit": "#!/bin/sh\necho not today; exit 1\n"})
    (shop / ".git/hooks/pre-commit").chmod(0o755)
    outcome = consolidate("teach", RULE, "--commit", "--json", code=1)
    assert (outcome.json["files"], rules_in(file)) == ([str(file)], [RULE])
    assert "not today" in outcome.err


@pytest.mark.parametrize(
    "files",
    [{}, {"AGENTS.md": ""}, {"AGENTS.md": "\ufeffa\r\nb"}, {"AGENTS.md": "a\n", "CLAUDE.md": "-> AGENTS.md"}],
)
@pytest.mark.parametrize("options", [(), ("--personal",), ("--to", "cursor", "--to", "claude")])
def test_undo_leaves_the_tree_as_it_was(home, files, options):
    project = repository(home / "shop", files)

    def tree():
        return {path: content for path, content in snapshot(project).items() if ".git" not in path.parts}

    before = tree()
    for rule in (RULE, OTHER_RULE):
        teach(rule, "--project", project, *options)
    assert tree() != before
    for _ in range(2):
        consolidate("undo", "--project", project)
    assert (tree(), git(project, "status", "--porcelain")) == (before, "")


def test_answers_given_at_once_are_all_written(file):
    rules = [f"Keep module {number} free of globals" for number in range(4)]
    for process in [start("teach", rule) for rule in rules]:
        finish(process)
    assert sorted(rules_in(file)) == rules


@pytest.mark.parametrize("rename_first", [False, True])
def test_a_kill_during_the_write_loses_and_doubles_nothing(shop, file, rename_first):
    script = f"""
import os, pathlib, signal
from consolidate.cli.app import main
rename = pathlib.Path.replace
def die(temporary, path):
    if {rename_first}:
        rename(temporary, path)
    os.kill(os.getpid(), signal.SIGKILL)
pathlib.Path.replace = die
main()
"""
    assert subprocess.run([sys.executable, "-c", script, "teach", RULE]).returncode == -signal.SIGKILL
    assert rules_in(file) == [RULE] * rename_first
    sync()
    assert (file.read_text().count(RULE), git(shop, "status", "--porcelain")) == (1, " M AGENTS.md")
    assert is_idle()


def test_a_project_that_cannot_be_planned_fails_alone(shop, file, home):
    key, other = teach(RULE), repository(home / "blog")
    lay_out(other, {".git/info/exclude": "#" * (MAX_FILE_BYTES + 1)})
    failed = consolidate("teach", OTHER_RULE, "--personal", "--project", other, code=1)
    assert "exclude is over the limit" in failed.err
    replace_in(file, RULE, EDITED)
    with freeze_time(datetime.now(UTC) + timedelta(minutes=1), tick=True):
        assert "exclude is over the limit" in sync(code=1).err
    assert wording(key) == (EDITED, 2, "active")
