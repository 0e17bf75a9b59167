"""`review` on a real terminal."""

import pytest

from support.command import ask, at_terminal, consolidate
from support.world import repository, write_rows

RULES = [
    "Use uv to install packages, not pip",
    "Never use floats for money",
    "Keep test fixtures under tests/data",
    "Always write commit messages in the imperative",
    "Never edit generated protobuf files by hand",
    "Always add alt text to images",
    "Store every timestamp in UTC",
]
ASKED = "[q]uit: "


@pytest.fixture
def headlines(home, monkeypatch):
    """The candidates of the current project, in the order in which they are asked."""
    monkeypatch.chdir(repository(home / "shop"))
    rows = [
        {
            "id": f"{k}-{n}",
            "session": f"s{n}",
            "kind": "direction",
            "headline": rule,
            "ts": f"2026-02-0{n}T09:00:00Z",
        }
        for k, rule in enumerate(RULES)
        for n in range(1, 7)
    ]
    consolidate("run", "--all", "--project", ".", "--source", write_rows(home / "moments.jsonl", rows))
    found = [candidate["headline"] for candidate in ask("candidates")]
    assert sorted(found) == sorted(RULES)
    return found


def test_five_are_asked_at_a_time_with_quotes_and_the_exact_line(headlines, home):
    erase_line = "\x15"
    shown = at_terminal(
        "review",
        answers=[
            (ASKED, "maybe"),
            (ASKED, "y"),
            (ASKED, "n"),
            (ASKED, "e"),
            ("Rule: ", erase_line + "Say it my way"),
            (ASKED, "s"),
            (ASKED, "s"),
            ("2 more. Go on?", "n"),
        ],
    )
    file = home / "shop" / "AGENTS.md"
    lines = [line for line in file.read_text().splitlines() if line.startswith("- ")]
    [first, second] = sorted(lines, key=lambda line: "my way" in line)
    assert (headlines[0] in first, "Say it my way" in second) == (True, True)
    assert all(
        part in shown for part in (first, str(file), "2026-02-01", "2026-02-06", "In 6 sessions you ruled")
    )
    statuses = sorted(candidate["status"] for candidate in ask("candidates", "--all"))
    assert statuses == ["accepted"] * 2 + ["open"] * 4 + ["rejected"]


def test_quitting_keeps_the_answers_so_far(headlines):
    assert "6 candidates left" in at_terminal("review", answers=[(ASKED, "y"), (ASKED, "q")])
    assert [lesson["text"] for lesson in ask("lessons")] == headlines[:1]


def test_without_a_terminal_nothing_is_asked(headlines):
    out = consolidate("review", stdin="y\ny\n").out
    assert (out.count("Is this a rule?"), "consolidate accept ID" in out) == (5, True)
    assert len(ask("review")) == 5
    assert ask("lessons") == []
