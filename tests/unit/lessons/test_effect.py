import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidate.lessons.repeats import measure
from consolidate.records.effect import EffectVerdict, Session
from consolidate.records.moments import Kind, Moment
from consolidate.text.timestamps import timestamp

KINDS = {"!": Kind.CORRECTION, "?": Kind.DIRECTION}


def effect(history, doubtful=()):
    """One letter a session: `!` a complaint, `?` a request, `.` neither. `|` is the adoption."""
    times = [timestamp(day * 86400) for day in range(len(history))]
    sessions = [
        Session(id=ts, first=ts, last=ts) for ts, mark in zip(times, history, strict=True) if mark != "|"
    ]
    moments = [
        Moment(id=ts, project="p", session=ts, kind=KINDS[mark], headline="", ts=ts)
        for ts, mark in zip(times, history, strict=True)
        if mark in KINDS
    ]
    return measure(
        sessions, moments, times[history.index("|")], gate_sessions=3, doubtful=[times[at] for at in doubtful]
    )


@pytest.mark.parametrize(
    ("history", "verdict"),
    [
        ("!.!.!|", EffectVerdict.TOO_EARLY),
        ("!.!.!|" + "." * 29, EffectVerdict.TOO_EARLY),
        ("!.!.!|" + "." * 30, EffectVerdict.WORKING),
        ("!.!.!|.!..", EffectVerdict.TOO_EARLY),
        ("!.!.!|.!.?", EffectVerdict.IGNORED),
        ("!" * 20 + "|!!" + "." * 40, EffectVerdict.WORKING),
        ("!" * 60 + "|" + "!." * 60, EffectVerdict.IGNORED),
        ("." * 200 + "!!!|" + "." * 45, EffectVerdict.TOO_EARLY),
    ],
)
def test_the_verdict(history, verdict):
    assert effect(history).verdict is verdict


@pytest.mark.parametrize(("history", "doubtful"), [("!.!.!|" + "." * 30, (0, 2, 4)), ("!.!.!|.!.?", (7,))])
def test_doubtful_quotes_are_counted_but_carry_no_verdict(history, doubtful):
    found = effect(history, doubtful)
    assert (found.verdict, found.before, found.after) == (
        EffectVerdict.TOO_EARLY,
        effect(history).before,
        effect(history).after,
    )


def test_the_figures():
    found = effect("!!?!!.....|.!?.?")
    assert (found.repeats_since, found.complaints_since, found.requests_since, found.avoidable) == (
        3,
        1,
        2,
        2,
    )
    assert (found.before.said, found.before.sessions, found.after.said, found.after.sessions) == (5, 10, 3, 5)
    assert (found.before.low, found.before.high) == (0.2366, 0.7634)


def test_a_lesson_that_was_never_said_can_show_no_fall():
    found = effect(".....|" + "." * 100)
    assert (found.verdict, found.sessions_needed) == (EffectVerdict.TOO_EARLY, None)


def test_a_session_that_spans_the_adoption_goes_by_when_each_turn_was_typed():
    session = Session(id="s", first="2026-01-01", last="2026-01-09")
    moments = [Moment(id="m", project="p", session="s", kind=Kind.DIRECTION, headline="", ts="2026-01-02")]
    found = measure([session], moments, "2026-01-05", gate_sessions=3)
    assert (found.before.said, found.after.said, found.after.sessions) == (1, 0, 1)


@given(st.text("!?...", min_size=1, max_size=60), st.text("!.......", max_size=20))
def test_the_sessions_still_needed_are_exactly_enough(before, after):
    history = f"!{before}|{after}"
    if needed := effect(history).sessions_needed:
        assert effect(history + "." * needed).verdict is EffectVerdict.WORKING
        assert effect(history + "." * (needed - 1)).verdict is not EffectVerdict.WORKING


def test_on_the_corpus_false_verdicts_are_rare_and_real_effects_are_found(shared):
    script = Path(__file__).parents[3] / "benchmarks" / "effect_errors.py"
    table = subprocess.run(
        [sys.executable, script, shared / "corpus"], capture_output=True, text=True, check=True
    )
    rows = [
        [int(word[:-1]) for word in line.split() if word.endswith("%")]
        for line in table.stdout.splitlines()[2:]
    ]
    assert len(rows) == 4
    assert all(false < 10 and found >= 70 for false, _, found in rows)
