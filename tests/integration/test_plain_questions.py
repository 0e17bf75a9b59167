"""One question for each rule, and counts that can be trusted, through the command."""

import json

import pytest
from freezegun import freeze_time

from support.command import ask, consolidate
from support.drafting import draft
from support.sessions import write_session
from support.world import OTHER_RULE, RULE, said, store_folder

REQUEST, AUDIT = (
    "add to AGENTS.md: wrap handlers with the audit decorator",
    "Wrap handlers with the audit decorator",
)

pytestmark = pytest.mark.usefixtures("shop")


def hook_questions():
    [_, project] = next(store_folder().rglob("projects.snapshot")).read_text().splitlines()
    return [each["question"] for each in json.loads(project)["questions"]]


def test_a_rule_that_is_asked_for_outright_is_asked_the_first_time(run):
    [candidate] = run(said(REQUEST, 1), said(RULE, 2))
    assert (candidate["headline"], candidate["sessions"], candidate["asked"]) == (AUDIT, 1, True)
    assert candidate["question"].startswith("You asked to have this remembered")
    [question] = hook_questions()
    assert question.endswith(f'you said: "{REQUEST}"')
    assert ask("accept", candidate["id"])["text"] == AUDIT
    assert run(said("from now on wrap every handler with the audit decorator", 1, first=9)) == []


def test_two_requests_that_share_their_frame_are_two_questions(run):
    found = run(said("from now on always write tests", 1), said("from now on always write docs", 1, first=2))
    assert sorted(each["headline"] for each in found) == ["Always write docs", "Always write tests"]


def test_a_setting_keeps_requests_behind_the_gate(run, monkeypatch):
    monkeypatch.setenv("CONSOLIDATE_GATE_OUTRIGHT", "false")
    assert run(said(REQUEST, 2)) == []
    assert [each["headline"] for each in run(said(REQUEST, 1, first=3))] == [AUDIT]


def test_a_request_that_the_agent_has_carried_out_is_not_asked(run, shop):
    (shop / "AGENTS.md").write_text(f"- {AUDIT}\n")
    assert [each["asked"] for each in run(said(REQUEST, 1))] == [False]


def test_reassurance_is_not_even_a_guess(run):
    assert run(said("no worries, carry on"), said("don't worry about it", first=5)) == []


def test_the_hook_asks_nothing_that_needs_its_context(run):
    found = run(said("always add a test for this"), said(RULE, first=5))
    assert [each["asked"] for each in found] == [True, True]
    assert [RULE in question for question in hook_questions()] == [True]


def test_branching_and_merging_are_no_conflict(run):
    found = run(
        said("always do it in a feature branch"), said("always create PR to merge with master", first=5)
    )
    assert found
    assert [(each["opposites"], each["contradicts"]) for each in found] == [([], None)] * len(found)


@pytest.mark.parametrize(
    ("content", "written"),
    [
        ("## Installing packages with uv\n\n[Packages and pip](docs/uv.md)\n", None),
        ("- Always pin the packages that you install for the docs site, and keep them sorted.\n", None),
        (f"- Tests live in spec/. {RULE}.\n", f"Tests live in spec/. {RULE}."),
    ],
)
def test_only_a_line_that_says_the_same_is_already_written(run, shop, content, written):
    (shop / "AGENTS.md").write_text(content)
    [candidate] = run(said(RULE))
    assert (candidate["written"] or {}).get("text") == written


