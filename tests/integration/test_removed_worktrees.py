"""Sessions in worktrees that are gone belong to their repository, and to no other."""

import shutil
from itertools import permutations

import pytest

from support.command import ask, at_terminal, consolidate
from support.projects import (
    codex_session,
    exclude,
    project,
    questions,
    removed_worktree,
    run,
    session,
    sessions_by_project,
)
from support.worktrees import commit_all, git
from support.world import OTHER_RULE, snapshot, store_folder

LAYOUTS = [
    "w/shop/.claude/worktrees/{}",
    "w/shop/.worktrees/{}",
    "w/shop-{}",
    "w/shop_{}/web",
    "w/shop.worktrees/{}",
    "w/shop-worktrees/{}",
    "conductor/workspaces/shop/{}",
    "conductor/workspaces/shop/{}/apps/docs",
    ".codex/worktrees/{}/shop",
    ".cursor/worktrees/shop/{}",
    "agents/shop/{}",
]
NAMES = ("a1f0", "b2e1", "c3d2")


@pytest.fixture
def shop(home):
    return project(home / "w/shop")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_three_sessions_in_removed_worktrees_make_one_question(home, shop, monkeypatch, layout):
    monkeypatch.chdir(shop)
    for name in NAMES:
        git(shop, "branch", f"fix-{name}")
        session(name, home / layout.format(name), f"fix-{name}")
    run()
    assert sessions_by_project() == {str(shop): 3}
    assert [each["sessions"] for each in ask("candidates")] == [3]
    assert "Nothing new" in run().out


@pytest.mark.parametrize("layout", [each for each in LAYOUTS if "work" in each])
@pytest.mark.parametrize("main_is_known", [True, False])
def test_a_repository_on_another_machine(layout, main_is_known):
    for name in NAMES:
        session(name, "/Users/kim/" + layout.format(name), f"kim/{name}")
    if main_is_known:
        session("main", "/Users/kim/w/shop", "main")
    run()
    assert list(sessions_by_project().values()) == [3 + main_is_known]


def test_a_join_is_told_and_can_be_undone_for_good(home, shop):
    for name in "ab":
        session(name, removed_worktree(shop, home / f"w/shop-{name}", f"fix-{name}"), f"fix-{name}")
    assert f"Joined {shop}-a and 1 other folder to {shop}" in run().err
    consolidate("undo")
    session("c", home / "w/shop-a", "fix-a")
    run()
    assert (sessions_by_project(), questions()) == ({f"{shop}-a": 2, f"{shop}-b": 1}, [])


def deleted_after(*command):
    def arrange(shop, branch):
        git(shop, *(word.format(branch) for word in command))
        git(shop, "checkout", "-q", "main")
        git(shop, "branch", "-q", "-D", branch)

    return arrange


def merged(shop, branch):
    git(shop, "checkout", "-q", branch)
    commit_all(shop)
    git(shop, "checkout", "-q", "main")
    git(shop, "merge", "-q", "--no-ff", "-m", f"Merge pull request #4 from acme/{branch}", branch)
    git(shop, "branch", "-q", "-D", branch)
    shutil.rmtree(shop / ".git/logs")


@pytest.mark.parametrize(
    "arrange",
    [
        lambda shop, _: git(shop, "pack-refs", "--all"),
        deleted_after("update-ref", "refs/remotes/origin/{}", "HEAD"),
        deleted_after("checkout", "-q", "{}"),
        merged,
    ],
    ids=["packed", "remote", "reflog", "merged"],
)
def test_a_distinctive_branch_needs_no_layout(home, shop, arrange):
    session("a", removed_worktree(shop, home / "scratch/one", "kim/round-the-prices"), "kim/round-the-prices")
    session("b", shop, "main")
    arrange(shop, "kim/round-the-prices")
    run()
    assert sessions_by_project() == {str(shop): 2}


def test_an_everyday_branch_name_joins_nothing(home, shop):
    git(shop, "branch", "add-dark-mode")
    session("a", home / "clients/blog", "add-dark-mode")
    session("b", shop, "main")
    run()
    assert sessions_by_project() == {str(shop): 1, str(home / "clients/blog"): 1}


