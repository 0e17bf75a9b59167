from pathlib import Path

import pytest

from consolidate.lessons.editing import holds_home_path, sounds_personal
from consolidate.lessons.recurring import same_rule

HOME = Path("/data/people/kim")


@pytest.mark.parametrize(
    "path",
    [
        r"/home/dev/x",
        r"`/Users/dev`",
        r"PATH=/home/dev/bin",
        r"C:\Users\dev\x",
        r"c:/users/dev",
        r"C:\\Users\\dev",
        r"/mnt/c/Users/dev",
        r"/c/Users/dev",
        r"file:///home/dev/x",
        r"/root/.venv",
        r"/var/home/dev",
        r"/home/ким",
        r"/home/nodeuser/x",
        r"/data/people/kim/x",
        r"\\wsl$\Ubuntu\home\dev",
    ],
)
def test_a_home_path_is_found(path):
    assert holds_home_path(f"Run it with {path}", HOME)


@pytest.mark.parametrize(
    "path",
    [
        "src/home/page.tsx",
        "https://example.com/home/x",
        "/home/",
        "/home/runner/work",
        "/users/42",
        "~/.ssh",
        "./root/x",
        "/data/people/kimchi",
    ],
)
def test_other_paths_can_be_shared(path):
    assert not holds_home_path(f"Leave {path} alone", HOME)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("I will merge", True), ("Ask me first", True), ("Use ~/envs/x", True), ("Use MySQL for I/O", False)],
)
def test_a_rule_about_the_person_is_noticed(text, expected):
    assert sounds_personal(text) is expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Use pnpm, not npm", "always use pnpm instead of npm", True),
        ("Don't push to main", "Never push to main!", True),
        ("Run the tests before committing", "please run tests before you commit", True),
        ("Indent with tabs, not spaces", "Indent with spaces, not tabs", False),
        ("Always add type annotations to functions", "Never add type annotations to functions", False),
        (
            "Format all Python files with ruff before pushing",
            "Format all Python files with black before pushing",
            False,
        ),
        ("Do it", "Don't", False),
    ],
)
def test_only_the_same_rule_counts_as_recurring(first, second, expected):
    assert same_rule(first, second) is same_rule(second, first) is expected
