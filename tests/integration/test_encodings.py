"""A file that is not UTF-8 is named once, and keeps its bytes when it is edited."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from consolidate.hooks.settings import is_excluded
from consolidate.text.file_names import file_stem
from support.command import ask, consolidate, finish, start
from support.world import repository, store_folder

NOTE = "is not UTF-8, and was read as"
STRAY = "# Café\n\nLe dépôt est prêt.\n\n".encode() + b"It\x92s done.\n"


@pytest.fixture(autouse=True)
def shop(home, monkeypatch):
    folder = repository(home / "shop")
    monkeypatch.chdir(folder)
    store_folder().mkdir()
    return folder


def rule_file(name):
    path = store_folder() / "rules" / file_stem(str(Path.cwd())) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@pytest.mark.parametrize("content", [STRAY, "Сначала запусти тесты.".encode("cp1251")], ids=["stray", "1251"])
def test_a_document_that_may_be_garbled_is_named(shop, content):
    (path := shop / "guide.md").write_bytes(content)
    assert consolidate("ingest", path).err.count(f"{path} {NOTE} Windows-1252.") == 1
    assert NOTE not in consolidate("reindex").err
    os.utime(path, (1, 1))
    assert NOTE in consolidate("reindex").err


def test_a_page_is_named_with_the_encoding_that_it_declares(shop):
    (shop / "a.html").write_bytes("<meta charset=windows-1251><p>Привет</p>".encode("cp1251"))
    assert f"a.html {NOTE} Windows-1251." in consolidate("ingest", "a.html").err


def test_utf8_with_a_mark_is_not_named(shop):
    (shop / "a.md").write_text("Café", "utf-8-sig")
    assert "UTF" not in consolidate("ingest", "a.md").err


def test_an_import_is_read_line_by_line_as_the_release_read_it(shop, home, release):
    rows = [("a", "Zoë owns billing", "utf-8"), ("b", "José owns search", "cp1252")]
    (path := shop / "memories.jsonl").write_bytes(
        b"\n".join(
            json.dumps({"id": id, "content": text}, ensure_ascii=False).encode(e) for id, text, e in rows
        )
    )
    assert f"{path} {NOTE} Windows-1252." in consolidate("import", path).err
    release("import", path, "--store", home / "old")
    for found in (ask("memories"), release.ask("memories", "--store", home / "old")):
        assert sorted(each["content"] for each in found) == ["José owns search", "Zoë owns billing"]


def test_settings_are_named_once_and_a_dry_run_does_not_count():
    (store_folder() / "config.toml").write_text("[sources]\nexclude = ['café']\n", "cp1252")
    told = [consolidate("status", *flags).err.count(NOTE) for flags in (["--dry-run"], ["--verbose"], [])]
    assert told == [1, 1, 0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_the_hook_reads_the_settings_alike(encoding):
    (store_folder() / "config.toml").write_text("[sources]\nexclude = ['café']\n", encoding)
    assert is_excluded(str(store_folder()), ["café"])


def test_utf8_costs_the_hook_and_the_readers_no_import(shop):
    (store_folder() / "config.toml").write_text("[sources]\nexclude = ['café']\n", "utf-8")
    (shop / "log.jsonl").write_text('{"session": "s", "role": "user", "text": "café"}\n', "utf-8")
    script = f"""
import pathlib, sys
from consolidate.hooks.settings import is_excluded
from consolidate.sources.transcripts import read_transcript
print(is_excluded({str(store_folder())!r}, ["café"]), len(read_transcript(pathlib.Path("log.jsonl")).turns))
print("bs4" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["True", "1", "False"]


@pytest.mark.parametrize("command", ["status", "lessons"])
def test_the_quick_commands_import_no_large_library(shop, command):
    consolidate("teach", "Demande à Zoë first")
    done = finish(start(command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}))
    imported = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert imported & {"apsw", "numpy", "pydantic", "rich"} == {"apsw"}


def test_an_instruction_file_with_a_stray_byte_keeps_it_and_takes_utf8(shop):
    (path := shop / "AGENTS.md").write_bytes(STRAY)
    assert "It was read as Windows-1252." in consolidate("teach", "Demande à Zoë first").err
    consolidate("teach", "Сначала запусти тесты")
    assert path.read_bytes().startswith(STRAY)
    assert "Demande à Zoë first".encode() in path.read_bytes()
    assert {each["text"] for each in ask("lessons")} == {"Demande à Zoë first", "Сначала запусти тесты"}


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_the_facts_file_keeps_its_bytes(encoding):
    (path := rule_file("facts.pl")).write_bytes(before := "% José\r\n\r\n".encode(encoding))
    assert consolidate("facts", "add", "billing", "owner", "Zoë").err.count(f"{path} {NOTE}") == 1
    assert path.read_bytes().startswith(before)
    assert "'Zoë').\r\n" in path.read_bytes().decode(encoding)


def test_a_fact_that_the_code_page_cannot_hold_is_refused():
    (path := rule_file("facts.pl")).write_bytes(before := "% José\n".encode("cp1252"))
    assert "no 'Ж'. Save it as UTF-8" in consolidate("facts", "add", "billing", "owner", "Женя", code=1).err
    assert path.read_bytes() == before


def test_the_lessons_file_keeps_its_bytes_and_can_still_forget():
    consolidate("teach", "Open pull requests as drafts")
    path = rule_file("lessons.pl")
    path.write_text(path.read_text("utf-8") + "% José\n% zebra crossing\n", "utf-16", newline="\r\n")
    before = path.read_bytes()
    consolidate("teach", "Never push to main")
    assert path.read_bytes().startswith(before)
    assert "Never push to main" in path.read_text("utf-16")
    consolidate("forget", "phrase", "zebra crossing", "--yes")
    assert "% José" in path.read_text("utf-16")
    assert "zebra" not in path.read_text("utf-16")


def test_a_tools_settings_are_named_and_keep_their_bytes(home):
    (path := home / ".gemini/settings.json").parent.mkdir()
    path.write_bytes(before := '{"name": "Zoë"}'.encode("cp1252"))
    assert consolidate("install").err.count(f"{path} {NOTE} Windows-1252.") == 1
    consolidate("uninstall")
    assert path.read_bytes() == before


def test_input_that_may_be_misread_utf16_is_named(shop):
    content = "“Deploys” wait for Monday".encode("utf-16-le")
    assert "holds NUL bytes" in consolidate("remember", "-", stdin=content).err
