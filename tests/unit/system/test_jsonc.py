import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidate.system import jsonc

TRICKY = st.text('ab/*,]}{"\\\n é', max_size=6)
VALUES = st.recursive(
    st.none() | st.integers(0, 9) | TRICKY,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TRICKY, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(TRICKY, VALUES, max_size=4)
INDENTS = st.sampled_from([None, 2, 4, "\t"])


@given(OBJECTS, VALUES, INDENTS, st.sampled_from(["\n", "\r\n"]))
def test_removing_what_was_put_restores_every_byte(data, value, indent, newline):
    text = (json.dumps(data, indent=indent, ensure_ascii=False) + "\n").replace("\n", newline)
    edited = jsonc.put(text, ("new", "list", 0), value)
    assert json.loads(edited) == data | {"new": {"list": [value]}}
    assert jsonc.remove(edited, ("new",)) == text


@given(st.lists(VALUES, min_size=1, max_size=4), st.data(), st.booleans())
def test_any_member_can_be_removed_and_all_comments_stay(values, data, closing_comma):
    members = ", // after, a comma\n".join(f"/* , */ {json.dumps(value)} // own\n" for value in values)
    text = f'{{"list": [ // top\n{members}{"," * closing_comma}]}}'
    place = data.draw(st.integers(0, len(values) - 1))
    edited = jsonc.remove(text, ("list", place))
    assert jsonc.loads(edited) == {"list": values[:place] + values[place + 1 :]}
    assert all(edited.count(comment) == text.count(comment) for comment in ("// top", "// own", "/* , */"))


def test_a_new_member_follows_the_files_own_layout():
    text = '{\r\n\t"url": "http://x" // mine\r\n}'
    assert (
        jsonc.put(text, ("a", "b"), 1)
        == '{\r\n\t"url": "http://x",\r\n\t"a": {\r\n\t\t"b": 1\r\n\t} // mine\r\n}'
    )


def test_of_two_equal_keys_the_one_that_counts_is_changed():
    assert jsonc.put('{"a": 1, "a": 2}', ("a",), 3) == '{"a": 1, "a": 3}'


@pytest.mark.parametrize("text", ["{", '{"a": 1} x', '{"a": /* open', '{"a": "open'])
def test_broken_text_is_refused(text):
    with pytest.raises(json.JSONDecodeError):
        jsonc.loads(text)
