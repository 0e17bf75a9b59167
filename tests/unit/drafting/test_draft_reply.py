import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidate.inference.chat import UnusableReplyError
from consolidate.mining.drafting.reply import MAX_DRAFT_LENGTH, SHAPE, reply_schema, validate

GOOD = '{"rules": [{"rule": "Use {uv}", "evidence": [2, 1]}]}'


def check(*entries):
    return validate(json.dumps({"rules": entries}), {1, 2, 3}, {"abc"})


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"Here you are:\n```json\n{GOOD}\n```\nAnything else? {{maybe}}",
        f"You asked for {SHAPE}. So: {GOOD}",
        f'{GOOD} Had there been none, I would have said {{"rules": []}}.',
        f'<think>{{"rules": [{{"rule": "no", "evidence": [3]}}]}}</think>{GOOD}',
        '{"note": "x", ' + GOOD[1:],
        GOOD[10:-1],
        GOOD.replace("2, 1", "2.0, 1.0"),
        GOOD.replace(":", "\x1b[0m:").replace("Use", "\\u001b[32mUse"),
    ],
)
def test_the_json_is_found_wherever_it_stands(reply):
    [draft] = validate(reply, {1, 2, 3}, ()).drafts
    assert (draft.text, draft.evidence) == ("Use {uv}", (1, 2))


@pytest.mark.parametrize("reply", ['{"rules": []}', "[]", "```json\n[]\n```"])
def test_an_empty_list_is_an_answer(reply):
    checked = validate(reply, {1}, ())
    assert (checked.drafts, checked.dropped, checked.invented) == ([], 0, False)


def test_evidence_outside_the_packet_is_dropped_and_so_are_rules_left_with_none():
    checked = check(
        {
            "rule": "Kept",
            "evidence": [3, "3", "[2]", 99, -1, True, 1.5, None, [1], {"session": "s"}],
            "sessions": 9,
        },
        {"rule": "Invented", "evidence": [0, 4]},
        {"rule": " \n", "evidence": [1]},
        "no object",
    )
    assert ([(d.text, d.evidence) for d in checked.drafts], checked.dropped) == ([("Kept", (2, 3))], 3)
    assert not checked.invented


def test_a_reply_that_cites_only_what_was_not_sent_is_invented():
    assert check({"rule": "Invented", "evidence": [7]}).invented
    assert not check({"rule": "Not seen here", "evidence": []}).invented


def test_a_rule_is_one_visible_line_of_bounded_length():
    [draft] = check(
        {"rule": "Use\r\nuv\x1b\u202e\ud800\ufffd\U000e0041 " + "now " * 999, "evidence": [1]}
    ).drafts
    assert draft.text.startswith("Use uv now")
    assert len(draft.text) <= MAX_DRAFT_LENGTH


@pytest.mark.parametrize(("named", "taken"), [("abc", "abc"), ("none", None), ("xyz", None), (["abc"], None)])
def test_only_an_id_on_record_is_taken(named, taken):
    assert check({"rule": "Use uv", "evidence": [1], "known": named}).drafts[0].known == taken


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (" \n", "empty"),
        ("I found no rules.", "no JSON"),
        (GOOD[:-2] + ",\n]}", r"breaks at line \d, column \d+"),
        ('{"rules": "none"}', "not a list"),
        ('{"rules": [{"text": "Use uv"}]}', "No entry"),
        ('{"rules": [' + "0," * 200 + "0]}", "limit is 200"),
        ('{"rules": [' + "9" * 5000 + "]}", "no JSON"),
        ('{"a":' * 100_000, "no JSON"),
        ("[{" * 500_000, "no JSON"),
        ("x" * 2**21, "1 MiB"),
    ],
    ids=range(10),
)
def test_an_unusable_reply_names_its_fault(reply, fault):
    with pytest.raises(UnusableReplyError, match=fault):
        validate(reply, {1}, ())


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 5) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3),
)


@given(st.lists(st.fixed_dictionaries({"rule": _VALUES, "evidence": _VALUES, "known": _VALUES}), max_size=4))
def test_whatever_is_kept_cites_the_packet(entries):
    with contextlib.suppress(UnusableReplyError):
        checked = check(*entries)
        assert len(checked.drafts) + checked.dropped == len(entries)
        assert all(draft.evidence and set(draft.evidence) <= {1, 2, 3} for draft in checked.drafts)


def test_the_schema_holds_the_live_state_and_is_cached_by_it():
    schema = reply_schema((1, 3), ("abc",))
    fields = schema["properties"]["rules"]["items"]["properties"]
    assert fields["evidence"]["items"]["enum"] == [1, 3]
    assert fields["known"]["enum"] == ["none", "abc"]
    assert "minItems" not in json.dumps(schema)
    assert reply_schema((1, 3), ("abc",)) is schema
    assert reply_schema((1, 3), ()) != schema