def test_a_count_opens_to_its_quotes_and_a_struck_one_stays_out(run):
    lesson, wrong = ask("teach", RULE)["id"], "uv installs the packages slowly today"
    run(said("install it with uv, never pip", 2), said(wrong, 1, first=3), said(OTHER_RULE, 1, first=4))
    quotes = ask("quotes", lesson)
    assert [(each["found_by"], each["ts"][:10]) for each in quotes] == [
        ("wording", f"2026-01-0{day}") for day in (1, 2, 3)
    ]
    assert wrong in consolidate("quotes", lesson).out
    assert "3 matched by wording" in consolidate("report").out

    assert "no longer counts" in consolidate("strike", lesson, quotes[2]["id"]).out
    assert "lists them" in consolidate("strike", lesson, quotes[2]["id"], code=1).err
    run(said(wrong, 1, first=8))
    assert ask("quotes", lesson) == quotes[:2]
    assert ask("lessons")[0]["effect"]["before"]["said"] == 2

    consolidate("undo")
    run()
    assert [each["quote"] for each in ask("quotes", lesson)].count(wrong) == 2


def test_a_model_that_finds_the_rule_overrules_matches_in_the_turns_that_it_read(run):
    lesson, wrong = ask("teach", RULE)["id"], "uv installs the packages slowly today"
    run(said("install it with uv, never pip", 2), said(wrong, 1, first=3))
    draft((RULE, "never pip"))
    run(said("install it with uv, not pip", 1, first=4))
    assert [(each["found_by"], each["ts"][:10]) for each in ask("quotes", lesson)] == [
        ("model", "2026-01-01"),
        ("model", "2026-01-02"),
        ("wording", "2026-01-04"),
    ]


def test_matches_stay_where_a_model_found_nothing(run):
    lesson = ask("teach", RULE)["id"]
    run(said("install it with uv, never pip", 2))
    draft()
    assert [each["found_by"] for each in ask("quotes", lesson)] == ["wording"] * 2


def test_matching_learns_from_same_as(run):
    lesson, other_words = ask("teach", "Never commit directly to master")["id"], "Always open a pull request"
    [candidate] = run(said(other_words))
    consolidate("accept", candidate["id"], "--same-as", lesson)
    assert run(said("open a pull request for every change", first=9)) == []
    assert ask("lessons")[0]["effect"]["before"]["said"] == 6


def test_one_repeat_is_described_in_words_that_can_be_used(shop):
    for day in range(1, 41):
        write_session(f"day-{day}", shop, RULE if day in (1, 2, 3, 40) else "continue", day=day)
    consolidate("run", "--all")
    with freeze_time("2026-02-05 12:00", tick=True):
        consolidate("accept", ask("candidates")[0]["id"])
    assert "One repeat says little" in consolidate("report").out
    assert "more sessions" not in consolidate("report").out


def about_ceremony(found):
    return [each for each in found if "ceremony" in each["headline"].lower()]


def test_a_real_rule_in_many_wordings_is_one_question_and_none_after_a_yes(shared, shop):
    source = ("--source", shared / "corpus/native/code-insights", "--project", shop)
    consolidate("run", "--all", *source)
    found = ask("candidates")
    disputed = [each["headline"].lower() for each in found if each["opposites"]]
    assert all("commit" in each and "master" in each for each in disputed)
    [ceremony] = about_ceremony(found)
    consolidate("accept", ceremony["id"])
    consolidate("run", "--all", *source)
    assert about_ceremony(ask("candidates")) == []


def test_a_real_rule_that_is_still_typed_shows_no_fall(shared, run):
    rows = [
        json.loads(line) for line in (shared / "corpus/turns/code-insights.jsonl").read_text().splitlines()
    ]
    typed = sorted(
        (row["ts"], row["session"]) for row in rows if row["role"] == "user" and "ceremony" in row["text"]
    )
    middle = typed[len(typed) // 2][0]
    first = about_ceremony(run([row for row in rows if row["ts"] <= middle]))[0]
    with freeze_time(middle, tick=True):
        consolidate("accept", first["id"], "--text", "Follow the full ceremony for implementation work")
    assert about_ceremony(run([row for row in rows if row["ts"] > middle])) == []
    effect = ask("lessons")[0]["effect"]
    assert effect["verdict"] == "ignored"
    assert effect["after"]["said"] >= 0.7 * len({session for ts, session in typed if ts > middle})