def test_a_worktree_that_git_still_lists_needs_no_branch(home, shop):
    session("a", removed_worktree(shop, home / "w/one", "one", prune=False) / "web")
    run()
    assert sessions_by_project() == {str(shop): 1}


def test_a_recorded_commit_counts_but_not_a_templates(home, shop):
    first = git(shop, "rev-parse", "HEAD")
    commit_all(shop)
    head = git(shop, "rev-parse", "HEAD")
    session("main", shop, "main")
    codex_session(home, "a", home / "x/a", commit_hash=head)
    codex_session(home, "b", home / "x/b", commit_hash=first, branch="start")
    codex_session(home, "c", home / "x/c", commit_hash=head, branch="main")
    codex_session(home, "d", home / "x/d", commit_hash="0" * 40)
    run()
    assert sessions_by_project() == {str(shop): 2} | {str(home / "x" / name): 1 for name in "bcd"}


def test_the_order_of_reading_does_not_matter(home):
    remote = {"repository_url": "https://example.com/acme/shop"}
    files = [
        codex_session(home, "a", "/gone/long-name", **remote),
        codex_session(home, "b", "/gone/shop", **remote),
        session("c", "/gone/long-name"),
    ]
    for n, order in enumerate(permutations(files)):
        store = ("--store", home / f"store{n}")
        consolidate("run", "--all", *store, *(word for file in order for word in ("--source", file)))
        assert [(each["name"], each["sessions"]) for each in ask("projects", *store)] == [("/gone/shop", 3)]


@pytest.mark.parametrize(
    ("folder", "branch"),
    [
        ("w/shop-admin", "main"),
        ("w/shop-admin", "unknown-to-the-shop"),
        ("x/shop", "main"),
        ("x/blog", "feature/login"),
        ("x/blog", "dependabot/pip/requests-2.32"),
        ("workspaces/shop/api", "main"),
        ("conductor/workspaces/shop/oslo", "kim/unknown-to-the-shop"),
    ],
)
def test_what_may_be_unrelated_is_not_joined(home, shop, folder, branch):
    git(shop, "branch", "feature/login")
    git(shop, "branch", "dependabot/pip/requests-2.32")
    session("a", shop, "main")
    session("b", home / folder, branch)
    run()
    assert sessions_by_project() == {str(shop): 1, str(home / folder): 1}


def test_clones_in_a_folder_called_workspaces_stay_apart():
    for name, branch in (("api", "main"), ("web", "fix-menu"), ("docs", "main")):
        session(name, f"/Users/kim/workspaces/acme/{name}", branch)
    run()
    assert len(ask("projects")) == 3


def test_two_repositories_of_one_name_share_a_pool(home, shop):
    other = project(home / "x/shop")
    for name, main in (("a1f0", shop), ("b2e1", other)):
        session(f"in-{name}", main, "main")
        session(name, removed_worktree(main, home / f".codex/worktrees/{name}/shop", name), name)
    session("c", unknown := home / ".codex/worktrees/c3d2/shop")
    run()
    assert sessions_by_project() == {str(shop): 2, str(other): 2, str(unknown): 1}
    assert len(questions()) == 1


def test_a_different_remote_outweighs_the_layout(home):
    shop = project(home / "w/shop", "acme/shop")
    git(shop, "branch", "fix")
    session("a", shop)
    codex_session(home, "b", home / "w/shop-fix", branch="fix", repository_url="https://example.com/kim/shop")
    run()
    assert (len(ask("projects")), questions()) == (2, [])


def test_gone_subfolders():
    for name, folder in enumerate(("/gone/app", "/gone/app/web", "/gone/app/web/ui", "/gone/other")):
        session(str(name), folder, "main")
    session("above", "/gone", "HEAD")
    run()
    assert sessions_by_project() == {"/gone/app": 3, "/gone/other": 1, "/gone": 1}


