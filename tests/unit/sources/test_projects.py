import shutil

import pytest

from consolidate.errors import SourceError
from consolidate.sources.discovery import discover, expand, fingerprint
from consolidate.sources.projects import project_of, worktree_of
from consolidate.text.repositories import remote_alias
from support.transcripts import markdown
from support.world import git, repository


def test_worktrees_subfolders_and_links_are_one_project(tmp_path):
    till, fix = repository(tmp_path / "w/till"), tmp_path / "w/till-fix"
    git(till, "worktree", "add", "-q", fix)
    (fix / "web").mkdir()
    (tmp_path / "link").symlink_to(till)
    folders = [
        till,
        fix,
        fix / "web",
        till / "deleted/since",
        tmp_path / "link",
        till / ".claude/worktrees/gone",
    ]
    assert {project_of(str(folder)).name for folder in folders} == {str(till)}
    assert project_of(repository(tmp_path / "x/till")).name != str(till)
    assert (worktree_of(fix / "web"), worktree_of(tmp_path)) == (fix, tmp_path)
    shutil.rmtree(till)
    assert project_of(fix / "web").name == str(fix)


def test_clones_share_an_alias(tmp_path):
    origin = repository(tmp_path / "origin")
    git(tmp_path, "clone", "-q", origin, "clone")
    assert project_of(tmp_path / "clone").aliases == (str(origin),)
    git(origin, "remote", "add", "upstream", "https://example.com/other/app")
    git(origin, "remote", "add", "origin", "https://me:" + "pw@Example.com/acme/app.git")
    assert project_of(origin).aliases == ("example.com/acme/app",)


@pytest.mark.parametrize(
    "url",
    [
        "git@Example.com:acme/app.git",
        "ssh://git@example.com:2222/acme/app",
        "https://a:b/c@example.com/acme/app.git/",
    ],
)
def test_spellings_of_a_remote(url):
    assert remote_alias(url) == "example.com/acme/app"


def test_worktrees_of_a_bare_repository_are_one_project(tmp_path):
    git(tmp_path, "clone", "-q", "--bare", repository(tmp_path / "origin"), "app.git")
    for name in "ab":
        git(tmp_path / "app.git", "worktree", "add", "-q", tmp_path / name)
    assert project_of(tmp_path / "a") == project_of(tmp_path / "b")


def test_dotfiles_at_home_do_not_swallow_other_folders(home):
    git(home, "init", "-q")
    assert [project_of(folder).name for folder in (home, home / "notes")] == [str(home), str(home / "notes")]


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("E:\\Проекты\\shop api", "E:\\Проекты\\shop api"),
        ("E:\\shop\\.claude\\worktrees\\fix\\src", "E:\\shop"),
        ("/gone/app/.worktrees/fix", "/gone/app"),
        ("/gone/" + "x" * 5000, "/gone/" + "x" * 5000),
    ],
    ids=range(4),
)
def test_a_folder_that_is_not_here_is_kept_intact(home, folder, name):
    git(home, "init", "-q")
    assert (project_of(folder).name, project_of(folder).root) == (name, name)
    assert [path.name for path in home.iterdir()] == [".git"]


def test_windows_spellings_of_a_folder_meet():
    assert project_of("e:/Shop").aliases == project_of("E:\\shop\\").aliases


def test_the_tools_own_variables_move_the_search(home, tmp_path):
    moved = {
        "CLAUDE_CONFIG_DIR": ("claude", "claude/projects/p/s.jsonl"),
        "CODEX_HOME": ("codex", "codex/archived_sessions/rollout-1.jsonl.zst"),
        "GEMINI_CLI_HOME": ("g", "g/.gemini/tmp/p/chats/session-1.json"),
        "XDG_DATA_HOME": ("data", "data/opencode/opencode-dev.db"),
        "OPENCODE_DB": ("my.sqlite", "my.sqlite"),
        "COPILOT_HOME": ("copilot", "copilot/session-state/s.jsonl"),
        "AIDER_CHAT_HISTORY_FILE": ("chat.md", "chat.md"),
    }
    files = {markdown(home / file, "") for _, file in moved.values()}
    env = {name: f"~/{value}" for name, (value, _) in moved.items()}
    assert {file for location in discover(env, home, [tmp_path / "gone"]) for file in location.files} == files


def test_expanding_a_folder(tmp_path):
    kept = [".specstory/history/a.md", "b.jsonl", "c.jsonl.zst", "storage/session/p/s.json"]
    left = [".git/x.json", "node_modules/x.json", "env/pyvenv.cfg", "env/lib/x.md", "a.py", "b.jsonl.zst"]
    for name in (*kept, *left, "s/subagents/x.jsonl", "storage/message/m.json", "storage/part/p.json"):
        markdown(tmp_path / name, "")
    assert expand(tmp_path) == [tmp_path / name for name in kept]
    assert expand(tmp_path / "a.py") == [tmp_path / "a.py"]
    assert fingerprint(tmp_path / "gone") == ""
    with pytest.raises(SourceError, match="does not exist"):
        expand(tmp_path / "gone")
