"""Backups, importing them and exports, and a database that is damaged or old."""

import json
import shutil
import stat
import subprocess

import pytest

from consolidate.store import database, schema
from consolidate.store.database import BEFORE_MIGRATION, FILE_NAME, Store
from support.command import ask, consolidate, finish, start
from support.machines import Machine, all_bytes, in_step
from support.world import OTHER_RULE, RULE, repository, said, snapshot, store_folder, write_rows

REJECTED = "Always sort the imports before you commit"
KEPT = ("turn", "lesson", "lesson_version", "candidate", "evidence", "tombstone", "placement")


@pytest.fixture
def old(tmp_path):
    """A machine with something of most kinds."""
    machine = Machine(tmp_path / "old", None)
    for day in (1, 2, 3):
        machine.say(f"s{day}", RULE, REJECTED, f"Call it Zebracorn {day}", day=day)
    machine("run", "--all")
    for each in machine.ask("candidates"):
        machine("accept" if "uv" in each["question"] else "reject", each["id"])
    machine("remember", "The staging database is restored every night")
    machine("forget", "phrase", "zebracorn")
    machine.configure("[gate]\nmin_sessions = 3\n")
    places = machine.ask("where")
    for area, name, text in (
        ("rules", "mine.pl", "% Mine.\n"),
        ("corrections", "a.md", "# Refunds\n\nTwelve days.\n"),
    ):
        (tmp_path / places[area]).mkdir(parents=True, exist_ok=True)
        (tmp_path / places[area] / name).write_text(text)
    machine("run", "--all")
    return machine


def saved(machine, how, file):
    if how == "backup":
        machine("backup", file)
    else:
        file.write_text(machine("export", "--all").out)
    return file


def kept(machine):
    return {kind: sorted(machine.rows(kind), key=json.dumps) for kind in KEPT}


@pytest.mark.parametrize("how", ["backup", "export"])
def test_g2_an_empty_store_is_restored_and_a_second_import_changes_nothing(old, tmp_path, how):
    file, before = saved(old, how, tmp_path / "saved"), kept(old)
    shutil.rmtree(old.store)
    reply = old.ask("import", file)
    assert [reply[key] for key in ("restored", "turns", "lessons", "verdicts", "memories")] == [
        True,
        6,
        1,
        2,
        1,
    ]
    assert kept(old) == before
    again = old.ask("import", file)
    assert (again["turns"], again["lessons"], again["files"], again["left"]) == (0, 0, 0, {})
    assert kept(old) == before
    old("run", "--all")
    assert (old.ask("candidates"), len(old.typed())) == ([], 6)
    assert [each["text"] for each in old.ask("search", "refunds")["results"]][:1] == ["Twelve days."]
    assert old.ask("search", "staging")["results"]
    assert len(old.ask("history", "sort imports")) == 3
    assert (old.store / "config.toml").exists() == any(old.store.glob("rules/*/mine.pl")) == (how == "backup")
    assert old.ask("undo")["undone"] == "remember"


@pytest.mark.parametrize("how", ["backup", "export"])
def test_a_used_store_on_another_machine_merges_it(old, tmp_path, how):
    file, new = saved(old, how, tmp_path / "saved"), Machine(tmp_path / "new", None)
    new.configure("[gate]\nmin_sessions = 2\n")
    new.say("n1", REJECTED, "Call it Zebracorn", day=9)
    new("teach", OTHER_RULE)
    told = new("import", file)
    assert "6 turns" in told.out
    assert "Erased 1 turn" in told.err
    new("run", "--all")
    assert sorted(each["text"] for each in new.ask("lessons")) == [OTHER_RULE, RULE]
    assert (new.ask("candidates"), len(new.typed()), len(new.ask("projects"))) == ([], 7, 1)
    assert new.ask("search", "refunds")["results"][0]["text"] == "Twelve days."
    assert "= 2" in (new.store / "config.toml").read_text()
    before = new.state()
    assert "Merged nothing" in new("import", file).out
    assert new.state() == before


@pytest.mark.parametrize("how", ["backup", "export"])
def test_an_old_copy_takes_back_nothing_that_was_done_since(old, tmp_path, how):
    file, [lesson] = saved(old, how, tmp_path / "saved"), old.ask("lessons")
    old("reword", lesson["id"], "Never run pip")
    old("retire", lesson["id"])
    old("forget", "phrase", "sort the imports")
    old("forget", "phrase", "zebracorn", "--lift")
    old("run", "--all")
    told = old("import", file).out
    assert "Left out, as forgotten: 3 turns" in told
    assert "1 lesson" in told.partition("as changed here")[2]
    assert old.lessons() == [("Never run pip", "retired", "team")]
    assert len(old.typed()) == 6
    assert b"sort the imports" not in all_bytes(old.store)


