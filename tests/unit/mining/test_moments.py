import pytest

from consolidate.mining.miner import Miner
from consolidate.mining.moments import CLAUSES_AT_EACH_END, find_moments, may_be_rule
from consolidate.mining.scorer import score_clause
from consolidate.records.turns import Via
from support.mining import turn

PROPOSAL = "The index is slow. Want me to cache it?"


@pytest.mark.parametrize(
    ("text", "fields", "kinds"),
    [
        ("always run the linter", {}, [("direction", "none")]),
        ("can we keep the handlers free of SQL?", {}, [("direction", "none")]),
        ("no, use uv instead of pip", {}, [("correction", "none")]),
        ("use uv instead of pip", {"via": Via.INTERRUPT}, [("correction", "none")]),
        ("yes", {"agent_said": PROPOSAL}, [("memo_reply", "accept")]),
        (
            "Yes. Never cache prices.",
            {"agent_said": PROPOSAL},
            [("memo_reply", "accept"), ("direction", "none")],
        ),
        ("yes, but for 5 minutes", {"agent_said": PROPOSAL}, [("memo_reply", "modify")]),
        ("no", {"agent_said": PROPOSAL}, [("memo_reply", "override")]),
        ("how big is it?", {"agent_said": PROPOSAL}, [("memo_reply", "none")]),
        ("option 2", {"agent_said": "Which one?"}, [("question_answer", "none")]),
        ("your call", {"agent_said": "Which one?"}, [("over_escalation", "none")]),
        ("continue", {}, []),
        ('the log says "always use --force"', {}, []),
    ],
)
def test_kinds(text, fields, kinds):
    assert [(m.kind, m.outcome) for m in find_moments([turn(text, **fields)])] == kinds


@pytest.mark.parametrize(
    "text", ["rule y", "Rule n.", "rule yes, team", "`rule y`", "rule yes: Always use uv"]
)
def test_an_answer_to_our_own_question_is_no_moment_but_what_follows_it_can_be(text):
    assert find_moments([turn(text, agent_said=PROPOSAL)]) == []
    [moment] = find_moments([turn(f"{text}\nNever cache prices.", agent_said=PROPOSAL)])
    assert moment.headline == "Never cache prices"


def test_a_cue_word_alone_names_no_rule():
    assert not any(map(may_be_rule, find_moments([turn("no rows came back", agent_said="Any output?")])))


def test_a_moment_knows_its_place_and_does_not_depend_on_the_batch():
    one, other = turn("The chart is empty. No, use uv, not pip."), turn("never mock", place=2)
    *_, moment = find_moments([one])
    assert (one.text[moment.start : moment.end], moment.headline) == (
        "No, use uv, not pip.",
        "use uv, not pip",
    )
    assert (moment.clauses_before, moment.clauses_after) == (1, 0)
    assert find_moments([one, other]) == find_moments([one]) + find_moments([other])


@pytest.mark.parametrize("clause", ["don't commit if the build fails", "make sure the new test fails"])
def test_a_rule_about_a_failure_is_no_report(clause):
    assert score_clause(clause, Miner()) == score_clause(clause, Miner(off=frozenset({"report"})))


@pytest.mark.parametrize(
    ("assist", "clause", "raises"),
    [
        ("stock-reply", "Continue.", False),
        ("plain-rule", "Decision: cache the index", True),
        ("report", "no emojis appeared", False),
        ("report", "running the linter fails again", False),
        ("this-once", "skip the linter this time", False),
        ("gloss", "переиспользуй готовые функции", True),
    ],
)
def test_each_scoring_assist_moves_the_confidence_and_says_so(assist, clause, raises):
    on, off = score_clause(clause, Miner()), score_clause(clause, Miner(off=frozenset({assist})))
    assert on.confidence != off.confidence
    assert (on.confidence > off.confidence) == raises
    assert [any(line.startswith(assist) for line in score.trace) for score in (on, off)] == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        "a" * 200_000,
        "use it, " * 30_000,
        '"' * 100_000,
        "`." * 50_000,
        "不，" * 50_000,
        "ok " * 50_000,
        " " * 100_000 + "x",
        "\ud800 never",
    ],
    ids=range(8),
)
def test_hostile_text_is_no_trouble(text):
    hostile = turn(text)
    assert all(moment.end <= len(text) for moment in find_moments([hostile]))


def test_only_the_ends_of_a_huge_prompt_are_mined():
    middle = "Always use tabs in Makefiles. " * 35_000
    moments = find_moments([turn(f"Never push to main. {middle}Never edit the lockfile.")])
    assert len(moments) == 2 * CLAUSES_AT_EACH_END
    assert [moments[0].headline, moments[-1].headline] == ["Never push to main", "Never edit the lockfile"]
