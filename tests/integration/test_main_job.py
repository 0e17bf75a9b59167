"""From transcripts in their usual place to a rule in AGENTS.md, through the command."""

import json

import pytest
from freezegun import freeze_time

from consolidate.mining import moments as mining
from consolidate.store.database import FILE_NAME
from support.command import ask, consolidate
from support.sessions import record, session_file, write_session
from support.world import OTHER_RULE, RULE, git, repository, snapshot, store_folder, write_rows


@pytest.fixture
def shop(home, monkeypatch):
    folder = repository(home / "shop")
    monkeypatch.chdir(folder)
    return folder


def repeat(text, cwd, sessions="abc", **options):
    for day, name in enumerate(sessions, 1):
        write_session(name, cwd, text, **{"day": day} | options)


def mined():
    consolidate("run", "--all")
    return ask("candidates", "--all")


def test_a_repeated_correction_becomes_a_rule_and_a_second_run_changes_nothing(shop):
    repeat(RULE, shop)
    assert "Next: consolidate review" in consolidate("run", "--all").out
    [candidate] = ask("candidates")
    assert [(e["session"], e["ts"][:10], e["quote"]) for e in candidate["evidence"]] == [
        (name, f"2026-01-0{day}", RULE) for day, name in enumerate("abc", 1)
    ]
    lesson = ask("accept", candidate["id"][:6])
    assert lesson["text"] in (shop / "AGENTS.md").read_text()
    assert (lesson["project"], lesson["version"], lesson["status"]) == (str(shop), 1, "active")
    consolidate("run", "--all")
    before = snapshot(shop), ask("candidates", "--all"), ask("lessons"), ask("status")
    assert not any(agent["processed"] for agent in ask("run", "--all")["agents"])
    assert (snapshot(shop), ask("candidates", "--all"), ask("lessons"), ask("status")) == before
    assert ask("candidates") == []


def test_a_yes_alone_does_not_regroup_the_other_questions(shop):
    repeat(RULE, shop)
    repeat(OTHER_RULE, shop, "def")
    first, second = mined()
    consolidate("accept", first["id"], "--text", second["headline"])
    before = [(c["id"], c["status"], c["moment_ids"]) for c in ask("candidates", "--all")]
    assert [(c["id"], c["status"], c["moment_ids"]) for c in mined()] == before


def test_a_cue_word_with_no_rule_behind_it_is_not_asked_about(shop):
    repeat("no rows came back", shop, agent_said="Any output?")
    assert mined() == []
    repeat("no, keep fixtures under tests/data", shop, "def")
    assert ["keep fixtures under tests/data" in c["headline"].lower() for c in mined()] == [True]


def test_a_run_in_which_nothing_is_confirmed_leaves_the_project_alone(shop):
    (shop / "AGENTS.md").write_text("# Mine\n")
    repeat(RULE, shop)
    before = snapshot(shop)
    [candidate] = mined()
    consolidate("review")
    consolidate("reject", candidate["id"])
    mined()
    assert snapshot(shop) == before


def test_one_utterance_in_several_files_is_one_session(shop):
    original = record(RULE, "original", shop)
    for session in ("original", "fork-1", "fork-2"):
        write_rows(session_file(session, shop), [original | {"sessionId": session}])
    write_rows(session_file("agent-1", shop), [record(RULE, "other", shop, isSidechain=True)])
    assert "1 turn in 1 session" in consolidate("run", "--all").out
    assert mined() == []


def test_a_project_is_its_repository(home):
    till, unrelated = repository(home / "w" / "till"), repository(home / "x" / "till")
    git(till, "worktree", "add", "-q", home / "w" / "till-fix")
    (till / "web").mkdir()
    for name, cwd in zip("abcd", [till, home / "w" / "till-fix", till / "web", unrelated], strict=True):
        write_session(name, cwd, RULE)
    [candidate] = mined()
    assert (candidate["project"], [e["session"] for e in candidate["evidence"]]) == (
        str(till),
        ["a", "b", "c"],
    )
    assert ask("candidates", "--project", till / "web") == [candidate]
    assert ask("candidates", "--project", unrelated) == []


def test_clones_of_one_remote_are_one_project_and_the_rule_goes_where_it_is_answered(home, monkeypatch):
    remotes = [
        "git@example.invalid:team/till.git",
        "https://example.invalid/team/till",
        "ssh://git@example.invalid/team/till",
    ]
    for name, remote in zip("abc", remotes, strict=True):
        git(repository(home / name), "remote", "add", "origin", remote)
        write_session(name, home / name, RULE)
    [candidate] = mined()
    monkeypatch.chdir(home / "b")
    consolidate("accept", candidate["id"])
    assert list(home.glob("*/AGENTS.md")) == [home / "b" / "AGENTS.md"]


def test_a_run_narrowed_to_one_project_leaves_the_others_for_later(shop, home):
    other = repository(home / "other")
    repeat(RULE, shop)
    repeat(OTHER_RULE, other, "def")
    consolidate("run", "--all", "--project", shop)
    assert [c["project"] for c in ask("candidates", "--all")] == [str(shop)]
    assert sorted((c["project"], c["moments"]) for c in mined()) == [(str(other), 3), (str(shop), 3)]
    assert "1 possible rule in other projects" in consolidate("run", "--all").out


