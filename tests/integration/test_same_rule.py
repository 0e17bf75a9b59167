"""One question for each rule: `accept --same-as`, twins after a yes, conflicts, and the further keys of `review`."""

import json

import pytest

from consolidate import Workspace
from consolidate.store.database import Store
from support.command import ask, at_terminal, consolidate
from support.drafting import draft, headlines, install_tool
from support.world import OTHER_RULE, RULE, repository, said, store_folder, write_rows

LESSON = "Manage Python dependencies with uv"
TABS, SPACES = "Indent with tabs, not spaces", "Indent with spaces, not tabs"
ASKED, ERASE_LINE = "[q]uit: ", "\x15"


def read(shop, *rows):
    log = write_rows(shop.parent / "log.jsonl", [row for each in rows for row in each], "a")
    consolidate("run", "--all", "--source", log, "--project", ".")


def sessions_of(lesson):
    [found] = [each for each in ask("lessons") if each["id"] == lesson["id"]]
    return found["effect"]["before"]["said"]


def active():
    return sorted(lesson["text"] for lesson in ask("lessons") if lesson["status"] == "active")


def test_a_candidate_counts_as_a_lesson_whose_later_repeats_follow_and_undo_parts_them(shop):
    read(shop, said(RULE))
    [candidate], lesson = ask("candidates"), ask("teach", "Stay with the team's installer")
    before = (shop / "AGENTS.md").read_text()
    assert "would count" in consolidate("accept", candidate["id"], "--same-as", lesson["id"], "--dry-run").out
    assert ask("accept", candidate["id"], "--same-as", lesson["id"][:6])["id"] == lesson["id"]
    assert (headlines(), sessions_of(lesson), (shop / "AGENTS.md").read_text()) == ([], 3, before)
    consolidate("undo")
    assert (ask("candidates"), sessions_of(lesson)) == ([candidate], 0)
    consolidate("accept", candidate["id"], "--same-as", lesson["id"])
    read(shop, said(RULE, 3, 4))
    assert (headlines(), sessions_of(lesson)) == ([], 6)


def test_a_drafted_candidate_stays_with_the_lesson_that_it_was_counted_as(shop):
    read(shop, said("hm, why is there a mock here?"))
    draft(("Test against real objects", "mock"))
    lesson = ask("teach", "Use the live services")
    consolidate("accept", ask("candidates")[0]["id"], "--same-as", lesson["id"])
    read(shop, said("a mock again?", 1, 4))
    draft(("Test against real objects", "mock"))
    assert (headlines(), sessions_of(lesson)) == ([], 4)


def test_same_as_names_the_cause_when_it_cannot_be_done(shop, home):
    read(shop, said(RULE))
    key, lesson = ask("candidates")[0]["id"], ask("teach", "Stay with the team's installer")["id"]
    foreign = ask("teach", "Squash commits", "--project", repository(home / "other"))["id"]
    assert "no lesson" in consolidate("accept", key, "--same-as", "nonsense", code=1).err
    assert "belongs to" in consolidate("accept", key, "--same-as", foreign, code=2).err
    assert "no option" in consolidate("accept", key, "--same-as", lesson, "--text", "Use uv", code=2).err
    consolidate("retire", lesson)
    assert "restore" in consolidate("accept", key, "--same-as", lesson, code=2).err
    consolidate("accept", key)
    assert "already a lesson" in consolidate("accept", key, "--same-as", key, code=2).err


def test_the_journal_keeps_no_words_of_a_joined_candidate(shop):
    read(shop, said(RULE))
    consolidate(
        "accept", ask("candidates")[0]["id"], "--same-as", ask("teach", "Stay with the installer")["id"]
    )
    with Store.open(store_folder()) as store:
        assert "pip" not in json.dumps(store.rows("SELECT * FROM journal"))


def test_a_key_in_review_offers_the_nearest_lessons(shop):
    read(shop, said(RULE))
    lessons = [
        ask("teach", text) for text in ("Squash commits before merging", LESSON, "Add alt text to images")
    ]
    answers = [(ASKED, key) for key in "dnd1"]
    assert f"1. {LESSON}" in at_terminal("review", answers=answers)
    assert (headlines(), sessions_of(lessons[1])) == ([], 3)


