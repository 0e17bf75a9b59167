from dataclasses import replace

import pytest

from consolidate.core import names, views
from consolidate.queue.queue import LeaseLostError, Queue
from consolidate.records.issues import Work
from consolidate.store import database
from consolidate.store.database import Store
from support import transcripts as t
from support.command import ask, at_terminal, consolidate
from support.transcripts import Chat
from support.world import OTHER_RULE, RULE, repository, snapshot, store_folder, write_rows

PRIVATE = "The merger with Zanzibar Ltd closes in May"


@pytest.fixture
def chats(tmp_path, monkeypatch):
    """Four sessions of one project, of which the first holds something private, and three of another."""
    shop, blog = repository(tmp_path / "shop"), repository(tmp_path / "blog")
    monkeypatch.chdir(shop)
    chats = [Chat(shop, (RULE, PRIVATE)), *(Chat(shop, (RULE,), day) for day in (2, 3, 4))]
    for chat in (*chats, *(Chat(blog, (OTHER_RULE,), day) for day in (5, 6, 7))):
        t.claude_code(chat)
    consolidate("run", "--all")
    with Store.open(store_folder()) as store:
        views.render(store, views.overview)
    return chats


def files_with(text):
    files = (path for path in store_folder().rglob("*") if path.is_file())
    return [path.name for path in files if text.lower().encode() in path.read_bytes().lower()]


def sessions():
    return sorted(candidate["sessions"] for candidate in ask("candidates", "--all"))


def test_a_session_goes_from_every_file_and_no_copy_brings_it_back(chats):
    write_rows(store_folder() / "rewrite/events.spool", [{"session": chats[0].id}, {"session": chats[1].id}])
    assert files_with("Zanzibar")
    erased = ask("forget", "session", chats[0].id)
    assert (erased["turns"], erased["candidates"], erased["lessons"]) == (2, 0, 0)
    assert files_with("Zanzibar") == files_with(chats[0].id) == []
    assert "events.spool" in files_with(chats[1].id)
    assert sessions() == [3, 3]
    assert ask("issues", "list", "--all")

    consolidate("run", "--all")
    assert files_with(chats[0].id) == []
    t.claude_code(chats[0].fork(8))
    t.claude_history(chats[0])
    t.claude_code(replace(chats[0], prompts=(RULE, PRIVATE, "More on Zanzibar")))
    consolidate("run", "--all")
    assert files_with("Zanzibar") == []
    assert sessions() == [3, 3]

    consolidate("forget", "session", chats[0].id, "--lift")
    consolidate("run", "--all")
    assert sessions() == [3, 4]


def test_a_candidate_below_the_gate_goes_and_a_lesson_stays(chats):
    [candidate] = ask("candidates")
    consolidate("accept", candidate["id"])
    for chat in chats:
        consolidate("forget", "session", chat.id)
    assert ask("forget", "session", replace(chats[0], day=5).id)["candidates"] == 1
    consolidate("run", "--all")
    assert sessions() == []
    assert [lesson["status"] for lesson in ask("lessons")] == ["active"]


def test_a_project_goes_and_the_others_stay(chats, tmp_path):
    shop = chats[0].folder
    consolidate("teach", "Never mention Zanzibar in commits")
    before = snapshot(shop)
    outcome = consolidate("forget", "project", ".")
    assert "5 turns, 1 candidate and 1 lesson" in outcome.out
    assert str(shop / "AGENTS.md") in outcome.err
    assert (
        files_with("Zanzibar") == files_with(RULE) == files_with(str(shop)) == files_with(t.slug(shop)) == []
    )
    assert snapshot(shop) == before

    t.codex(replace(chats[0], day=9))
    consolidate("run", "--all")
    assert [project["name"] for project in ask("projects")] == [str(tmp_path / "blog")]
    assert sessions() == [3]
    assert ask("forget", "project", shop)["turns"] == 0
    consolidate("forget", "project", shop, "--lift")
    consolidate("run", "--all")
    assert sessions() == [3, 5]


def test_a_project_takes_its_packets_searches_and_feedback_and_its_vault_notes_are_named(chats, tmp_path):
    (store_folder() / "config.toml").write_text(f"[memory]\nvault = '{tmp_path / 'vault'}'\n")
    for folder, words in ((tmp_path / "blog", "Mombasa"), (chats[0].folder, "Zanzibar")):
        consolidate("remember", f"The server is in {words}", "--project", folder)
        answer = ask("search", f"{words} server", "--project", folder)["answer_id"]
        consolidate("feedback", answer, "down", "--project", folder)
    consolidate("teach", "Sign each letter")
    consolidate("run", "--all")
    assert ask("draft", "next")
    [note] = (tmp_path / "vault").rglob("Sign*.md")
    assert str(note) in ask("forget", "project", ".")["left"]
    assert files_with("Zanzibar") == files_with(str(chats[0].folder)) == []
    assert "feedback.jsonl" in files_with("Mombasa")


