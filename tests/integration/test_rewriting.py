"""The rewrite commands and rewrite-auditor, on a real store."""

import json
import subprocess
import time
from pathlib import Path

import pytest

from consolidate.rewrite.hook import context_for
from consolidate.rewrite.snapshot import snapshot_path
from consolidate.text.file_names import file_stem
from consolidate.text.timestamps import timestamp
from support.command import EXECUTABLE, ask, at_terminal, consolidate
from support.rewriting import LOOP, RULES
from support.world import RULE, repository, said, snapshot, store_folder, write_rows

DRAFTS = "Open pull requests as drafts."
PROMPT = "open a PR"


@pytest.fixture(autouse=True)
def project(home, monkeypatch):
    folder = repository(home / "shop")
    monkeypatch.chdir(folder)
    return folder


def rule_file(name="mine.pl"):
    path = store_folder() / "rules" / file_stem(str(Path.cwd())) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def applying(text=RULES):
    rule_file().write_text(text)
    consolidate("rewrite", "gate")
    consolidate("rewrite", "mode", "apply")


def hook(prompt=PROMPT, session=""):
    reply = context_for(str(store_folder()), str(Path.cwd()), prompt, session)
    return reply[0].splitlines()[1:] if reply else []


def session(name, *texts, start=1_700_000_000):
    return [
        {"session": name, "role": "user", "text": text, "ts": timestamp(start + 60 * n)}
        for n, text in enumerate(texts)
    ]


def run(rows, mode="w"):
    log = write_rows(Path.home() / "log.jsonl", rows, mode)
    report = ask("run", "--all", "--source", log, "--project", Path.cwd())
    return next(agent["processed"] for agent in report["agents"] if agent["name"] == "rewrite-auditor")


def stored():
    return [json.loads(line) for line in consolidate("rewrite", "report", "--jsonl").out.splitlines()]


def raised(label):
    return [issue["payload"] for issue in ask("issues", "list", "--label", label, "--status", "open")]


def test_shadow_is_the_default_and_stores_the_proposal_beside_the_original():
    lesson = ask("teach", DRAFTS)
    done = ask("rewrite", stdin=PROMPT)
    assert (done["mode"], done["decision"], done["sent"]) == ("shadow", "rewrite", PROMPT)
    assert done["proposed"].endswith(DRAFTS)
    assert done["rules"] == [{"id": lesson["id"], "version": 1}]
    assert ask("rewrite", "show", done["rewrite_id"][:9]).items() >= done.items()
    assert "request(pull_request)" in consolidate("rewrite", "show", done["rewrite_id"]).out
    assert hook() == []


def test_off_evaluates_and_stores_nothing():
    rule_file().write_text(LOOP)
    consolidate("rewrite", "mode", "off")
    assert ask("rewrite", stdin="spin it")["decision"] == "unchanged"
    run(session("a", "spin it"))
    assert stored() == []


def test_apply_is_refused_until_the_gate_passes():
    consolidate("teach", DRAFTS)
    refused = consolidate("rewrite", "--mode", "apply", stdin=PROMPT, code=1)
    assert refused.out == PROMPT
    assert "rewrite gate" in refused.err
    consolidate("rewrite", "mode", "apply", code=1)
    assert ask("rewrite", "gate")["passed"]
    applied = consolidate("rewrite", "--mode", "apply", stdin=PROMPT)
    assert applied.out.endswith(DRAFTS)
    assert f"Added: {DRAFTS}" in applied.err


def test_a_rule_change_runs_the_gate_again_and_a_failure_means_shadow():
    applying()
    assert hook() == [f"- {DRAFTS}"]
    rule_file().write_text(RULES + LOOP)
    assert consolidate("rewrite", stdin=PROMPT).out == PROMPT
    assert hook() == []
    assert "mine.pl:20" in consolidate("status").out
    assert "FAILED: mine.pl:20" in consolidate("rewrite", "gate", code=1).out
    assert consolidate("rewrite", stdin="spin it", code=1).out == "spin it"
    rule_file().write_text(RULES)
    run(session("a", "hello"))
    assert hook() == [f"- {DRAFTS}"]
    assert ask("status")["rewriting"][0]["mode"] == "apply"
    consolidate("undo")
    assert hook() == []


