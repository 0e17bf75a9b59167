import json

import pytest

from consolidate.sources.times import parse_time
from consolidate.sources.transcripts import read_transcript
from support.transcripts import jsonl, markdown

ROW = {"session": "a", "role": "user", "text": "use uv", "ts": "2026-01-31T09:30:00Z"}
MOMENT = {
    "id": "m1",
    "session": "a",
    "kind": "memo_reply",
    "outcome": "modify",
    "headline": "cache the index",
}


def test_a_turn_log_keeps_its_sessions_and_numbers(tmp_path):
    rows = [
        {"session": "b", "role": "assistant", "text": "Said in b."},
        ROW | {"turn": 4},
        ROW | {"turn": 4},
        ROW | {"role": "system"},
        ROW | {"session": "b", "turn": "7", "project": "shop"},
        {" Session": "b", "Role": "USER", "text": "go on"},
    ]
    reading = read_transcript(jsonl(tmp_path / "till.v2.jsonl", rows))
    assert [(turn.project, turn.session, turn.turn, turn.agent_said) for turn in reading.turns] == [
        ("till.v2", "a", 4, ""),
        ("shop", "b", 7, "Said in b."),
        ("shop", "b", 1, ""),
    ]
    assert len({key for turn in reading.turns for key in (turn.key, *turn.aliases)}) == 5


def test_bad_rows_name_their_fault(tmp_path):
    faults = [
        {"role": "robot"},
        {"session": None},
        {"text": 3},
        {"turn": "x"},
        {"project": []},
        {"ts": "01/02/2026"},
    ]
    reading = read_transcript(jsonl(tmp_path / "log.jsonl", [ROW | fault for fault in faults]))
    assert [note.split('"')[:2] for note in reading.skipped] == [
        [f"line {n}: ", *fault] for n, fault in enumerate(faults, 1)
    ]
    assert [(turn.text, turn.ts) for turn in reading.turns] == [("use uv", None)]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_log_may_be_one_array(tmp_path, indent):
    reading = read_transcript(
        markdown(tmp_path / "log.json", json.dumps([ROW, {"session": "a"}], indent=indent))
    )
    assert ([turn.text for turn in reading.turns], reading.skipped) == (
        ["use uv"],
        ('item 2: "role" is missing',),
    )


def test_a_moment_log_keeps_ids_and_kinds(tmp_path):
    secret = MOMENT | {"id": 2, "kind": "Direction", "outcome": None, "headline": "not db://u:" + "pw9@x"}
    path = jsonl(tmp_path / "moments.jsonl", [MOMENT, MOMENT | {"kind": "order"}])
    first = read_transcript(path)
    [moment] = first.moments
    assert (moment.id, moment.kind, moment.outcome, moment.project) == (
        "m1",
        "memo_reply",
        "modify",
        "moments",
    )
    assert first.skipped[0].startswith('line 2: "kind" must be one of correction')
    [moment] = read_transcript(jsonl(path, [secret], "a"), cursor=first.cursor).moments
    assert (moment.id, moment.kind, moment.headline) == ("2", "direction", "not db://u:[redacted]@x")


@pytest.mark.parametrize(
    "spelled",
    [
        *(
            "2026-01-31T09:30:00.123Z",
            "2026-01-31 09:30",
            "2026-01-31T10:30:00+01:00",
            "2026-01-31_09-30-00Z",
        ),
        *(
            "2026/1/31 9:30:00 UTC",
            "31.01.2026 09:30",
            "1/31/2026 09:30",
            "20260131T093000Z",
            "1/31/2026 9:30 AM",
        ),
        *("Sat, 31 Jan 2026 09:30:00 GMT", "January 31, 2026 9:30 am", "2026-01-31 04:30:00 -0500"),
        *(1769851800, 1769851800000, "1769851800.5", 1769851800 * 10**9),
    ],
)
def test_spellings_of_a_time(spelled):
    assert parse_time(spelled) == "2026-01-31T09:30:00Z"


@pytest.mark.parametrize(
    "spelled",
    [None, True, "", "soon", "01/02/2026", "2026-13-01T00:00:00Z", 1e300, 10**400, -5, {}],
    ids=range(10),
)
def test_what_is_no_certain_time(spelled):
    assert parse_time(spelled) is None
