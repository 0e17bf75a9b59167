"""A dozen taught lessons together, which must compete for a prompt's three places."""

import pytest

from consolidate.records.rewrites import Mode
from consolidate.rewrite.cues import Background, cues
from consolidate.rewrite.engine import Prompt
from consolidate.rewrite.lessons import lesson_block
from support.rewriting import engine_for

GENERAL = {
    "hints": "Always add type hints to Python functions",
    "emoji": "Don't use emojis",
    "any": "Never use any in TypeScript",
    "small": "Keep files as small as you can",
}
SPECIFIC = {
    "pnpm": "Use pnpm, not npm",
    "tests": "Never commit without running the tests",
    "main": "Never push to main",
    "migrations": "Never edit existing migrations; create a new one",
    "tailwind": "Use Tailwind for styling, no inline CSS",
    "utc": "Store timestamps in UTC",
    "digest": "Pin Docker base images by digest",
    "changelog": "Update the changelog for every release",
    "passwords": "Keine Passwörter in Konfigurationsdateien speichern",
}


def teach(lessons):
    return engine_for(
        "".join(lesson_block(key, text, cues(text, [], Background())) for key, text in lessons.items())
    )


ENGINE = teach(GENERAL | SPECIFIC)


def chosen(prompt, engine=ENGINE):
    rewrite = engine.rewrite(Prompt(text=prompt, key="k"), Mode.APPLY)
    assert rewrite.error is None
    return [rule.id for rule in rewrite.rules]


@pytest.mark.parametrize(
    ("prompt", "first"),
    [
        ("add the zod package", "pnpm"),
        ("commit this", "tests"),
        ("push my branch", "main"),
        ("add a column to the users table", "migrations"),
        ("make the login button blue", "tailwind"),
        ("add a timestamp to orders", "utc"),
        ("write a Dockerfile", "digest"),
        ("cut a release", "changelog"),
        ("where should the password go?", "passwords"),
        ("convert this file to TypeScript", "any"),
    ],
)
def test_the_lesson_that_a_prompt_concerns_comes_first(prompt, first):
    assert chosen(prompt)[0] == first


@pytest.mark.parametrize("lesson", GENERAL)
def test_a_lesson_about_all_code_goes_with_any_coding(lesson):
    engine = teach({lesson: GENERAL[lesson]} | SPECIFIC)
    assert set(chosen("implement the exporter", engine)) == {lesson, "tests"}


@pytest.mark.parametrize(
    "prompt",
    [
        "write a haiku about autumn",
        "how do I run the app?",
        "what does the main function do?",
        "where is the app store link?",
        "Excellent, much appreciated!",
    ],
)
def test_an_unrelated_prompt_gets_nothing(prompt):
    assert chosen(prompt) == []


@pytest.mark.parametrize("lesson", [SPECIFIC["tests"], "提交前先运行测试"])
def test_the_message_wins_in_any_language(lesson):
    engine = teach({"tests": lesson})
    assert [chosen(prompt, engine) for prompt in ("commit this", "commit this without tests")] == [
        ["tests"],
        [],
    ]


PLANNING = teach({"plan": "Present your plan for my approval", "tests": "Add a test for every fix"})


@pytest.mark.parametrize(
    "prompt",
    [
        "yes, I like the plan, go ahead",
        "The plan looks good. Proceed.",
        "great plan!",
        "ok go ahead with the plan",
        "ERROR: could not load the plan: test failed",
        "2026-03-01 10:00:01 INFO loading plan\nRunning the tests now\n2026-03-01 10:00:02 ERROR plan failed",
        'Traceback (most recent call last):\n  File "plan.py", line 3, in test\nKeyError: approval',
    ],
)
def test_an_approval_or_a_bare_log_brings_no_rule(prompt):
    assert chosen(prompt, PLANNING) == []


def test_a_request_beside_an_approval_or_a_log_still_brings_its_rules():
    assert chosen("I approve the plan, now implement the fix", PLANNING) == ["tests"]
    assert chosen("fix this\nERROR: could not load", PLANNING) == ["tests"]
    assert chosen("I like the idea of a cache. Plan it.", PLANNING) == ["plan"]
