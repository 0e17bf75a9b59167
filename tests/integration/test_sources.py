"""Discovery, identity and exclusion, through the command."""

import itertools
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from consolidate.store import moments, turns
from consolidate.store.database import Store
from support import transcripts as t
from support.command import ask, consolidate, finish, start
from support.transcripts import Chat
from support.world import RULE, git, repository, store_folder


@pytest.fixture
def chat(tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    return Chat(tmp_path / "shop", (RULE,))


def extract(*arguments, **options):
    return consolidate("run", "moment-extractor", *arguments, **options)


def sizes():
    return {project["name"]: (project["sessions"], project["turns"]) for project in ask("projects")}


def configure(**settings):
    t.markdown(
        store_folder() / "config.toml",
        "[sources]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in settings.items()),
    )


FORKING = (t.claude_code, *t.CODEX, *t.OPENCODE, t.gemini, t.gemini_legacy, t.copilot, t.specstory)


@pytest.mark.parametrize("write", t.WRITERS)
def test_one_utterance_in_several_files_is_one_turn(chat, write, tmp_path):
    paths = [write(chat)]
    if write in FORKING:
        paths += [write(chat.fork(2)), write(chat.fork(2).fork(3))]
    if write in t.TEXT_FILES:
        backup = paths[0].parent / f"backup{paths[0].suffix}"
        paths.append(backup if write not in (t.cursor, t.cursor_text) else tmp_path / paths[0].name)
        paths[-1].write_bytes(paths[0].read_bytes())
    if write is not t.aider:
        paths += [t.specstory(chat, "export"), t.claude_history(chat)]
    for path in reversed(paths):
        extract("--source", path, "--project", chat.folder)
    assert sizes() == {str(chat.folder): (1, 1)}


@pytest.mark.parametrize("write", t.WRITERS)
def test_the_same_words_in_three_sessions_are_three_turns(chat, write):
    extract(*(part for day in (1, 2, 3) for part in ("--source", write(replace(chat, day=day)))))
    assert sizes() == {str(chat.folder): (3, 3)}


def test_forks_and_a_subagent_keep_the_gate_shut_until_it_is_really_repeated(chat):
    path = t.claude_code(chat)
    t.claude_code(chat.fork(2))
    t.claude_code(chat.fork(3))
    t.jsonl(path.with_name("agent-1.jsonl"), [t.claude_user(RULE, isSidechain=True, cwd=str(chat.folder))])
    consolidate("run", "--all")
    assert ask("candidates") == []
    t.codex(replace(chat, day=4))
    t.gemini(replace(chat, day=5))
    consolidate("run", "--all")
    assert [candidate["sessions"] for candidate in ask("candidates")] == [3]


def test_the_order_of_reading_does_not_matter(chat, tmp_path):
    fork = chat.fork(2, "go on")
    paths = [t.claude_code(chat), t.claude_code(fork), t.specstory(replace(fork, parent=None))]
    for number, order in enumerate(itertools.permutations(paths)):
        folder = tmp_path / f"store{number}"
        for path in order:
            extract("--source", path, "--store", folder)
        with Store.open(folder) as store:
            kept = [
                (turn.session, turn.text, turn.tool) for turn in turns.of_project(store, str(chat.folder))
            ]
        assert kept == [(chat.id, RULE, "claude-code"), (fork.id, "go on", "claude-code")]


def test_a_commands_body_is_no_evidence(chat, home):
    for n in range(5):
        common = {"sessionId": f"s{n}", "cwd": str(chat.folder)}
        command = t.claude_user("<command-name>/ship</command-name>", f"a{n}", **common)
        body = t.claude_user([t.text_block("Always use squash, not merge")], f"b{n}", isMeta=True, **common)
        t.jsonl(home / f".claude/projects/p/s{n}.jsonl", [command, body])
    consolidate("run", "--all")
    assert ask("candidates", "--all") == ask("projects") == []


def test_a_windows_project_is_stored_intact_under_a_legacy_console(home, monkeypatch):
    folder, prompt = "E:\\Проекты\\shop api", "всегда запускай линтер"
    path = t.jsonl(home / ".claude/projects/E---shop-api/s.jsonl", [t.claude_user(prompt, cwd=folder)])
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    finish(start("run", "moment-extractor"))
    assert "shop api" in finish(start("projects")).out
    assert finish(start("turns", path, "--json")).json[0]["text"] == prompt
    with Store.open(store_folder()) as store:
        assert [turn.text for turn in turns.of_project(store, folder)] == [prompt]


def test_folders_with_one_lossy_name_are_two_projects(tmp_path):
    chats = [Chat(tmp_path / "srv" / name, (RULE,), day) for day, name in enumerate(("a.b", "a-b"), 1)]
    assert len({t.claude_code(chat).parent for chat in chats}) == 1
    extract()
    assert sizes() == {str(chat.folder): (1, 1) for chat in chats}
    assert not (tmp_path / "srv").exists()


def test_worktrees_subfolders_and_clones_are_one_project(tmp_path):
    till, other, clone = (repository(tmp_path / name) for name in ("w/till", "x/till", "y/till"))
    git(till, "worktree", "add", "-q", tmp_path / "w/till-fix")
    git(till, "remote", "add", "origin", "git@example.com:acme/till.git")
    git(clone, "remote", "add", "origin", "https://example.com/acme/till")
    for day, folder in enumerate((till, tmp_path / "w/till-fix", till / "web", clone, other), 1):
        t.claude_code(Chat(folder, (RULE,), day))
    extract()
    assert sizes() == {str(till): (4, 4), str(other): (1, 1)}


def test_sources_shows_what_is_where_and_what_is_unread(chat, home):
    assert "No transcripts found" in consolidate("sources").out
    t.claude_code(chat)
    t.aider(chat)

    def found():
        return {
            place["tool"]: (place["files"], place["unread"]) for place in ask("sources") if place["files"]
        }

    assert found() == {"claude-code": (1, 1), "aider": (1, 1)}
    assert not store_folder().exists()
    extract()
    t.claude_code(replace(chat, day=2))
    assert found() == {"claude-code": (2, 1), "aider": (1, 0)}
    shown = consolidate("sources").out
    assert f"{home / '.codex'} (not there)" in shown
    assert "1 file to read" in shown


@pytest.mark.parametrize(
    "pattern", ["~/clients", "~/clients/acme/", "acme", "*/ac*", "git@example.com:acme/*"]
)
def test_an_excluded_project_is_not_stored_until_the_setting_goes(chat, home, pattern):
    secret = repository(home / "clients/acme")
    git(secret, "remote", "add", "origin", "https://example.com/acme/app")
    t.claude_history(chat)
    t.claude_history(Chat(secret, ("a confidential prompt",), 2))
    configure(exclude=[pattern])
    extract()
    assert list(sizes()) == [str(chat.folder)]
    assert pattern in consolidate("projects").out
    configure()
    extract()
    assert list(sizes()) == [str(secret), str(chat.folder)]
    configure(exclude=pattern)
    assert [project["excluded"] for project in ask("projects")] == [True, False]


def test_a_run_for_one_project_leaves_the_others_turns_for_later(chat, tmp_path):
    t.claude_history(chat)
    t.claude_history(Chat(tmp_path / "blog", (RULE,), 2))
    extract("--project", chat.folder)
    assert list(sizes()) == [str(chat.folder)]
    extract()
    assert len(sizes()) == 2


def test_a_newer_miner_rebuilds_moments_from_the_stored_turns(chat):
    path = t.claude_code(chat)
    extract()
    path.unlink()
    with Store.open(store_folder()) as store:
        before = moments.rulings(store, str(chat.folder))
        store.execute("DELETE FROM moments; UPDATE projects SET miner = 0")
        extract()
        assert moments.rulings(store, str(chat.folder)) == before != []


def test_no_new_work_starts_on_a_project_once_it_is_excluded(chat, monkeypatch):
    for day in (1, 2):
        t.claude_code(replace(chat, day=day))
    consolidate("run", "--all")
    monkeypatch.setenv("CONSOLIDATE_GATE_MIN_SESSIONS", "2")
    configure(exclude=["shop"])
    consolidate("run", "--all")
    assert (ask("candidates"), ask("draft", "next")) == ([], None)
    configure()
    consolidate("run", "--all")
    assert len(ask("candidates")) == 1


def test_settings_add_sources_and_headless_runs(chat, home):
    t.turn_log(chat)
    t.jsonl(home / ".claude/projects/p/s.jsonl", [t.claude_user(RULE, entrypoint="sdk-ts")])
    extract()
    assert "No projects yet" in consolidate("projects").out
    configure(also=["~/exports", "~/gone"], headless=True)
    extract()
    assert set(sizes()) == {str(chat.folder), "/w/app"}


def test_a_bad_file_is_named_and_stops_nothing(chat):
    good = t.markdown(t.claude_code(chat), "not JSON\n", "a")
    unknown = t.markdown(good.with_name("notes.jsonl"), "hello\n")
    damaged = good.with_name("damaged.jsonl")
    damaged.write_bytes(b"\x28\xb5\x2f\xfd" + b"\xff" * 50)
    for outcome in (extract(code=1), consolidate("turns", good.parent, code=1)):
        assert f"{good}: line 6: not JSON" in outcome.err
        assert f"Passed over {unknown}" in outcome.err
        assert f"{damaged} is damaged" in outcome.err
    assert sizes() == {str(chat.folder): (1, 1)}


WATCHED_RUN = """
import json, runpy, sys
opened = []
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
sys.argv[1:] = ["run", "--all"]
try:
    runpy.run_module("consolidate", run_name="__main__")
finally:
    print(json.dumps([opened, list(sys.modules)]))
"""


def test_a_run_with_nothing_new_opens_no_transcript_and_loads_no_model(chat):
    paths = [
        write(replace(chat, day=day)) for day, write in enumerate((t.claude_code, t.codex, t.specstory), 1)
    ]
    consolidate("run", "--all")
    done = subprocess.run([sys.executable, "-c", WATCHED_RUN], capture_output=True, text=True, check=True)
    opened, modules = json.loads(done.stdout.splitlines()[-1])
    assert not set(map(Path, opened)) & set(paths)
    assert not {"tokenizers", "safetensors", "onnxruntime", "scipy", "consolidate.sources.transcripts"} & set(
        modules
    )


@pytest.mark.parametrize("order", [1, -1])
def test_a_history_without_ids_is_paired_with_its_sessions_wherever_they_lie(chat, tmp_path, order):
    session = t.claude_code(chat).rename(tmp_path / "moved.jsonl")
    t.claude_history(chat, named=False)
    history = t.claude_history(replace(chat, day=chat.day + 1), named=False)
    for source in (session, history)[::order]:
        consolidate("run", "moment-extractor", "--source", source)
    [project] = ask("projects")
    assert (project["turns"], project["sessions"]) == (2 * len(chat.prompts), 2)
    assert ask("forget", "session", chat.id)["turns"] == len(chat.prompts)
