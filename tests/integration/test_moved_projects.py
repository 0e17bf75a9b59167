"""A repository stays one project when its folder or its remote changes, and a copy of it is another."""

import json
import shutil

import pytest

from consolidate.hook_files.snapshot import Snapshot
from consolidate.hooks.dispatch import find_project
from consolidate.rewrite.snapshot import read_snapshot
from consolidate.system import git as git_module
from support.command import ask, consolidate
from support.projects import exclude, project, questions, run, session, sessions_by_project
from support.worktrees import commit_all, git, lay_out
from support.world import OTHER_RULE, RULE, snapshot, store_folder

NOTE = "The staging password rotates on Mondays"


def fill(folder, monkeypatch, command=consolidate):
    monkeypatch.chdir(folder)
    session("first", folder, "main", "Show me the menu")
    command("teach", RULE)
    command("remember", NOTE)
    command("ingest", "docs")
    command("run", "--all")
    return folder


@pytest.fixture
def shop(home, monkeypatch):
    return fill(project(home / "w/shop"), monkeypatch)


def rename(old, new):
    new.parent.mkdir(exist_ok=True)
    return old.rename(new)


def copy_and_delete(old, new):
    shutil.copytree(old, new)
    shutil.rmtree(old)
    return new


def assert_all_is_in(folder):
    [only] = ask("projects")
    assert (only["name"], only["root"], only["current"]) == (str(folder), str(folder), True)
    assert [each["files"] for each in ask("lessons") if each["text"] == RULE] == [[str(folder / "AGENTS.md")]]
    assert consolidate("search", "cloves").out.count("Zanzibar") == 1
    assert str(folder / "docs/tax.md") in json.dumps(ask("search", "cloves"))
    assert NOTE in consolidate("search", "staging").out


@pytest.mark.parametrize("remote", [None, "acme/shop"])
@pytest.mark.parametrize("move", [rename, copy_and_delete])
@pytest.mark.parametrize(
    "first",
    [["lessons"], ["search", "tax"], ["teach", OTHER_RULE], ["doctor"], ["run", "--all"]],
    ids=lambda c: c[0],
)
def test_everything_follows_the_folder(home, monkeypatch, remote, move, first):
    old = fill(project(home / "w/shop", remote), monkeypatch)
    [before] = ask("projects")
    monkeypatch.chdir(new := move(old, home / "x/till"))
    assert f"{old} has moved to {new}" in consolidate(*first).err
    assert_all_is_in(new)
    session("second", new, "main")
    run()
    assert_all_is_in(new)
    assert [(each["id"], each["sessions"]) for each in ask("projects")] == [(before["id"], 2)]
    assert ask("issues", "list", "--agent", "person", "--status", "open") == []


@pytest.mark.parametrize("move", [rename, copy_and_delete])
def test_a_run_elsewhere_learns_of_the_move_from_a_session(home, shop, monkeypatch, move):
    [before] = ask("projects")
    monkeypatch.chdir(home)
    session("second", new := move(shop, home / "x/till"), "main", day=2)
    run()
    monkeypatch.chdir(new)
    assert_all_is_in(new)
    assert ask("projects")[0]["id"] == before["id"]


def test_rule_files_corrections_and_the_hook_follow(home, shop, monkeypatch):
    before = ask("where")
    lay_out(home, {f"{before['corrections']}/vat.md": "# VAT\n\nVAT is nineteen percent.\n"})
    consolidate("facts", "add", "billing service", "repository", "acme/ledger")
    consolidate("teach", OTHER_RULE, "--personal")
    run()
    monkeypatch.chdir(new := rename(shop, home / "w/till"))
    assert find_project(Snapshot(str(store_folder())), str(new))["personal"][0]["text"] == OTHER_RULE
    assert "acme/ledger" in consolidate("facts").out
    assert read_snapshot(str(store_folder()), find_project(Snapshot(str(store_folder())), str(new))["name"])
    run()
    assert consolidate("search", "nineteen").out.count("nineteen percent") == 1
    assert not [path for path in snapshot(store_folder()) if path.name.startswith("shop-")]
    consolidate("undo")
    assert [each["text"] for each in ask("lessons")] == [RULE]


def test_a_move_before_the_first_run(home, monkeypatch):
    monkeypatch.chdir(old := project(home / "w/shop"))
    consolidate("remember", NOTE)
    monkeypatch.chdir(rename(old, home / "x/till"))
    assert NOTE in consolidate("search", "staging").out


def test_a_dry_run_shows_the_move_and_keeps_nothing(home, shop, monkeypatch):
    monkeypatch.chdir(rename(shop, home / "w/till"))
    before = snapshot(store_folder())
    assert len(ask("lessons", "--dry-run")) == 1
    assert snapshot(store_folder()) == before


def test_a_gone_folder_keeps_its_documents_and_doctor_says_so(home, shop, monkeypatch):
    monkeypatch.chdir(home)
    rename(shop, home / "unmounted/shop")
    run()
    assert "Zanzibar" in consolidate("search", "cloves").out
    [finding] = [each for each in ask("doctor")["checks"] if each["name"] == "projects"]
    assert finding["state"] == "warning"
    assert "projects merge" in finding["remedy"]


def test_gaining_and_changing_a_remote(home, shop):
    [before] = ask("projects")
    git(shop, "remote", "add", "origin", "https://example.com/acme/template")
    assert ask("projects")[0]["remotes"] == ["example.com/acme/template"]
    git(shop, "remote", "set-url", "origin", "https://example.com/acme/shop")
    assert_all_is_in(shop)
    assert [(each["id"], each["remotes"]) for each in ask("projects")] == [
        (before["id"], ["example.com/acme/shop"])
    ]
    session("clone", project(home / "x/clone", "acme/shop"))
    session("other", other := project(home / "x/other", "acme/template"))
    run()
    assert sessions_by_project() == {str(shop): 2, str(other): 1}


