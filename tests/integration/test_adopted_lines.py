"""An adopted line among others that have its words, or that lean on it."""

import pytest

from support.command import ask, consolidate
from support.lessons import replace_in
from support.worktrees import lay_out, repository

STEP = "2. Run the full integration suite locally.\n"
TWINS = "".join(f"## {name}\n\n1. Branch.\n{STEP}3. Tag it.\n\n" for name in ("Release", "Hotfix"))


@pytest.fixture
def file(home, monkeypatch):
    lay_out(home, {".claude/": ""})
    monkeypatch.chdir(repository(home / "shop", {"CLAUDE.md": TWINS}))
    return home / "shop/CLAUDE.md"


def adopt(line):
    before = {each["id"] for each in ask("lessons")}
    ask("adopt", f"CLAUDE.md:{line}")
    [key] = {each["id"] for each in ask("lessons")} - before
    return key


@pytest.mark.parametrize(("text", "line"), [(TWINS, 4), (TWINS, 10), (STEP * 2, 1)])
def test_undo_puts_back_a_line_that_has_a_twin(file, text, line):
    file.write_text(text)
    ask("retire", adopt(line))
    lines = text.splitlines()
    assert file.read_text().splitlines() == lines[: line - 1] + lines[line:]
    ask("undo")
    assert file.read_text() == text


def test_twins_are_two_lessons(file):
    keys = [adopt(4), adopt(10)]
    for command in ("retire", "restore"):
        for key in keys:
            ask(command, key)
    assert file.read_text() == TWINS


def test_a_twin_does_not_stand_in_for_a_line_that_was_deleted(file):
    key = adopt(4)
    file.write_text(left := TWINS.replace(STEP, "", 1))
    ask("retire", key)
    assert file.read_text() == left


def test_removing_a_duplicate_of_an_adopted_line_leaves_one(file):
    file.write_text("## Habits\n\n- Keep functions short and pure.\n\n## More\n\n- Be kind.\n")
    adopt(3)
    replace_in(file, "- Be kind.\n", "- Be kind.\n- Keep functions short and pure.\n")
    ask("audit", "fix", ask("audit")["findings"][0]["id"], "--yes")
    assert (file.read_text().count("short and pure"), ask("lessons")[0]["status"]) == (1, "active")


@pytest.mark.parametrize(
    "whole",
    [
        "- Keep functions short.\n  - Except in generated code.\n    - Or in tests.\n\n",
        "- Keep functions short.\n\n  ```sh\n  make sizes\n  ```\n\n",
        "Never do these:\n\n- Push to main.\n- Skip a test.\n\n",
    ],
)
def test_the_lines_under_a_line_go_and_come_back_with_it(file, whole):
    file.write_text(text := f"# Shop\n\n{whole}Be kind.\n")
    retired = consolidate("retire", adopt(3))
    assert (file.read_text(), "went with it" in retired.out + retired.err) == ("# Shop\n\nBe kind.\n", True)
    ask("undo")
    assert file.read_text() == text


def test_a_secret_under_a_line_keeps_both_in_place(file):
    file.write_text(text := "- Log in first.\n  - Use DB_PASSWORD=Xk2a9qLm77z\n")
    refused = consolidate("retire", adopt(1), code=1)
    assert (file.read_text(), "secret" in refused.out + refused.err) == (text, True)
