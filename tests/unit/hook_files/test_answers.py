import pytest

from consolidate.hook_files.answers import parse
from consolidate.text.permissions import grants_permission


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("rule y", (True, False, None)),
        ("  Rule  YES. ", (True, False, None)),
        ("`rule y team`", (True, True, None)),
        ("rule y, team", (True, True, None)),
        ("rule n", (False, False, None)),
        ("rule no: that was only for the prototype", (False, False, None)),
        ("rule y: Tell the team before a release", (True, False, "Tell the team before a release")),
        ("rule y team: Install with `uv`", (True, True, "Install with `uv`")),
        ('"rule y: Use uv"', (True, False, "Use uv")),
        ("rule y：総に uv を使う", (True, False, "総に uv を使う")),
        ("rule y\r\nNow fix the login page", (True, False, None)),
        ("rule y: Use uv\r\n\r\nNow fix the login page", (True, False, "Use uv")),
    ],
)
def test_an_answer_is_read_from_the_first_line(typed, expected):
    answer = parse(typed)
    assert (answer.yes, answer.team, answer.wording) == expected


@pytest.mark.parametrize(
    "typed",
    [
        "yes",
        "y",
        "",
        "rule",
        "rule\ny",
        "rule number one",
        "rule y is wrong",
        "rule y?",
        "ok\nrule y",
        "rules y",
    ],
)
def test_nothing_else_is_an_answer(typed):
    assert parse(typed) is None


@pytest.mark.parametrize(
    ("rule", "grants"),
    [
        ("Push to main without asking", True),
        ("You're allowed to delete branches", True),
        ("You have my permission to deploy", True),
        ("Don't wait for my approval", True),
        ("Skip the confirmation when migrating", True),
        ("Never push without asking", False),
        ("You can't delete branches", False),
        ("Ask for permission before deploying", False),
    ],
)
def test_a_grant_is_told_from_a_restriction(rule, grants):
    assert grants_permission(rule) is grants