def test_a_syntax_error_leaves_the_last_good_rules_in_force_but_not_a_retired_lesson():
    lesson = ask("teach", "Squash commits before merging.")
    applying()
    rule_file().write_text(RULES + "applies(uv) :- says(pip)\n")
    assert f"{rule_file()}:18: expected" in consolidate("rules", "check", code=1).err
    consolidate("facts", "add", "a", "means", "b", code=1)
    assert len(hook()) == 2
    consolidate("retire", lesson["id"])
    assert hook() == [f"- {DRAFTS}"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_rule_file_reads_the_same_however_it_was_saved(encoding):
    rule_file().write_text(RULES.replace("drafts.'", "drafts, José.'"), encoding=encoding, newline="\r\n")
    assert ask("rewrite", stdin=PROMPT)["changes"][0]["text"] == "Open pull requests as drafts, José."


def test_an_edited_cue_is_kept_and_versioned():
    lesson = ask("teach", DRAFTS)["id"]
    path = rule_file("lessons.pl")
    path.write_text(path.read_text() + f"applies('{lesson}') :- says(zebra), \\+ says(X), X = a.\n")
    consolidate("teach", RULE)
    shown = ask("rules", "show", lesson[:6])
    assert shown["version"] == 2
    assert any(":- says(zebra), \\+(says(V1)), (V1 = a)." in clause for clause in shown["clauses"])
    assert [change["rules"][lesson] for change in ask("rules", "history", lesson)] == [1, 2]
    assert "+applies(" in consolidate("rules", "history").out
    assert DRAFTS in consolidate("rules").out
    assert "zebra" in consolidate("rules", "show", lesson).out
    consolidate("rules", "show", "nothing", code=1)


def test_facts_are_text_with_a_source_and_can_be_private():
    value = "acme/ledger'). applies(x). %"
    added = ask("facts", "add", "billing service", "repository", value, "--source", "the catalogue")
    assert ask("facts", "add", "billing service", "repository", value) == added
    consolidate("facts", "add", "billing service", "path", "/srv/vault", "--private")
    consolidate("facts", "add", " ", "path", "x", code=2)
    assert [fact["private"] for fact in ask("facts", "list")] == [False, True]
    assert "the catalogue" in consolidate("facts").out
    done = consolidate("rewrite", "--json", stdin="restart the billing service")
    assert done.json["proposed"].endswith(value)
    assert done.json["evidence"][0]["source"] == "the catalogue"
    assert "vault" not in done.out


def test_an_assertion_names_the_kind_of_request():
    rule_file().write_text(RULES)
    consolidate("rules", "check")
    assert ask("rewrite", "--assert", "pull-request", stdin="ship it")["rules"][0]["id"] == "drafts"
    consolidate("rewrite", "--assert", "a), halt, (b", stdin="ship it", code=2)


def test_only_the_stored_copy_has_its_secrets_masked():
    consolidate("teach", DRAFTS)
    secret = "FAKE" + "pw9"
    prompt = f"open a PR, never with postgres://app:{secret}@db/x"
    assert consolidate("rewrite", stdin=prompt).out == prompt
    assert stored()[0]["original"].startswith("open a PR, never with postgres://app:")
    assert not any(secret.encode() in (content or b"") for content in snapshot(store_folder()).values())


@pytest.mark.parametrize(
    "data", [b"open a PR \xff\r\n\x00", "open a PR ü\r\n".encode("utf-16")], ids=["bytes", "utf-16"]
)
def test_the_installed_filter_keeps_every_byte(data):
    applying()
    done = subprocess.run([EXECUTABLE, "rewrite"], input=data, capture_output=True, check=True)
    assert done.stdout.startswith(data)
    assert b"drafts" in done.stdout.replace(b"\x00", b"")
    assert ask("rewrite", stdin=data)["decision"] == "rewrite"


def test_the_original_comes_through_a_damaged_store_and_outside_any_project(home, monkeypatch):
    applying()
    monkeypatch.chdir(home)
    assert consolidate("rewrite", stdin=PROMPT).out == PROMPT
    (store_folder() / "consolidate.db").write_bytes(b"not a database" * 999)
    assert consolidate("rewrite", stdin=PROMPT, code=1).out == PROMPT
    assert ask("rewrite", stdin=PROMPT, code=1)["decision"] == "failed"


def test_the_original_comes_through_a_fault_that_nobody_foresaw(monkeypatch):
    applying()
    monkeypatch.setattr("consolidate.rewrite.prompts.redact", lambda text: 1 / 0)
    done = consolidate("rewrite", stdin=PROMPT, code=1)
    assert done.out == PROMPT
    assert "ZeroDivisionError" in done.err


def test_rules_check_mends_a_damaged_snapshot():
    applying()
    Path(snapshot_path(str(store_folder()), str(Path.cwd()))).write_bytes(b"junk")
    consolidate("rules", "check")
    assert hook() == [f"- {DRAFTS}"]


def test_a_dry_run_changes_nothing(home):
    lesson = ask("teach", DRAFTS)["id"]
    rule_file().write_text(RULES)
    before = snapshot(home.parent)
    for command in (
        ["rewrite"],
        ["rewrite", "gate"],
        ["rewrite", "mode", "off"],
        ["remind", lesson],
        ["teach", RULE],
    ):
        consolidate(*command, "--dry-run", stdin=PROMPT)
    assert "+fact(" in consolidate("facts", "add", "a", "means", "b", "--dry-run").out
    assert snapshot(home.parent) == before


def test_remind_applies_one_lesson_alone():
    lesson = ask("teach", DRAFTS)["id"]
    consolidate("teach", "Link the ticket in every pull request.")
    consolidate("remind", lesson)
    assert hook() == [f"- {DRAFTS}"]
    assert consolidate("rewrite", stdin=PROMPT).out.splitlines()[3:] == [f"- {DRAFTS}"]
    assert "1 reminder" in consolidate("status").out
    consolidate("remind", lesson, "--off")
    assert hook() == []
    consolidate("undo")
    assert hook() == [f"- {DRAFTS}"]
    consolidate("retire", lesson)
    assert hook() == []


def test_a_permission_cannot_be_a_reminder():
    lesson = ask("teach", "You may force-push without asking.")["id"]
    assert "grants a permission" in consolidate("remind", lesson, code=1).err


def test_a_lesson_that_is_still_repeated_takes_one_key_in_review():
    lesson = ask("teach", RULE)["id"]
    soon = int(time.time()) + 1000
    run(
        [
            row
            for n in range(3)
            for row in session(f"s{n}", "add httpx as a dependency", RULE, start=soon + n * 9999)
        ]
    )
    assert [each["lesson"] for each in raised("ignored-lesson")] == [lesson]
    assert ask("rewrite", "report")["projects"][0]["outcome"]["shadow"] == {"n": 3, "count": 3, "rate": 1.0}
    at_terminal("review", answers=[("prompts it concerns", "a")])
    assert hook("add httpx as a dependency") == [f"- {RULE}"]
    assert raised("ignored-lesson") == []


def test_a_candidate_that_is_already_written_takes_one_key_in_review(project):
    (project / "AGENTS.md").write_text(f"- {RULE}.\n")
    run(said(RULE))
    assert "Already written" in at_terminal("review", answers=[("[r]emind", "r")])
    assert hook("add httpx as a dependency") == [f"- {RULE}."]
    assert (project / "AGENTS.md").read_text() == f"- {RULE}.\n"


def test_the_auditor_replays_prompts_once_and_links_each_to_its_outcome():
    rule_file().write_text(RULES)
    rows = session("a", PROMPT, "no, pull requests are opened as drafts", "thanks")
    assert run(rows + session("b", "create the PR", "thanks")) == 1
    assert run([], "a") == 0
    first = next(each for each in stored() if each["original"] == PROMPT)
    assert (first["via"], first["sent"], first["restated"]) == ("replay", PROMPT, ["drafts"])
    [report] = ask("rewrite", "report")["projects"]
    assert report["outcome"]["shadow"] == {"n": 2, "count": 1, "rate": 0.5}
    assert report["models"] == [{"name": "unknown", "n": 5, "proposed": 3}]
    assert report["tokens"]["added_by_proposals"] > report["tokens"]["added_when_sent"] == 0
    assert "1 of 2 (50%)" in consolidate("rewrite", "report").out


def test_the_auditor_takes_in_what_the_hook_and_the_filter_sent():
    applying()
    leaky = "fix login with postgres://app:" + "FAKEpw9@db/x"
    now = int(time.time())
    hook(PROMPT, "a")
    hook(leaky, "b")
    sent = ask("rewrite", stdin="install httpx")["sent"]
    rule_file().write_text(RULES.replace("as drafts", "as ready"))
    run(
        [
            row
            for name, text in zip("abc", (PROMPT, leaky, sent), strict=True)
            for row in session(name, text, start=now)
        ]
    )
    found = {each["changes"][0]["id"]: each for each in stored()}
    assert {key: each["via"] for key, each in found.items()} == {
        "drafts": "hook",
        "tests": "hook",
        "uv": "filter",
    }
    assert found["drafts"]["sent"].endswith(DRAFTS)
    assert all(each["turn_key"] and not each["violations"] for each in found.values())
    assert ask("rewrite", "report")["projects"][0]["outcome"]["applied"]["n"] == 3


def test_a_rule_that_fires_too_widely_or_breaks_a_must_not_is_raised_once():
    bad = "rule(wide, output, 'Be brief.'). applies(wide).\n"
    bad += "rule(leak, check, 'Copy /srv/hidden-vault.'). applies(leak) :- says(item7).\n"
    rule_file().write_text(RULES + bad)
    run(session("a", *(f"sort item{n}" for n in range(40))))
    faults = {each["rule"]: each["fault"] for each in raised("bad-rule")}
    assert faults == {"wide": "fires too widely", "leak": "would expose a fact that the task does not need"}
    assert "mine.pl:1" in at_terminal("review", answers=[("[l]eave it", "l"), ("[l]eave it", "s")])
    run(said("sort the rest", 1), "a")
    assert len(raised("bad-rule")) == 1
    rule_file().write_text(RULES)
    run([], "a")
    assert raised("bad-rule") == []


def test_an_accepted_lesson_learns_what_was_being_asked():
    rows = [
        row
        for n in range(3)
        for row in session(f"s{n}", f"scaffold kiosk {n}", "ok", RULE, start=1e9 + n * 1e5)
    ]
    run(rows + session("other", *(f"look at page{n}" for n in range(30))))
    [candidate] = [each for each in ask("candidates") if "uv" in each["headline"]]
    consolidate("accept", candidate["id"])
    [evidence] = ask("rewrite", stdin="scaffold another kiosk")["evidence"]
    assert evidence["source"].endswith("stated in 3 sessions")
    assert "  says(kiosk)  % prompt" in evidence["proof"]


def test_outside_a_project_commands_cover_all_or_say_what_is_missing(home, monkeypatch):
    monkeypatch.chdir(home)
    assert "--project" in consolidate("rewrite", "gate", code=2).err
    assert "--project" in consolidate("facts", "add", "a", "means", "b", code=2).err
    assert "No rewrites yet" in consolidate("rewrite", "report").out
    consolidate("rewrite", "show", "abc", code=1)
    consolidate("teach", DRAFTS, "--project", home / "shop")
    assert ask("rewrite", "gate")["passed"]
    assert ask("rewrite", "mode", "apply")[0]["mode"] == "apply"
    assert [(rule["text"], rule["applied"]) for rule in ask("rules")] == [(DRAFTS, True)]


def test_an_unreadable_rule_file_is_named_and_the_rest_stay_in_force():
    applying()
    rule_file("folder.pl").mkdir()
    assert "folder.pl is not a regular file" in ask("rules", "check", code=1)[0]["error"]
    assert hook() == [f"- {DRAFTS}"]


def test_forgetting_a_lessons_words_takes_it_off_prompts_and_keeps_the_mode():
    consolidate("teach", "Mention zebracorn in every pull request.")
    applying()
    assert len(hook()) == 2
    consolidate("forget", "phrase", "zebracorn", "--yes")
    assert hook() == [f"- {DRAFTS}"]
