"""A store that the last release filled loses the secrets that it missed."""

import pytest

from consolidate.errors import StoreError
from consolidate.service import remasking
from consolidate.store import candidates, erasure, masking, turns
from consolidate.store.database import Store
from support.command import ask, consolidate
from support.lessons import rules_in
from support.secret_forms import hexadecimal
from support.sessions import write_session
from support.world import OTHER_RULE, RULE, repository, snapshot, store_folder

TYPED, AGENTS, TAUGHT, NOTED = (word + "47Qx" for word in ("Plumtree", "Heronry", "Saltmarsh", "Kestrel"))
TOKEN = hexadecimal(40, 5)
SECRETS = (TYPED, AGENTS, TAUGHT, NOTED, TOKEN)
LESSON = f"Always log in to staging with **Password:** {TAUGHT}"


@pytest.fixture
def shop(home, release, monkeypatch):
    folder = repository(home / "shop")
    monkeypatch.chdir(folder)
    for day in (1, 2, 3):
        texts = (
            f"Add the cart, la contraseña es {TYPED}. {RULE}.",
            f"Always deploy with the token of the shop {TOKEN}",
            f"Das Passwort lautet {TYPED}. {OTHER_RULE}.",
        )
        write_session(f"s{day}", folder, *texts, day=day, agent_said=f"I set <password>{AGENTS}</password>.")
    release("run", "--all")
    found = {each["headline"]: each["id"] for each in release.ask("candidates")}
    release("accept", found[RULE])
    release("reject", found[OTHER_RULE])
    taught = release.ask("teach", f"{LESSON} first")
    release("reword", taught["id"], LESSON)
    release("remember", f"The cache's senha: {NOTED}", "--tag", f"senha={NOTED}")
    answer = release.ask("search", f"cache senha: {NOTED}")["answer_id"]
    release(
        "feedback", answer, "down", "--comment", f"senha: {NOTED}", "--correction", f"nova senha: {NOTED}"
    )
    release("rewrite", stdin=f"Log in to staging and install packages, пароль {TYPED}")
    release("run", "--all")
    assert all(files_with(secret) for secret in SECRETS)
    return folder


def files_with(*secrets):
    files = (path for path in store_folder().rglob("*") if path.is_file())
    return [
        path.name for path in files if any(s.lower().encode() in path.read_bytes().lower() for s in secrets)
    ]


def verdicts(command):
    return {(each["id"], each["status"], each["moments"]) for each in command("candidates", "--all")}


def test_the_first_command_masks_every_file_and_keeps_verdicts_with_their_evidence(shop, release):
    before = verdicts(release.ask)
    consolidate("status")
    assert files_with(*SECRETS) == []
    assert verdicts(ask) == before
    with Store.open(store_folder()) as store:
        texts = {turn.key: turn.text for turn in turns.of_project(store, str(shop))}
        evidence = [entry for each in candidates.find(store) for entry in each.evidence]
        assert store.execute("PRAGMA foreign_key_check") == []
    assert len(evidence) >= 9
    for entry in evidence:
        moment = entry.moment
        assert texts[moment.turn_key][moment.start : moment.end] == entry.quote
        assert moment.id == f"{moment.turn_key}:{moment.start}-{moment.end}"
    assert [hit["text"] for hit in ask("search", "cache")["results"]] == ["The cache's senha: [redacted]"]

    consolidate("run", "--all")
    assert {each for each in verdicts(ask) if each[1] != "open"} == {
        each for each in before if each[1] != "open"
    }
    assert files_with(*SECRETS) == []


def test_a_line_that_holds_a_secret_is_named_and_is_not_taken_for_an_edit(shop, caplog):
    path, masked = shop / "AGENTS.md", LESSON.replace(TAUGHT, "[redacted]")
    consolidate("status")
    assert f"{path} holds a secret" in caplog.text
    consolidate("run", "--all")
    [lesson] = [each for each in ask("lessons") if "staging" in each["text"]]
    assert (lesson["text"], lesson["version"]) == (masked, 2)
    assert LESSON in rules_in(path)
    assert f"consolidate restore {lesson['id']}" in consolidate("lessons").err

    consolidate("restore", lesson["id"])
    assert TAUGHT not in path.read_text()
    assert "holds a secret" not in consolidate("lessons").err
    assert files_with(*SECRETS) == []


def test_a_dry_run_shows_no_secret_and_changes_nothing(shop):
    before = snapshot(store_folder())
    exported = consolidate("export", "--dry-run").out
    assert "[redacted]" in exported
    assert not any(secret in exported for secret in SECRETS)
    assert snapshot(store_folder()) == before


@pytest.mark.parametrize(("module", "step"), [(remasking, "lines_with_secrets"), (erasure, "purge")])
def test_an_attempt_that_is_cut_off_is_finished_by_the_next_command(shop, monkeypatch, module, step):
    def die(*_):
        raise StoreError("cut off") if step != "purge" else SystemExit(1)

    with monkeypatch.context() as patch:
        patch.setattr(module, step, die)
        consolidate("status", code=1)
    consolidate("status")
    assert files_with(*SECRETS) == []


def test_it_is_done_once_for_each_version_of_the_masking(shop, monkeypatch):
    consolidate("status")
    with Store.open(store_folder()) as store:
        store.execute("UPDATE turns SET agent_said = ?", (f"senha: {AGENTS}",))
    assert AGENTS in consolidate("export").out
    monkeypatch.setattr(masking, "VERSION", masking.VERSION + 1)
    assert AGENTS not in consolidate("export").out


def test_a_forgotten_phrase_stays_forgotten(shop, release):
    release("forget", "phrase", "Add the cart", "--yes")
    write_session("s9", shop, f"Add the cart, senha: {TYPED}", day=9)
    consolidate("run", "--all")
    assert files_with("Add the cart", *SECRETS) == []
