import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidate.memory import decay
from consolidate.memory.decay import DAY
from support.memory import note

MODELS = ("exponential", "power_law", "two_component")


@pytest.mark.parametrize(
    ("uses", "days", "strength", "expected"),
    [
        (0, 0, 1.0, 1.0),
        (0, 3, 1.0, 0.500153),
        (5, 7, 1.0, 0.581831),
        (2, 14, 1.5, 0.114334),
        (0, 30, 1.0, 0.000980),
    ],
)
def test_the_worked_scores(uses, days, strength, expected):
    score = decay.score(note(use_count=uses, strength=strength), days * DAY, "exponential")
    assert score == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("model", "days", "expected"),
    [("power_law", 3, 0.5), ("power_law", 30, 0.0814), ("two_component", 7, 0.1500)],
)
def test_the_other_models_have_curves_of_their_own(model, days, expected):
    assert decay.score(note(), days * DAY, model) == pytest.approx(expected, abs=1e-4)


@given(st.sampled_from(MODELS), st.sampled_from(decay.THRESHOLDS), st.integers(0, 10_000), st.floats(0.4, 2))
def test_a_crossing_is_the_first_second_below_the_threshold(model, threshold, uses, strength):
    memory = note(use_count=uses, strength=strength)
    when = decay.crossing(memory, threshold, model)
    assert decay.score(memory, when, model) < threshold <= decay.score(memory, when - 1, model)


def test_a_note_that_starts_below_a_threshold_has_crossed_it():
    assert decay.crossing(note(strength=0, last_used=5), decay.URGENT, "power_law") == 5


def test_a_clock_that_goes_back_does_not_raise_the_score():
    assert decay.score(note(last_used=DAY), 0, "exponential") == 1


@pytest.mark.parametrize("kind", ["correction", "document"])
def test_only_notes_decay(kind):
    memory = decay.timed(note(kind=kind), "exponential")
    assert (decay.score(memory, 999 * DAY, "exponential"), memory.check_at, memory.urgent_at) == (
        1,
        None,
        None,
    )


@pytest.mark.parametrize(
    ("score", "uses", "strength", "urgency", "action"),
    [
        (0.04, 4, 1, "high", "gc"),
        (0.04, 5, 1, "high", "reinforce"),
        (0.09, 2, 1, "high", "gc"),
        (0.09, 3, 1, "high", "reinforce"),
        (0.10, 0, 2, "medium", "consolidate"),
        (0.20, 0, 1.5, "medium", "promote"),
        (0.25, 0, 1, "low", "reinforce"),
    ],
)
def test_triage(score, uses, strength, urgency, action):
    assert (decay.urgency(score), decay.action(note(use_count=uses, strength=strength), score)) == (
        urgency,
        action,
    )