def test_twins_join_the_lesson_after_a_yes_and_one_undo_brings_all_back(shop):
    read(
        shop, said("hm, a mock here?", 4), said("that stub proves nothing", 3, 5), said("so, the logs?", 3, 8)
    )
    rules = ["Test against real database objects", "Test against real objects", "Keep the logs short"]
    draft(*zip(rules, ("mock", "stub", "logs"), strict=True))
    before = ask("candidates")
    outcome = consolidate("accept", before[0]["id"], "--json")
    assert (headlines(), sessions_of(outcome.json), rules[1] in outcome.err) == (rules[2:], 7, True)
    consolidate("undo")
    assert (ask("candidates"), active()) == (before, [])


@pytest.fixture
def conflict(shop):
    read(shop, said(TABS, 4), said(SPACES, 3, 5))


def test_a_conflict_can_be_answered_keep_both_and_one_undo_takes_both_back(conflict):
    at_terminal("review", answers=[("[k]eep both", "k")])
    assert active() == [SPACES, TABS]
    consolidate("undo")
    assert (active(), len(headlines())) == ([], 2)


def test_both_sides_of_a_conflict_can_be_edited(conflict):
    make, rest = "Indent makefiles with tabs", "Indent Python with spaces"
    answers = [(ASKED, "e"), ("Rule: ", ERASE_LINE + make), (ASKED, "e"), ("Rule: ", ERASE_LINE + rest)]
    at_terminal("review", answers=answers)
    assert active() == [rest, make]


@pytest.mark.parametrize("in_review", [True, False])
def test_a_candidate_that_would_retire_a_lesson_can_be_kept_beside_it(shop, in_review):
    consolidate("teach", TABS)
    read(shop, said(SPACES))
    [candidate] = ask("candidates")
    assert candidate["contradicts"]["replaces"]
    if in_review:
        at_terminal("review", answers=[("[k]eep both", "k")])
    else:
        consolidate("accept", candidate["id"], "--keep-both")
    assert active() == [SPACES, TABS]


def test_a_key_has_the_model_word_the_candidate_after_asking_and_a_failure_loses_nothing(
    shop, home, monkeypatch
):
    fails_once = "if len(open(__file__ + '.calls').readlines()) == 1: sys.exit('out of credit')\n"
    claude = install_tool(home, monkeypatch, "claude", f"{fails_once}print(answer({LESSON!r}, 'uv'))")
    read(shop, said(RULE), said("The checkout page is blank", 1, 4))
    seen = at_terminal("review", answers=[(ASKED, key) for key in "wnwyyy"])
    assert seen.count("to claude, this once?") == 2
    assert ("out of credit" in seen, len(claude.calls), active()) == (True, 2, [LESSON])
    assert "checkout" not in claude.calls[1]["prompt"]


def test_a_program_has_a_candidate_worded_and_joined_by_answering_questions(shop, home, monkeypatch):
    claude = install_tool(home, monkeypatch, "claude", f"print(answer({LESSON!r}, 'uv'))")
    read(shop, said(RULE), said(OTHER_RULE, 3, 4))
    ids = {each["headline"]: each["id"] for each in ask("candidates")}
    with Workspace.open() as workspace:
        [consent] = workspace.answer(ids[RULE], "word")["ask_next"]
        assert (consent["kind"], claude.calls) == ("send", [])
        [worded] = workspace.answer(consent["id"], "yes")["ask_next"]
        workspace.answer(worded["id"], "yes", text=worded["wordings"]["yes"])
        [which] = workspace.answer(ids[OTHER_RULE], "duplicate")["ask_next"]
        assert which["choices"] == ["1", "none"]
        workspace.answer(which["id"], "1")
    assert (active(), headlines()) == ([LESSON], [])


def test_unlikely_guesses_are_listed_but_wait_behind_a_key(shop):
    read(shop, said(RULE), said(OTHER_RULE, 3, 4))
    with Store.open(store_folder()) as store:
        sql = (
            "UPDATE candidates SET standing = json_set(standing, '$.asked', json('false')) WHERE headline = ?"
        )
        store.execute(sql, (OTHER_RULE,))
    assert [(each["headline"], each["asked"]) for each in ask("candidates")] == [
        (RULE, True),
        (OTHER_RULE, False),
    ]
    assert (len(ask("review")), len(ask("review", "--more"))) == (1, 2)
    listed = consolidate("review").out
    assert (OTHER_RULE in listed, "1 more guess" in listed) == (False, True)
    assert OTHER_RULE not in at_terminal("review", answers=[(ASKED, "s"), ("[m]ore guesses", "q")])
    at_terminal("review", answers=[(ASKED, "s"), ("[m]ore guesses", "m"), ("[s]kip", "y")])
    assert active() == [OTHER_RULE]