@pytest.mark.parametrize("moved_to", ["w/till", "x/till"])
def test_another_repository_at_the_old_path(home, shop, monkeypatch, moved_to):
    monkeypatch.chdir(home)
    new = rename(shop, home / moved_to)
    session("second", project(shop), "main")
    assert find_project(Snapshot(str(store_folder())), str(shop))["name"] != str(shop)
    run()
    assert ask("lessons", "--project", shop) == []
    assert len(ask("lessons", "--project", new)) == 1
    # A change of settings has every transcript read again.
    exclude(store_folder(), "nothing")
    run()
    assert sessions_by_project() == {str(shop): 1, str(new): 1}
    assert "Zanzibar" not in consolidate("search", "cloves", "--project", shop).out


def test_another_repository_at_a_path_that_was_left_earlier(home, shop, monkeypatch):
    monkeypatch.chdir(new := rename(shop, home / "w/till"))
    consolidate("lessons")
    monkeypatch.chdir(project(shop))
    consolidate("teach", OTHER_RULE)
    assert {each["name"]: each["lessons"] for each in ask("projects")} == {str(shop): 1, str(new): 1}


def test_two_folders_swap_names(home, shop, monkeypatch):
    monkeypatch.chdir(blog := project(home / "w/blog"))
    consolidate("teach", OTHER_RULE)
    rename(rename(shop, home / "aside"), home / "aside2")
    rename(blog, shop)
    rename(home / "aside2", blog)
    assert [[each["text"] for each in ask("lessons", "--project", at)] for at in (blog, shop)] == [
        [RULE],
        [OTHER_RULE],
    ]


def test_a_fresh_clone_in_the_same_folder_is_the_same_project(home, shop):
    commit_all(shop)
    shutil.copytree(shop, home / "backup")
    shutil.rmtree(shop / ".git")
    shutil.copytree(home / "backup/.git", shop / ".git")
    assert_all_is_in(shop)


def test_a_copy_is_another_project_even_once_the_original_is_gone(home, shop, monkeypatch):
    monkeypatch.chdir(copy := shutil.copytree(shop, home / "w/copy"))
    session("second", copy, "main")
    run()
    assert len({each["id"] for each in ask("projects")}) == 2
    shutil.rmtree(shop)
    run()
    assert (len(ask("projects")), questions()) == (2, [(str(copy), [str(shop)])])


def test_a_fork_is_not_the_project_that_was_deleted(home, monkeypatch):
    old = fill(project(home / "w/shop", "acme/shop"), monkeypatch)
    monkeypatch.chdir(fork := copy_and_delete(old, home / "w/fork"))
    git(fork, "remote", "set-url", "origin", "https://example.com/kim/shop")
    session("second", fork, "main", day=2)
    run()
    assert (len(ask("projects")), ask("lessons"), questions()) == (2, [], [])


def test_the_same_template_is_only_a_question(home, monkeypatch):
    template = project(home / "template")
    first = fill(shutil.copytree(template, home / "w/shop"), monkeypatch)
    monkeypatch.chdir(home)
    shutil.rmtree(first)
    session("second", second := shutil.copytree(template, home / "w/blog"), "main", day=2)
    run()
    assert (len(ask("projects")), questions()) == (2, [(str(second), [str(first)])])


@pytest.mark.parametrize("remote", [None, "acme/shop"])
@pytest.mark.parametrize("used_since", [False, True])
def test_a_folder_that_moved_before_the_upgrade(home, monkeypatch, release, remote, used_since):
    old = fill(project(home / "w/shop", remote), monkeypatch, release)
    monkeypatch.chdir(new := rename(old, home / "x/till"))
    if used_since:
        session("second", new, "main", day=2)
        release("run", "--all")
        release("ingest", "docs")
    run()
    assert_all_is_in(new)


@pytest.mark.parametrize("how", ["exclude at once", "exclude later", "forget"])
def test_what_is_left_out_stays_out_after_a_move(home, how):
    session("first", old := project(home / "w/shop"), "main")
    if how != "exclude at once":
        run()
    if how == "forget":
        consolidate("forget", "project", old, "--yes")
    else:
        exclude(store_folder(), old)
    run()
    session("second", new := rename(old, home / "x/till"), "main")
    run()
    assert [(each["sessions"], each["excluded"]) for each in ask("projects")] == [(1, True)] * (
        how == "exclude later"
    )
    if how == "forget":
        consolidate("forget", "project", new, "--lift")
        run()
        assert sessions_by_project()[str(new)] == 1


@pytest.mark.parametrize("remote", [None, "acme/shop"])
def test_clones_on_two_machines_get_one_id(home, remote):
    here = project(home / "w/shop", remote)
    there = shutil.copytree(here, home / "other/till")
    commit_all(there)
    found = []
    for n, folder in enumerate((here, there, project(home / "x/shop"))):
        options = ("--project", folder, "--store", home / f"store{n}")
        consolidate("teach", RULE, *options)
        found += [each["id"] for each in ask("projects", *options)]
    assert found[0] == found[1] != found[2]


def test_an_idle_run_starts_no_git(home, shop, monkeypatch):
    session("lost", home / "w/shop-fix", "fix")
    run()
    started = []
    monkeypatch.setattr(git_module, "_git", lambda *arguments, **_: started.append(arguments) or "")
    assert "Nothing new" in run().out
    consolidate("projects")
    assert started == []
