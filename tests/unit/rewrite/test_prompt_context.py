import subprocess
import sys
from pathlib import Path

import pytest

from consolidate.errors import StoreError
from consolidate.rewrite import spool
from consolidate.rewrite.hook import context_for
from support.rewriting import RULES, write_snapshot

PROJECT = "E:\\Проекты\\shop api"


def test_an_applied_rule_is_given_shown_and_recorded_without_the_prompt(tmp_path):
    write_snapshot(tmp_path, PROJECT)
    context, notice = context_for(str(tmp_path), PROJECT, "open a PR for zebra", "s1")
    assert context.startswith("[consolidate]")
    assert context.endswith("\n- Open pull requests as drafts.")
    assert notice == "consolidate added to this prompt: Open pull requests as drafts."
    path = spool.spool_path(str(tmp_path), PROJECT)
    [entry] = spool.entries(path)
    assert (entry["added"][0]["id"], entry["prompt"]) == (
        "drafts",
        spool.prompt_checksum(" open a PR  for zebra\n"),
    )
    assert b"zebra" not in Path(path).read_bytes()


def test_nothing_happens_in_shadow_in_another_project_or_when_no_rule_fires(tmp_path):
    files = {write_snapshot(tmp_path, "/w/shadow", only=[]), write_snapshot(tmp_path, "/w/till")}
    for project, prompt in (("/w/shadow", "open a PR"), ("/x/till", "open a PR"), ("/w/till", "thanks")):
        assert context_for(str(tmp_path), project, prompt, "s1") is None
    assert set((tmp_path / "rewrite").iterdir()) == files


def test_a_reminder_applies_its_rule_alone(tmp_path):
    write_snapshot(tmp_path, PROJECT, only=["tests"])
    context, _ = context_for(str(tmp_path), PROJECT, "fix the billing service and open a PR", "s1")
    assert context.splitlines()[1:] == ["- Add a test for every fix."]


def test_a_session_is_remembered_past_an_entry_that_was_cut_short(tmp_path):
    write_snapshot(
        tmp_path, PROJECT, RULES + "rule(loose, check, 'Mind it.'). cue(loose, 120) :- says(index)."
    )
    Path(spool.spool_path(str(tmp_path), PROJECT)).write_text('{"session":"s1","ti')
    given = [context_for(str(tmp_path), PROJECT, "sort the index", session) for session in ("s1", "s1", "s2")]
    assert [bool(reply) for reply in given] == [True, False, True]


@pytest.mark.parametrize("keep", [0, 10, -1])
def test_a_damaged_snapshot_is_reported_with_the_remedy(tmp_path, keep):
    path = write_snapshot(tmp_path, PROJECT)
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(StoreError, match="rules check"):
        context_for(str(tmp_path), PROJECT, "open a PR", "s1")


def test_the_hooks_path_imports_nothing_slow(tmp_path):
    write_snapshot(tmp_path, "p")
    code = (
        "import sys; before = set(sys.modules); from consolidate.rewrite.hook import context_for;"
        "assert context_for(sys.argv[1], 'p', 'open a PR', 's'); print(*set(sys.modules) - before)"
    )
    run = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True, check=True)
    assert not {"typing", "pathlib", "dataclasses", "hashlib", "pydantic", "apsw"} & set(run.stdout.split())
