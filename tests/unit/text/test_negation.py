"""Mining, rewriting and memory read negation alike, and differ only where there is doubt."""

import pytest

from consolidate.lessons.recurring import same_rule
from consolidate.memory.upkeep.comparison import Likeness, compare
from consolidate.memory.upkeep.statements import read
from consolidate.rewrite.stance import Stance
from consolidate.text.polarity import opposed

DEMANDS = """
Run the tests
Don't forget to run the tests
Don’t ever forget to run the tests
Do not forget the tests
Please dont forget about the tests
Never fail to run the tests
Do not neglect to run the tests
Don't hesitate to run the tests
Never skip the tests
Never, ever skip the tests
Never skip running the tests
No skipping the tests
Avoid skipping the tests
Stop forgetting to run the tests
Don't leave out the tests
Never omit the tests
You must not skip the tests
The tests must not be skipped
The tests should never be omitted
Don't commit without running the tests
Nothing is merged without the tests
Commit without skipping the tests
Why not run the tests?
No need to skip the tests
Never disable the tests
Under no circumstances skip the tests
Not only run the tests
""".strip().splitlines()
REFUSALS = """
Don't run the tests
Never run the tests
Skip the tests
No skip the tests
Leave out the tests
Forget about the tests
No need to run the tests
There is no need for tests
You don't have to run the tests
You needn't run the tests
Stop running the tests
Don't bother running the tests
Refrain from running the tests
The tests can be skipped
The tests are not needed
The tests aren't necessary
The tests are unnecessary
The tests must not be run
Don't forget to skip the tests
""".strip().splitlines()


def conflicts(one, other):
    """Name the uses that see a conflict."""
    verdicts = {
        "mining": opposed(one, other),
        "prompt": Stance(one).overrides(Stance(other)),
        "rule": Stance(other).overrides(Stance(one)),
        "memory": compare(read(one), read(other)) is Likeness.CONFLICT,
    }
    return {use for use, conflict in verdicts.items() if conflict}


EVERY_USE = {"mining", "prompt", "rule", "memory"}


@pytest.mark.parametrize("demand", DEMANDS)
def test_two_negations_make_a_demand(demand):
    assert conflicts(demand, "run the tests") == set()
    assert conflicts(demand, "don't run the tests") >= {"prompt", "rule"}


@pytest.mark.parametrize("refusal", REFUSALS)
def test_every_use_sees_a_refusal(refusal):
    assert conflicts(refusal, "run the tests") == EVERY_USE
    assert conflicts(refusal, "don't run the tests") == set()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Don't forget to run the tests", "Never run the tests"),
        ("Never fail silently", "Fail silently"),
        ("Never ignore warnings", "Ignore warnings"),
        ("Never deploy before noon", "Deploy before noon"),
        ("Never merge without review", "Merge without review"),
        ("Install with npm", "Install with pnpm"),
    ],
)
def test_opposites_stay_opposite(one, other):
    assert conflicts(one, other) == EVERY_USE
    assert not same_rule(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Не забудь запустить тесты", "запусти тесты"),
        ("不要忘记运行测试", "运行测试"),
        ("No olvides los tests", "ejecuta los tests"),
    ],
)
def test_a_reminder_in_another_language(one, other):
    assert conflicts(one, other) == set()


def test_a_report_denies_a_fact_and_overrides_no_rule():
    assert conflicts("The build doesn't work", "The build works") == {"memory"}


def test_in_doubt_only_the_prompt_wins():
    one, other = "use pytest for the API", "use unittest for old scripts"
    assert conflicts(one, other) == {"prompt", "rule"}
    assert compare(read(one), read(other)) is Likeness.DISTINCT


def test_a_reminder_is_the_same_rule_in_another_project():
    assert same_rule("Don't forget to update the changelog", "Always update the changelog")