def test_a_secret_reaches_no_file_and_no_output(shop):
    secret = "FAKE" + "pw9"
    text = f"never hardcode postgres://app:{secret}@db/x, read it from env"
    repeat(text, shop, agent_said=f"I used postgres://app:{secret}@db/x.")
    run = consolidate("run", "--all", "--verbose")
    [candidate] = ask("candidates")
    assert "read it from env" in candidate["headline"]
    outputs = [
        run,
        consolidate("accept", candidate["id"], "--text", text),
        consolidate("turns", session_file("a", shop)),
    ]
    assert not any(secret in outcome.out + outcome.err for outcome in outputs)
    files = snapshot(store_folder()) | snapshot(shop)
    assert [path for path, content in files.items() if content and secret.encode() in content] == []


def test_evidence_outlives_its_transcript(shop):
    first = write_session("a", shop, RULE, day=1)
    write_session("b", shop, RULE, day=25)
    assert mined() == []
    first.unlink()
    write_session("c", shop, RULE, day=50)
    assert [[e["quote"] for e in c["evidence"]] for c in mined()] == [[RULE] * 3]


def test_confirmed_rules_outlive_their_transcripts_and_keep_a_hand_edit(shop):
    file, own = shop / "AGENTS.md", b"# Mine\r\n\r\nKeep this.\r\n"
    file.write_bytes(own)
    repeat(RULE, shop)
    repeat(OTHER_RULE, shop, "def")
    for candidate in mined():
        consolidate("accept", candidate["id"])
    for name in "abcdef":
        session_file(name, shop).unlink()
    file.write_bytes(file.read_bytes().replace(b"integer cents", b"whole cents"))
    repeat("Keep test fixtures under tests/data", shop, "ghi")
    [third] = [candidate for candidate in mined() if candidate["status"] == "open"]
    consolidate("accept", third["id"])
    content = file.read_bytes()
    assert content.startswith(own)
    assert all(part in content for part in (b"not pip", b"whole cents", b"tests/data"))
    assert sorted(lesson["version"] for lesson in ask("lessons")) == [1, 1, 2]


def test_a_lesson_never_decays(shop):
    with freeze_time("2026-01-01", tick=True):
        lesson = ask("teach", "Never drop the audit table")
    with freeze_time("2026-07-20", tick=True):
        consolidate("run", "--all")
        assert [(each["id"], each["status"]) for each in ask("lessons")] == [(lesson["id"], "active")]
    assert "Never drop the audit table" in (shop / "AGENTS.md").read_text()


def test_restating_a_taught_lesson_attaches_to_it_and_replaces_its_candidate(shop):
    repeat(RULE, shop)
    assert len(mined()) == 1
    with freeze_time("2026-01-05", tick=True):
        consolidate("teach", RULE)
    for name, day in (("d", 7), ("e", 9), ("f", 11)):
        write_session(name, shop, RULE, day=day)
    assert mined() == []
    assert ask("lessons")[0]["effect"]["repeats_since"] == 3


def test_a_verdict_outlives_a_rebuild_of_the_moments(shop, monkeypatch):
    repeat(RULE, shop)
    [candidate] = mined()
    consolidate("reject", candidate["id"])
    find = mining.find_moments

    def cut_differently(turns):
        return [m.replace(id=f"{m.turn_key}:1-{m.end}", start=1) for m in find(turns)]

    monkeypatch.setattr(mining, "MINER_VERSION", mining.MINER_VERSION + 1)
    monkeypatch.setattr(mining, "find_moments", cut_differently)
    assert ask("run", "moment-extractor")["agents"][0]["processed"] == 1
    assert mined() == [candidate | {"status": "rejected"}]


def test_reject_reopen_and_undo_walk_back_and_forth(shop):
    repeat(RULE, shop)
    key = mined()[0]["id"]

    def status():
        [row] = map(
            json.loads, (store_folder() / "queue" / "lesson-candidates.jsonl").read_text().splitlines()
        )
        asked = ask("issues", "list", "--agent", "person", "--status", "open")
        assert bool(asked) == (row["status"] == "open")
        return row["status"]

    for command, expected in [("reject", "rejected"), ("reopen", "open"), ("accept", "accepted")]:
        consolidate(command, key)
        assert status() == expected
    assert "retire" in consolidate("reject", key, code=2).err
    for expected in ("open", "rejected", "open"):
        consolidate("undo")
        assert status() == expected
    assert "nothing to undo" in consolidate("undo", code=1).err
    assert ask("lessons") == []
    assert [(c["id"], c["status"]) for c in mined()] == [(key, "open")]


def test_a_dry_run_previews_every_stage_and_creates_nothing(shop, home):
    repeat(RULE, shop)
    before = snapshot(home.parent)
    reply = ask("run", "--all", "--dry-run")
    processed = {agent["name"]: agent["processed"] for agent in reply["agents"]}
    assert (reply["dry_run"], processed["moment-extractor"], processed["candidate-promoter"]) == (True, 3, 1)
    assert snapshot(home.parent) == before
    [candidate] = mined()
    before = snapshot(home.parent)
    assert f"+- {candidate['headline']}" in consolidate("--dry-run", "accept", candidate["id"]).out
    assert snapshot(home.parent) == before


def test_damage_is_reported_and_the_file_is_kept(shop):
    repeat(RULE, shop)
    mined()
    file = store_folder() / FILE_NAME
    file.write_bytes(cut := file.read_bytes()[:-5000])
    for command in (["run", "--all"], ["candidates"], ["status"], ["teach", RULE]):
        assert "damaged" in consolidate(*command, code=1).err
    assert file.read_bytes() == cut
