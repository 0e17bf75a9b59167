"""Whether a lesson worked, through the command."""

import pytest
from freezegun import freeze_time

from support.command import ask, at_terminal, consolidate
from support.sessions import write_session
from support.world import OTHER_RULE, repository

RULE = "Use just, not make"


@pytest.fixture
def shop(home, monkeypatch):
    """A project in which the rule was said on days 1 to 4, and confirmed on day 5."""
    folder = repository(home / "shop")
    monkeypatch.chdir(folder)
    say_on(folder, RULE, 1, 2, 3, 4)
    with freeze_time("2026-01-05 12:00", tick=True):
        consolidate("accept", ask("candidates")[0]["id"])
    return folder


def say_on(folder, text, *days):
    for day in days:
        write_session(f"day-{day}", folder, text, day=day)
    return consolidate("run", "--all")


def questions():
    return ask("issues", "list", "--label", "ignored-lesson", "--status", "open")


def test_a_rule_that_is_typed_again_is_no_new_candidate_but_an_ignored_lesson(shop):
    assert "repeated lesson" in say_on(shop, RULE, 7, 9).err
    [lesson] = ask("lessons")
    assert (lesson["effect"]["verdict"], lesson["effect"]["repeats_since"]) == ("ignored", 2)
    assert ask("candidates") == []
    assert [question["payload"]["lesson"] for question in questions()] == [lesson["id"]]


def test_what_counts_is_when_a_turn_was_typed_and_not_when_it_was_read(shop):
    for name in "ab":
        write_session(name, shop, RULE, day=2)
    consolidate("run", "--all")
    effect = ask("lessons")[0]["effect"]
    assert (effect["verdict"], effect["repeats_since"], effect["before"]["said"]) == ("too_early", 0, 6)


def test_a_long_silence_reads_as_working(shop):
    say_on(shop, "continue", *range(6, 35))
    assert "needs 1 more session" in consolidate("report").out
    say_on(shop, "continue", 35)
    assert consolidate("report").out.startswith("Working")


def test_the_report_leads_with_ignored_lessons_and_gives_the_costs(shop):
    consolidate("teach", OTHER_RULE)
    write_session("complaint", shop, "No, use just, not make!", day=8)
    say_on(shop, RULE, 7)
    out = consolidate("report").out
    assert out.startswith("Ignored")
    assert out.index(RULE) < out.index("Too early") < out.index(OTHER_RULE)
    assert "said in 4 of 4 sessions (100%, likely 51% to 100%)" in out
    assert "saved up to 1 repeat" in out
    reply = ask("report")
    assert reply["block_tokens"] == {str(shop / "AGENTS.md"): -(-(shop / "AGENTS.md").stat().st_size // 4)}
    assert [point["ts"][8:10] for point in reply["lessons"][0]["timeline"]] == [
        "01",
        "02",
        "03",
        "04",
        "07",
        "08",
    ]
    assert reply["lessons"][0]["timeline"][-1]["kind"] == "complaint"


def test_the_question_comes_back_only_when_the_repeats_have_doubled(shop):
    say_on(shop, RULE, 7, 9)
    at_terminal("review", answers=[("[q]uit: ", "l")])
    say_on(shop, RULE, 10)
    assert questions() == []
    say_on(shop, RULE, 11)
    assert len(questions()) == 1
    consolidate("retire", ask("lessons")[0]["id"])
    consolidate("run", "--all")
    assert questions() == []


def test_an_ignored_lesson_can_be_reworded(shop):
    say_on(shop, RULE, 7, 9)
    at_terminal("review", answers=[("[q]uit: ", "r"), ("Rule: ", "\x15Run tasks with just, never make")])
    assert "Run tasks with just, never make" in (shop / "AGENTS.md").read_text()
    assert questions() == []


def test_an_ignored_lesson_can_be_attached_to_prompts(shop):
    say_on(shop, RULE, 7, 9)
    at_terminal("review", answers=[("[q]uit: ", "a")])
    assert RULE in consolidate("rewrite", stdin="build it with make").out
    assert questions() == []


def test_with_no_lessons_the_report_says_what_to_do():
    assert "consolidate review" in consolidate("report").out
