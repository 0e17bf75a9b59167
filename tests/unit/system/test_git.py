import pytest

from consolidate.errors import TargetError
from consolidate.system.git import commit_files
from support.worktrees import commit_all, git, lay_out, repository


@pytest.fixture
def shop(home):
    """A repository with staged, unstaged and untracked work."""
    folder = repository(home / "shop", {"AGENTS.md": "old\n", "a.md": "1\n", ".gitignore": "ignored.md"})
    lay_out(folder, {"a.md": "2\n"})
    git(folder, "add", "a.md")
    lay_out(folder, {"a.md": "3\n", "notes.md": "x"})
    return folder


@pytest.mark.parametrize("name", ["AGENTS.md", "new/RULES.md", "*.md"])
def test_the_file_is_committed_alone(shop, name):
    status, staged = git(shop, "status", "--porcelain"), git(shop, "diff", "--cached")
    lay_out(shop, {name: "new\n"})
    assert commit_files(shop, [shop / name], "Add a rule") == git(shop, "rev-parse", "HEAD")
    assert git(shop, "show", "--name-only", "--format=%s") == f"Add a rule\n\n{name}"
    assert (git(shop, "status", "--porcelain"), git(shop, "diff", "--cached")) == (status, staged)
    assert commit_files(shop, [shop / name], "Again") is None


def test_a_first_commit_works(home):
    git(home, "init", "-q")
    lay_out(home, {"AGENTS.md": "x"})
    commit_files(home, [home / "AGENTS.md"], "Add a rule")
    assert git(home, "ls-tree", "--name-only", "HEAD") == "AGENTS.md"


@pytest.mark.parametrize("name", ["AGENTS.md", "NEW.md"])
def test_a_hook_that_refuses_is_quoted_and_nothing_is_staged(shop, name):
    lay_out(shop, {name: "new\n", ".git/hooks/pre-commit": "#!/bin/sh\necho not today; exit 1\n"})
    (shop / ".git/hooks/pre-commit").chmod(0o755)
    status = git(shop, "status", "--porcelain")
    with pytest.raises(TargetError, match=r"not committed.*not today"):
        commit_files(shop, [shop / name], "Add a rule")
    assert git(shop, "status", "--porcelain") == status


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
def test_nothing_is_committed_in_the_middle_of_something(shop, operation):
    git(shop, "branch", "other")
    commit_all(shop)
    git(shop, "switch", "-q", "other")
    lay_out(shop, {"a.md": "4\n"})
    commit_all(shop)
    git(shop, operation, "main", check=False)
    lay_out(shop, {"AGENTS.md": "new\n"})
    with pytest.raises(TargetError, match=f"a {operation} is under way"):
        commit_files(shop, [shop / "AGENTS.md"], "Add a rule")


def test_an_ignored_file_is_refused(shop):
    lay_out(shop, {"ignored.md": "x"})
    with pytest.raises(TargetError, match="git ignores it"):
        commit_files(shop, [shop / "ignored.md"], "Add a rule")


def test_a_repository_further_up_is_not_the_projects(shop):
    lay_out(shop, {"sub/AGENTS.md": "x"})
    with pytest.raises(TargetError, match="not a git repository"):
        commit_files(shop / "sub", [shop / "sub/AGENTS.md"], "Add a rule")
