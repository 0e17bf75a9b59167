"""Repositories with histories of their own, and sessions in their worktrees."""

import shutil

from support.command import ask, consolidate
from support.sessions import record, session_file
from support.transcripts import codex_line
from support.worktrees import git, repository
from support.world import RULE, write_rows


def project(folder, remote=None):
    """Make a repository whose first commit no other has."""
    repository(
        folder, {"README.md": f"# {folder}\n", "docs/tax.md": "# Tax\n\nZanzibar charges no tax on cloves.\n"}
    )
    if remote:
        git(folder, "remote", "add", "origin", f"git@example.com:{remote}.git")
    return folder


def session(name, cwd, branch=None, text=RULE, day=1):
    fields = {"gitBranch": branch} if branch else {}
    return write_rows(session_file(name, cwd), [record(text, name, cwd, day=day, **fields)])


def codex_session(home, name, cwd, **recorded):
    rows = [
        codex_line("session_meta", id=name, cwd=str(cwd), timestamp="2026-03-01T10:00:00Z", git=recorded),
        codex_line("event_msg", type="user_message", message=f"{RULE} in {name}"),
    ]
    return write_rows(home / ".codex/sessions" / f"rollout-{name}.jsonl", rows)


def removed_worktree(main, folder, branch, *, prune=True):
    git(main, "worktree", "add", "-q", "-b", branch, folder)
    if prune:
        git(main, "worktree", "remove", folder)
    else:
        shutil.rmtree(folder)
    return folder


def run():
    return consolidate("run", "--all")


def sessions_by_project():
    return {each["name"]: each["sessions"] for each in ask("projects")}


def questions():
    """Return, for each open question about projects, its target and its folders."""
    return [
        (issue["payload"]["project"], [source["name"] for source in issue["payload"]["sources"]])
        for issue in ask("issues", "list", "--agent", "person", "--status", "open")
        if "same-project" in issue["labels"]
    ]


def exclude(store_folder, *patterns):
    store_folder.mkdir(exist_ok=True)
    (store_folder / "config.toml").write_text(f"[sources]\nexclude = {list(map(str, patterns))}\n")