def test_a_project_with_a_short_name_takes_its_packets(tmp_path):
    rows = [{"session": f"s{n}", "role": "user", "text": RULE, "project": "qz"} for n in range(3)]
    consolidate("run", "--all", "--source", write_rows(tmp_path / "log.jsonl", rows))
    consolidate("draft", "submit", ask("draft", "next", "--project", "qz")["issue"], stdin='{"rules": []}')
    consolidate("forget", "project", "qz")
    assert files_with('"qz') == files_with("qz#") == []


def test_a_phrase_goes_whatever_its_case_and_spacing(chats, tmp_path):
    reply = {"session": "s", "role": "assistant", "text": "Shall I mail ZANZIBAR\nLtd?", "project": "notes"}
    log = write_rows(tmp_path / "log.jsonl", [reply, reply | {"role": "user", "text": "not yet"}])
    consolidate("run", "--all", "--source", log)
    consolidate("teach", "Never name Zanzibar Ltd in commits")
    erased = ask("forget", "phrase", "zanzibar  ltd")
    assert (erased["turns"], erased["lessons"], erased["left"]) == (
        1,
        1,
        [str(chats[0].folder / "AGENTS.md")],
    )
    assert files_with("Zanzibar") == []
    assert "nothing to undo" in consolidate("undo", code=1).err

    t.claude_code(replace(chats[0], day=9))
    consolidate("run", "--all")
    consolidate(
        "run",
        "--all",
        "--source",
        write_rows(tmp_path / "copy.jsonl", [reply, reply | {"role": "user", "text": "no"}]),
    )
    assert files_with("Zanzibar") == []
    assert sessions() == [3, 5]


def test_a_phrase_takes_its_candidate_with_it_but_not_a_project_of_that_name(chats):
    assert ask("forget", "phrase", "shop")["turns"] == 0
    assert ask("forget", "phrase", "install packages")["candidates"] == 1
    assert files_with("install packages") == []
    consolidate("run", "--all")
    assert sessions() == [3]


def test_a_moment_log_is_forgotten_too(tmp_path):
    rows = [{"id": f"m{n}", "session": f"s{n}", "kind": "direction", "headline": PRIVATE} for n in range(4)]
    log = write_rows(tmp_path / "moments.jsonl", rows)
    consolidate("run", "--all", "--source", log)
    consolidate("forget", "session", "s0")
    assert sessions() == [3]
    consolidate("forget", "phrase", "Zanzibar")
    consolidate("run", "--all", "--source", write_rows(log, rows[::-1]))
    assert files_with("Zanzibar") == []


def test_notes_rewrites_and_their_indexes_lose_it_too(chats):
    consolidate("teach", "Always sign a letter with `gpg`")
    t.specstory(replace(chats[0], day=9), "the-zanzibar-merger")
    consolidate("remember", PRIVATE)
    consolidate("remember", "The shop closes on Sundays")
    consolidate("search", "zanzibar")
    rules = ask("rewrite", stdin="Draft the letter to Zanzibar and run gpg")["rules"]
    consolidate("run", "--all")
    consolidate("forget", "phrase", "Zanzibar")
    assert files_with("anzibar") == []
    assert [result["text"] for result in ask("search", "closes")["results"]] == ["The shop closes on Sundays"]
    assert ask("rewrite", stdin="Draft the letter and run gpg")["rules"] == rules != []
    consolidate("run", "--all")


def test_the_persons_own_files_are_named_and_never_edited(chats):
    consolidate("teach", "Sign each letter")
    [rules] = (store_folder() / "rules").iterdir()
    own = t.markdown(rules / "own.pl", "% Zanzibar\n")
    beside = write_rows(store_folder() / "mine.jsonl", [{"text": PRIVATE}])
    assert ask("forget", "phrase", "Zanzibar")["left"] == [str(own)]
    assert "Zanzibar" in own.read_text()
    assert "Zanzibar" in beside.read_text()


def test_a_dry_run_and_a_no_change_nothing(chats):
    before = snapshot(store_folder())
    assert "Would erase 1 turn" in consolidate("forget", "phrase", "Zanzibar", "--dry-run").out
    assert "Nothing was erased" in at_terminal(
        "forget", "phrase", "Zanzibar", answers=[("Erase 1 turn", "n")]
    )
    assert snapshot(store_folder()) == before


def test_a_running_worker_cannot_write_it_back_and_a_reader_is_reported(chats, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    with Store.open(store_folder()) as store:
        queue = Queue(store)
        claim = queue.claim_issue(queue.create(Work(agent=names.CLUSTER_DETECTOR, item=str(chats[0].folder))))
        with store.transaction(write=False):
            store.execute("SELECT count(*) FROM turns")
            assert "run the same command again" in consolidate("forget", "phrase", "Zanzibar", code=1).err
        with pytest.raises(LeaseLostError):
            queue.close(claim)
        consolidate("forget", "phrase", "Zanzibar")
        assert files_with("Zanzibar") == []


def test_mistakes_erase_nothing(chats):
    assert "no session" in consolidate("forget", "session", "nope", code=1).err
    assert "whole id" in consolidate("forget", "session", "00000000", code=2).err
    assert "no project" in consolidate("forget", "project", "nope", code=1).err
    assert "4 characters" in consolidate("forget", "phrase", " a ", code=2).err
    assert "No such phrase" in consolidate("forget", "phrase", "never", "--lift", code=1).err
    assert sessions() == [3, 4]
