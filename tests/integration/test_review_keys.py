"""Single keys in `review`, and going back."""

import re

import pytest

from support.command import ask, at_terminal, consolidate
from support.drafting import draft
from support.keyboard import Terminal
from support.world import repository, said, write_rows

RULES = {
    "mock": "Test against real objects",
    "log": "Keep the logs short",
    "zone": "Store times in UTC",
    "alt": "Describe images",
}
ASKED = "[q]uit: "


@pytest.fixture
def headlines(home, monkeypatch):
    """The candidates of the current project, in the order in which they are asked."""
    monkeypatch.chdir(repository(home / "shop"))
    rows = [row for word in RULES for row in said(f"hm, that {word} again?")]
    consolidate("run", "--all", "--project", ".", "--source", write_rows(home / "log.jsonl", rows))
    draft(*((rule, word) for word, rule in RULES.items()))
    return [candidate["headline"] for candidate in ask("candidates")]


def test_back_takes_back_the_last_answer_and_asks_it_again(headlines, home):
    answers = [(ASKED, key) for key in "ysnbbbnyq"]
    shown = at_terminal("review", answers=answers)
    assert shown.count("[b]ack") == 7
    assert f'Took back your yes to "{headlines[0]}"' in shown
    verdicts = {each["headline"]: each["status"] for each in ask("candidates", "--all")}
    assert [verdicts[each] for each in headlines[:3]] == ["rejected", "accepted", "open"]
    assert headlines[0] not in (home / "shop" / "AGENTS.md").read_text()


def test_back_leaves_alone_what_was_done_elsewhere_meanwhile(headlines):
    with Terminal("review") as terminal:
        terminal.press(ASKED, "n")
        terminal.wait_for(ASKED)
        consolidate("teach", "Squash commits")
        terminal.press("", "b")
        terminal.press("has changed since", "")
        terminal.press(ASKED, "q")
    assert [lesson["text"] for lesson in ask("lessons")] == ["Squash commits"]


def test_one_key_answers_and_stray_keys_do_not(headlines):
    up, pasted = "\x1b[A", "not an answer"
    with Terminal("review") as terminal:
        terminal.press(ASKED, "Y")
        terminal.press(ASKED, up + "\r")
        terminal.press("", pasted)
        terminal.press("", "e")
        terminal.press("edit", "\r")
        terminal.press("Rule:", " here\r")
        terminal.press(ASKED, "\x03")
    assert sorted(lesson["text"] for lesson in ask("lessons")) == sorted(
        [headlines[0], f"{headlines[1]} here"]
    )
    assert len(ask("candidates")) == 2


def test_a_narrow_terminal_gets_whole_words_and_choices(headlines):
    with Terminal("review", columns=40) as terminal:
        shown = re.sub(r"\x1b\[\d+m", "", terminal.wait_for(ASKED)).splitlines()
        terminal.press("", "q")
    # A path cannot be broken, and the line that a yes writes is shown as it is.
    assert [line for line in shown if len(line) > 40 and "/shop" not in line and "<!--" not in line] == []