def test_a_newer_backup_brings_what_has_changed(old, tmp_path):
    new = Machine(tmp_path / "new", None)
    new("remember", "Not empty")
    new("import", saved(old, "backup", tmp_path / "saved"))
    old("retire", old.ask("lessons")[0]["id"])
    new("import", saved(old, "backup", tmp_path / "saved"))
    assert new.lessons() == [(RULE, "retired", "team")]


def test_an_excluded_project_is_left_out_and_a_dry_run_changes_nothing(old, tmp_path):
    file, new = saved(old, "backup", tmp_path / "saved"), Machine(tmp_path / "new", None)
    assert new.ask("import", file, "--dry-run")["turns"] == 6
    assert not new.store.exists()
    new.configure('[sources]\nexclude = ["example.invalid/me/shop"]')
    assert "excluded" in new("import", file).out
    assert new.typed() == []


def test_an_export_of_the_last_release_imports_whole_and_is_masked(release, home, tmp_path):
    rows = [*said(RULE), *said(REJECTED, first=4), *said("Log in with pass: Xk2a9qLm77", 1, first=9)]
    release("run", "--all", "--source", write_rows(home / "log.jsonl", rows), "--project", home)
    for each in release.ask("candidates"):
        release("accept" if "uv" in each["question"] else "reject", each["id"])
    release("remember", "The office closes at six")
    (file := tmp_path / "export.jsonl").write_text(release("export", "--all").out)
    assert "Xk2a9qLm77" in file.read_text()

    def held(*options):
        rows = map(json.loads, consolidate("export", "--all", *options).out.splitlines())
        return sorted(json.dumps(row) for row in rows if row["type"] in KEPT)

    fresh = ("--store", tmp_path / "fresh")
    assert ask("import", file, *fresh)["memories"] == 1
    assert held(*fresh) == held()
    assert b"Xk2a9qLm77" not in all_bytes(tmp_path / "fresh")


def test_an_export_that_is_cut_short_says_so(old, tmp_path):
    file = saved(old, "export", tmp_path / "saved")
    text = file.read_text()
    file.write_text(text[: text.rindex('{"type": "turn",') + 40])
    new = Machine(tmp_path / "new", None)
    assert "not valid JSON" in new("import", file, code=1).err
    assert (len(new.typed()), len(new.lessons())) == (5, 1)


def test_g3_a_backup_during_a_run_holds_what_is_only_in_the_log(home, tmp_path):
    shop = repository(home / "shop")
    logs = [write_rows(home / "logs" / f"{n}.jsonl", said(RULE, 3, first=3 * n + 1)) for n in range(9)]
    consolidate("run", "--all", "--source", logs[0], "--project", shop)
    with Store.open(store_folder()):  # As `review` does, this keeps the log from being folded in.
        consolidate("accept", ask("candidates")[0]["id"])
        running = start("run", "--all", "--source", home / "logs", "--project", shop)
        backups = []
        while running.poll() is None and len(backups) < 30:
            backups.append(tmp_path / f"{len(backups)}.backup")
            consolidate("backup", backups[-1])
        finish(running)
    assert stat.S_IMODE(backups[0].stat().st_mode) == 0o600
    for file in {backups[0], backups[-1]}:
        fresh = ("--store", file.with_suffix(".store"))
        consolidate("import", file, *fresh)
        consolidate("run", "--all", "--source", home / "logs", "--project", shop, *fresh)
        for listing in ("lessons", "candidates"):
            assert ask(listing, "--all", *fresh) == ask(listing, "--all") != []


