"""Lessons for the team, for one person and for all their projects, and the files that each goes to."""

import pytest

from support.command import ask, at_terminal, consolidate
from support.lessons import candidate_for, lesson, replace_in, rules_in, sync, teach
from support.worktrees import git, lay_out, repository
from support.world import OTHER_RULE, RULE, store_folder

PERSONAL = ".claude/rules/consolidate.local.md"
HOME_RULE = "Always run the tests with /home/dev/envs/x/bin/python"


@pytest.fixture
def shop(home, monkeypatch):
    lay_out(home, {".claude/": ""})
    monkeypatch.chdir(repository(home / "shop", {"AGENTS.md": "# Shop\n"}))
    return home / "shop"


@pytest.fixture
def blog(home):
    return repository(home / "blog")


@pytest.fixture
def user_file(home):
    return home / ".claude/CLAUDE.md"


def test_a_personal_lesson_is_loaded_and_never_committed(shop):
    outcome = consolidate("teach", RULE, "--personal", "--commit")
    assert "loaded by Claude Code" in outcome.out
    assert "not committed" in outcome.err
    assert (rules_in(shop / PERSONAL), git(shop, "status", "--porcelain")) == ([RULE], "")
    assert git(shop, "rev-list", "--count", "HEAD") == "1"
    assert "loaded by Claude Code" in consolidate("teach", OTHER_RULE).out


def test_an_ignore_file_that_shows_the_personal_file_is_pointed_out(shop):
    lay_out(shop, {".gitignore": "!*.md\n"})
    assert "makes git show" in consolidate("teach", RULE, "--personal").err


def test_a_tool_that_misses_a_personal_lesson_is_named(shop, home):
    lay_out(home, {".codex/": "", ".cursor/": ""})
    said = consolidate("teach", RULE, "--personal").err
    assert "through the hook" in said
    assert "`--to cursor`" in said
    assert "Cursor will not" not in consolidate("teach", RULE, "--personal", "--to", "cursor").err
    assert git(shop, "status", "--porcelain") == ""


def test_a_home_path_is_offered_only_as_personal(shop):
    key = candidate_for(shop, HOME_RULE)
    assert f"Yes adds to {shop / PERSONAL}" in consolidate("review").out
    outcome = consolidate("accept", key, "--json")
    assert (outcome.json["audience"], rules_in(shop / PERSONAL)) == ("personal", [HOME_RULE])
    assert "names a home folder" in outcome.err
    assert git(shop, "status", "--porcelain") == ""


def test_the_wording_decides_whether_a_rule_can_be_shared(shop):
    key = candidate_for(shop, HOME_RULE)
    assert ask("accept", key, "--text", "Use the project's Python")["audience"] == "team"
    assert ask("accept", key, "--text", HOME_RULE)["audience"] == "personal"
    assert (rules_in(shop / "AGENTS.md"), rules_in(shop / PERSONAL)) == ([], [HOME_RULE])
    consolidate("undo")
    assert (rules_in(shop / "AGENTS.md"), rules_in(shop / PERSONAL)) == (["Use the project's Python"], [])


def test_a_rule_in_the_first_person_gets_a_hint(shop):
    candidate_for(shop, "Never merge pull requests, I will merge them myself")
    assert "for you alone" in consolidate("review").out


def test_a_lesson_moves_between_the_team_and_the_person(shop):
    key = ask("accept", candidate_for(shop, RULE))["id"]
    consolidate("accept", key, "--personal")
    consolidate("accept", key)
    assert (rules_in(shop / "AGENTS.md"), rules_in(shop / PERSONAL)) == ([], [RULE])
    assert teach(RULE) == key
    assert (rules_in(shop / "AGENTS.md"), rules_in(shop / PERSONAL)) == ([RULE], [])
    consolidate("undo")
    assert (lesson(key)["audience"], rules_in(shop / PERSONAL)) == ("personal", [RULE])


@pytest.mark.parametrize(
    ("target", "name", "folder", "tool"),
    [
        ("claude-rules", ".claude/rules/consolidate.md", ".claude/", "Claude Code"),
        ("gemini", "GEMINI.md", ".gemini/", "Gemini CLI"),
        ("cursor", ".cursor/rules/consolidate.mdc", ".cursor/", "Cursor"),
        ("copilot", ".github/copilot-instructions.md", ".copilot/", "Copilot"),
    ],
)
def test_a_target_can_be_named(home, blog, target, name, folder, tool):
    lay_out(home, {folder: ""})
    outcome = consolidate("teach", RULE, "--to", target, "--project", blog)
    assert (f"loaded by {tool}." in outcome.out, outcome.err) == (True, "")
    teach(OTHER_RULE, "--project", blog)
    assert sorted(rules_in(blog / name)) == [OTHER_RULE, RULE]


def test_the_setting_keeps_several_files_in_step(shop, home):
    lay_out(home, {".gemini/": ""})
    lay_out(store_folder(), {"config.toml": '[lessons]\ntargets = ["agents", "gemini"]\n'})
    files = [shop / "AGENTS.md", shop / "GEMINI.md"]
    assert consolidate("teach", RULE, "--commit").err == ""
    assert git(shop, "show", "--name-only", "--format=").split() == ["AGENTS.md", "GEMINI.md"]
    teach("Mine alone", "--personal")
    key = teach(OTHER_RULE, "--to", "agents", "--to", "copilot")
    consolidate("retire", key)
    assert [rules_in(file) for file in files] == [[RULE], [RULE]]
    consolidate("undo")
    assert lesson(key)["files"] == [str(files[0]), str(shop / ".github/copilot-instructions.md")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--personal", "--to", "gemini"), "no personal file"),
        (("--user", "--to", "gemini"), "Leave out --to"),
    ],
)
def test_a_request_that_cannot_be_met_saves_nothing(shop, options, message):
    assert message in consolidate("teach", RULE, *options, code=2).err
    assert ask("lessons") == []