@pytest.fixture
def doubtful(home, shop):
    session("main", shop, "main", "Show me the menu")
    folders = [f"{shop}-{n}" for n in range(4)]
    for n, folder in enumerate(folders):
        session(f"s{n}", folder, text=f"Open file {n}")
    run()
    assert questions() == [(str(shop), folders)]
    return folders


def test_one_question_for_a_group_names_its_command(shop, doubtful):
    assert f"consolidate projects merge {' '.join(doubtful)} {shop}" in consolidate("review").out
    consolidate("projects", "merge", *doubtful, shop)
    assert (sessions_by_project(), questions()) == ({str(shop): 5}, [])


def test_a_yes_in_review(shop, doubtful):
    at_terminal("review", answers=[("one project?", "y")])
    assert sessions_by_project() == {str(shop): 5}


def test_a_yes_that_is_undone_is_asked_again(shop, doubtful):
    [asked] = ask("issues", "list", "--label", "same-project")
    consolidate("issues", "answer", asked["id"], "yes")
    consolidate("undo")
    assert "belong to" in consolidate("review", "--all").out


def test_a_no_outlasts_new_evidence(shop, doubtful):
    at_terminal("review", answers=[("one project?", "n")])
    git(shop, "branch", "fix")
    session("later", doubtful[0], "fix")
    run()
    assert (len(ask("projects")), questions()) == (5, [])


def test_a_question_does_not_keep_a_forgotten_name(doubtful):
    consolidate("forget", "project", doubtful[2], "--yes")
    assert not any(doubtful[2].encode() in (data or b"") for data in snapshot(store_folder()).values())


@pytest.mark.parametrize("layout", [each for each in LAYOUTS if not each.startswith("agents")])
@pytest.mark.parametrize("how", ["exclude", "exclude above", "forget"])
def test_removed_worktrees_of_what_is_left_out_stay_out(home, shop, layout, how):
    session("main", shop, "main")
    if how == "forget":
        run()
        consolidate("forget", "project", shop, "--yes")
    else:
        exclude(store_folder(), shop if how == "exclude" else shop.parent)
    session("a", home / layout.format("a1f0"), "fix")
    session("other", "/gone/blog", "fix", OTHER_RULE)
    run()
    assert sessions_by_project() == {"/gone/blog": 1}


def test_an_excluded_worktree_is_not_joined_to_a_project_that_is_not(home, shop):
    session("main", shop, "main")
    session("a", folder := removed_worktree(shop, home / "w/shop-fix", "fix"), "fix")
    consolidate("run", "moment-extractor")
    exclude(store_folder(), folder)
    run()
    assert sessions_by_project() == {str(shop): 1, str(folder): 1}
    assert "sources.exclude" in consolidate("projects", "merge", folder, shop, code=2).err


def test_a_released_store_with_51_projects(home, shop, release):
    session("main", shop, "main", "Show me the menu")
    for n in range(50):
        session(f"s{n}", home / f"conductor/workspaces/shop/city{n}", text=f"Open file {n}")
    for n in range(3):
        session(f"yes{n}", home / "conductor/workspaces/shop/city1", day=n + 1)
        session(f"no{n}", home / "conductor/workspaces/shop/city2", text=OTHER_RULE, day=n + 1)
    release("run", "--all")
    assert len(release.ask("projects")) == 51
    yes, no = sorted(release.ask("candidates"), key=lambda each: each["project"])
    release("reject", no["id"])
    release("accept", yes["id"], "--project", shop)
    shutil.rmtree(home / ".claude/projects")
    run()
    assert sessions_by_project() == {str(shop): 57}
    assert {each["id"]: each["status"] for each in ask("candidates", "--all")} == {
        yes["id"]: "accepted",
        no["id"]: "rejected",
    }
    assert [(each["id"], each["project"]) for each in ask("lessons")] == [(yes["id"], str(shop))]


def test_real_sessions_in_a_front_ends_worktrees(shared):
    consolidate("run", "--all", "--source", shared / "corpus/raw/chkit")
    # The repository was renamed too, and nothing proves that.
    assert sorted(name.rpartition("/")[2] for name in sessions_by_project()) == ["chkit", "chx"]
    assert len(questions()) == 1