def test_backup_refuses_to_destroy_a_file_and_import_refuses_a_broken_one(old, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Mine")
    assert "not a backup" in old("backup", notes, code=2).err
    assert "own database" in old("backup", old.store / FILE_NAME, code=2).err
    assert "is a folder" in old("backup", tmp_path, code=2).err
    assert "Cannot write" in old("backup", tmp_path / "no" / "file", code=1).err
    assert "no store" in consolidate("backup", tmp_path / "none", code=1).err
    file = saved(old, "backup", tmp_path / "saved")
    file.write_bytes(file.read_bytes()[:-5000])
    assert "no whole backup" in consolidate("import", file, code=1).err
    assert notes.read_text() == "Mine"


def test_g1_a_database_cut_to_nothing_is_refused():
    consolidate("remember", "Kept")
    (store_folder() / FILE_NAME).write_bytes(b"")
    before = snapshot(store_folder())
    for command in (["lessons"], ["run", "--all"], ["run", "--all", "--dry-run"]):
        assert "damaged (the file is empty)" in consolidate(*command, code=1).err
    assert "damaged" in consolidate("doctor", code=1).out
    assert snapshot(store_folder()) == before


def test_doctor_notices_a_database_that_is_older_than_the_files_beside_it(old, tmp_path):
    shutil.copy(old.store / FILE_NAME, tmp_path / "last-week.db")
    old("teach", OTHER_RULE)
    file = saved(old, "backup", tmp_path / "saved")
    assert "older than" not in old("doctor").out
    shutil.copy(tmp_path / "last-week.db", old.store / FILE_NAME)
    assert "older than the files beside it" in old("doctor").out
    old("import", file)
    assert ("older than" in old("doctor").out, len(old.lessons())) == (False, 2)
    (old.store / FILE_NAME).unlink()
    assert "empty or missing" in old("doctor").out


@pytest.mark.parametrize("sound", [True, False])
def test_a_migration_takes_a_backup_and_removes_it_once_the_result_is_verified(tmp_path, monkeypatch, sound):
    consolidate("remember", "Kept")
    (script := tmp_path / "later.sql").write_text("DELETE FROM memories")
    scripts, copy = schema.migrations() | {"999_later": script}, store_folder() / BEFORE_MIGRATION
    with monkeypatch.context() as newer:
        newer.setattr(schema, "migrations", lambda: scripts)
        if not sound:
            newer.setattr(database, "problems", lambda store: ["a page is lost"])
        assert sound or str(copy) in consolidate("memories", code=1).err
        assert not sound or ask("memories") == []
    assert copy.exists() != sound
    assert sound or ask("import", copy, "--store", tmp_path / "fresh")["memories"] == 1


def test_an_export_comes_whole_through_a_pipe(old, tmp_path):
    piped = start("import", "/dev/stdin", "--json", stdin=subprocess.PIPE)
    printed, _ = piped.communicate(old("export", "--all").out)
    assert (json.loads(printed)["turns"], len(ask("lessons", "--all"))) == (6, 1)


def test_one_projects_export_goes_to_the_project_that_is_named(old, tmp_path):
    file, other = saved(old, "export", tmp_path / "saved"), old.clone("other")
    old("import", file, "--project", other)
    assert len(old.ask("lessons", cwd=other)) == 1
    assert old.ask("search", "staging", cwd=other)["results"]


def test_an_empty_file_is_named(tmp_path):
    (tmp_path / "failed.jsonl").touch()
    assert "failed.jsonl is empty" in consolidate("import", tmp_path / "failed.jsonl").err


def test_a_verdict_does_not_bring_back_the_words_of_forgotten_sessions(tmp_path):
    old, new = Machine(tmp_path / "old", None), Machine(tmp_path / "new", None)
    for day in (1, 2, 3):
        old.say(f"s{day}", REJECTED, day=day)
    old("run", "--all")
    new("import", saved(old, "backup", tmp_path / "saved"))
    old("reject", old.ask("candidates")[0]["id"])
    for day in (1, 2, 3):
        new("forget", "session", f"s{day}")
    new("import", saved(old, "backup", tmp_path / "saved"))
    assert b"sort the imports" not in all_bytes(new.store)


def test_a_restore_in_a_new_home_writes_private_lessons_and_names_blocking_checks(tmp_path):
    old, new = Machine(tmp_path / "old", None), Machine(tmp_path / "new", None)
    key = old.ask("teach", RULE, "--personal")["id"]
    old("teach", OTHER_RULE, "--user")
    old("checks", "add", key, stdin='{"run": ["pip install"]}')
    old("enforce", key, "--yes")
    file = saved(old, "backup", tmp_path / "saved")
    shutil.rmtree(old.home)
    assert f"enforce {key} --off" in new("import", file).err
    new("run", "--all")
    assert OTHER_RULE in (new.home / ".claude" / "CLAUDE.md").read_text()
    assert RULE.encode() in all_bytes(new.project)


@pytest.mark.parametrize(("how", "used"), [("backup", True), ("export", True), ("export", False)])
def test_a_files_checks_only_watch_until_this_person_says_otherwise(tmp_path, how, used):
    old, new = (Machine(tmp_path / name, tmp_path / "carried") for name in ("old", "new"))
    key = old.ask("teach", RULE)["id"]
    old("checks", "add", key, stdin='{"run": ["pip install"]}')
    old("enforce", key, "--yes")
    file = saved(old, how, tmp_path / "saved")
    if used:
        new("remember", "A note")

    def modes(machine):
        return [row["mode"] for row in machine.rows("check")]

    assert f"`consolidate enforce {key}`" in new("import", file).err
    assert modes(new) == ["watch"]
    # That takes back no yes: neither here, nor on a machine that this one syncs with.
    old("import", file)
    assert modes(old) == ["block"]
    if how == "export":
        new("import", file, "--enforce")
    else:
        in_step(new, old)
    assert modes(new) == modes(old) == ["block"]
