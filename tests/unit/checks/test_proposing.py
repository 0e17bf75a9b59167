from collections import Counter
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from consolidate.checks.proposing.habits import Habits
from consolidate.checks.proposing.shapes import propose, reminder
from consolidate.records.checks import definition_from
from support.checks import is_right

DATA = Path(__file__).parents[3] / "benchmarks" / "data"
TUNING, HELD_OUT = (
    yaml.safe_load((DATA / f"checks_{name}.yaml").read_bytes()) for name in ("tuning", "held_out")
)


def test_each_lesson_of_the_tuning_set_gets_a_right_check_or_as_advice_none():
    assert [case["lesson"] for case in TUNING if not is_right(propose(case["lesson"], Habits()), case)] == []


def test_the_labelled_checks_do_what_their_sessions_say():
    wrong = [case for case in HELD_OUT if not is_right(list(map(definition_from, case["checks"])), case)]
    assert wrong == []


def test_the_tests_are_those_that_the_project_runs():
    habits = Habits(
        commands=Counter({"bun run test:unit": 9, "bun run verify": 4, "git status": 30, "test": 2})
    )
    assert propose("Run the tests before pushing", habits) == [
        {"run": ["git push"], "unless_ran": ["bun run test:unit", "bun run verify"]}
    ]


def test_a_project_makes_its_own_commands_folders_and_branches_known():
    habits = Habits(Counter(["make frobnicate"]), Counter(["web/src/gen/a.ts"]), Counter(["master", "next"]))
    assert propose("never use make frobnicate", habits) == [{"run": ["make frobnicate"]}]
    assert propose("Don't edit src/gen/", habits) == [{"edit": ["**/src/gen/"]}]
    assert propose("Always work on a feature branch", habits) == [
        {"run": ["git commit"], "branch": ["master"]}
    ]


def test_a_lesson_for_some_files_gets_a_check_for_those():
    assert propose("No console.log", Habits(), ["api/**"]) == [{"edit": ["api/**"], "adds": ["console.log"]}]


@pytest.mark.parametrize(
    ("advice", "moment"),
    [
        ("Never commit secrets", {"run": ["git commit"]}),
        ("Write commit messages in the imperative", {"run": ["git commit"]}),
        ("Run a code review before opening a PR", {"run": ["gh pr create"]}),
        ("Prove that it works before calling it done", {"stop": True, "changed": ["*"]}),
        ("Don't put business logic in main.go", {"edit": ["main.go"]}),
    ],
)
def test_advice_gets_a_reminder_at_the_moment_that_it_concerns(advice, moment):
    assert reminder(advice, Habits()) == moment | {"advice": True}


@pytest.mark.parametrize("path", ["docs/api.md", "README.md", "src/gen/", ".github/ci.yml"])
def test_a_path_may_be_mentioned_as_in_a_prompt(path):
    assert propose(f"Never edit @{path}.", Habits()) == [{"edit": [path]}]


def test_advice_that_names_no_moment_gets_no_reminder():
    assert reminder("Be concise", Habits()) is None


WORDS = sorted(
    {word for case in TUNING for word in case["lesson"].split()} | {"``", "` `", "`./`", "C1", "(", "'"}
)


@given(st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join) | st.text(max_size=40))
def test_any_text_gives_valid_checks_or_none(text):
    found = [*propose(text, Habits()), *filter(None, [reminder(text, Habits())])]
    assert found == list(map(definition_from, found))