def test_a_full_file_is_pointed_out_at_once_with_what_to_move(shop, home):
    lay_out(home, {".codex/": ""})
    lay_out(shop, {"AGENTS.md": f"# Shop\n\n## History\n\n```\n# not a heading\n```\n{'x' * 32_700}\n"})
    for outcome in (consolidate("teach", RULE), consolidate("lessons")):
        assert "the end is cut off" in outcome.err
        assert 'Move the section "History"' in outcome.err
    assert rules_in(shop / "AGENTS.md") == [RULE]


def test_a_rule_of_several_projects_is_asked_about_once(shop, blog, user_file):
    candidate_for(shop, RULE)
    candidate_for(blog, "Always use uv to install the packages, never pip")
    seen = at_terminal("review", "--all", answers=[("[a]ll projects", "a")])
    assert seen.count("Is this a rule?") == 1
    assert len(rules_in(user_file)) == len(ask("lessons", "--all")) == 1
    consolidate("run", "--all")
    assert [each["status"] for each in ask("candidates", "--all")] == ["accepted", "accepted"]
    assert [git(project, "status", "--porcelain") for project in (shop, blog)] == ["", ""]


def test_undo_asks_again_in_every_project(shop, blog, user_file):
    key = candidate_for(shop, RULE)
    candidate_for(blog, RULE)
    consolidate("accept", key, "--user")
    consolidate("undo")
    consolidate("run", "--all")
    assert [each["status"] for each in ask("candidates", "--all")] == ["open", "open"]
    assert (user_file.exists(), ask("lessons", "--project", blog)) == (False, [])
    consolidate("accept", key, "--user")
    assert (rules_in(user_file), ask("candidates", "--project", blog)) == ([RULE], [])


def test_a_plain_yes_stays_in_its_project(shop, blog, user_file):
    key, twin = candidate_for(shop, RULE), candidate_for(blog, RULE)
    consolidate("accept", key)
    assert [each["id"] for each in ask("candidates", "--project", blog)] == [twin]
    assert "1 other project" in consolidate("review", "--project", blog).out
    assert not user_file.exists()


def test_a_project_that_comes_later_is_not_asked(home, blog, user_file):
    lay_out(home, {".claude/": ""})
    key = teach(RULE, "--user")
    assert candidate_for(blog, RULE) is None
    assert lesson(key, "--project", blog)["files"] == [str(user_file)]
    replace_in(user_file, RULE, "Use uv")
    sync()
    assert lesson(key, "--project", blog)["text"] == "Use uv"
    consolidate("retire", key, "--project", blog)
    assert (user_file.exists(), lesson(key)["status"]) == (False, "retired")
    consolidate("undo", "--project", blog)
    assert (rules_in(user_file), lesson(key)["status"]) == (["Use uv"], "active")


def test_a_projects_lesson_can_become_user_level(shop, blog, user_file):
    teach(OTHER_RULE, "--project", blog)
    key = teach(RULE)
    assert teach(RULE, "--user") == key
    sync()
    assert (rules_in(shop / "AGENTS.md"), rules_in(user_file)) == ([], [RULE])
    assert "Retire it" in consolidate("teach", RULE, "--personal", code=2).err
    consolidate("undo")
    assert (rules_in(shop / "AGENTS.md"), rules_in(user_file)) == ([RULE], [])
    assert [each["text"] for each in ask("lessons", "--project", blog)] == [OTHER_RULE]


def test_each_tool_gets_a_user_level_lesson_once(shop, home):
    lay_out(home, {"dotfiles/rules.md": "Mine\n", ".claude/CLAUDE.md": "-> ../dotfiles/rules.md"})
    lay_out(
        home, {".codex/AGENTS.override.md": "x\n", ".gemini/": "", ".config/opencode/": "", ".cursor/": ""}
    )
    outcome = consolidate("teach", RULE, "--user", "--json")
    names = ["dotfiles/rules.md", ".codex/AGENTS.override.md", ".gemini/GEMINI.md"]
    assert outcome.json["files"] == [str(home / name) for name in names]
    assert "loaded by Claude Code, opencode" in outcome.err
    assert "Cursor loads no user-level file" in outcome.err


def test_without_a_tool_there_is_no_user_level_file(home):
    assert "Start your tool once" in consolidate("teach", RULE, "--user", code=1).err
    assert (ask("lessons"), list(home.iterdir())) == ([], [])


def test_a_user_level_lesson_outlives_the_project_where_it_was_taught(shop, blog, user_file):
    teach(OTHER_RULE, "--project", blog)
    key = teach(RULE, "--user")
    consolidate("forget", "project", shop, "--yes")
    sync()
    assert lesson(key, "--project", blog)["files"] == [str(user_file)]
    consolidate("retire", key, "--project", blog)
    assert rules_in(user_file) == []
